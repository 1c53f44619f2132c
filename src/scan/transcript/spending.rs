//! The tokens and the cost that a transcript records, counted as ccusage counts them.
//!
//! One answer can be written many times: as a line for each of its blocks, again in a later
//! transcript or a fork, and again in the file of a side question. It counts once.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use super::outline::{Counts, Kind, Outline};
use crate::model::usage::{Billed, Usage};

/// The most answers of one transcript that are told apart, which bounds the memory. Later ones
/// count too, but a copy of one in another place is not recognised.
const MOST_ANSWERS: usize = 100_000;
/// The most models, and the most `cost-state` lines, that are told apart.
const MOST_OF_A_KIND: usize = 256;
const LONGEST_MODEL_NAME: usize = 200;
const UNKNOWN_MODEL: &str = "unknown";

/// The tokens of one answer of the model, or of an advisor that it asked.
#[derive(Clone, Copy, Debug)]
struct Answer {
    /// A hash of the message's id, or 0 if it has none.
    id: u64,
    /// A hash of the request's id.
    request: u32,
    /// An index into [`Spending::models`].
    model: u16,
    is_fast: bool,
    is_sidechain: bool,
    tokens: Billed,
}

impl Answer {
    /// `models` are those of its transcript.
    fn add_to(&self, usage: &mut Usage, models: &[String]) {
        usage.add_answer(&models[usize::from(self.model)], self.is_fast, self.tokens);
    }

    /// A side question replays its parent's answers under a new request id.
    fn is_copy_of(&self, other: &Answer) -> bool {
        let is_same_request = self.request == other.request;
        self.id == other.id
            && self.id != 0
            && (is_same_request || self.is_sidechain || other.is_sidechain)
    }

    /// Of two copies, the session's own counts, and else the larger: an early line may be partial.
    fn outranks(&self, other: &Answer) -> bool {
        let rank = |answer: &Answer| (!answer.is_sidechain, answer.tokens.tokens().total());
        rank(self) > rank(other)
    }
}

/// What one transcript says was spent.
#[derive(Clone, Debug, Default)]
pub struct Spending {
    /// In the order of the transcript. Copies that are close together are merged already.
    answers: Vec<Answer>,
    models: Vec<String>,
    /// The sum of the answers that are past [`MOST_ANSWERS`].
    overflow: Usage,
    /// The sum of all answers, once the transcript has been read to its end.
    total: Usage,
    /// Each `cost-state` line: the number of answers before it, and the cost so far.
    costs: Vec<(usize, f64)>,
}

impl Spending {
    /// The number of latest answers among which a line's earlier copy is looked for while reading.
    const NEAR: usize = 8;

    pub(super) fn take(&mut self, outline: &Outline) {
        if outline.kind == Kind::Assistant {
            self.take_answer(outline);
        } else if let (Kind::CostState, Some(usd)) = (outline.kind, outline.total_cost.number()) {
            self.costs.truncate(MOST_OF_A_KIND);
            self.costs.push((self.answers.len(), usd));
        }
    }

    /// Ends the reading. The total is worked out now, as a waiting sweep has no time for it later.
    pub(super) fn finish(mut self) -> Spending {
        self.answers.shrink_to_fit();
        self.total = add_up(&[&self], &[]);
        self
    }

    /// Claude Code's own figure. It adds up over resumes and subagents, so the last one counts.
    pub fn cost_usd(&self) -> Option<f64> {
        self.costs.last().map(|&(_, usd)| usd)
    }

    /// The part of the cost that a later copy of this transcript began with, and how many answers
    /// it copied. That is the first figure after the last answer that the two share.
    pub fn cost_shared_with(&self, copy: &Spending) -> Option<(usize, f64)> {
        let mut copied: Vec<_> = copy.answers.iter().map(|answer| answer.id).collect();
        copied.sort_unstable();
        let is_copied =
            |answer: &Answer| answer.id != 0 && copied.binary_search(&answer.id).is_ok();
        let shared = self.answers.iter().rposition(is_copied)? + 1;
        let (_, usd) = self.costs.iter().find(|&&(answers, _)| answers >= shared)?;
        Some((shared, *usd))
    }

    fn take_answer(&mut self, outline: &Outline) {
        let Some(message) = &outline.message else { return };
        let Some(counts) = message.usage.object() else { return };
        let hasher = BuildHasherDefault::<DefaultHasher>::new();
        let advisors = counts.advisors();
        let advisors = advisors.iter().map(|(model, counts)| (Some(&**model), counts));
        let all = std::iter::once((message.model.as_deref(), counts)).chain(advisors);
        for (index, (model, counts)) in all.enumerate() {
            let answer = Answer {
                id: outline.answer_id().map_or(0, |id| hasher.hash_one((id, index))),
                request: outline.request_id.text().map_or(0, |id| hasher.hash_one(id) as u32),
                model: self.index_of(model.unwrap_or(UNKNOWN_MODEL)),
                is_fast: counts.speed.is_fast,
                is_sidechain: outline.is_sidechain.is_set(),
                tokens: billed(counts),
            };
            if !answer.tokens.is_zero() {
                self.add(answer);
            }
        }
    }

    fn add(&mut self, answer: Answer) {
        let mut near = self.answers.iter_mut().rev().take(Self::NEAR);
        match near.find(|earlier| answer.is_copy_of(earlier)) {
            Some(earlier) if answer.outranks(earlier) => *earlier = answer,
            Some(_) => {}
            None => self.answers.push(answer),
        }
        if self.answers.len() > MOST_ANSWERS {
            let settled = self.answers.remove(MOST_ANSWERS - Self::NEAR);
            settled.add_to(&mut self.overflow, &self.models);
        }
    }

    fn index_of(&mut self, model: &str) -> u16 {
        let position = |name: &str| self.models.iter().position(|known| known == name);
        if let Some(index) = position(model) {
            return index as u16;
        }
        let has_room = self.models.len() < MOST_OF_A_KIND && model.len() <= LONGEST_MODEL_NAME;
        if !has_room && model != UNKNOWN_MODEL {
            return self.index_of(UNKNOWN_MODEL);
        }
        self.models.push(model.to_owned());
        self.models.len() as u16 - 1
    }
}

/// The tokens in some transcripts, each answer once, without the answers that are in `counted`.
pub fn tokens(transcripts: &[&Spending], counted: &[&Spending]) -> Usage {
    match (transcripts, counted) {
        ([only], []) => only.total.clone(),
        _ => add_up(transcripts, counted),
    }
}

fn add_up(transcripts: &[&Spending], counted: &[&Spending]) -> Usage {
    let mut counted_ids: Vec<_> =
        counted.iter().flat_map(|spending| &spending.answers).map(|answer| answer.id).collect();
    counted_ids.sort_unstable();
    let mut usage = Usage::default();
    let mut answers = Vec::new();
    for &spending in transcripts {
        spending.overflow.models.iter().for_each(|model| usage.add(model));
        let is_new =
            |answer: &&Answer| answer.id == 0 || counted_ids.binary_search(&answer.id).is_err();
        answers.extend(spending.answers.iter().filter(is_new).map(|answer| (answer, spending)));
    }
    // Copies become neighbours, with those of the session itself first.
    answers.sort_unstable_by_key(|(answer, _)| (answer.id, answer.is_sidechain, answer.request));
    answers.dedup_by(|copy, kept| {
        let is_copy = copy.0.is_copy_of(kept.0);
        if is_copy && copy.0.outranks(kept.0) {
            *kept = *copy;
        }
        is_copy
    });
    answers.iter().for_each(|(answer, spending)| answer.add_to(&mut usage, &spending.models));
    usage.models.sort_by(|a, b| (&a.model, a.fast).cmp(&(&b.model, b.fast)));
    usage.models.shrink_to_fit();
    usage
}

/// An answer that does not say for how long it wrote to the cache did so for five minutes.
fn billed(counts: &Counts) -> Billed {
    let (cache_5m, cache_1h) = match counts.cache_creation.object() {
        Some(cache) => (cache.ephemeral_5m_input_tokens.0, cache.ephemeral_1h_input_tokens.0),
        None => (counts.cache_creation_input_tokens.0, 0),
    };
    Billed {
        input: counts.input_tokens.0,
        output: counts.output_tokens.0,
        cache_read: counts.cache_read_input_tokens.0,
        cache_creation: counts.cache_creation_input_tokens.0,
        cache_5m,
        cache_1h,
    }
}

#[test]
fn answers_past_the_limit_count_without_being_kept_apart() {
    let mut spending = Spending { models: vec!["m".into()], ..Spending::default() };
    let tokens = Billed { output: 1, ..Billed::default() };
    let count = MOST_ANSWERS as u64 + 50;
    for id in (1..=count).flat_map(|id| [id, id]) {
        spending.add(Answer {
            id,
            request: 0,
            model: 0,
            is_fast: false,
            is_sidechain: false,
            tokens,
        });
    }
    assert_eq!(spending.answers.len(), MOST_ANSWERS);
    assert_eq!(spending.finish().total.tokens().output, count);
}
