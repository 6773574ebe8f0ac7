//! What each format of usage file provides.

use super::tally::Tally;
use crate::import::{Unusable, report::Unused, table::Row};

/// One format. It sees each data row of one table once.
pub trait Reader {
    fn take(&mut self, row: &Row, tally: &mut Tally<'_>) -> Result<(), Unused>;

    /// Adds whatever could not be known before the last row.
    fn finish(self: Box<Self>, tally: &mut Tally<'_>) -> Result<(), Unusable>;
}
