//! A Postgres that somebody else runs. No message repeats its address as given, since that holds the password.

use std::{net::IpAddr, path::Path, time::Duration};

use anyhow::{Context, Result, anyhow, bail, ensure};
use sqlx::{
    Connection, PgConnection, Row,
    postgres::{PgConnectOptions, PgSslMode},
};
use url::Url;

use super::binaries::OLDEST;
use crate::peer;

const CONNECT_WITHIN: Duration = Duration::from_secs(10);

const CHOOSING_OTHERWISE: &str = ". A database on another machine must show a valid certificate, unless DATABASE_URL \
    has the parameter sslmode=require (encrypted, with any certificate) or sslmode=disable (plain text)";

/// What a connection says of itself.
struct Session {
    major: u32,
    encoding: String,
    process: i32,
}

/// Connects, to see that it answers and will do.
pub async fn reach(url: &str) -> Result<PgConnectOptions> {
    let Some((url, options)) = parse(url) else {
        bail!(
            "DATABASE_URL is not of the form postgres://USER:PASSWORD@HOST:PORT/DATABASE \
             (in a password, write / as %2F, ? as %3F and # as %23)"
        );
    };
    // sqlx would report a missing file as a server that cannot be reached.
    if let Some((_, file)) = url.query_pairs().find(|(name, _)| name == "sslrootcert") {
        peer::authorities(Some(Path::new(&*file))).context("sslrootcert in DATABASE_URL cannot be used")?;
    }
    // PgBouncer refuses a connection that sets this, and since Postgres 12 the default loses no digits.
    let options = options.extra_float_digits(None);
    let has_chosen = url.query_pairs().any(|(name, _)| name == "sslmode" || name == "ssl-mode")
        || std::env::var("PGSSLMODE").is_ok_and(|mode| mode.parse::<PgSslMode>().is_ok());
    // sqlx would take any certificate, and go on in plain text where there is none.
    let verifies_by_default = !has_chosen && !is_this_machine(&options);
    let options = if verifies_by_default { options.ssl_mode(PgSslMode::VerifyFull) } else { options };
    let place = match options.get_socket() {
        Some(folder) => folder.display().to_string(),
        None => format!("{}:{}", options.get_host(), options.get_port()),
    };
    let [Session { major, encoding, process }, other] = tokio::time::timeout(CONNECT_WITHIN, two_sessions(&options))
        .await
        .map_err(|_| {
            anyhow!("cannot reach the database at {place}: no answer in {} seconds", CONNECT_WITHIN.as_secs())
        })?
        .map_err(|error| explain(&error, &place, verifies_by_default))?;
    ensure!(major >= OLDEST, "the database at {place} is Postgres {major}, and rentgate needs {OLDEST} or newer");
    ensure!(encoding == "UTF8", "the database at {place} has the encoding {encoding}, and rentgate needs UTF8");
    ensure!(
        process != other.process,
        "the pooler at {place} shares one session among its clients, and rentgate needs its own: \
         set pool_mode = session, or connect to Postgres itself"
    );
    Ok(options)
}

fn is_this_machine(options: &PgConnectOptions) -> bool {
    let host = options.get_host().trim_matches(['[', ']']);
    let is_socket = options.get_socket().is_some() || host.starts_with('/');
    is_socket
        || host.eq_ignore_ascii_case("localhost")
        || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
}

fn explain(error: &sqlx::Error, place: &str, verifies_by_default: bool) -> anyhow::Error {
    let cause = match error {
        sqlx::Error::Database(error) => return anyhow!("the database at {place} refused us: {}", error.message()),
        sqlx::Error::Io(error) => match error.get_ref().and_then(|inner| inner.downcast_ref()) {
            Some(rustls::Error::InvalidCertificate(rustls::CertificateError::UnknownIssuer)) => {
                "this system does not know the authority behind its certificate. Get the authority's PEM file from \
                 whoever runs the database, and add the parameter sslrootcert=FILE to DATABASE_URL"
                    .to_owned()
            }
            _ => error.to_string(),
        },
        error => error.to_string(),
    };
    let is_about_tls = match error {
        sqlx::Error::Io(error) => error.get_ref().is_some_and(|inner| inner.is::<rustls::Error>()),
        error => matches!(error, sqlx::Error::Tls(_)),
    };
    let advice = if verifies_by_default && is_about_tls { CHOOSING_OTHERWISE } else { "" };
    anyhow!("cannot reach the database at {place}: {cause}{advice}")
}

fn parse(text: &str) -> Option<(Url, PgConnectOptions)> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "postgres" | "postgresql"))?;
    // A stray /, ? or # ends the host early, and the start of the password would be taken for the port.
    let split_password =
        url.path().contains('@') || url.fragment().is_some() || url.query_pairs().any(|(name, _)| name.contains('@'));
    if split_password { None } else { Some((url, text.parse().ok()?)) }
}

/// Both are open at once, so only a pooler in transaction mode can answer them from one process.
async fn two_sessions(options: &PgConnectOptions) -> sqlx::Result<[Session; 2]> {
    let mut first = PgConnection::connect_with(options).await?;
    let mut second = PgConnection::connect_with(options).await?;
    let sessions = [session(&mut first).await?, session(&mut second).await?];
    first.close().await?;
    second.close().await?;
    Ok(sessions)
}

/// The statement is not prepared, since such a pooler would trip over that before we could name it as the cause.
async fn session(connection: &mut PgConnection) -> sqlx::Result<Session> {
    let question = "SELECT current_setting('server_version_num')::integer / 10000 AS major,
                           current_setting('server_encoding') AS encoding, pg_backend_pid() AS process";
    let row = sqlx::raw_sql(question).fetch_one(connection).await?;
    Ok(Session {
        major: row.try_get::<i32, _>("major")?.unsigned_abs(),
        encoding: row.try_get("encoding")?,
        process: row.try_get("process")?,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_loopback_and_sockets_are_this_machine() {
        let is_local = |host: &str| is_this_machine(&parse(&format!("postgres://me@{host}")).unwrap().1);

        assert!(
            ["localhost/db", "127.0.0.2:5433/db", "[::1]/db", "db.example/db?host=/run/pg"].into_iter().all(is_local)
        );
        assert!(
            !["db.example/db", "192.0.2.1/db", "localhost.example/db", "localhost/db?host=db"]
                .into_iter()
                .any(is_local)
        );
    }
}
