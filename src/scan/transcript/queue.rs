//! The client's queue of prompts. If the client dies before it takes a person's prompt from the
//! queue, the queue line is the only trace of it.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use super::conversation::start_of;
use super::voice::kickoff_name;

/// The most prompts to remember. With [`MOST_TEXT`], it bounds the memory.
const MOST_REMEMBERED: usize = 20;
/// The most bytes to remember of one prompt.
const MOST_TEXT: usize = 64 << 10;

/// Stands for a text of any length in a comparison.
#[derive(Clone, Copy, PartialEq)]
struct Digest {
    length: usize,
    hash: u64,
}

impl Digest {
    fn of(text: &str) -> Digest {
        let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(text);
        Digest { length: text.len(), hash }
    }

    /// Whether `text` is the digest's text, alone or under a heading.
    fn ends(self, text: &str) -> bool {
        let split = text.len().checked_sub(self.length).and_then(|at| text.split_at_checked(at));
        split.is_some_and(|(heading, end)| {
            (heading.is_empty() || heading.ends_with('\n')) && Digest::of(end) == self
        })
    }
}

/// One prompt in the queue.
struct Queued {
    line_number: u64,
    /// `None` for a prompt made of blocks, which is queued without its text.
    digest: Option<Digest>,
    /// The start of its text.
    text: String,
    /// The routine that it names, if it is a kickoff.
    routine: Option<String>,
}

/// The queued prompts that may be a person's.
#[derive(Default)]
pub struct Queue {
    /// The prompts that are not known to be a machine's.
    unexplained: Vec<Queued>,
    /// The kickoff, if it has arrived and its own queue line has not been seen yet.
    unqueued_kickoff: Option<Digest>,
}

impl Queue {
    /// Returns false if the queue is full, and the prompt has to count as a person's.
    pub fn add(&mut self, line_number: u64, text: Option<&str>) -> bool {
        let digest = text.map(Digest::of);
        if digest.is_some() && digest == self.unqueued_kickoff {
            self.unqueued_kickoff = None;
        } else if self.unexplained.len() < MOST_REMEMBERED {
            let routine = text.and_then(kickoff_name).map(str::to_owned);
            let text = start_of(text.unwrap_or_default(), MOST_TEXT).to_owned();
            self.unexplained.push(Queued { line_number, digest, text, routine });
        } else {
            return false;
        }
        true
    }

    /// Explains the kickoff's own queue line, which may come before the kickoff or after it.
    pub fn kickoff_arrived(&mut self, name: &str, text: &str) {
        let all = || self.unexplained.iter();
        let by_name = all().position(|queued| queued.routine.as_deref() == Some(name));
        match by_name.or_else(|| all().position(|queued| queued.digest.is_none())) {
            Some(own) => drop(self.unexplained.remove(own)),
            None => self.unqueued_kickoff = Some(Digest::of(text)),
        }
    }

    /// Explains the queue line of a machine's prompt. A timer's tick, for one, is queued like a
    /// person's prompt, and shows as a machine's only when it arrives.
    pub fn machine_text_arrived(&mut self, arrived: &str) {
        let is_same = |queued: &Queued| queued.digest.is_some_and(|digest| digest.ends(arrived));
        if let Some(index) = self.unexplained.iter().rposition(is_same) {
            self.unexplained.remove(index);
        }
    }

    /// Takes the first prompt out if it is a kickoff, and returns its line number and routine.
    pub fn take_kickoff(&mut self) -> Option<(u64, String)> {
        let routine = self.unexplained.first_mut()?.routine.take()?;
        Some((self.unexplained.remove(0).line_number, routine))
    }

    pub fn first_unexplained_line(&self) -> Option<u64> {
        self.unexplained.first().map(|queued| queued.line_number)
    }

    /// The texts that may be a person's. A slash command is left out, as it arrives in other words.
    pub fn unexplained_texts(&self) -> impl Iterator<Item = &str> {
        self.unexplained.iter().map(|queued| &*queued.text).filter(|text| !text.starts_with('/'))
    }
}
