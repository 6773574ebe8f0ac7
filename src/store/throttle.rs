//! Limits on guessing passwords and links and on sending requests, shared by all instances.

use std::net::IpAddr;

use ipnet::Ipv6Net;
use time::Duration;
use tokio::sync::Semaphore;

use super::{Result, Store};
use crate::{
    domain::access::email_key,
    hash::{Hash, sha256},
};

pub const WINDOW: Duration = Duration::minutes(15);

/// The tries of one sender queue for one row. They do so here, where waiting holds no connection.
static COUNTING: Semaphore = Semaphore::const_new(2);

/// One try. It is counted before the password or the link is looked at, so that parallel tries count too.
pub struct Attempt {
    /// Each key with its limit. One stranger's guesses lock the stranger out, not the account's owner.
    limits: Vec<(Hash, i32)>,
}

impl Attempt {
    pub fn new(email: &str, from: IpAddr) -> Self {
        let (email, from) = (email_key(email), sender(from));
        let limits =
            [(format!("from {from}"), 100), (format!("both {from} {email}"), 10), (format!("for {email}"), 100)];
        Self::within(limits)
    }

    pub fn at_link(from: IpAddr) -> Self {
        Self::within([(format!("link from {}", sender(from)), 100)])
    }

    pub fn at_request(from: IpAddr) -> Self {
        Self::within([(format!("request from {}", sender(from)), 10), ("request".into(), 50)])
    }

    fn within(limits: impl IntoIterator<Item = (String, i32)>) -> Self {
        Self { limits: limits.into_iter().map(|(key, most)| (sha256(key.as_bytes()), most)).collect() }
    }

    pub async fn is_allowed(&self, store: &Store) -> Result<bool> {
        let _turn = COUNTING.acquire().await;
        for &(key, most) in &self.limits {
            let attempts: i32 = sqlx::query_scalar(
                "INSERT INTO sign_in_attempts AS a (key_sha256, attempts, expires_at) VALUES ($1, 1, $3)
                 ON CONFLICT (key_sha256) DO UPDATE SET
                     attempts = CASE WHEN a.expires_at > $2 THEN a.attempts + 1 ELSE 1 END,
                     expires_at = CASE WHEN a.expires_at > $2 THEN a.expires_at ELSE $3 END
                 RETURNING attempts",
            )
            .bind(key)
            .bind(store.now())
            .bind(store.now() + WINDOW)
            .fetch_one(store)
            .await?;
            if attempts > most {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// A right password or link does not count.
    pub async fn forgive(&self, store: &Store) -> Result<()> {
        let _turn = COUNTING.acquire().await;
        for &(key, _) in &self.limits {
            let refund = sqlx::query("UPDATE sign_in_attempts SET attempts = attempts - 1 WHERE key_sha256 = $1");
            refund.bind(key).execute(store).await?;
        }
        Ok(())
    }
}

/// Whoever has one IPv6 address has the whole /64 around it.
fn sender(address: IpAddr) -> IpAddr {
    match address {
        IpAddr::V4(_) => address,
        IpAddr::V6(address) => Ipv6Net::new_assert(address, 64).network().into(),
    }
}
