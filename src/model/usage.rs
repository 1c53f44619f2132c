//! What a run has cost.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Tokens {
    pub input: u64,
    pub output: u64,
    pub cache_read: u64,
    pub cache_creation: u64,
}

impl Tokens {
    pub fn add(&mut self, more: Tokens) {
        self.input = self.input.saturating_add(more.input);
        self.output = self.output.saturating_add(more.output);
        self.cache_read = self.cache_read.saturating_add(more.cache_read);
        self.cache_creation = self.cache_creation.saturating_add(more.cache_creation);
    }

    pub fn total(self) -> u64 {
        [self.input, self.output, self.cache_read, self.cache_creation]
            .into_iter()
            .fold(0, u64::saturating_add)
    }
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct ModelTokens {
    pub model: String,
    pub tokens: Tokens,
    /// What was written to the cache, by how long it lasts. ccusage goes by these where an answer
    /// has them.
    pub cache_5m: u64,
    pub cache_1h: u64,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Usage {
    pub models: Vec<ModelTokens>,
    /// Claude Code's own figure. A client that was killed, or an old one, leaves none.
    pub cost_usd: Option<f64>,
}

impl Usage {
    pub fn add(&mut self, more: &ModelTokens) {
        let Some(known) = self.models.iter_mut().find(|known| known.model == more.model) else {
            return self.models.push(more.clone());
        };
        known.tokens.add(more.tokens);
        known.cache_5m = known.cache_5m.saturating_add(more.cache_5m);
        known.cache_1h = known.cache_1h.saturating_add(more.cache_1h);
    }

    pub fn tokens(&self) -> Tokens {
        let mut sum = Tokens::default();
        self.models.iter().for_each(|model| sum.add(model.tokens));
        sum
    }
}

/// The sum of the costs that are known, if any is.
pub fn add_costs(a: Option<f64>, b: Option<f64>) -> Option<f64> {
    // Rounded to a billionth, or 0.1 and 0.2 would come to 0.30000000000000004.
    a.into_iter().chain(b).reduce(|a, b| ((a + b) * 1e9).round() / 1e9)
}
