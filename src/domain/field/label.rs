//! How people call a part or a field: its name, after the names of what holds it.

use std::{borrow::Cow, convert::Infallible, fmt, str::FromStr};

use crate::domain::choice::stored_as_text;

const BETWEEN: &str = " · ";

/// `Row 1 · Exit path · Checked by`.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Label(Vec<Cow<'static, str>>);

impl Label {
    pub fn new(name: impl Into<Cow<'static, str>>) -> Self {
        Self(vec![name.into()])
    }

    /// The label of something within this.
    pub fn then(mut self, name: impl Into<Cow<'static, str>>) -> Self {
        self.0.push(name.into());
        self
    }

    /// `Checked by`.
    pub fn name(&self) -> &str {
        self.0.last().map_or("", |name| name)
    }

    /// `Row 1 · Exit path`.
    pub fn holder(&self) -> Self {
        Self(self.0[..self.0.len().saturating_sub(1)].to_vec())
    }

    /// `Exit path · Checked by`. A single name stays.
    pub fn without_first(&self) -> Self {
        Self(self.0[usize::from(self.0.len() > 1)..].to_vec())
    }

    /// What holds both, if anything does.
    pub fn shared_with(mut self, other: &Self) -> Option<Self> {
        self.0.truncate(self.0.iter().zip(&other.0).take_while(|(ours, theirs)| ours == theirs).count());
        (!self.0.is_empty()).then_some(self)
    }
}

impl fmt::Display for Label {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0.join(BETWEEN))
    }
}

/// Events store a label as one text.
impl FromStr for Label {
    type Err = Infallible;

    fn from_str(stored: &str) -> Result<Self, Infallible> {
        Ok(Self(stored.split(BETWEEN).map(|name| name.to_owned().into()).collect()))
    }
}
stored_as_text!(Label);
