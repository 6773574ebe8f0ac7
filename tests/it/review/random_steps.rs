//! Random people doing random things to a record and its copies, against a model that knows nothing of the gate,
//! the amount or the approval plan.

use std::{cell::RefCell, collections::BTreeSet};

use proptest::{
    prelude::*,
    test_runner::{Config, TestRunner},
};
use rentgate::domain::{
    access::{Account, Role},
    evaluation::Evaluation,
    organisation::Organisation,
    policy::{Needs, Rule},
    record::{Command, Context, Decision, Number, Record, RecordState, ReviewState},
    rental::{self, CopyKind, Directory, DutyAction, DutyKind, DutyOutcome},
};
use serde_json::json;
use time::{Duration, OffsetDateTime, macros::datetime};
use uuid::Uuid;

use crate::{
    policy::{above_dollars, two_reviewers},
    support::{seeded, training},
};

const ROLES: [&[Role]; 7] = [
    &[Role::Lead],
    &[Role::Reviewer],
    &[Role::Reviewer],
    &[Role::Reviewer],
    &[Role::Lead, Role::Reviewer],
    &[Role::Auditor],
    Role::ALL,
];
/// The rule for named reviewers names these.
const FINANCE: [usize; 2] = [2, 4];
/// At the quote's rate of 2, the larger of the expected hours in `WRITES` is above either limit.
const LIMITS: [i64; 2] = [3_000, 10_000];

/// A path, a value, and whether the rules accept it there.
const WRITES: [(&str, &str, bool); 16] = [
    ("title", "Support model 2", true),
    ("title", " ", false),
    ("time_zone", "Pacific/Pago_Pago", true),
    ("rows[0].hours.expected", "100", true),
    ("rows[0].hours.expected", "2000", true),
    ("rows[0].hours.expected", "100000", true),
    ("rows[0].hours.expected", "0", false),
    ("rows[0].hours.window_end", "2027-02-16", true),
    ("rows[0].exit.checked_by", "Y. Tanaka", true),
    ("rows[0].exit.checked_by", "TBD - ask Priya", false),
    ("rows[0].exit.check_date", "2027-02-13", false),
    ("rows[0].supply.model", "reserved", false),
    ("rows[0].quotes[0].rate", "", true),
    ("rows[0].quotes[0].amount", "0", true),
    ("rows[0].quotes[0].prepayment.amount", "400000", true),
    ("rows[0].quotes[0].currency", "EUR", true),
];

#[derive(Debug, Clone, Copy)]
enum Step {
    Write(usize),
    Submit,
    Approve { stale: bool },
    SendBack,
    Decline,
    Withdraw,
    Stop,
    Copy,
    Wait,
    ToggleSolo,
    SetLimit(Option<usize>),
    ToggleRule,
    ToggleActive,
    ToggleLeadRole,
}

fn steps() -> impl Strategy<Value = Vec<(usize, Step)>> {
    let writes =
        |accepted| prop::sample::select(Vec::from_iter((0..WRITES.len()).filter(|&at| WRITES[at].2 == accepted)));
    let step = prop_oneof![
        16 => writes(true).prop_map(Step::Write),
        1 => writes(false).prop_map(Step::Write),
        20 => Just(Step::Submit),
        36 => prop::bool::weighted(0.1).prop_map(|stale| Step::Approve { stale }),
        3 => prop::sample::select(&[Step::SendBack, Step::Decline, Step::Withdraw][..]),
        6 => prop::sample::select(&[Step::Stop, Step::Stop, Step::Wait][..]),
        3 => Just(Step::Copy),
        4 => prop::option::weighted(0.8, 0..LIMITS.len()).prop_map(Step::SetLimit),
        3 => prop::sample::select(&[Step::ToggleSolo, Step::ToggleRule, Step::ToggleRule][..]),
        4 => prop::sample::select(&[Step::ToggleActive, Step::ToggleLeadRole][..]),
    ];
    prop::collection::vec((0..ROLES.len(), step), 20..90)
}

/// How often the interesting cases came up.
#[derive(Debug, Default)]
struct Reached {
    approvals: usize,
    by_two: usize,
    by_finance: usize,
    amendments: usize,
    copies: usize,
    stops: usize,
}

struct World {
    accounts: Vec<Account>,
    organisation: Organisation,
    now: OffsetDateTime,
    record: Record,
    replayed: RecordState,
    authors: BTreeSet<usize>,
    /// Who has signed the version in review.
    signers: BTreeSet<usize>,
    /// The largest hours that the stated total was ever approved for while it counted as a price.
    priced_hours: Option<(i64, String)>,
}

impl World {
    fn new() -> Self {
        let account = |(at, roles): (usize, &&[Role])| Account {
            id: Uuid::from_u128(at as u128),
            email: String::new(),
            name: format!("Person {at}"),
            roles: roles.iter().copied().collect(),
            active: true,
        };
        let accounts: Vec<_> = ROLES.iter().enumerate().map(account).collect();
        let mut organisation = Organisation::default();
        organisation.policy.rules = two_reviewers(above_dollars(LIMITS[1]));
        let now = datetime!(2027-01-28 09:00 UTC);
        let draft = training().with("rows[0].quotes[0].rate", 2).with("rows[0].quotes[0].amount", 200);
        let content = draft.without("rows[0].quotes[0].valid_until").evaluation();
        let context = Context { account: &accounts[0], organisation: &organisation, now };
        let (record, created) = Record::create_from(None, Uuid::nil(), Number(1), content, None, &context).unwrap();
        let mut replayed = RecordState::default();
        replayed.replay(&created.event);
        let authors = [0].into();
        Self { accounts, organisation, now, record, replayed, authors, signers: [].into(), priced_hours: None }
    }

    fn context(&self, who: usize) -> Context<'_> {
        Context { account: &self.accounts[who], organisation: &self.organisation, now: self.now }
    }

    /// Takes a step that is no command, and otherwise gives the command.
    fn prepare(&mut self, who: usize, step: Step) -> Option<Command> {
        let version = self.record.state.version;
        let policy = &mut self.organisation.policy;
        match step {
            Step::Write(at) => {
                let content = self.record.content.with([(WRITES[at].0.into(), json!(WRITES[at].1))]).unwrap();
                return Some(Command::Replace { version, content: content.into(), origin: None });
            }
            Step::Submit => return Some(Command::Submit { version, reviewer: None }),
            Step::Approve { stale } => {
                // Blanks too: acknowledging one must not get past it.
                let verdict = self.record.verdict(&self.context(who));
                let acknowledged = verdict.findings().iter().map(|finding| finding.path.clone()).collect();
                let version = version - i32::from(stale);
                return Some(Command::Approve { version, acknowledged, begun: None, note: String::new() });
            }
            Step::SendBack => {
                let fields = vec![("title".into(), String::new())];
                return Some(Command::SendBack { version, fields, note: String::new() });
            }
            Step::Decline => return Some(Command::Decline { version, reason: "No".into() }),
            Step::Withdraw => return Some(Command::Withdraw { version, reason: String::new() }),
            Step::Stop => {
                let on = self.record.today(&self.context(who));
                let action = DutyAction::Confirm { on, outcome: DutyOutcome::Done, note: String::new() };
                let duty = DutyKind::Stop.of(&self.record.content.rows[0].id);
                return Some(Command::Rental(rental::Command::Duty { duty, action }));
            }
            Step::Copy => self.copy(who),
            Step::Wait => self.now += Duration::days(5),
            Step::ToggleSolo => self.organisation.solo ^= true,
            Step::SetLimit(at) => {
                policy.rules.retain(|rule| rule.signatures().is_none());
                policy.rules.extend(at.into_iter().flat_map(|at| two_reviewers(above_dollars(LIMITS[at]))));
            }
            Step::ToggleRule if policy.rules.iter().all(|rule| rule.name != "Finance") => policy.rules.push(Rule {
                id: Uuid::nil(),
                name: "Finance".into(),
                when: above_dollars(LIMITS[0]),
                needs: Needs::Reviewers(FINANCE.iter().map(|&at| self.accounts[at].person()).collect()),
            }),
            Step::ToggleRule => policy.rules.retain(|rule| rule.name != "Finance"),
            Step::ToggleActive => self.accounts[who].active ^= true,
            Step::ToggleLeadRole => self.accounts[who].roles = &self.accounts[who].roles ^ &[Role::Lead].into(),
        }
        None
    }

    /// Goes on with a copy, which is given the same words and dates.
    fn copy(&mut self, who: usize) {
        let (_, origin) = self.record.copy_for(CopyKind::Similar).unwrap();
        let source = &self.record;
        let content = source.content.clone();
        let copied =
            Record::create_from(Some(source), Uuid::nil(), Number(2), content, Some(origin), &self.context(who));
        let Ok((copy, created)) = copied else { return };
        if source.approved.is_some() {
            self.authors.clear();
        }
        self.authors.insert(who);
        self.signers.clear();
        self.priced_hours = None;
        self.record = copy;
        self.replayed = RecordState::default();
        self.replayed.replay(&created.event);
    }

    fn take(&mut self, who: usize, step: Step, reached: &mut Reached) {
        let Some(command) = self.prepare(who, step) else { return };
        let before = self.record.clone();
        let directory = Directory { reviewers: self.accounts.clone(), ..Directory::default() };
        let context = Context { account: &self.accounts[who], organisation: &self.organisation, now: self.now };
        let Ok(Some(executed)) = self.record.execute(command, &context, &directory) else {
            return assert_eq!(self.record, before, "a refusal changes nothing");
        };
        self.replayed.replay(&executed.event);
        assert_eq!(self.replayed, self.record.state, "the events alone give the state");
        match step {
            Step::Write(_) | Step::Submit => {
                self.authors.insert(who);
                self.signers.clear();
            }
            Step::Approve { .. } => _ = self.signers.insert(who),
            Step::Stop => reached.stops += 1,
            _ => {}
        }
        if self.record.state.approval != before.state.approval {
            assert!(matches!(step, Step::Approve { stale: false }) && before.state.review == ReviewState::InReview);
            self.judge_approval(&before, reached);
        }
        let record = &self.record;
        assert_eq!(record.state.decision() == Decision::Rent, record.approved.is_some());
        assert!(!record.approved.as_ref().is_some_and(has_a_bad_value), "rent on a version that is not ready");
        assert!(record.state.review != ReviewState::Approved || record.approved.as_ref() == Some(&record.content));
    }

    fn judge_approval(&mut self, before: &Record, reached: &mut Reached) {
        let approval = self.record.state.approval.clone().unwrap();
        let signers: BTreeSet<_> = approval.signatures.iter().map(|it| it.stamp.by.id.as_u128() as usize).collect();
        for &signer in &signers {
            assert!(self.signers.contains(&signer), "a signature from another version");
            assert!(self.accounts[signer].active && ROLES[signer].contains(&Role::Reviewer));
            assert!(self.organisation.solo || !self.authors.contains(&signer), "an author's signature");
        }
        let dollars = self.dollars();
        let is_above = |limit: i64| dollars.is_none_or(|dollars| dollars == 0 || dollars > limit);
        let policy = &self.organisation.policy;
        let needs_two = |limit| policy.rules.contains(&two_reviewers(above_dollars(limit))[0]);
        if LIMITS.into_iter().any(|limit| needs_two(limit) && is_above(limit)) {
            assert!(signers.len() >= 2, "one signature for {dollars:?}");
            reached.by_two += 1;
        }
        if policy.rules.iter().any(|rule| rule.name == "Finance") && is_above(LIMITS[0]) {
            assert!(FINANCE.iter().any(|named| signers.contains(named)), "no named reviewer for {dollars:?}");
            reached.by_finance += 1;
        }
        let stop = |record: &Record| record.state.rental.done_on(&record.content.rows[0].id, DutyKind::Stop);
        if stop(before).is_some() && stop(&self.record).is_none() {
            assert!(approval.warnings().any(|warning| warning.path.ends_with("window_end")), "a silent restart");
        }
        reached.approvals += 1;
        reached.amendments += usize::from(before.approved.is_some());
        reached.copies += usize::from(self.record.number == Number(2));
    }

    /// What the version that was just approved commits at least. None if nobody can say, or not in dollars.
    fn dollars(&mut self) -> Option<i64> {
        let row = &self.record.content.rows[0];
        let quote = &row.quotes[0];
        let whole = |figure: Option<rust_decimal::Decimal>| figure.map_or(0, |figure| figure.try_into().unwrap());
        let hours = whole(row.hours.expected);
        let total = format!("{:?}", quote.amount);
        let is_stretched = self.priced_hours.as_ref().is_some_and(|(most, then)| hours > *most && *then == total);
        if quote.rate.is_none() && is_stretched {
            return None;
        }
        self.priced_hours = Some((hours, total));
        let dollars = (hours * whole(quote.rate)).max(whole(quote.amount)).max(whole(quote.prepayment.amount));
        (quote.currency?.code() == "USD").then_some(dollars)
    }
}

fn has_a_bad_value(content: &Evaluation) -> bool {
    let json = content.to_json();
    let at = |path: &str| json.pointer(&format!("/{}", path.replace(['.', '['], "/").replace(']', "")));
    WRITES.iter().any(|&(path, value, accepted)| !accepted && at(path) == Some(&json!(value)))
}

#[test]
fn no_sequence_of_steps_reaches_rent_unready_or_without_the_signatures_that_its_amount_needs() {
    let config = Config { cases: 200, max_shrink_iters: 200, ..seeded(2027) };
    let reached = RefCell::new(Reached::default());

    let outcome = TestRunner::new(config).run(&steps(), |steps| {
        let mut world = World::new();
        steps.into_iter().for_each(|(who, step)| world.take(who, step, &mut reached.borrow_mut()));
        Ok(())
    });

    outcome.unwrap();
    let Reached { approvals, by_two, by_finance, amendments, copies, stops } = *reached.borrow();
    let fewest = [by_two, by_finance, amendments, copies, stops].into_iter().min().unwrap();
    assert!(approvals > 100 && fewest >= 10, "too few cases came up to show anything: {reached:?}");
}
