//! Finds a session by any of its ids, or by the start of one.

use anyhow::Result;

use crate::sys::exit::Exit;

/// Each id, with its session's main id and what it leads to; sorted.
pub struct Ids<'a, T>(Vec<(&'a str, &'a str, T)>);

impl<'a, T: Copy> Ids<'a, T> {
    /// The first id of each session is its main one. Of sessions that share it, the first wins.
    pub fn new<I: Iterator<Item = &'a str>>(sessions: impl Iterator<Item = (I, T)>) -> Self {
        let mut all = Vec::new();
        for (ids, target) in sessions {
            let mut main = None;
            all.extend(ids.map(|id| (id, *main.get_or_insert(id), target)));
        }
        all.sort_by_key(|&(id, ..)| id);
        Ids(all)
    }

    /// A whole id beats a longer one that starts the same.
    pub fn find(&self, typed: &str) -> Result<Option<T>> {
        let from = &self.0[self.0.partition_point(|&(id, ..)| id < typed)..];
        let mut matches = from.iter().take_while(|(id, ..)| id.starts_with(typed));
        let Some(&(id, main, target)) = matches.next() else { return Ok(None) };
        match matches.find(|other| id != typed && other.0 != id && other.1 != main) {
            None => Ok(Some(target)),
            Some((other, ..)) => Err(Exit::Usage.because(format!(
                "\"{typed}\" is ambiguous: it starts both {id} and {other}; type more of the id"
            ))),
        }
    }
}
