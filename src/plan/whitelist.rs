//! What one entry of a whitelist protects.

use super::pattern::Pattern;
use crate::model::layout::RECORD_PREFIX;
use crate::model::run::Run;

pub fn protects(entry: &Pattern, run: &Run) -> bool {
    run.names().any(|name| entry.matches(name))
        || run.ids().chain(run.linked_ids.iter().map(String::as_str)).any(|id| names_id(entry, id))
}

/// Whether the entry names this id, as a prefix or as a pattern. A record's id is named only by a
/// prefix that goes beyond `local_`. All of them start that way, so `*cal*` or `loc` would
/// otherwise protect every run of the app.
pub fn names_id(entry: &Pattern, id: &str) -> bool {
    let is_prefix = id.starts_with(&entry.text);
    if id.starts_with(RECORD_PREFIX) {
        is_prefix && entry.text.len() > RECORD_PREFIX.len()
    } else {
        is_prefix || entry.matches(id)
    }
}
