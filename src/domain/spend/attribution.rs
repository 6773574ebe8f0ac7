//! Whose a line is on a given day.

use std::{
    cell::LazyCell,
    collections::{BTreeMap, BTreeSet, HashMap},
    sync::Arc,
};

use time::OffsetDateTime;

use super::{
    BillLine, Charge, Entered, EquivalentsHistory, History, Ledger, Reason, Selector, Source, Summed,
    claims::{Candidate, Claims, Owner, Rank},
    commitment::Users,
};
use crate::domain::record::Number;

/// The matches, and the records that the lines so far could belong to.
#[derive(Debug)]
pub struct Attribution {
    ledger: Arc<Ledger>,
    equivalents: Arc<EquivalentsHistory>,
    histories: BTreeMap<Number, Arc<History>>,
    /// For each value of the tag, the records that have ever had it as their reference.
    referenced: HashMap<String, Vec<Number>>,
    /// By the id of their commitment.
    users: HashMap<String, Users>,
}

/// A line's charge for one day, or a part of it, with whose it is.
#[derive(Clone, Copy)]
pub struct Judgement<'a> {
    pub charge: Charge,
    owner: Option<Owner<'a>>,
}

impl<'a> Judgement<'a> {
    pub fn record(&self) -> Option<&'a History> {
        self.owner.map(|owner| owner.candidate.history)
    }

    /// None if the day is approved. How much of its spend is covered is then for the scope to say.
    pub fn reason(&self) -> Option<Reason> {
        self.owner.map_or(Some(Reason::NoRecord), |owner| owner.candidate.coverage.reason(self.charge.day))
    }

    /// Whether a new match of this would take it.
    pub fn yields_to(&self, selector: &Selector) -> bool {
        self.owner.is_none_or(|owner| Rank::of(selector) <= owner.rank && !owner.candidate.covers(self.charge.day))
    }
}

impl Attribution {
    /// Stands for the last event that it knows.
    pub const NOW: i64 = i64::MAX;

    pub fn new(ledger: Arc<Ledger>, equivalents: Arc<EquivalentsHistory>) -> Self {
        Self { ledger, equivalents, histories: BTreeMap::new(), referenced: HashMap::new(), users: HashMap::new() }
    }

    /// The tags of these lines that [`Self::add_references`] has not been told of.
    pub fn unknown_tags<'a>(&self, sources: impl Iterator<Item = &'a Source>) -> BTreeSet<String> {
        let tags = sources.map(|source| &source.record_tag);
        tags.filter(|tag| !tag.is_empty() && !self.referenced.contains_key(*tag)).cloned().collect()
    }

    /// The tags of all lines so far.
    pub fn tags(&self) -> impl Iterator<Item = &String> {
        self.referenced.keys()
    }

    pub fn add_references(&mut self, tags: BTreeSet<String>, found: Vec<(String, Number)>) {
        self.referenced.extend(tags.into_iter().map(|tag| (tag, Vec::new())));
        for (tag, number) in found {
            self.referenced.entry(tag).or_default().push(number);
        }
    }

    /// The commitments of these lines that it had not met. Their lines are to be given to [`Self::add_user`].
    pub fn meet_commitments<'a>(&mut self, sources: impl Iterator<Item = &'a Source>) -> BTreeSet<String> {
        let ids = sources.map(|source| &source.commitment).filter(|id| !id.is_empty() && !self.users.contains_key(*id));
        let ids: BTreeSet<_> = ids.cloned().collect();
        self.users.extend(ids.iter().map(|id| (id.clone(), Users::default())));
        ids
    }

    pub fn add_user(&mut self, line: Summed) {
        if let Some(users) = self.users.get_mut(&line.source.commitment) {
            users.add(line);
        }
    }

    /// The records that these lines could belong to.
    pub fn records_for<'a>(&self, sources: impl Iterator<Item = &'a Source>) -> BTreeSet<Number> {
        sources.flat_map(|source| self.numbers_for(source)).collect()
    }

    pub fn add_history(&mut self, history: Arc<History>) {
        self.histories.insert(history.number, history);
    }

    pub fn history(&self, number: Number) -> Option<&History> {
        self.histories.get(&number).map(Arc::as_ref)
    }

    /// Each day of a line, by what was known after the event `seq`.
    pub fn judge<'a>(&'a self, line: &'a BillLine, seq: i64) -> Vec<Judgement<'a>> {
        let claims = self.claims(&line.source, seq);
        let users = self.users.get(&line.source.commitment);
        let of_users: LazyCell<Vec<_>, _> = LazyCell::new(|| {
            users.iter().flat_map(|it| it.sources(seq)).map(|it| it.map(|source| self.claims(source, seq))).collect()
        });
        let mut judged = Vec::with_capacity(line.charges.len());
        for &charge in &line.charges {
            match users.filter(|_| charge.used_hours.is_zero()) {
                None => judged.push(Judgement { charge, owner: claims.owner(charge.day, None) }),
                Some(users) => {
                    let running = |user: usize| of_users[user].as_ref()?.running_owner(charge.day);
                    for (charge, user) in users.share_out(charge, seq, running) {
                        judged.push(Judgement { charge, owner: claims.owner(charge.day, user) });
                    }
                }
            }
        }
        judged
    }

    /// Each charge of a line that has no record only because several share its tag, once for each of them.
    pub(super) fn disputed(&self, line: &BillLine, judged: &[Judgement<'_>]) -> Vec<(Number, Charge)> {
        let claims = LazyCell::new(|| self.claims(&line.source, Self::NOW));
        let mut disputed = Vec::new();
        for &Judgement { charge, .. } in judged.iter().filter(|it| it.owner.is_none()) {
            if claims.tagged.len() > 1 {
                disputed.extend(claims.fitting_the_tag(charge.day).map(|it| (it.history.number, charge)));
            }
        }
        disputed
    }

    fn claims<'a>(&'a self, source: &'a Source, seq: i64) -> Claims<'a> {
        let names = &self.equivalents.at(seq).providers;
        let candidate = |number: Number| {
            let history = self.history(number)?;
            Some(Candidate { history, coverage: history.at(seq)?, provider: &source.provider, names })
        };
        let tag = &source.record_tag;
        let referenced = self.referenced.get(tag).into_iter().flatten().filter_map(|&number| candidate(number));
        let mut tagged: Vec<_> = referenced.filter(|it| it.coverage.has_reference(tag)).collect();
        // Digits alone are a record's number only if they are nobody's reference.
        if let Some(numbered) = tag.parse().ok().and_then(candidate)
            && (tagged.is_empty() || tag.starts_with("rg"))
        {
            tagged = vec![numbered];
        }
        let matches = self.ledger.matches.of(source).into_iter().filter(|it| it.was_in_force_at(seq));
        let matched = matches
            .filter_map(|it| Some(Owner { candidate: candidate(it.item.number)?, rank: Rank::of(&it.item.selector) }));
        Claims { tagged, matched: matched.collect() }
    }

    /// The events after which a line may be judged differently.
    pub(super) fn moments(&self, line: &Summed) -> BTreeMap<i64, OffsetDateTime> {
        let users =
            self.users.get(&line.source.commitment).filter(|_| line.days.iter().any(|it| it.sums.used_hours.is_zero()));
        let mut moments = BTreeMap::new();
        for source in users.iter().flat_map(|it| it.sources(Self::NOW)).flatten().chain([&line.source]) {
            let matches = self.ledger.matches.of(source);
            // Which of several records has a day depends on which names are one provider.
            if self.numbers_for(source).count() > 1 {
                moments.extend(self.equivalents.moments());
            }
            moments.extend(matches.into_iter().flat_map(Entered::moments));
            let histories = self.numbers_for(source).filter_map(|number| self.histories.get(&number));
            moments.extend(histories.flat_map(|history| history.states.iter().map(|(moment, _)| *moment)));
        }
        let of_use = users.zip(line.span()).into_iter().flat_map(|(users, days)| users.events(days));
        moments.extend(of_use.filter_map(|seq| self.ledger.moment(seq)));
        moments
    }

    fn numbers_for(&self, source: &Source) -> impl Iterator<Item = Number> {
        let referenced = self.referenced.get(&source.record_tag).into_iter().flatten().copied();
        let matched = self.ledger.matches.of(source).into_iter().map(|it| it.item.number);
        referenced.chain(source.record_tag.parse().ok()).chain(matched)
    }
}
