use super::{Exit, database::DatabaseArgs, print, progress};
use crate::domain::text::count;

/// Work out lists, duties, the portfolio and search again from the history. The app may keep running
#[derive(clap::Args)]
#[command(after_help = "Example:\n  rentgate rebuild --data-dir ./data")]
pub struct Args {
    #[command(flatten)]
    database: DatabaseArgs,
}

pub async fn run(args: Args) -> anyhow::Result<Exit> {
    let database = args.database.open_existing().await?;
    let store = database.store_for_reading().await?;
    let rebuilt = store.rebuild(progress::records("Rebuilding")).await?;
    store.close().await;

    print(format!("Rebuilt {} from the history.", count(rebuilt.records - rebuilt.unreadable.len(), "record")));
    match Vec::from_iter(rebuilt.mended).join(", ") {
        tables if tables.is_empty() => print("Nothing differed."),
        tables => print(format!("These tables differed, and were mended: {tables}.")),
    }
    for cause in &rebuilt.unreadable {
        print(format!("NOT REBUILT: {cause}."));
    }
    Ok(if rebuilt.unreadable.is_empty() { Exit::Yes } else { Exit::No })
}
