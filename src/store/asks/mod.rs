//! Asks: making and answering them through the write path, their links, and the lists of them.

pub mod links;
pub mod lists;
pub mod requests;

use sqlx::PgExecutor;
use uuid::Uuid;

use super::{
    Error, Result, Store, duties,
    locks::Lock,
    requests::SecretRequest,
    spool::Upload,
    writer::{IdempotencyKey, Writer},
};
use crate::{
    domain::{
        access::Account,
        ask::{self, Ask, Channel, NewAsk, Reply, Respondent},
        event::{AskEvent, RecordEvent},
        record::{Command, Executed, Number, Record},
    },
    hash::sha256,
    secret::Secret,
};

pub struct Made {
    pub record: Record,
    pub id: Uuid,
    /// A link to hand over, if one was wanted. Only its hash is kept.
    pub secret: Option<Secret>,
}

/// Makes an ask. A repeated request finds the same ask, and the same link if it brings the same secret.
pub async fn make(
    store: &Store,
    account_id: Uuid,
    number: Number,
    mut ask: NewAsk,
    wants_link: bool,
    SecretRequest { key, secret }: SecretRequest,
) -> Result<Made> {
    let id = id_for(account_id, key);
    let mut writer = Writer::begin(store, account_id).await?;
    ask.to.account = account_behind(writer.tx(), &ask.to.email).await?.filter(|it| it.active).map(|it| it.id);
    let to = ask.to.clone();
    let record = writer.change(number, Command::Ask(ask::Command::Make { id, ask }), key).await?.record;
    // An ask that was still waiting has been renewed under its own id, and is now the latest.
    let renewed = || record.state.asks.all.iter().rfind(|ask| ask.to.is_same_person(&to));
    let id = record.state.asks.get(id).or_else(renewed).ok_or(Error::NotFound)?.id;
    // One form can be sent again with another name in it, and that person needs a link of their own.
    let secret = secret.derive(id.as_bytes());
    let secret = match wants_link {
        true => Some(links::issue(writer.tx(), secret, number, id, Channel::HandedOver).await?),
        false => None,
    };
    writer.commit().await?;
    Ok(Made { record, id, secret })
}

/// The same for each repeat of a request.
fn id_for(account_id: Uuid, key: Option<IdempotencyKey>) -> Uuid {
    let Some(key) = key else { return Uuid::new_v4() };
    let hash = sha256(&[account_id.as_bytes(), &key.key[..], &key.body[..]].concat());
    uuid::Builder::from_random_bytes(std::array::from_fn(|at| hash[at])).into_uuid()
}

/// The account, active or not, whose mailbox this address leads to.
pub async fn account_behind(executor: impl PgExecutor<'_>, email: &str) -> Result<Option<Account>> {
    let account = sqlx::query_as(
        "SELECT id, email, name, roles, active FROM accounts WHERE email_key IN ($1, $2)
         ORDER BY email_key = $1 DESC LIMIT 1",
    );
    let [exact, untagged] = ask::mailboxes(&email.replace('\0', ""));
    Ok(account.bind(exact).bind(untagged).fetch_optional(executor).await?)
}

/// Someone who is answering an ask, through a link or signed in.
#[derive(Debug, Clone, Copy)]
pub struct Answering<'a> {
    pub number: Number,
    pub ask: &'a Ask,
    pub channel: Channel,
    /// Their own account, or the ask's link holder.
    pub account: &'a Account,
}

pub struct Replied {
    pub record: Record,
    /// After a no through a link that the lead has seen: the only link that can take it back.
    pub private_link: Option<Secret>,
}

impl Answering<'_> {
    pub async fn reply(self, store: &Store, reply: Reply, key: Option<IdempotencyKey>) -> Result<Replied> {
        let id = id_for(self.account.id, key);
        let mut writer = self.begin(store).await?;
        if matches!(reply, Reply::Copy { is_yes: false, .. }) {
            Lock::Noes.take(writer.tx()).await?;
        }
        let record = match writer.repeat_of(key).await? {
            Some(_) => writer.lock(self.number).await?,
            None => {
                writer.remember(key, self.number).await?;
                self.write(&mut writer, id, reply).await?
            }
        };
        // Sending an old no again must not give a link to a later one.
        let is_a_standing_no = record.state.asks.objections.iter().any(|objection| objection.answer.id == id);
        let private_link = match is_a_standing_no && self.channel == Channel::HandedOver {
            true => Some(links::replace_private(writer.tx(), self.number, self.ask.id).await?),
            false => None,
        };
        writer.commit().await?;
        Ok(Replied { record, private_link })
    }

    pub async fn attach(self, store: &Store, upload: Upload) -> Result<()> {
        let mut writer = self.begin(store).await?;
        let file = writer.store_file(upload).await?;
        self.write(&mut writer, file.id, Reply::Attach(file)).await?;
        writer.commit().await
    }

    async fn begin(self, store: &Store) -> Result<Writer> {
        match self.channel {
            Channel::Account => Writer::begin(store, self.account.id).await,
            Channel::Mailed | Channel::HandedOver | Channel::Private => {
                Writer::begin_by_link(store, self.account).await
            }
        }
    }

    async fn write(self, writer: &mut Writer, reply_id: Uuid, reply: Reply) -> Result<Record> {
        let account = account_behind(writer.tx(), &self.ask.to.email).await?.map(|account| account.id);
        let from = Respondent { ask: self.ask.id, channel: self.channel, account, reply_id };
        let mut record = writer.lock(self.number).await?;
        let directory = duties::directory(writer.tx(), &record).await?;
        let executed = record.reply(from, reply, &writer.context(), &directory)?;
        for done in &executed {
            lift_in_copies(writer, done).await?;
        }
        writer.save(&record, executed).await?;
        Ok(record)
    }
}

/// A no that is taken back is lifted from every record that shares it.
async fn lift_in_copies(writer: &mut Writer, done: &Executed) -> Result<()> {
    let event = done.event.update().map(|update| &update.event);
    let (Some(RecordEvent::Ask(AskEvent::NoTakenBack(taken))), Some(actor)) = (event, &done.event.actor) else {
        return Ok(());
    };
    let others =
        sqlx::query_scalar("SELECT number FROM objections WHERE objection_id = $1 AND number <> $2 ORDER BY 1");
    for number in others.bind(taken.objection_id).bind(taken.on_record).fetch_all(writer.tx()).await? {
        let mut other = writer.lock(number).await?;
        let lifted = other.follow(taken.clone(), actor.clone(), &writer.context())?;
        writer.save(&other, Vec::from_iter(lifted)).await?;
    }
    Ok(())
}
