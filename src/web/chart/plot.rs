//! Lines over two axes. Whatever lies off the axes, or is no number, is left out.

use askama::{Template, filters::HtmlSafe};

use super::Axis;

/// The stylesheet has a colour and a dash for so many series.
pub const SERIES_STYLES: usize = 6;
/// The room that a label above the plot needs, as a percentage of its width on a phone.
const LABEL_ROOM: f64 = 20.0;

#[derive(Template)]
#[template(path = "chart/plot.html")]
pub struct Plot {
    /// What it shows, for someone who cannot see it.
    description: String,
    x: Axis,
    y: Axis,
    series: Vec<Series>,
    uprights: Vec<Upright>,
    levels: Vec<Mark>,
    rings: Vec<Mark>,
}

impl HtmlSafe for Plot {}

struct Series {
    name: String,
    path: String,
    dots: Vec<(f64, f64)>,
}

struct Upright {
    x: f64,
    text: String,
    /// Labels that would collide stand on different lines.
    line: usize,
}

struct Mark {
    x: f64,
    y: f64,
    text: String,
}

impl Plot {
    pub fn new(description: impl Into<String>, x: Axis, y: Axis) -> Self {
        let description = description.into();
        Self { description, x, y, series: Vec::new(), uprights: Vec::new(), levels: Vec::new(), rings: Vec::new() }
    }

    /// Draws a curve wherever it has a value, with a dot at each of `dots`.
    pub fn curve(&mut self, name: &str, value_at: impl Fn(f64) -> Option<f64>, dots: &[f64]) {
        let mut along: Vec<_> = self.x.samples().chain(dots.iter().copied()).collect();
        along.sort_by(f64::total_cmp);
        let (mut path, mut pen) = (String::new(), 'M');
        for x in along {
            match value_at(x).map(|y| (self.x.at(x), self.down(y))).filter(|(x, y)| x.is_finite() && y.is_finite()) {
                // Far enough outside to leave at the right angle, and near enough for a browser to draw.
                Some((x, y)) => {
                    path += &format!("{pen}{x} {}", y.clamp(-400.0, 500.0));
                    pen = 'L';
                }
                None => pen = 'M',
            }
        }
        let dots = dots.iter().filter_map(|&x| self.place(x, value_at(x)?)).collect();
        self.series.push(Series { name: name.into(), path, dots });
    }

    /// Marks a value of the x axis with a line and a word above it.
    pub fn upright(&mut self, x: f64, text: &str) {
        let x = self.x.at(x);
        let is_free =
            |&line: &usize| self.uprights.iter().all(|other| other.line != line || (other.x - x).abs() >= LABEL_ROOM);
        if let Some(line) = (0..3).find(is_free).filter(|_| is_shown(x)) {
            self.uprights.push(Upright { x, text: text.into(), line });
        }
    }

    /// Marks a value of the y axis with a line across.
    pub fn level(&mut self, y: f64, text: &str) {
        let y = self.down(y);
        if is_shown(y) {
            self.levels.push(Mark { x: 50.0, y, text: text.into() });
        }
    }

    pub fn ring(&mut self, x: f64, y: f64, text: &str) {
        self.rings.extend(self.place(x, y).map(|(x, y)| Mark { x, y, text: text.into() }));
    }

    fn place(&self, x: f64, y: f64) -> Option<(f64, f64)> {
        Some((self.x.at(x), self.down(y))).filter(|&(x, y)| is_shown(x) && is_shown(y))
    }

    /// SVG counts from the top.
    fn down(&self, y: f64) -> f64 {
        ((100.0 - self.y.at(y)) * 100.0).round() / 100.0
    }

    fn label_lines(&self) -> usize {
        self.uprights.iter().map(|upright| upright.line + 1).max().unwrap_or_default()
    }
}

fn is_shown(position: f64) -> bool {
    (0.0..=100.0).contains(&position)
}
