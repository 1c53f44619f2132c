//! What a run has cost.

use serde::{Deserialize, Serialize};

/// The number of tokens of one kind in one answer above which ccusage may charge a higher price.
pub const PRICE_TIER: u64 = 200_000;

/// Tokens by kind, as `stats` shows them.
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

/// Tokens by every kind that the client counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Billed {
    pub input: u64,
    pub output: u64,
    pub cache_read: u64,
    /// Written to the cache. ccusage goes by the next two instead, where an answer has them.
    pub cache_creation: u64,
    /// Written to the cache for five minutes.
    pub cache_5m: u64,
    /// Written to the cache for an hour.
    pub cache_1h: u64,
}

impl Billed {
    /// Combines the counts of each kind.
    pub fn zip(self, other: Billed, combine: impl Fn(u64, u64) -> u64) -> Billed {
        Billed {
            input: combine(self.input, other.input),
            output: combine(self.output, other.output),
            cache_read: combine(self.cache_read, other.cache_read),
            cache_creation: combine(self.cache_creation, other.cache_creation),
            cache_5m: combine(self.cache_5m, other.cache_5m),
            cache_1h: combine(self.cache_1h, other.cache_1h),
        }
    }

    /// Changes the count of each kind.
    pub fn map(self, change: impl Fn(u64) -> u64) -> Billed {
        self.zip(self, |count, _| change(count))
    }

    pub fn tokens(self) -> Tokens {
        let Billed { input, output, cache_read, cache_creation, .. } = self;
        Tokens { input, output, cache_read, cache_creation }
    }

    pub fn is_zero(self) -> bool {
        self == Billed::default()
    }
}

/// The tokens of one model at one speed. The history and the manifest store it as it is.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct ModelTokens {
    pub model: String,
    /// Whether it ran in fast mode, which costs more.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub fast: bool,
    pub tokens: Tokens,
    /// What was written to the cache, by how long it lasts.
    pub cache_5m: u64,
    pub cache_1h: u64,
    /// How many of the tokens were above [`PRICE_TIER`] in their answers, if any were.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub above_tier: Option<Box<Billed>>,
}

impl ModelTokens {
    pub fn billed(&self) -> Billed {
        let Tokens { input, output, cache_read, cache_creation } = self.tokens;
        let (cache_5m, cache_1h) = (self.cache_5m, self.cache_1h);
        Billed { input, output, cache_read, cache_creation, cache_5m, cache_1h }
    }

    pub fn above_tier(&self) -> Billed {
        self.above_tier.as_deref().copied().unwrap_or_default()
    }

    /// Combines its counts with others of the same kinds.
    fn combine(&mut self, billed: Billed, above_tier: Billed, combine: impl Fn(u64, u64) -> u64) {
        let billed = self.billed().zip(billed, &combine);
        let above_tier = self.above_tier().zip(above_tier, &combine);
        self.tokens = billed.tokens();
        (self.cache_5m, self.cache_1h) = (billed.cache_5m, billed.cache_1h);
        self.above_tier = (!above_tier.is_zero()).then(|| Box::new(above_tier));
    }
}

/// The tokens and the cost of a run.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Usage {
    pub models: Vec<ModelTokens>,
    /// Claude Code's own figure. A client that was killed, or an old one, leaves none.
    pub cost_usd: Option<f64>,
}

impl Usage {
    /// Adds the tokens of one answer.
    pub fn add_answer(&mut self, model: &str, fast: bool, billed: Billed) {
        let above_tier = billed.map(|count| count.saturating_sub(PRICE_TIER));
        self.entry(model, fast).combine(billed, above_tier, u64::saturating_add);
    }

    pub fn add(&mut self, more: &ModelTokens) {
        let known = self.entry(&more.model, more.fast);
        known.combine(more.billed(), more.above_tier(), u64::saturating_add);
    }

    /// Takes away what another run has counted, down to 0.
    pub fn subtract(&mut self, other: &Usage) {
        for less in &other.models {
            let known = self.entry(&less.model, less.fast);
            known.combine(less.billed(), less.above_tier(), u64::saturating_sub);
        }
        self.models.retain(|known| !known.billed().is_zero());
        self.cost_usd = subtract_cost(self.cost_usd, other.cost_usd);
    }

    /// The tokens of this model at this speed, which start at 0.
    fn entry(&mut self, model: &str, fast: bool) -> &mut ModelTokens {
        let is_it = |known: &ModelTokens| known.model == model && known.fast == fast;
        let index = self.models.iter().position(is_it).unwrap_or(self.models.len());
        if index == self.models.len() {
            self.models.push(ModelTokens {
                model: model.to_owned(),
                fast,
                ..ModelTokens::default()
            });
        }
        &mut self.models[index]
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

/// What is left of a cost, if it is known, without a part of it.
pub fn subtract_cost(cost: Option<f64>, part: Option<f64>) -> Option<f64> {
    add_costs(Some(cost?), part.map(|part| -part)).map(|left| left.max(0.0))
}
