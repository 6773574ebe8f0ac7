//! Everything that a version says, part by part, for reading and for picking fields to send back.

use std::collections::{BTreeMap, HashMap, HashSet};

use askama::{Template, filters::HtmlSafe};
use axum::extract::Path;

use crate::{
    domain::{
        access::Permission,
        calendar::Zone,
        change,
        evaluation::Evaluation,
        field::{FieldRef, Label, Part, PartValues},
        gate::Finding,
        record::{Number, Record, Stamp},
    },
    paths::answers_link,
    web::{
        Form, Page, Result, Routes, Viewer,
        brief::Difference,
        pager::{self, Pager},
    },
};

const PARTS_ON_A_PAGE: usize = 100;
/// So many parts are always on the first page, however long their texts are.
const ON_FIRST_PAGE: usize = 8;
/// What a line adds to a page besides its words, as [`pager::PAGE_BYTES`] counts.
const LINE_BYTES: usize = 100;

pub fn routes() -> Routes {
    Routes::default().get("/evaluations/{number}/answers", Permission::Read, show)
}

#[derive(Template)]
#[template(
    ext = "html",
    source = r#"<div class="stack medium"><div class="card">{{ answers }}</div>{{ pager }}</div>"#
)]
struct EveryAnswer<'a> {
    answers: Answers<'a>,
    pager: Pager,
}

/// The current version, with the gate's findings beside the fields.
async fn show(viewer: Viewer, Path(number): Path<Number>, query: Form) -> Result<Page> {
    let record = viewer.record(number).await?;
    let verdict = record.verdict(&viewer.context());
    let changes = match (Difference::recent(&viewer, &record, None).await?, &record.approved) {
        (Some(recent), _) => recent.changes.into_owned(),
        (None, Some(approved)) if record.state.is_amendment() => change::between(approved, &record.content),
        (None, _) => Vec::new(),
    };
    let zone = record.zone(&viewer.organisation);
    let mut answers =
        Answers::page(&record.content, verdict.findings(), &query).written_by(&record.state.written, zone);
    answers.changed = changes.iter().filter_map(|change| change.address.as_ref()).collect();
    answers.discuss = viewer.may(Permission::Discuss).then_some(number);
    answers.edit = viewer.can_edit(&record).then_some(number);
    Ok(viewer.step_page(&record, "Every answer", &EveryAnswer { pager: answers.pager(&query), answers }))
}

/// Where a part can be read: on the first page, or at the top of a later one.
pub fn link(record: &Record, part: &Part) -> String {
    let page = answers_link(&record.number);
    match record.content.located_parts().position(|located| located.part == *part) {
        Some(position) if position >= ON_FIRST_PAGE => format!("{page}?after={position}#{part}"),
        _ => format!("{page}#{part}"),
    }
}

#[derive(Template, Default)]
#[template(path = "evaluation/answers.html")]
pub struct Answers<'a> {
    blocks: Vec<Block<'a>>,
    has_one_row: bool,
    /// Where the next page begins, among all parts.
    pub(super) next: Option<usize>,
    /// Who last changed each part, and the zone to show it in.
    written: Option<(&'a BTreeMap<Part, Stamp>, Zone)>,
    changed: HashSet<&'a FieldRef>,
    /// The record, if the reader may comment on it.
    discuss: Option<Number>,
    /// The record, if the reader may change it.
    edit: Option<Number>,
    /// The send-back form, if each field is to have a tick and a note.
    pub(super) picking: Option<&'a Form>,
}

impl HtmlSafe for Answers<'_> {}

struct Block<'a> {
    /// Its position among all parts.
    position: usize,
    part: Part,
    title: Label,
    is_left_out: bool,
    lines: Vec<AnswerLine<'a>>,
}

struct AnswerLine<'a> {
    address: FieldRef,
    path: String,
    name: &'static str,
    /// Whether `name` is a whole question, which needs the width of the page.
    is_question: bool,
    value: String,
    finding: Option<&'a Finding>,
}

impl<'a> Answers<'a> {
    /// Each field that is written or has a finding, however many there are.
    pub fn all(content: &Evaluation, findings: &'a [Finding]) -> Self {
        Self::new(content, blocks(content, findings, 0).collect(), None)
    }

    /// The page of those that the query asks for.
    pub fn page(content: &Evaluation, findings: &'a [Finding], query: &Form) -> Self {
        let mut blocks = blocks(content, findings, query.position());
        let page = pager::take_page(&mut blocks, PARTS_ON_A_PAGE, Block::size);
        Self::new(content, page, blocks.next().map(|block| block.position))
    }

    fn new(content: &Evaluation, blocks: Vec<Block<'a>>, next: Option<usize>) -> Self {
        Self { blocks, has_one_row: content.rows.len() == 1, next, ..Self::default() }
    }

    pub fn written_by(self, written: &'a BTreeMap<Part, Stamp>, zone: Zone) -> Self {
        Self { written: Some((written, zone)), ..self }
    }

    pub fn pager(&self, query: &Form) -> Pager {
        Pager::new(query, self.next)
    }

    pub(super) fn paths(&self) -> HashSet<&str> {
        self.blocks.iter().flat_map(|block| &block.lines).map(|line| line.path.as_str()).collect()
    }

    fn heading(&self, block: &Block<'_>) -> Label {
        if self.has_one_row && block.part.row().is_some() { block.title.without_first() } else { block.title.clone() }
    }

    fn byline(&self, part: &Part) -> Option<String> {
        let (written, zone) = self.written?;
        written.get(part).map(|stamp| format!("{}, {}", stamp.by.name, zone.show(stamp.at)))
    }

    /// The byline of every part, if they all have the same one.
    fn shared_byline(&self) -> Option<String> {
        let mut bylines = self.blocks.iter().filter_map(|block| self.byline(&block.part));
        let first = bylines.next()?;
        bylines.all(|other| other == first).then_some(first)
    }

    fn is_picked(&self, line: &AnswerLine<'_>) -> bool {
        self.picking.is_some_and(|form| form.includes("fields", &line.path))
    }

    fn has_picks(&self, block: &Block<'_>) -> bool {
        block.lines.iter().any(|line| self.is_picked(line))
    }

    fn has_changed(&self, line: &AnswerLine<'_>) -> bool {
        self.changed.contains(&line.address)
    }
}

/// The parts from a position on that have something to show. Each is worked out only when it is asked for.
fn blocks<'a>(content: &Evaluation, findings: &'a [Finding], start: usize) -> impl Iterator<Item = Block<'a>> {
    let mut by_part = HashMap::<&Part, Vec<&Finding>>::new();
    for finding in findings {
        by_part.entry(&finding.address.part).or_default().push(finding);
    }
    let parts = content.located_parts().enumerate().skip(start);
    let blocks = parts.map(move |(position, located)| {
        let findings = by_part.get(&located.part).map_or(&[][..], Vec::as_slice);
        Block::new(position, &located.values(), findings)
    });
    blocks.filter(|block| !block.lines.is_empty())
}

impl<'a> Block<'a> {
    fn new(position: usize, values: &PartValues, findings: &[&'a Finding]) -> Self {
        // A checklist question is shown in full, since its answer means little without it.
        let asked = matches!(values.part, Part::Answer(_) | Part::Note(_)).then(|| values.fields()[0].key);
        let line = |key: &str, name, value: String| {
            let finding = findings.iter().copied().find(|finding| finding.address.key == key);
            (!value.is_empty() || finding.is_some()).then(|| AnswerLine {
                address: values.part.at(key),
                path: values.path_of(key),
                name,
                is_question: asked == Some(key),
                value,
                finding,
            })
        };
        let fields = values.fields().iter().filter(|field| values.applies(field)).map(|field| {
            line(field.key, if asked == Some(field.key) { field.question } else { field.name }, values.show(field))
        });
        let others = [("rows", "Rows"), ("quotes", "Quotes"), ("", "As a whole")];
        let others = others.map(|(key, name)| line(key, name, String::new()));
        Self {
            position,
            part: values.part.clone(),
            title: values.title.clone(),
            is_left_out: findings.iter().any(|finding| finding.leaves_out_its_part()),
            lines: fields.chain(others).flatten().collect(),
        }
    }

    fn size(&self) -> usize {
        self.lines.iter().map(|line| LINE_BYTES + line.value.len()).sum()
    }
}
