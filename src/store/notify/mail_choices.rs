//! Which mail each person has switched off.

use std::collections::{BTreeSet, HashSet};

use uuid::Uuid;

use crate::{
    domain::{access::Permission, choice::choices},
    store::{Result, Store, columns::read_from_text},
};

choices! {
    Topic {
        Review = "review", "Waiting for my review", "An evaluation needs a decision that you can give";
        SentBack = "sent_back", "Sent back to me", "With the fields that the reviewer named";
        Decided = "decided", "Decisions", "An evaluation that you worked on is approved or declined";
        Comments = "comments", "Comments", "On an evaluation that you worked on or reviewed";
        Answers = "answers", "Answers", "Someone whom you asked has replied";
        Noes = "noes", "A no to a rental’s data", "Someone says no to data that an approved rental copies";
        Requests = "requests", "New requests", "Someone has asked for GPUs through the request link";
        Duties = "duties", "Duties", "7 days and 1 day before one is due, on the day, and while it is overdue";
        Quotes = "quotes", "Quotes that expire", "7 days and 1 day before, and the day after, until a decision";
        Renewals = "renewals", "Renewals", "From 30 days before the last day to give notice";
        Spend = "spend", "Spend", "Once, when a bill has spend that nobody approved, or a rental of yours nears or leaves what was approved, or its GPUs stand idle";
    }
}
read_from_text!(Topic);

impl Topic {
    /// What someone must be allowed to do for such mail to reach them.
    pub fn permission(self) -> Permission {
        match self {
            Self::Review => Permission::Decide,
            Self::SentBack | Self::Decided | Self::Quotes | Self::Answers | Self::Requests | Self::Spend => {
                Permission::Write
            }
            Self::Comments | Self::Noes => Permission::Discuss,
            Self::Duties | Self::Renewals => Permission::ConfirmOwnDuty,
        }
    }
}

/// Of one account, or of all.
pub async fn muted(store: &Store, account_id: Option<Uuid>) -> Result<HashSet<(Uuid, Topic)>> {
    let rows = sqlx::query_as(
        "SELECT account_id, unnest(muted) AS topic FROM mail_choices WHERE coalesce(account_id = $1, true)",
    );
    Ok(rows.bind(account_id).fetch_all(store).await?.into_iter().collect())
}

pub async fn mute(store: &Store, account_id: Uuid, topics: &BTreeSet<Topic>) -> Result<()> {
    sqlx::query(
        "INSERT INTO mail_choices (account_id, muted) VALUES ($1, $2)
         ON CONFLICT (account_id) DO UPDATE SET muted = $2",
    )
    .bind(account_id)
    .bind(topics.iter().map(|topic| topic.key()).collect::<Vec<_>>())
    .execute(store)
    .await?;
    Ok(())
}
