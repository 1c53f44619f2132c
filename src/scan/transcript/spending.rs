//! The tokens and the cost that a transcript records.

use super::outline::{Kind, Outline};
use crate::model::usage::{ModelTokens, Tokens};

#[derive(Clone, Debug)]
pub struct Answer {
    /// The message's id and the request's. Lines that share both are one answer, as for ccusage.
    pub key: Option<(String, String)>,
    pub used: ModelTokens,
}

#[derive(Clone, Debug, Default)]
pub struct Spending {
    pub answers: Vec<Answer>,
    /// It adds up over resumes and subagents, so the last one counts.
    pub cost_usd: Option<f64>,
}

impl Spending {
    pub(super) fn take(&mut self, outline: &Outline) {
        match outline.kind {
            Kind::Assistant => self.answers.extend(answer(outline)),
            Kind::CostState => self.cost_usd = outline.total_cost.number().or(self.cost_usd),
            _ => {}
        }
    }
}

fn answer(outline: &Outline) -> Option<Answer> {
    let message = outline.message.as_ref()?;
    let counts = message.usage.object()?;
    let tokens = Tokens {
        input: counts.input_tokens.0,
        output: counts.output_tokens.0,
        cache_read: counts.cache_read_input_tokens.0,
        cache_creation: counts.cache_creation_input_tokens.0,
    };
    let (cache_5m, cache_1h) = match counts.cache_creation.object() {
        Some(cache) => (cache.ephemeral_5m_input_tokens.0, cache.ephemeral_1h_input_tokens.0),
        None => (tokens.cache_creation, 0),
    };
    let request = || outline.request_id.text().unwrap_or_default().to_owned();
    (tokens.total() > 0).then(|| Answer {
        key: outline.answer_id().map(|id| (id.to_owned(), request())),
        used: ModelTokens {
            model: message.model.as_deref().unwrap_or("unknown").to_owned(),
            tokens,
            cache_5m,
            cache_1h,
        },
    })
}
