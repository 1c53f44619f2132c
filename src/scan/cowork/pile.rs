//! Measures how much space Cowork's scheduled runs take up, to tell those who have not asked to
//! sweep them.

use std::collections::HashMap;
use std::path::Path;

use rayon::prelude::*;
use serde::Deserialize;

use crate::model::layout;
use crate::model::run::{FileKind, Run, Source};
use crate::scan::Scan;
use crate::scan::desktop::record::SCHEDULED;
use crate::scan::listing::{Found, owned_entries};
use crate::sys::files;

/// A number of Cowork runs, with their total size.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pile {
    pub runs: usize,
    pub bytes: u64,
}

impl Pile {
    pub fn plus(self, other: Pile) -> Pile {
        Pile { runs: self.runs + other.runs, bytes: self.bytes + other.bytes }
    }
}

impl FromIterator<u64> for Pile {
    /// Makes a pile from the size in bytes of each run.
    fn from_iter<Sizes: IntoIterator<Item = u64>>(sizes: Sizes) -> Pile {
        sizes.into_iter().fold(Pile::default(), |pile, bytes| pile.plus(Pile { runs: 1, bytes }))
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Record {
    session_type: Option<String>,
}

/// Measures Cowork's runs in each data dir of the scan. It reads their records, unless the scan has
/// done so.
pub fn in_each_data_dir(scan: &Scan) -> Vec<Pile> {
    let pile = |data_dir: &Path| {
        if !scan.has_cowork {
            return measure(data_dir);
        }
        let is_there = |run: &&Run| {
            run.source == Source::Cowork
                && run.files.iter().any(|file| file.path.starts_with(data_dir))
        };
        scan.runs.iter().filter(is_there).map(|run| run.bytes).collect()
    };
    scan.data_dirs.iter().map(|data_dir| pile(&data_dir.path)).collect()
}

/// Measures the runs that including Cowork would add to a sweep's plan. `piles` is from
/// [`in_each_data_dir`], and `not_included` are the runs that were read and not planned.
pub fn left_alone(scan: &Scan, piles: &[Pile], not_included: &[&Run]) -> Pile {
    if scan.has_cowork {
        return not_included.iter().map(|run| run.bytes).collect();
    }
    let ours = scan.data_dirs.iter().zip(piles).filter(|(data_dir, _)| data_dir.ours);
    ours.fold(Pile::default(), |sum, (_, pile)| sum.plus(*pile))
}

/// Whether a data dir of this Claude folder has a Cowork run. It stops reading at the first.
pub fn has_any(scan: &Scan) -> bool {
    let mut ours = scan.data_dirs.iter().filter(|data_dir| data_dir.ours);
    ours.any(|data_dir| records(&data_dir.path).iter().any(|(_, found)| is_scheduled(&found.path)))
}

/// Cowork's records in one data dir, each with its id.
fn records(data_dir: &Path) -> Vec<(String, Found)> {
    let orgs = super::orgs(data_dir, &mut Vec::new());
    let found =
        orgs.iter().flat_map(|org| owned_entries(org, layout::in_org).unwrap_or_default().owned);
    found.filter(|(_, found)| found.kind == FileKind::Record).collect()
}

/// Counts the runs in one data dir. What cannot be read counts as nothing.
fn measure(data_dir: &Path) -> Pile {
    let sizes: Vec<_> = super::a_few_at_once(records(data_dir))
        .filter(|(_, found)| is_scheduled(&found.path))
        .map(|(id, found)| (disk_use(&id, &found.path), id))
        .collect();
    // Several accounts can have a copy of one run.
    let mut by_run = HashMap::<_, u64>::new();
    for (bytes, id) in sizes {
        *by_run.entry(id).or_default() += bytes;
    }
    by_run.into_values().collect()
}

fn is_scheduled(record: &Path) -> bool {
    let Ok(Some(record)) = files::read_json::<Record>(record) else { return false };
    record.session_type.as_deref() == Some(SCHEDULED)
}

fn disk_use(id: &str, record: &Path) -> u64 {
    let folders =
        layout::cowork_folder_names(id).into_iter().map(|name| record.with_file_name(name));
    folders.chain([record.to_owned()]).map(|path| files::disk_use(&path)).sum()
}
