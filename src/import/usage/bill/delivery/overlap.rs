//! Tells two runs of one export from two parts of it: the runs charge the same machines for the same hours.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::manifest::Listed;
use crate::{
    domain::text::quoted,
    import::{Unusable, usage::runs::fingerprint},
};

/// So many rows say enough.
const MAX_ROWS: usize = 500_000;

#[derive(Default)]
pub struct Overlap {
    /// The part that first had each machine and start.
    first_seen: HashMap<u64, u16>,
    /// How many of those each part had first.
    firsts: BTreeMap<u16, usize>,
    rows: BTreeMap<u16, usize>,
    /// For two parts: how many rows of the later meet one of the earlier, and whether any of them differs from it.
    shared: BTreeMap<(u16, u16), (usize, bool)>,
}

impl Overlap {
    pub fn note(&mut self, machine: u64, start: i64, part: u16, is_repeat: bool) {
        *self.rows.entry(part).or_default() += 1;
        let key = fingerprint((machine, start));
        match self.first_seen.get(&key) {
            Some(&first) if first != part => {
                let (rows, differs) = self.shared.entry((first, part)).or_default();
                *rows += 1;
                *differs |= !is_repeat;
            }
            None if self.first_seen.len() < MAX_ROWS => {
                self.first_seen.insert(key, part);
                *self.firsts.entry(part).or_default() += 1;
            }
            _ => {}
        }
    }

    /// The folders of other runs than those that manifests list. Without a manifest, nothing says which run counts.
    pub fn stale_folders(&self, parts: &[Listed]) -> Result<BTreeSet<String>, Unusable> {
        let clashes = self.shared.iter().filter(|&(&(first, second), &(shared, differs))| {
            differs && shared * 2 >= self.firsts[&first].min(self.rows[&second])
        });
        let clashes = clashes.map(|(&(first, second), _)| [first, second].map(|at| &parts[usize::from(at)]));
        let clashes: Vec<_> =
            clashes.filter(|[one, other]| one.manifest.is_none() || one.manifest != other.manifest).collect();
        let beside_a_listed = clashes.iter().filter(|pair| pair.iter().any(|it| it.manifest.is_some())).flatten();
        let stale: BTreeSet<_> =
            beside_a_listed.filter(|it| it.manifest.is_none()).map(|it| it.folder().to_owned()).collect();
        match clashes.first().filter(|_| stale.is_empty()) {
            Some([one, other]) => Err(Unusable::because(format!(
                "{} and {} charge the same machines for the same hours, in rows that differ. They look like two runs \
                 of one export, which would count twice. Send only the later one",
                quoted(&one.part.name),
                quoted(&other.part.name)
            ))),
            None => Ok(stale),
        }
    }
}
