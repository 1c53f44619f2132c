//! Suggests the name that someone probably meant to type.

use std::collections::BTreeSet;

/// The longest candidate that is compared, in bytes. A comparison costs the product of two lengths.
const LONGEST: usize = 256;

/// Returns the candidate that `typed` most likely misspells, if any is close.
pub fn nearest<'a>(typed: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let distinct: BTreeSet<_> = candidates.filter(|name| name.len() <= LONGEST).collect();
    let scored =
        distinct.into_iter().map(|name| (strsim::jaro_winkler(&typed, &name.to_lowercase()), name));
    let close = scored.filter(|(score, _)| *score > 0.75);
    close.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, name)| name)
}

/// Returns a "Did you mean …?" to append to a message, with a space before it. It is empty if no
/// candidate is close.
pub fn did_you_mean<'a>(typed: &str, candidates: impl Iterator<Item = &'a str>) -> String {
    nearest(typed, candidates).map(|name| format!(" Did you mean \"{name}\"?")).unwrap_or_default()
}
