//! The noes to data copies, across records.

use sqlx::{FromRow, PgExecutor, types::Json};
use time::Date;
use uuid::Uuid;

use crate::{
    domain::{
        ask::{CopyTerms, NoElsewhere, Objection, Reach},
        record::{Number, Record},
    },
    store::{Result, Store, records},
};

/// Gives a record the noes that stand on others, to any system that it copies from or any data that it copies.
pub async fn inform(executor: impl PgExecutor<'_>, record: &mut Record) -> Result<()> {
    let keys = record.copies().map(|(terms, _)| terms.search_keys());
    let (systems, data): (Vec<_>, Vec<_>) = keys.map(|[system, data]| (system, data)).unzip();
    if systems.is_empty() {
        record.noes_elsewhere.clear();
        return Ok(());
    }
    // Copies of a record share a no. The oldest is where it was said.
    let noes = sqlx::query_as(
        "SELECT DISTINCT ON (objection_id) number, objection FROM objections
         WHERE (system_key = ANY ($1) OR data_key = ANY ($2)) AND number <> $3 ORDER BY objection_id, number",
    );
    let noes: Vec<(Number, Json<Objection>)> =
        noes.bind(systems).bind(data).bind(record.number).fetch_all(executor).await?;
    let no = |(number, Json(objection))| NoElsewhere { number, objection };
    record.noes_elsewhere = noes.into_iter().map(no).collect();
    Ok(())
}

/// A record that has them.
pub async fn find_informed(store: &Store, number: Number) -> Result<Record> {
    let mut record = records::find(store, number).await?;
    inform(store, &mut record).await?;
    Ok(record)
}

/// The rentals that are running or coming with a copy of this data.
pub async fn rentals_with(store: &Store, terms: &CopyTerms) -> Result<Vec<Number>> {
    let [system, data] = terms.search_keys();
    let numbers =
        sqlx::query_scalar("SELECT number FROM data_copies WHERE system_key = $1 AND data_key = $2 AND is_running");
    Ok(numbers.bind(system).bind(data).fetch_all(store).await?)
}

/// The rentals that may have a no to their data, those with one of their own first.
///
/// Another record's no is for the rental's `lead` to hear of. One of its own is also for every reviewer.
pub async fn on_rentals(store: &Store, lead: Uuid, is_reviewer: bool, most: i64) -> Result<Vec<Record>> {
    let numbers = sqlx::query_scalar(
        "SELECT number FROM (
             SELECT number, true AS is_own FROM objections JOIN data_copies USING (number) WHERE is_running
             UNION ALL
             SELECT c.number, false FROM objections JOIN data_copies c USING (system_key, data_key) WHERE is_running
         ) found JOIN evaluations USING (number)
         WHERE lead_id = $1 OR is_own AND $2
         GROUP BY number ORDER BY bool_or(is_own) DESC, number DESC LIMIT $3",
    );
    let mut found = Vec::new();
    for number in numbers.bind(lead).bind(is_reviewer).bind(most).fetch_all(store).await? {
        found.push(find_informed(store, number).await?);
    }
    Ok(found)
}

/// A no that blocks a record. It holds nothing of the record's content, which admins may not read.
#[derive(Debug, FromRow)]
pub struct BlockingNo {
    /// Of the record that it blocks.
    pub number: i64,
    pub objection_id: Uuid,
    pub name: String,
    pub email: String,
    pub said_on: Date,
}

/// The newest record first. A no whose own record has ended is listed with each record in review that it blocks.
pub async fn blocking(store: &Store, most: i64) -> Result<Vec<BlockingNo>> {
    let own = sqlx::query_as(
        "SELECT number, objection_id, name, email, said_on FROM objections WHERE is_blocking
         ORDER BY number DESC, objection_id LIMIT $1",
    );
    let mut noes: Vec<BlockingNo> = own.bind(most).fetch_all(store).await?;
    let others = sqlx::query_as(
        "SELECT DISTINCT c.number, objection_id, name, email, said_on
         FROM objections o JOIN data_copies c USING (system_key, data_key) JOIN evaluations e ON e.number = c.number
         WHERE NOT is_blocking AND NOT is_running AND c.number <> o.number AND state = 'in_review'
         ORDER BY c.number DESC, objection_id LIMIT $1",
    );
    let others: Vec<BlockingNo> = others.bind(most).fetch_all(store).await?;
    for no in others {
        let record = find_informed(store, Number(no.number)).await?;
        let mut reaching = record.content.rows.iter().filter_map(|row| record.no_from_elsewhere(row));
        if reaching.any(|(other, reach)| other.objection.id == no.objection_id && reach == Reach::Blocks) {
            noes.push(no);
        }
    }
    Ok(noes)
}
