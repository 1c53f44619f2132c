//! The client's queue of prompts. If the client dies before it takes a person's prompt from the
//! queue, the queue line is the only trace of it.

use super::voice::kickoff_name;

/// Bounds the memory for a transcript that queues prompts without end.
const MOST_REMEMBERED: usize = 20;

#[derive(Default)]
pub struct Queue {
    /// The prompts not known to be a machine's, with their lines. One made of blocks has no text.
    unexplained: Vec<(u64, Option<String>)>,
    /// The kickoff's text, until its own queue line has been seen.
    unqueued_kickoff: Option<String>,
}

impl Queue {
    /// Returns false if the queue is full, and the prompt has to count as a person's.
    pub fn add(&mut self, line_number: u64, text: Option<String>) -> bool {
        if text.is_some() && text == self.unqueued_kickoff {
            self.unqueued_kickoff = None;
        } else if self.unexplained.len() < MOST_REMEMBERED {
            self.unexplained.push((line_number, text));
        } else {
            return false;
        }
        true
    }

    pub fn kickoff_arrived(&mut self, name: &str, text: &str) {
        let texts = || self.unexplained.iter().map(|(_, text)| text.as_deref());
        let by_name = texts().position(|queued| queued.and_then(kickoff_name) == Some(name));
        match by_name.or_else(|| texts().position(|queued| queued.is_none())) {
            Some(own) => drop(self.unexplained.remove(own)),
            None => self.unqueued_kickoff = Some(text.to_owned()),
        }
    }

    /// A timer's tick is queued like a person's prompt, and shows as a machine's only on arrival,
    /// at times under a heading.
    pub fn machine_text_arrived(&mut self, arrived: &str) {
        let is_same = |(_, queued): &(u64, Option<String>)| {
            let heading = queued.as_deref().and_then(|queued| arrived.strip_suffix(queued));
            heading.is_some_and(|heading| heading.is_empty() || heading.ends_with('\n'))
        };
        if let Some(index) = self.unexplained.iter().rposition(is_same) {
            self.unexplained.remove(index);
        }
    }

    /// Takes the first prompt out, with its line, if it is a kickoff.
    pub fn take_kickoff(&mut self) -> Option<(u64, String)> {
        let (line_number, text) = self.unexplained.first()?;
        let kickoff = (*line_number, kickoff_name(text.as_deref()?)?.to_owned());
        self.unexplained.remove(0);
        Some(kickoff)
    }

    pub fn first_unexplained_line(&self) -> Option<u64> {
        self.unexplained.first().map(|&(line_number, _)| line_number)
    }
}
