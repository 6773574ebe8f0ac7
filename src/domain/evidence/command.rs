//! Who may attach a file, and until when it can be taken off again.

use uuid::Uuid;

use super::{Attachment, File, FileOnRecord, MAX_FILE_BYTES, Subject, too_large};
use crate::domain::{
    access::{Account, Permission},
    event::EvidenceEvent,
    record::{Context, Record, Refusal, ReviewState, invalid, wrong_state},
    rental::Directory,
    text::quoted,
    validation::ValidationErrors,
};

const MAX_FILES: usize = 500;

#[derive(Debug, Clone)]
pub enum Command {
    Attach { file: File, subject: Subject },
    Remove { file: Uuid },
}

impl Command {
    pub fn permission(&self) -> Permission {
        match self {
            Self::Attach { subject: Subject::Part(_), .. } => Permission::Write,
            Self::Attach { .. } | Self::Remove { .. } => Permission::ConfirmOwnDuty,
        }
    }

    pub fn decide(
        self,
        record: &Record,
        context: &Context<'_>,
        directory: &Directory,
    ) -> Result<EvidenceEvent, Refusal> {
        let evidence = &record.state.evidence;
        match self {
            Self::Attach { file, subject } => {
                record.require_attachable(&subject, context.account, directory)?;
                let gone =
                    || ValidationErrors::at("subject", "That part of the evaluation has been removed. Choose another");
                let label = record.label_of(&subject).ok_or_else(gone)?;
                let same = evidence.about(&subject).find(|other| other.file.sha256 == file.sha256);
                let message = match same {
                    Some(same) => format!("This file is attached there already, as {}", quoted(&same.file.name)),
                    None if file.size == 0 => format!("{} is empty. Choose another file", quoted(&file.name)),
                    None if file.size > MAX_FILE_BYTES => too_large(),
                    None => return Ok(EvidenceEvent::EvidenceAttached(FileOnRecord { file, subject, label })),
                };
                invalid("file", message)
            }
            Self::Remove { file } => {
                let gone = || Refusal::WrongState("That file has been removed already.".into());
                let attachment = evidence.get(file).ok_or_else(gone)?;
                record.require_removable(attachment, context.account, directory)?;
                let Attachment { file, subject, label, .. } = attachment.clone();
                Ok(EvidenceEvent::EvidenceRemoved(FileOnRecord { file, subject, label }))
            }
        }
    }
}

impl Record {
    /// How people call a subject, if it still exists.
    pub fn label_of(&self, subject: &Subject) -> Option<String> {
        match subject {
            Subject::Part(part) => self.content.label_of(&part.at("")),
            Subject::Duty(duty) => Some(self.state.rental.duty(duty)?.label()),
        }
    }

    /// A rental that is over still takes files, since the last bill comes after the end.
    pub fn require_attachable(&self, subject: &Subject, who: &Account, directory: &Directory) -> Result<(), Refusal> {
        self.require_keeper(subject, who, directory)?;
        if self.in_force().is_none() {
            self.require_editable()?;
        }
        if self.state.evidence.attachments.len() >= MAX_FILES {
            return wrong_state(format!("An evaluation holds at most {MAX_FILES} files."));
        }
        Ok(())
    }

    pub fn require_removable(&self, it: &Attachment, who: &Account, directory: &Directory) -> Result<(), Refusal> {
        self.require_keeper(&it.subject, who, directory)?;
        let why = match (&it.subject, it.decided_in) {
            (_, Some(version)) => format!("Version {version} was decided with this file, so it stays."),
            (Subject::Duty(duty), _) if self.require_duty(duty)?.reports().next().is_some() => {
                "This duty has been confirmed, so its files stay.".into()
            }
            (Subject::Part(_), _) if self.state.review == ReviewState::InReview => {
                "A reviewer may be relying on this file, so it stays while the evaluation is in review.".into()
            }
            _ => return self.require_editable(),
        };
        wrong_state(why)
    }

    fn require_keeper(&self, subject: &Subject, who: &Account, directory: &Directory) -> Result<(), Refusal> {
        match subject {
            Subject::Duty(duty) => directory.require_involved(self.require_duty(duty)?, who),
            Subject::Part(_) if who.may(Permission::Write) => Ok(()),
            Subject::Part(_) => Err(Refusal::Forbidden(Permission::Write.refusal())),
        }
    }
}
