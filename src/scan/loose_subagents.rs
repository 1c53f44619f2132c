//! Older clients put a subagent's transcript beside the session's, as `agent-<id>.jsonl`, where
//! only its lines say whose it is. It is never swept, but a person may have answered in it.

use super::listing::Listing;
use super::part::PartReader;
use super::transcript::{Detail, Speaker};
use crate::evidence::Evidence;
use crate::run::FileKind;

/// Each with the id of the session that it is about.
pub fn evidence(listing: &Listing) -> Vec<(String, Evidence)> {
    // With no memory, which would mix this reading of a file up with the one as a session.
    let mut reader = PartReader::new(Detail::Evidence, None);
    let loose = listing.by_id.iter().filter(|(id, _)| id.starts_with("agent-"));
    let files = loose.flat_map(|(_, files)| files);
    let mut found = Vec::new();
    for file in files.filter(|file| file.kind == FileKind::Transcript) {
        let part = reader.read(file.path.clone(), Speaker::Subagent);
        if let Some(id) = &part.reading.parent_id {
            found.extend(part.evidence().map(|evidence| (id.to_string(), evidence)));
        }
    }
    found
}
