//! Every event, with the type of its details and the name under which the log stores it. A name never changes.

use serde::{Deserialize, Serialize, Serializer};
use serde_json::value::RawValue;

use super::{
    AccountRef, BillRemoval, Delivery, Erasure, Export, Match, MatchRemoval, RegisterImport, Rewritten,
    SignOnConnection, SignOnDisconnection, SigningKey, TokenRef, WebhookRef,
};
use crate::domain::{
    ask::{AskMade, AskRef, CarriedOver, CopyAnswer, Dismissal, FieldsAnswer, QuestionPassed, Redirection, TakenBack},
    discussion::Comment,
    evidence::FileOnRecord,
    organisation::Organisation,
    provider::SameProvider,
    record::{Approval, Creation, Rejection, SendBack, Submission, Withdrawal, Writing},
    rental::{CancelledOn, CheckMove, Correction, FailedCheck, HandOver, RecordedActuals, RenewalDecision, Report},
    text::quoted,
};

/// Declares an enum for each group of events, and [`Action`] for all of them.
macro_rules! events {
    ($($(#[$doc:meta])* $group:ident { $($variant:ident($details:ty) = $name:literal,)+ })+) => {
        /// Which event it is, without its details.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Action {
            $($($variant,)+)+
        }

        impl Action {
            pub const ALL: &[Self] = &[$($(Self::$variant,)+)+];

            pub const fn name(self) -> &'static str {
                match self {
                    $($(Self::$variant => $name,)+)+
                }
            }
        }

        $(
            $(#[$doc])*
            #[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
            #[serde(tag = "action", content = "details")]
            pub enum $group {
                $(#[serde(rename = $name)] $variant($details),)+
            }

            impl $group {
                pub fn action(&self) -> Action {
                    match self {
                        $(Self::$variant(_) => Action::$variant,)+
                    }
                }

                pub(super) fn write_details<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
                    match self {
                        $(Self::$variant(details) => details.serialize(out),)+
                    }
                }

                /// None if the action is of another group.
                pub(super) fn read(action: Action, details: &RawValue) -> Option<serde_json::Result<Self>> {
                    match action {
                        $(Action::$variant => Some(serde_json::from_str(details.get()).map(Self::$variant)),)+
                        _ => None,
                    }
                }
            }
        )+
    };
}

events! {
    /// A step on the way from a draft to a decision.
    ReviewEvent {
        Created(Creation) = "created",
        Edited(Writing) = "edited",
        Submitted(Submission) = "submitted",
        SentBack(SendBack) = "sent_back",
        Approved(Box<Approval>) = "approved",
        Declined(Rejection) = "declined",
        Withdrawn(Withdrawal) = "withdrawn",
    }

    /// Each holds the days that it was judged by, so that a replay needs no time zone.
    RentalEvent {
        RentalStopped(Report) = "rental_stopped",
        CopyDeleted(Report) = "copy_deleted",
        CheckPassed(Report) = "check_passed",
        CheckFailed(FailedCheck) = "check_failed",
        RenewalDecided(RenewalDecision) = "renewal_decided",
        DepositPaid(Report) = "deposit_paid",
        DeliveryAccepted(Report) = "delivery_accepted",
        DutyCorrected(Correction) = "duty_corrected",
        CheckMoved(CheckMove) = "check_moved",
        DutyHandedOver(HandOver) = "duty_handed_over",
        ActualsRecorded(RecordedActuals) = "actuals_recorded",
        RentalCancelled(CancelledOn) = "rental_cancelled",
    }

    EvidenceEvent {
        EvidenceAttached(FileOnRecord) = "evidence_attached",
        EvidenceRemoved(FileOnRecord) = "evidence_removed",
    }

    CommentEvent {
        Commented(Comment) = "commented",
    }

    /// Asking someone, and what they reply. The fields that they write are an ordinary edit.
    AskEvent {
        Asked(AskMade) = "asked",
        AskWithdrawn(AskRef) = "ask_withdrawn",
        AskAnswered(FieldsAnswer) = "ask_answered",
        AskRedirected(Redirection) = "ask_redirected",
        CopyAllowed(Box<CopyAnswer>) = "copy_allowed",
        CopyRefused(Box<CopyAnswer>) = "copy_refused",
        NoTakenBack(TakenBack) = "no_taken_back",
        NoCarriedOver(CarriedOver) = "no_carried_over",
        QuestionPassed(Box<QuestionPassed>) = "question_passed",
        RequestSent(AskMade) = "request_sent",
        RequestTaken(()) = "request_taken",
        RequestDismissed(Dismissal) = "request_dismissed",
    }

    /// Something that happened to accounts, settings or the log, and to no single record.
    GeneralEvent {
        AccountAdded(AccountRef) = "account_added",
        AccountChanged(AccountRef) = "account_changed",
        AccountDeactivated(AccountRef) = "account_deactivated",
        RolesChanged(AccountRef) = "roles_changed",
        PasswordChanged(()) = "password_changed",
        LinkIssued(()) = "link_issued",
        SignOnConnected(SignOnConnection) = "sign_on_connected",
        SignOnDisconnected(SignOnDisconnection) = "sign_on_disconnected",
        TokenCreated(TokenRef) = "token_created",
        TokenRevoked(TokenRef) = "token_revoked",
        CalendarLinkMade(()) = "calendar_link_made",
        CalendarLinkRevoked(()) = "calendar_link_revoked",
        RequestLinkMade(()) = "request_link_made",
        RequestLinkRevoked(()) = "request_link_revoked",
        SettingsChanged(Organisation) = "settings_changed",
        PolicyChanged(Organisation) = "policy_changed",
        WebhookAdded(WebhookRef) = "webhook_added",
        WebhookChanged(WebhookRef) = "webhook_changed",
        WebhookRemoved(WebhookRef) = "webhook_removed",
        MessagesDiscarded(()) = "messages_discarded",
        SigningKeyAdded(SigningKey) = "signing_key_added",
        RegisterImported(RegisterImport) = "register_imported",
        Exported(Export) = "exported",
        Erased(Erasure) = "erased",
        Rewritten(Rewritten) = "rewritten",
        BillsAdded(Delivery) = "bills_added",
        BillRemoved(BillRemoval) = "bill_removed",
        SpendMatched(Match) = "spend_matched",
        MatchRemoved(MatchRemoval) = "match_removed",
        ProvidersJoined(SameProvider) = "providers_joined",
        ProvidersParted(SameProvider) = "providers_parted",
    }
}

impl std::str::FromStr for Action {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let known = Self::ALL.iter().copied().find(|action| action.name() == name);
        known.ok_or_else(|| format!("{} is no event that this version knows", quoted(name)))
    }
}

impl AsRef<str> for Action {
    fn as_ref(&self) -> &str {
        self.name()
    }
}
