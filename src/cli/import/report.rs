//! What an import does or would do, for people and for programs.

use std::io::{self, Write};

use serde_json::{Value, json};
use time::Date;

use crate::{
    cli::table_file::{self, printable},
    domain::{field::Section, text::count},
    import::register::{
        Register, RegisterRow, Target,
        plan::{self, Action, Doubt, ItemProgress, Outcome, Plan, Update},
    },
};

pub struct Report<'a> {
    pub register: &'a Register,
    pub plan: &'a Plan,
    pub actions: &'a [Action<'a>],
    pub today: Date,
    /// None for a dry run.
    pub summary: Option<String>,
}

impl Report<'_> {
    fn rows(&self) -> impl Iterator<Item = (&RegisterRow, Action<'_>)> {
        self.register.rows.iter().zip(self.actions.iter().copied())
    }

    fn new_drafts(&self) -> impl Iterator<Item = &RegisterRow> {
        self.rows().filter(|(_, action)| matches!(action, Action::Create)).map(|(row, _)| row)
    }

    fn progress(&self) -> [ItemProgress; 4] {
        plan::progress(self.new_drafts().map(|row| &row.draft), self.today)
    }

    /// Each changed row, and why it leaves its record alone if it does.
    fn changed(&self) -> impl Iterator<Item = (u32, &Update, Option<&str>)> {
        self.rows().filter_map(|(row, action)| match action {
            Action::Write(update, _) if self.summary.is_some() => Some((row.line, update, None)),
            Action::Write(update, _) | Action::LeaveAlone(update) => {
                Some((row.line, update, update.held().or(Some("Import with --apply-changes to change it"))))
            }
            Action::Create | Action::Keep(_) | Action::Skip => None,
        })
    }

    /// The rows that still need an answer, each with the records that it may be.
    fn doubtful(&self) -> impl Iterator<Item = (u32, &[(Update, Doubt)])> {
        self.rows().zip(&self.plan.outcomes).filter_map(|((row, action), outcome)| match (action, outcome) {
            (Action::Skip, Outcome::Doubtful(candidates)) => Some((row.line, &candidates[..])),
            _ => None,
        })
    }

    fn unchanged(&self) -> usize {
        self.actions.iter().filter(|action| matches!(action, Action::Keep(_))).count()
    }

    /// The records whose rows this file is the first to lack.
    fn gone(&self) -> Vec<String> {
        let missing = self.plan.missing(self.register, self.actions).into_iter();
        missing.filter(|row| !row.is_gone).map(|row| row.record.to_string()).collect()
    }

    pub fn as_json(&self) -> Value {
        let columns = || self.register.columns.iter();
        let mut answer = json!({});
        answer["notes"] = json!(self.register.notes());
        table_file::add_report(&mut answer, &self.register.report);
        let matched = columns().filter_map(|column| Some((column.heading.clone(), json!(column.read_as()?))));
        answer["matched"] = Value::Object(matched.collect());
        let unmatched = columns().filter(|column| column.read_as().is_none());
        answer["unmatched"] = unmatched.map(|column| column.heading.as_str()).collect();
        answer["imported"] = json!(self.summary.is_some());
        let item = |ItemProgress { section, blank, begun, written }| {
            (Section::key(section).to_owned(), json!({"blank": blank, "begun": begun, "written": written}))
        };
        answer["items"] = Value::Object(self.progress().into_iter().map(item).collect());
        answer["unchanged"] = json!(self.unchanged());
        let changed = |(line, Update { record, changes, .. }, held): (u32, &Update, Option<&str>)| json!({"line": line, "record": record.to_string(), "changes": changes, "held": held});
        answer["changed"] = self.changed().map(changed).collect();
        answer["drafts"] =
            self.new_drafts().map(|row| json!({"line": row.line, "evaluation": row.draft.to_json()})).collect();
        let candidate = |(Update { record, changes, .. }, doubt): &(Update, Doubt)| json!({"record": record.to_string(), "why": doubt.to_string(), "changes": changes});
        let doubtful = |(line, may_be): (u32, &[_])| json!({"line": line, "may_be": Value::from_iter(may_be.iter().map(candidate))});
        answer["doubtful"] = self.doubtful().map(doubtful).collect();
        answer["gone"] = json!(self.gone());
        answer
    }

    pub fn describe(&self, out: &mut impl Write) -> io::Result<()> {
        for line in self.columns_in_words().into_iter().chain(self.rows_in_words()) {
            writeln!(out, "{}", printable(&line))?;
        }
        table_file::describe_report(&self.register.report, out)?;
        writeln!(out, "\n{}.", self.summary.as_deref().unwrap_or("This was a dry run, and nothing was written"))
    }

    fn columns_in_words(&self) -> Vec<String> {
        let columns = &self.register.columns;
        let width = columns.iter().map(|column| column.heading.chars().count()).max().unwrap_or(0).min(32);
        let mut lines = Vec::new();
        for column in columns {
            let field = column.read_as().map_or("(not matched)".into(), Target::label);
            lines.push(format!("{:<width$}  {field}", column.heading));
        }
        if columns.iter().any(|column| column.read_as().is_none()) {
            lines.push("Match a column with --match 'HEADING=FIELD'.".into());
        }
        lines.push(String::new());
        lines
    }

    fn rows_in_words(&self) -> Vec<String> {
        let new = count(self.new_drafts().count(), "new draft");
        let mut lines = vec![format!("{new}, {} unchanged.", count(self.unchanged(), "row"))];
        for item in self.progress().into_iter().filter(|item| item.blank + item.begun > 0) {
            lines.push(format!("  {}: blank in {}, partly written in {}", item.section, item.blank, item.begun));
        }
        lines.extend(self.register.notes());
        for (line, update, held) in self.changed() {
            let held = held.map_or(String::new(), |why| format!(", which is left alone. {why}"));
            lines.push(format!("Line {line} differs from {}{held}.", update.record));
            lines.extend(changes_in_words(update));
        }
        for (line, candidates) in self.doubtful() {
            for (update, doubt) in candidates {
                lines.push(format!("Line {line} may be {} “{}”. {doubt}.", update.record, update.title));
                lines.extend(changes_in_words(update));
                lines.push(format!("  If it is, import with --link {line}={}", update.record));
            }
            lines.push(format!("  If it is a new rental, import with --keep-apart {line}. Until then it is skipped."));
        }
        let gone = self.gone();
        if !gone.is_empty() {
            lines.push(format!("Not in this file, and left as they are: {}.", gone.join(", ")));
        }
        lines
    }
}

fn changes_in_words(update: &Update) -> impl Iterator<Item = String> {
    let changes = update.changes.iter();
    changes.map(|change| format!("  {}: “{}” to “{}”", change.label, change.format_old(), change.format_new()))
}
