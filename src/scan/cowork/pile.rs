//! How much Cowork's scheduled runs take up, for those who have not asked to sweep them.

use std::path::Path;

use rayon::prelude::*;
use serde::Deserialize;

use crate::run::FileKind;
use crate::scan::desktop::record::SCHEDULED;
use crate::scan::listing::owned_entries;
use crate::{files, layout};

#[derive(Clone, Copy, Debug, Default)]
pub struct Pile {
    pub runs: usize,
    pub bytes: u64,
}

impl FromIterator<u64> for Pile {
    /// From the disk use of each run.
    fn from_iter<Sizes: IntoIterator<Item = u64>>(sizes: Sizes) -> Pile {
        sizes.into_iter().fold(Pile::default(), |pile, bytes| Pile {
            runs: pile.runs + 1,
            bytes: pile.bytes + bytes,
        })
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Record {
    session_type: Option<String>,
}

/// What cannot be read counts as nothing.
pub fn measure(data_dir: &Path) -> Pile {
    let orgs = super::orgs(data_dir, &mut Vec::new());
    let found = orgs
        .iter()
        .flat_map(|org| owned_entries(org, "", layout::in_org).unwrap_or_default().owned);
    let records = found.filter(|(_, found)| found.kind == FileKind::Record).collect();
    let sizes = super::a_few_at_once(records).filter_map(|(id, found)| {
        files::read_json::<Record>(&found.path)
            .ok()??
            .session_type
            .filter(|kind| kind == SCHEDULED)?;
        let folders = layout::cowork_folder_names(&id)
            .into_iter()
            .map(|name| found.path.with_file_name(name));
        let paths = folders.chain([found.path.to_path_buf()]);
        Some(
            paths
                .filter_map(|path| Some(files::disk_use(&path, &path.symlink_metadata().ok()?)))
                .sum::<u64>(),
        )
    });
    sizes.collect::<Vec<_>>().into_iter().collect()
}
