//! "Did you mean …?"

use std::collections::BTreeSet;

/// Comparing costs the product of two lengths.
const LONGEST: usize = 256;

/// The candidate that `typed` most likely misspells, if any is close.
pub fn nearest<'a>(typed: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let distinct: BTreeSet<_> = candidates.filter(|name| name.len() <= LONGEST).collect();
    let scored =
        distinct.into_iter().map(|name| (strsim::jaro_winkler(&typed, &name.to_lowercase()), name));
    let close = scored.filter(|(score, _)| *score > 0.75);
    close.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, name)| name)
}

/// A sentence to append, with a space before it; empty if nothing is close.
pub fn did_you_mean<'a>(typed: &str, candidates: impl Iterator<Item = &'a str>) -> String {
    nearest(typed, candidates).map(|name| format!(" Did you mean \"{name}\"?")).unwrap_or_default()
}
