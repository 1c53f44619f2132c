//! Older clients put a subagent's transcript beside the session's, as `agent-<id>.jsonl`, where
//! only its lines say whose it is. It is never swept, but a person may have answered in it.

use super::listing::Listing;
use super::transcript::{Detail, Speaker};
use super::transcript_file::TranscriptReader;
use crate::model::evidence::Evidence;
use crate::model::run::FileKind;

/// Each with the id of the session that it is about.
pub fn evidence(listing: &Listing) -> Vec<(String, Evidence)> {
    // With no earlier reads, which would mix this reading of a file up with the one as a session.
    let mut reader = TranscriptReader::new(Detail::Evidence, None);
    let files =
        listing.by_id.iter().flat_map(|(id, files)| files.iter().map(move |file| (id, file)));
    let transcripts = files
        .filter(|(_, file)| file.kind == FileKind::Transcript)
        .map(|(id, file)| (id, &file.path));
    let copies = listing.sync_copies.iter().map(|(id, path)| (id, path));
    let mut found = Vec::new();
    for (_, path) in transcripts.chain(copies).filter(|(id, _)| id.starts_with("agent-")) {
        let transcript = reader.read(path.clone(), Speaker::Subagent);
        if let Some(id) = &transcript.reading.parent_id {
            found.extend(transcript.evidence().map(|evidence| (id.to_string(), evidence)));
        }
    }
    found
}
