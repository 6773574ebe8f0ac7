use super::{Exit, database::DatabaseArgs, print, progress};
use crate::demo::bulk;

/// Fill an empty database with made-up records, to try the app at size
#[derive(clap::Args)]
#[command(after_help = "Example:\n  rentgate fill 10000 --data-dir ./trial")]
pub struct Args {
    /// How many evaluations, each with about 20 events
    #[arg(value_parser = clap::value_parser!(u64).range(1..=10_000_000))]
    count: u64,
    #[command(flatten)]
    database: DatabaseArgs,
}

pub async fn run(args: Args) -> anyhow::Result<Exit> {
    let database = args.database.open().await?;
    let store = database.store().await?;
    let bar = progress::items("Adding", args.count);
    bulk::fill(&store, args.count, |added| bar.inc(added)).await?;
    bar.finish_and_clear();
    store.close().await;
    print(format!(
        "Added {} made-up evaluations. To sign in as their lead, run this on the same database: rentgate user recover rita@example.com",
        args.count
    ));
    Ok(Exit::Yes)
}
