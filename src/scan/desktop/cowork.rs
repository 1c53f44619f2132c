//! Cowork's scheduled runs. They hold deliverables, so they are only measured.

use std::path::Path;

use rayon::prelude::*;
use serde::Deserialize;

use crate::run::FileKind;
use crate::scan::listing::owned_entries;
use crate::{files, layout};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Record {
    session_type: Option<String>,
}

/// The disk use of each scheduled run.
pub fn run_sizes(data_dir: &Path) -> Vec<u64> {
    let orgs = super::orgs(&data_dir.join("local-agent-mode-sessions"), &mut Vec::new());
    let found = orgs
        .iter()
        .flat_map(|org| owned_entries(org, "", layout::in_org).unwrap_or_default().owned);
    let records: Vec<_> = found.filter(|(_, found)| found.kind == FileKind::Record).collect();
    let sizes = records.par_iter().filter_map(|(id, found)| {
        files::read_json::<Record>(&found.path)
            .ok()??
            .session_type
            .filter(|kind| kind == "scheduled")?;
        // The folder's name may be cut to the first 8 digits of the id.
        let short: String = id.trim_start_matches("local_").chars().take(8).collect();
        let mut names = vec![format!("{id}.json"), id.clone(), format!("local_{short}"), short];
        names.dedup();
        let paths = names.iter().map(|name| found.path.with_file_name(name));
        let size =
            |path: std::path::PathBuf| Some(files::disk_use(&path, &files::look(&path).ok()??));
        Some(paths.filter_map(size).sum::<u64>())
    });
    sizes.collect()
}
