//! The asks of all records, as Home lists them.

use sqlx::{AssertSqlSafe, FromRow};
use time::{Date, Duration, OffsetDateTime};
use uuid::Uuid;

use crate::{
    domain::{
        access::{Account, email_key},
        ask::{LIFETIME, Status},
        record::Number,
    },
    store::{Result, Store},
};

/// Without a mail server, Home is where a lead hears of an answer.
const ANSWERS_STAY: Duration = Duration::WEEK;

#[derive(Debug, Clone, Copy, PartialEq, Eq, sqlx::Type)]
#[repr(i32)]
pub enum Scope {
    AskedOfMe,
    NewRequests,
    /// Those that I made, and those of the records that I lead.
    Followed,
}

impl Scope {
    /// A duty that is still far off is left out.
    fn condition(self) -> &'static str {
        match self {
            Self::NewRequests => "is_new_request",
            Self::AskedOfMe => {
                "(account_id = $1 OR email_key = $2) AND expires_on > $3 AND due < $4 AND status = 'waiting'"
            }
            Self::Followed => {
                "(a.lead_id = $1 OR maker_id = $1) AND expires_on > $3 AND (due < $4 OR is_undelivered)
                 AND (status <> 'answered' OR is_a_no OR since > $5)"
            }
        }
    }
}

#[derive(Debug, Clone, FromRow)]
pub struct ListedAsk {
    pub scope: Scope,
    pub number: Number,
    pub title: String,
    pub id: Uuid,
    pub status: Status,
    pub is_a_no: bool,
    pub is_undelivered: bool,
    pub label: String,
    pub name: String,
    pub maker_name: String,
    pub since: OffsetDateTime,
    pub due: Date,
}

/// Up to `most` of each scope, in one statement. Within a scope, what needs the viewer comes first, then the longest waiting.
pub async fn list(store: &Store, me: &Account, scopes: &[Scope], today: Date, most: usize) -> Result<Vec<ListedAsk>> {
    let of_scope = |&scope: &Scope| {
        format!(
            "(SELECT {} AS scope, number, title, ask_id AS id, status, is_a_no, is_undelivered, label, name, maker_name,
                     since, due
              FROM asks a JOIN evaluations USING (number),
                   LATERAL (SELECT EXISTS (SELECT FROM undelivered_asks u WHERE u.ask_id = a.ask_id) AS is_undelivered) mail
              WHERE {}
              ORDER BY NOT (status = 'redirected' OR is_a_no OR is_undelivered) OR is_new_request, since, number
              LIMIT {most})",
            scope as i32,
            scope.condition()
        )
    };
    let selects: Vec<_> = scopes.iter().map(of_scope).collect();
    let asks = sqlx::query_as(AssertSqlSafe(selects.join(" UNION ALL ")));
    let asks = asks.bind(me.id).bind(email_key(&me.email)).bind(today).bind(today.saturating_add(LIFETIME));
    Ok(asks.bind(store.now() - ANSWERS_STAY).fetch_all(store).await?)
}
