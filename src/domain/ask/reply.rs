//! What the person who was asked can do. Each reply is held to what its ask names, whatever a form sent.

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{
    Addressee, Ask, CarriedOver, Channel, CopyAnswer, CopyTerms, FieldsAnswer, Purpose, Redirection, TakenBack,
    fields::require_answers,
};
use crate::domain::{
    access::{Permission, Person},
    evaluation::{Evaluation, Id, Row},
    event::{Actor, AskEvent, RecordEvent, ReviewEvent},
    evidence::{self, File, Subject},
    field::is_unwritten,
    gate::Severity,
    record::{Context, Executed, FieldEdit, Patch, Record, Refusal, Writing, invalid, note_at, wrong_state},
    rental::{self, Directory, DutyAction, Holder},
    text::{self, comparison_key, one_line},
    validation::ValidationErrors,
};

const MAX_REPLIES: usize = 200;
const NAME_LENGTH: usize = 200;
const MAX_FILES_BY_LINK: usize = 10;

/// Who answers which ask, and how they got in.
#[derive(Debug, Clone, Copy)]
pub struct Respondent {
    pub ask: Uuid,
    pub channel: Channel,
    /// The account that has the ask's address today.
    pub account: Option<Uuid>,
    /// Names a yes or a no.
    pub reply_id: Uuid,
}

/// The link that an event came through.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct LinkUse {
    pub ask_id: Uuid,
    pub made_by: Person,
    pub channel: Channel,
}

#[derive(Debug, Clone)]
pub enum Reply {
    Fields {
        edits: Vec<FieldEdit>,
        note: String,
    },
    /// `terms` is the key of those that the page showed.
    Copy {
        is_yes: bool,
        terms: String,
        note: String,
    },
    Duty(DutyAction),
    Attach(File),
    NotMe {
        instead: String,
    },
}

type Step = (RecordEvent, Option<Evaluation>);

impl Record {
    /// Changes the record. For a link, the context's account is its [`Addressee::link_holder`].
    pub fn reply(
        &mut self,
        from: Respondent,
        reply: Reply,
        context: &Context<'_>,
        directory: &Directory,
    ) -> Result<Vec<Executed>, Refusal> {
        let ask = self.state.asks.get(from.ask).ok_or_else(not_asked)?.clone();
        let actor = ask.actor(from.channel, context)?;
        if let Some(ending) = self.ending(&ask, self.today(context)) {
            return wrong_state(ending.choice().hint);
        }
        if ask.replies >= MAX_REPLIES {
            return wrong_state(format!("This has been answered {MAX_REPLIES} times. Ask for a new link."));
        }
        let directory = self.directory_for(&ask, context, directory);
        let steps = match (reply, &ask.purpose) {
            (Reply::Fields { edits, note }, Purpose::Fields { .. }) => self.write(&ask, from, edits, note, context)?,
            (Reply::Copy { is_yes, terms, note }, Purpose::Copy { row }) => {
                let answer = self.copy_answer(&ask, from, row, note, context)?;
                self.decide_on_copy(answer, is_yes, &terms)?
            }
            (Reply::Duty(action @ DutyAction::Confirm { .. }), Purpose::Duty { duty, .. }) => {
                let command = rental::Command::Duty { duty: duty.clone(), action };
                vec![(RecordEvent::Rental(command.decide(self, context, &directory)?), None)]
            }
            (Reply::Attach(file), Purpose::Duty { duty, .. }) => {
                self.require_room_for_a_file(context)?;
                let command = evidence::Command::Attach { file, subject: Subject::Duty(duty.clone()) };
                vec![(RecordEvent::Evidence(command.decide(self, context, &directory)?), None)]
            }
            (Reply::NotMe { instead }, _) if !self.is_request(&ask) => {
                text::storable(&instead, NAME_LENGTH).map_err(|message| ValidationErrors::at("instead", message))?;
                let instead = one_line(&instead, NAME_LENGTH);
                vec![step(AskEvent::AskRedirected(Redirection { ask_id: ask.id, label: ask.label.clone(), instead }))]
            }
            _ => return Err(not_asked()),
        };
        let through = self.provenance(&ask, from.channel);
        let mut executed = Vec::new();
        for (event, content) in steps {
            let mut done = self.apply(event, content, actor.clone(), context)?;
            done.event.summary += &through;
            executed.push(done);
        }
        Ok(executed)
    }

    /// The directory, with whoever answers this ask as the holder of its duty, unless an account holds it.
    pub fn directory_for(&self, ask: &Ask, context: &Context<'_>, directory: &Directory) -> Directory {
        let mut directory = directory.clone();
        if let Purpose::Duty { assignee, .. } = &ask.purpose
            && !matches!(directory.holders.get(assignee), Some(Holder::Account(_)))
        {
            directory.holders.insert(assignee.clone(), Holder::Account(context.account.id));
        }
        directory
    }

    pub fn require_room_for_a_file(&self, context: &Context<'_>) -> Result<(), Refusal> {
        let own = self.state.evidence.attachments.iter().filter(|it| it.stamp.by.id == context.account.id);
        if own.count() >= MAX_FILES_BY_LINK {
            return invalid("file", format!("You have attached {MAX_FILES_BY_LINK} files, which is the most"));
        }
        Ok(())
    }

    /// Why nothing can be said about the copy through this channel, if nothing can.
    pub fn require_heard(&self, ask: &Ask, channel: Channel, row: &Row) -> Result<(), Refusal> {
        if self.objections_of(&ask.to, row).all(|objection| objection.yields_to(ask, channel)) {
            return Ok(());
        }
        Err(Refusal::Forbidden(
            "A no stands, and this link cannot take it back, since others may have seen it. Use the private link that \
             came with the no, a mailed link or your account. Failing those, an admin can put the question again."
                .into(),
        ))
    }

    /// A copy of a record starts with the noes of its source.
    pub fn carry_over(&mut self, source: &Self, context: &Context<'_>) -> Result<Option<Executed>, Refusal> {
        let objections = source.objections_for(&self.content);
        if objections.is_empty() {
            return Ok(None);
        }
        let event = RecordEvent::Ask(AskEvent::NoCarriedOver(CarriedOver { from: source.number, objections }));
        self.apply(event, None, Actor::using(context.account, Permission::Write), context).map(Some)
    }

    /// Lifts a no that was taken back on another record which shares it.
    pub fn follow(&mut self, taken: TakenBack, by: Actor, context: &Context<'_>) -> Result<Option<Executed>, Refusal> {
        if self.require_objection(taken.objection_id).is_err() {
            return Ok(None);
        }
        self.apply(RecordEvent::Ask(AskEvent::NoTakenBack(taken)), None, by, context).map(Some)
    }

    fn write(
        &self,
        ask: &Ask,
        from: Respondent,
        edits: Vec<FieldEdit>,
        note: String,
        context: &Context<'_>,
    ) -> Result<Vec<Step>, Refusal> {
        if !edits.iter().all(|edit| ask.names(&edit.address)) {
            return Err(not_asked());
        }
        if ask.is_round_over {
            return wrong_state("These questions have been closed, so your answers were not saved.");
        }
        let today = self.today(context);
        let mut content = self.patched(&Patch::writing(edits.clone()), context)?;
        ask.date(&mut content, &edits, today)?;
        content.undate_hours_of_resized_rows(&self.content);
        let findings = ask.findings(&content, today);
        require_answers(&edits, &findings)?;

        let note = note_at("note", note)?;
        let has_written = content != self.content;
        let is_all_empty = ask.parts_in(&content).iter().all(|values| {
            values.fields().iter().all(|it| !ask.names(&values.part.at(it.key)) || is_unwritten(values.value(it)))
        });
        if is_all_empty && !has_written && comparison_key(&note).is_empty() {
            return invalid("note", "Answer at least one question, or leave a note");
        }
        let answer = FieldsAnswer {
            ask_id: ask.id,
            label: ask.label.clone(),
            has_written,
            authors: if has_written { ask.to.account.into_iter().chain(from.account).collect() } else { [].into() },
            blanks: findings.iter().filter(|finding| finding.severity == Severity::Blank).count(),
            note,
        };
        let edit = (RecordEvent::Review(ReviewEvent::Edited(Writing::default())), Some(content));
        Ok(has_written.then_some(edit).into_iter().chain([step(AskEvent::AskAnswered(answer))]).collect())
    }

    fn copy_answer(
        &self,
        ask: &Ask,
        from: Respondent,
        row: &Id,
        note: String,
        context: &Context<'_>,
    ) -> Result<CopyAnswer, Refusal> {
        let row = self.content.row(row).ok_or_else(not_asked)?;
        self.require_heard(ask, from.channel, row)?;
        let held = Vec::from_iter(self.objections_of(&ask.to, row));
        let predecessor = held.iter().find(|no| no.passed_with.is_some()).map(|no| &no.answer);
        Ok(CopyAnswer {
            id: from.reply_id,
            ask_id: ask.id,
            row: row.id.clone(),
            terms: CopyTerms::of(row),
            by: Addressee { account: ask.to.account.or(from.account), ..ask.to.clone() },
            successor_of: predecessor.map(|no| no.successor_of.as_ref().unwrap_or(&no.by.name).clone()),
            channel: from.channel,
            on: self.today(context),
            note: note_at("note", note)?,
            overrules: held.iter().map(|no| no.id).collect(),
        })
    }

    /// A yes takes back only a no to the very same terms. Else a harmless change could clear it, and then be undone.
    fn decide_on_copy(&self, mut answer: CopyAnswer, is_yes: bool, seen: &str) -> Result<Vec<Step>, Refusal> {
        if answer.terms.key() != seen {
            return invalid(
                "answer",
                "The details have changed since you opened this page. Read them, and answer again",
            );
        }
        if !is_yes {
            answer.overrules.clear();
            return Ok(vec![step(AskEvent::CopyRefused(answer.into()))]);
        }
        let is_same = |id: &Uuid| self.require_objection(*id).is_ok_and(|no| no.answer.terms.key() == seen);
        let (taken_back, overrules) = answer.overrules.iter().copied().partition::<Vec<_>, _>(is_same);
        let take_back = |objection_id| step(AskEvent::NoTakenBack(TakenBack { objection_id, on_record: self.number }));
        let yes = step(AskEvent::CopyAllowed(CopyAnswer { overrules, ..answer }.into()));
        Ok(taken_back.into_iter().map(take_back).chain([yes]).collect())
    }

    /// What ends the event's sentence in the history.
    fn provenance(&self, ask: &Ask, channel: Channel) -> String {
        let how = match channel {
            Channel::Account => return String::new(),
            Channel::Mailed => format!("mailed to {}", ask.to.email),
            Channel::HandedOver => "handed over".into(),
            Channel::Private if self.is_request(ask) => "shown to whoever sent the request".into(),
            Channel::Private => "shown to whoever said no".into(),
        };
        let maker = if self.is_request(ask) { "the request form" } else { &ask.made.by.name };
        format!(" (through the link of {}, made by {maker} and {how})", ask.to.name)
    }
}

impl Ask {
    fn actor(&self, channel: Channel, context: &Context<'_>) -> Result<Actor, Refusal> {
        match channel {
            Channel::Account if self.to.is_account(context.account) => context.require(Permission::Answer),
            Channel::Account => Err(not_asked()),
            Channel::Mailed | Channel::HandedOver | Channel::Private => {
                let link = LinkUse { ask_id: self.id, made_by: self.made.by.clone(), channel };
                Ok(Actor { link: Some(link), ..Actor::themselves(context.account) })
            }
        }
    }
}

fn step(event: AskEvent) -> Step {
    (RecordEvent::Ask(event), None)
}

fn not_asked() -> Refusal {
    Refusal::Forbidden("That is not what you were asked.".into())
}
