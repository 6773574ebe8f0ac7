//! Which records a list holds, and in what order.

use sqlx::{Postgres, QueryBuilder};
use time::{Date, OffsetDateTime};
use uuid::Uuid;

use super::Cursor;
use crate::{
    domain::{
        access::Permission,
        budget::team_key,
        choice::choices,
        evaluation::Model,
        record::{Decision, ReviewState},
        rental::{Phase, Stage},
        search,
    },
    store::accounts,
};

choices! {
    #[derive(Default)]
    Sort {
        #[default]
        Recent = "recent", "Recently changed";
        Waiting = "waiting", "Longest waiting";
        Newest = "newest", "Newest";
        Start = "start", "First day";
        Title = "title", "Title";
        Amount = "amount", "Amount";
        Gpus = "gpus", "GPUs";
        Provider = "provider", "Provider";
        Days = "days", "Days";
        WaitsFor = "waits_for", "Waits for";
    }
}

impl Sort {
    /// The indexed expression, its type, and whether it runs downwards.
    pub(super) fn column(self) -> (&'static str, &'static str, bool) {
        match self {
            Self::Recent => ("updated_at", "timestamptz", true),
            Self::Waiting => ("in_state_since", "timestamptz", false),
            Self::Newest => ("number", "bigint", true),
            Self::Start => ("coalesce(window_start, 'infinity')", "date", false),
            Self::Title => ("title_key", "text", false),
            Self::Amount => ("coalesce(largest_sum, -1)", "numeric", true),
            Self::Gpus => ("coalesce(gpus, -1)", "bigint", true),
            Self::Provider => ("provider_key", "text", false),
            Self::Days => ("coalesce(window_end - window_start, -1)", "integer", true),
            Self::WaitsFor => ("waits_for_key", "text", false),
        }
    }

    pub fn runs_downwards(self) -> bool {
        self.column().2
    }
}

/// Now, and the organisation's today, which holds for a record without a time zone of its own.
#[derive(Debug, Clone, Copy)]
pub struct Moment {
    pub now: OffsetDateTime,
    pub today: Date,
}

#[derive(Debug, Clone, Default)]
pub struct Filter {
    pub search: String,
    pub reference: Option<String>,
    pub state: Option<ReviewState>,
    pub decision: Option<Decision>,
    pub stage: Option<(Stage, Moment)>,
    /// Only records with a duty that is overdue then.
    pub overdue: Option<Moment>,
    pub model: Option<Model>,
    pub team: Option<String>,
    /// Only records that this account leads, or has edited since their last decision.
    pub lead: Option<Uuid>,
    /// Only records whose lead can no longer act on them.
    pub without_lead: bool,
    /// Leaves out rentals that are over. Version 0.1.0 left their amendments open, and nobody can approve those.
    pub without_ended: bool,
    /// Leaves out the contracts that are signed and were never approved.
    pub without_signed: bool,
    /// Leaves out what this account wrote.
    pub not_written_by: Option<Uuid>,
    /// Leaves out what has a signature already, unless its approval plan lets this account give the next.
    pub next_signer: Option<Uuid>,
    pub requested_reviewer: Option<Uuid>,
    pub sort: Sort,
    pub is_reversed: bool,
    pub after: Option<Cursor>,
    /// Also reads the names of all teams, in the same statement.
    pub with_teams: bool,
}

pub(super) fn matching<'a>(sql: &'a mut QueryBuilder<Postgres>, typed: &str) -> &'a mut QueryBuilder<Postgres> {
    // The words hold only letters, digits and marks, so they need no escaping inside the quotes.
    let starts: Vec<_> = search::query(typed).iter().map(|start| format!("'{start}':*")).collect();
    // As a subquery it is parsed once, and not for every record.
    sql.push("words @@ (SELECT ").push_bind(starts.join(" & ")).push("::tsquery)")
}

/// Adds every condition but the search.
pub(super) fn narrow(sql: &mut QueryBuilder<Postgres>, filter: &Filter) {
    let phase = filter.stage.map(|(stage, _)| if stage == Stage::Coming { Phase::Active.key() } else { stage.key() });

    // Written out, since for a bound one Postgres plans the statement anew each time, which takes longer than running it.
    let choices = [
        ("state", filter.state.map(ReviewState::key)),
        ("decision", filter.decision.map(Decision::key)),
        ("phase", phase),
    ];
    for (column, key) in choices {
        if let Some(key) = key {
            sql.push(format!(" AND {column} = '{key}'"));
        }
    }
    if let Some(reference) = &filter.reference {
        sql.push(" AND reference = ").push_bind(reference);
    }
    if let Some(team) = &filter.team {
        sql.push(" AND team_key <> '' AND team_key = ").push_bind(team_key(team));
    }
    if let Some((stage @ (Stage::Coming | Stage::Active), Moment { now, today })) = filter.stage {
        sql.push(" AND coalesce(starts_at > ").push_bind(now).push(", first_day > ").push_bind(today);
        sql.push(", false) = ").push_bind(stage == Stage::Coming);
    }
    if let Some(Moment { now, today }) = filter.overdue {
        sql.push(" AND coalesce(overdue_at <= ").push_bind(now).push(", next_due < ").push_bind(today).push(")");
    }
    if let Some(model) = filter.model {
        sql.push(" AND models @> ").push_bind([model.key()]);
    }
    let accounts = [
        (filter.lead, " = ANY (editors || lead_id)"),
        (filter.requested_reviewer, " = requested_reviewer"),
        (filter.not_written_by, " <> ALL (authors)"),
    ];
    for (account, condition) in accounts.into_iter().filter(|(account, _)| account.is_some()) {
        sql.push(" AND ").push_bind(account).push(condition);
    }
    if let Some(account) = filter.not_written_by {
        sql.push(" AND (SELECT email_key FROM accounts WHERE id = ").push_bind(account).push(") <> ALL (writers)");
    }
    if filter.without_ended {
        sql.push(" AND (phase IS NULL OR phase NOT IN ('closed', 'cancelled'))");
    }
    if filter.without_signed {
        sql.push(" AND (phase IS NULL OR decision = 'rent')");
    }
    if filter.without_lead {
        sql.push(" AND lead_id = ANY (ARRAY (SELECT id FROM accounts WHERE NOT (active AND roles && ");
        sql.push_bind(accounts::roles_with(Permission::Write)).push(")))");
    }
}
