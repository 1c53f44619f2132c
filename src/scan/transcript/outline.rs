//! The structure and flags of a transcript line, without its text. Only top-level fields count:
//! tool output and request logs nest text that looks like a line.
//!
//! An abridged line is parsed into this type only. `prose.rs` reads text, from whole lines.

use std::borrow::Cow;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::abridge::Abridged;
use super::fields::{Any, Count, Flag, Shape, Word};

/// The `type` of an entry of `iterations` that holds an advisor's tokens.
const ADVISOR: &str = "advisor_message";

/// The `type` of a line.
#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    User,
    Assistant,
    Attachment,
    QueueOperation,
    System,
    CostState,
    #[default]
    #[serde(other)]
    Other,
}

/// The top-level fields of a line that matter here, under the client's names.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Outline<'a> {
    #[serde(rename = "type")]
    pub kind: Kind,
    /// Whether the line is valid JSON of which no field could be read.
    #[serde(skip)]
    pub has_unknown_shape: bool,
    #[serde(borrow)]
    pub message: Option<Message<'a>>,
    pub attachment: Option<Attachment<'a>>,
    pub operation: Option<Word<'a>>,
    pub timestamp: Any<'a>,
    pub request_id: Any<'a>,
    pub error: Any<'a>,
    #[serde(rename = "totalCostUSD")]
    pub total_cost: Any<'a>,
    pub entrypoint: Option<Word<'a>>,
    origin: Option<Origin<'a>>,
    pub prompt_source: Option<Word<'a>>,
    pub is_meta: Flag,
    pub is_sidechain: Flag,
    pub is_compact_summary: Flag,
    pub is_api_error_message: Flag,
    pub is_aborted_mid_stream: Flag,
    pub tool_ends_turn: Flag,
    pub holds_persons_words: Flag,
    pub host_says_not_typed: Flag,
    pub interrupted_by_shutdown: Flag,
    pub tool_denial_unanswered: Option<IgnoredAny>,
    permission_decision: Option<Decision<'a>>,
    /// An object, an array or a text, by tool.
    pub tool_use_result: Any<'a, ToolResult<'a>>,
}

#[derive(Deserialize)]
pub struct Message<'a> {
    pub content: Option<Shape>,
    #[serde(borrow)]
    pub model: Option<Word<'a>>,
    pub stop_reason: Option<Word<'a>>,
    #[serde(default)]
    pub id: Any<'a>,
    #[serde(default)]
    pub usage: Any<'a, Counts<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Attachment<'a> {
    #[serde(rename = "type", borrow)]
    kind: Option<Word<'a>>,
    pub command_mode: Option<Word<'a>>,
}

#[derive(Deserialize)]
struct Origin<'a> {
    #[serde(borrow)]
    kind: Option<Word<'a>>,
}

#[derive(Deserialize)]
struct Decision<'a> {
    #[serde(borrow)]
    source: Option<Word<'a>>,
}

/// The fields of a tool's result that can show a person.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ToolResult<'a> {
    /// The answers to the model's questions.
    #[serde(borrow)]
    pub answers: Option<&'a RawValue>,
    /// Set if the questions timed out.
    pub afk_timeout_ms: Option<IgnoredAny>,
    pub user_modified: Flag,
}

/// The `usage` of an answer, or one entry of its `iterations`.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Counts<'a> {
    pub input_tokens: Count,
    pub output_tokens: Count,
    pub cache_read_input_tokens: Count,
    pub cache_creation_input_tokens: Count,
    #[serde(borrow)]
    pub cache_creation: Any<'a, CacheCounts>,
    pub speed: Speed,
    /// The steps of the answer. Only an advisor's tokens are missing from the answer's own counts.
    iterations: Option<&'a RawValue>,
}

/// The speed at which the model ran.
#[derive(Default, Deserialize)]
#[serde(from = "Any")]
pub struct Speed {
    pub is_fast: bool,
}

impl From<Any<'_>> for Speed {
    fn from(value: Any) -> Speed {
        Speed { is_fast: value.text() == Some("fast") }
    }
}

/// What an entry of `iterations` has beside its counts.
#[derive(Deserialize)]
struct Step<'a> {
    #[serde(rename = "type", borrow)]
    kind: Cow<'a, str>,
    #[serde(borrow)]
    model: Cow<'a, str>,
}

impl<'a> Counts<'a> {
    /// The model and the counts of each advisor that the answer asked.
    pub fn advisors(&self) -> Vec<(Cow<'a, str>, Counts<'a>)> {
        let Some(steps) = self.iterations.filter(|steps| steps.get().contains(ADVISOR)) else {
            return Vec::new();
        };
        let advisor = |step: &'a RawValue| {
            let Step { kind, model } = serde_json::from_str(step.get()).ok()?;
            (kind == ADVISOR).then_some((model, serde_json::from_str(step.get()).ok()?))
        };
        let steps: Vec<&RawValue> = serde_json::from_str(steps.get()).unwrap_or_default();
        steps.into_iter().filter_map(advisor).collect()
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct CacheCounts {
    pub ephemeral_5m_input_tokens: Count,
    pub ephemeral_1h_input_tokens: Count,
}

/// Space to work in, which serves many lines.
#[derive(Default)]
pub struct Scratch {
    abridged: String,
    mended: String,
}

impl<'a> Outline<'a> {
    /// `None` if the line is damaged, or is of a kind that can hold a person's words and has a
    /// shape that we do not know.
    pub fn parse(line: &'a str, scratch: &'a mut Scratch) -> Option<Self> {
        #[derive(Deserialize)]
        struct KindOnly {
            #[serde(rename = "type", default)]
            kind: Kind,
        }
        if line.is_empty() {
            return Some(Outline::default());
        }
        if !line.starts_with('{') {
            return None;
        }
        if let Some(abridged) = Abridged::of(line, &mut scratch.abridged)
            && let Some(outline) = abridged.into_outline()
        {
            return Some(outline);
        }
        if let Ok(outline) = serde_json::from_str(line) {
            return Some(outline);
        }
        scratch.mended = without_surrogates(line);
        serde_json::from_str(&scratch.mended).ok().or_else(|| {
            let KindOnly { kind } = serde_json::from_str(line).ok()?;
            let holds_no_reply =
                matches!(kind, Kind::Assistant | Kind::System | Kind::CostState | Kind::Other);
            holds_no_reply.then(|| Outline { has_unknown_shape: true, ..Outline::default() })
        })
    }

    /// The attachment, if it is a prompt that arrived while the run worked. It has no user line.
    pub fn queued_command(&self) -> Option<&Attachment<'a>> {
        let attachment = self.attachment.as_ref()?;
        (attachment.kind.as_deref() == Some("queued_command")).then_some(attachment)
    }

    pub fn origin(&self) -> Option<&str> {
        self.origin.as_ref()?.kind.as_deref()
    }

    pub fn permission_source(&self) -> Option<&str> {
        self.permission_decision.as_ref()?.source.as_deref()
    }

    /// The id of the model's message. Each of the message's lines repeats it.
    pub fn answer_id(&self) -> Option<&str> {
        self.message.as_ref()?.id.text()
    }

    pub fn shape(&self) -> Option<Shape> {
        self.message.as_ref()?.content
    }

    pub fn stop_reason(&self) -> Option<&str> {
        self.message.as_ref()?.stop_reason.as_deref()
    }

    /// Whether the client made this answer up, as it does to fill a gap when it resumes a session.
    pub fn is_filler(&self) -> bool {
        let model = self.message.as_ref().and_then(|message| message.model.as_deref());
        model == Some("<synthetic>") && !self.is_api_error_message.is_set()
    }
}

/// The line with each surrogate replaced by another escape, which leaves its outline as it is. The
/// client can cut a text in the middle of a surrogate pair, and serde_json refuses to read that.
fn without_surrogates(line: &str) -> String {
    line.replace(r"\ud", r"\u0").replace(r"\uD", r"\u0")
}
