//! Cutting a long list into pages, and the links from one to the next.

use std::str::FromStr;

use askama::{Template, filters::HtmlSafe};
use url::form_urlencoded;

use super::Form;

/// The lines on one page of any list.
pub const PAGE: usize = 50;
/// The text on one page of a record. With its markup, and escaped at its worst, that stays under a megabyte.
pub const PAGE_BYTES: usize = 128 << 10;

#[derive(Template)]
#[template(path = "pager.html")]
pub struct Pager {
    first: Option<String>,
    next: Option<String>,
}

impl HtmlSafe for Pager {}

impl Pager {
    /// Links that keep the rest of the query, and put `next` in its `after`.
    pub fn new(query: &Form, next: Option<impl ToString>) -> Self {
        let first = query.has("after").then(|| link_with(query, &[]));
        Self { first, next: next.map(|next| link_with(query, &[("after", &next.to_string())])) }
    }

    /// For a list that was read with one line more than a page, to see whether it goes on. That line is dropped.
    pub fn cut<T, K: ToString>(query: &Form, lines: &mut Vec<T>, key: impl FnOnce(&T) -> K) -> Self {
        let next = (lines.len() > PAGE).then(|| key(&lines[PAGE - 1]));
        lines.truncate(PAGE);
        Self::new(query, next)
    }

    /// The page of a list in memory that the query asks for. Only the lines of that page are taken from `lines`.
    pub fn page<T>(query: &Form, lines: impl Iterator<Item = T>, max_lines: usize) -> (Vec<T>, Self) {
        Self::take(query, lines, max_lines, |_| 0)
    }

    /// As [`Self::page`], for lines that can be long. `size` gives about how many bytes one takes.
    pub fn fill<T>(query: &Form, lines: impl Iterator<Item = T>, size: impl Fn(&T) -> usize) -> (Vec<T>, Self) {
        Self::take(query, lines, PAGE, size)
    }

    fn take<T>(
        query: &Form,
        lines: impl Iterator<Item = T>,
        most: usize,
        size: impl Fn(&T) -> usize,
    ) -> (Vec<T>, Self) {
        let start = query.position();
        let mut lines = lines.skip(start).peekable();
        let page = take_page(&mut lines, most, size);
        let next = lines.peek().map(|_| start + page.len());
        (page, Self::new(query, next))
    }
}

/// The query of the first page, with these values in place of its own. An empty value is left out.
pub fn link_with(query: &Form, values: &[(&str, &str)]) -> String {
    let kept = query.kept().filter(|(name, _)| *name != "after" && values.iter().all(|(other, _)| other != name));
    let pairs = kept.chain(values.iter().copied()).filter(|(_, value)| !value.is_empty());
    form_urlencoded::Serializer::for_suffix(String::from("?"), 1).extend_pairs(pairs).finish()
}

impl Form {
    /// The key of the last line of the page before. None on the first page.
    pub fn after<K: FromStr>(&self) -> Option<K> {
        self.parse("after")
    }

    /// How many lines of a list in memory come before the page that is asked for.
    pub fn position(&self) -> usize {
        self.after().unwrap_or(0)
    }
}

/// Takes lines until there are `max_lines`, or until they hold [`PAGE_BYTES`].
pub fn take_page<T>(lines: &mut impl Iterator<Item = T>, max_lines: usize, size: impl Fn(&T) -> usize) -> Vec<T> {
    let mut page = Vec::new();
    let mut bytes = 0;
    while page.len() < max_lines
        && bytes < PAGE_BYTES
        && let Some(line) = lines.next()
    {
        bytes += size(&line);
        page.push(line);
    }
    page
}
