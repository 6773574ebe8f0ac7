use std::net::SocketAddr;

use super::{Exit, database::Programs, serve};
use crate::{
    audit::Key,
    demo,
    postgres::Scratch,
    store::Store,
    web::{App, Settings},
};

/// Try the app on a throw-away database, with made-up records and one-click sign-in
#[derive(clap::Args)]
#[command(after_help = "Example:\n  rentgate demo --listen 127.0.0.1:9000")]
pub struct Args {
    /// The loopback address to listen on
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8080", value_parser = serve::address)]
    listen: SocketAddr,
    #[command(flatten)]
    programs: Programs,
}

pub async fn run(args: Args) -> anyhow::Result<Exit> {
    anyhow::ensure!(
        args.listen.ip().is_loopback(),
        "anyone can sign in to the demo, so it listens on loopback only, not on {}",
        args.listen
    );
    let listener = serve::bind(args.listen, "--listen").await?;
    let database = Scratch::create_with(&args.programs.source()).await?;
    let store = Store::connect(database.options()).await?;
    let accounts = demo::fill(&store).await?;
    let app = App::new(store, Key::generate()?, Settings::default(), listener.local_addr()?, accounts)?;
    println!("The rentgate demo is running at {}\nIts records are made up, and vanish when it stops.", app.public_url);
    serve::until_stopped(app, listener).await
}
