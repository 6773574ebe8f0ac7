mod report;

use std::{
    collections::BTreeMap,
    io::{self, Write},
    path::PathBuf,
    slice,
    sync::Arc,
};

use anyhow::{bail, ensure};
use time::{Date, OffsetDateTime};

use self::report::Report;
use super::{Exit, database::DatabaseArgs, table_file, user};
use crate::{
    domain::{calendar::read_date, evidence::file_name, record::Number, text::count},
    import::{
        Layout,
        register::{
            ImportMapping, LineRanges, RawRegister, Register, RepeatedTotal, Signing, Target,
            plan::{Answers, PairedRows, PreviousImport, RowAnswer},
        },
    },
    importer,
    store::imports::registers,
};

/// Make drafts from the register that a team already keeps
#[derive(clap::Args)]
#[command(after_help = "Examples:
  rentgate import register.xlsx --dry-run
  rentgate import register.xlsx --as lead@example.com --match 'Runs to=hours.window_end'")]
pub struct Args {
    /// CSV, TSV or a workbook, or - for standard input
    file: PathBuf,
    /// Only say what it would do. Without --as, this needs no database
    #[arg(long)]
    dry_run: bool,
    /// The lead in whose name the drafts are made
    #[arg(long = "as", value_name = "EMAIL", required_unless_present = "dry_run")]
    lead: Option<String>,
    /// Write changed rows into their drafts. Without it they are only listed
    #[arg(long)]
    apply_changes: bool,
    /// Say which record a doubtful row is, and write its changes. May be repeated
    #[arg(long = "link", value_name = "LINE=RECORD", value_parser = read_link)]
    links: Vec<(u32, Number)>,
    /// Make a new draft of a doubtful or changed row, or with `all` of every doubtful row. May be repeated
    #[arg(long, value_name = "LINE", value_parser = read_keep_apart, value_delimiter = ',')]
    keep_apart: Vec<KeepApart>,
    /// Do nothing with a row this time, as happens to a doubtful row without an answer. May be repeated
    #[arg(long, value_name = "LINE", value_delimiter = ',')]
    skip: Vec<u32>,
    /// Mark the rows that have not ended as contracts that were already signed on this day
    #[arg(long, value_name = "DAY", value_parser = read_date)]
    signed_on: Option<Date>,
    /// Mark only these lines as signed, such as 2,5-9
    #[arg(long, value_name = "LINES", requires = "signed_on")]
    signed_lines: Option<LineRanges>,
    /// Send a column to a field, or with nothing after the = to none. May be repeated
    #[arg(long = "match", value_name = "HEADING=FIELD", value_parser = read_match)]
    matches: Vec<(String, Option<Target>)>,
    /// How to count a total that the rows of one order repeat: once or each
    #[arg(long, value_name = "CHOICE")]
    repeated_total: Option<RepeatedTotal>,
    /// Name each row without a title after what is rented and its provider
    #[arg(long)]
    make_titles: bool,
    /// Import it although a cell looks like a key, a token or a link with a password
    #[arg(long)]
    no_secret: bool,
    /// Print JSON for programs
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    database: DatabaseArgs,
    #[command(flatten)]
    layout: Layout,
}

fn read_match(text: &str) -> Result<(String, Option<Target>), String> {
    let (heading, field) = text.rsplit_once('=').ok_or("Write it as HEADING=FIELD")?;
    let field = Some(field.trim()).filter(|field| !field.is_empty());
    Ok((heading.trim().into(), field.map(str::parse).transpose()?))
}

fn read_link(text: &str) -> Result<(u32, Number), String> {
    let link = text.split_once('=').and_then(|(line, record)| Some((line.trim().parse().ok()?, record.parse().ok()?)));
    link.ok_or_else(|| "Write it as LINE=RECORD, such as 12=RG-3".into())
}

#[derive(Clone, Copy, PartialEq)]
enum KeepApart {
    Row(u32),
    AllDoubtful,
}

fn read_keep_apart(text: &str) -> Result<KeepApart, &'static str> {
    match text {
        "all" => Ok(KeepApart::AllDoubtful),
        line => line.parse().map(KeepApart::Row).map_err(|_| "Give the number of a line, or all"),
    }
}

impl Args {
    fn answers(&self) -> anyhow::Result<Answers> {
        let links = self.links.iter().map(|&(line, record)| (line, RowAnswer::Link(record, None)));
        let apart = self.keep_apart.iter().filter_map(|rows| match *rows {
            KeepApart::Row(line) => Some((line, RowAnswer::KeepApart)),
            KeepApart::AllDoubtful => None,
        });
        let skipped = self.skip.iter().map(|&line| (line, RowAnswer::Skip));
        let mut by_line = BTreeMap::new();
        for (line, answer) in links.chain(apart).chain(skipped) {
            ensure!(*by_line.entry(line).or_insert(answer) == answer, "line {line} has two answers: give it one");
        }
        let keep_apart = self.keep_apart.contains(&KeepApart::AllDoubtful);
        let signing = self.signed_on.map(|on| Signing { on, lines: self.signed_lines.clone().unwrap_or_default() });
        Ok(Answers { by_line, apply_changes: self.apply_changes, has_no_secret: self.no_secret, keep_apart, signing })
    }
}

fn settled(register: Register) -> anyhow::Result<Arc<Register>> {
    if let Some(question) = register.question_on_amounts() {
        bail!("{question}");
    }
    Ok(Arc::new(register))
}

pub async fn run(args: Args) -> anyhow::Result<Exit> {
    let answers = args.answers()?;
    let raw = table_file::read(slice::from_ref(&args.file), |files| RawRegister::read(files[0].1, &args.layout))?;
    let Layout { date_order, decimal_mark, .. } = args.layout;
    let told = ImportMapping {
        matches: args.matches.into_iter().collect(),
        date_order,
        decimal_mark,
        repeated_total: args.repeated_total,
        makes_titles: args.make_titles.then_some(true),
    };

    let (register, plan, summary) = match &args.lead {
        None => {
            let register = settled(raw.register(&told)?)?;
            let plan = PairedRows::new(&register, PreviousImport::default()).plan(&register, &[]);
            (register, plan, None)
        }
        Some(email) => {
            let database = args.database.open_existing().await?;
            let store = database.store().await?;
            let lead = user::account(&store, email).await?;
            let remembered = registers::mapping(&store, &raw.signature()).await?;
            let register = settled(raw.register(&told.over(remembered.unwrap_or_default()))?)?;
            let (plan, summary) = if args.dry_run {
                (importer::preview(&store, &register).await?, None)
            } else {
                let name = file_name(&args.file.to_string_lossy());
                let done = importer::import(&store, lead.id, &name, &register, &answers).await?;
                (done.plan, Some(done.summary))
            };
            store.close().await;
            (register, plan, summary)
        }
    };

    let actions = plan.actions(&register, &answers)?;
    let today = OffsetDateTime::now_utc().date();
    let to_sign = match &answers.signing {
        Some(signing) if args.dry_run => Some(signing.lines_of(&register, today)?.len()),
        _ => None,
    };
    let report = Report { register: &register, plan: &plan, actions: &actions, today, summary };
    let mut out = io::BufWriter::new(io::stdout().lock());
    if args.json {
        writeln!(out, "{:#}", report.as_json())?;
    } else {
        report.describe(&mut out)?;
        if let Some(rows) = to_sign {
            writeln!(out, "{} would be marked as already signed.", count(rows, "row"))?;
        }
    }
    out.flush()?;
    Ok(Exit::Yes)
}
