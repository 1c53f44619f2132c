//! The structure and flags of a transcript line, without its text. Only top-level fields count:
//! tool output and request logs nest text that looks like a line.
//!
//! This is the only type that an abridged line is parsed into. `prose.rs` reads text, from whole lines.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, IgnoredAny, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::abridge::Abridged;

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

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Outline<'a> {
    #[serde(rename = "type")]
    pub kind: Kind,
    /// It is valid JSON, but none of its other fields could be read.
    #[serde(skip)]
    pub has_unknown_shape: bool,
    #[serde(borrow)]
    pub message: Option<Message<'a>>,
    pub attachment: Option<Attachment<'a>>,
    pub operation: Option<Word<'a>>,
    pub timestamp: Option<Unparsed<'a>>,
    pub request_id: Option<Unparsed<'a>>,
    pub error: Option<Unparsed<'a>>,
    #[serde(rename = "totalCostUSD")]
    pub total_cost: Option<Unparsed<'a>>,
    pub entrypoint: Option<Word<'a>>,
    origin: Option<Origin<'a>>,
    pub prompt_source: Option<Word<'a>>,
    pub is_meta: Flag,
    pub is_sidechain: Flag,
    pub is_compact_summary: Flag,
    pub is_api_error_message: Flag,
    pub holds_persons_words: Flag,
    pub host_says_not_typed: Flag,
    pub interrupted_by_shutdown: Flag,
    pub tool_denial_unanswered: Option<IgnoredAny>,
    permission_decision: Option<Decision<'a>>,
    pub tool_use_result: Option<ToolResult<'a>>,
}

#[derive(Deserialize)]
pub struct Message<'a> {
    pub content: Option<Shape>,
    #[serde(borrow)]
    pub model: Option<Word<'a>>,
    pub stop_reason: Option<Word<'a>>,
    pub id: Option<Unparsed<'a>>,
    pub usage: Option<Unparsed<'a>>,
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

/// A short text. It is borrowed unless it has an escape, which a plain `&str` would refuse.
#[derive(Deserialize)]
pub struct Word<'a>(#[serde(borrow)] Cow<'a, str>);

impl std::ops::Deref for Word<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

#[derive(Default, Deserialize)]
pub struct Flag(Option<bool>);

impl Flag {
    pub fn is_set(&self) -> bool {
        self.0 == Some(true)
    }
}

/// A short field that is seldom needed, and whose shape must not make a line count as damaged.
#[derive(Deserialize)]
pub struct Unparsed<'a>(#[serde(borrow)] &'a RawValue);

impl<'a> Unparsed<'a> {
    /// `None` for another shape, and for a text that was abridged.
    pub fn parse<T: Deserialize<'a>>(&self) -> Option<T> {
        serde_json::from_str(self.0.get()).ok()
    }
}

/// The latest of many times.
#[derive(Default)]
pub struct LastTime(String);

impl LastTime {
    pub fn set(&mut self, time: &Unparsed) {
        time.0.get().clone_into(&mut self.0);
    }

    pub fn get(&self) -> Option<jiff::Timestamp> {
        serde_json::from_str(&self.0).ok()
    }
}

/// An object, an array or a string, by tool.
#[derive(Deserialize)]
pub struct ToolResult<'a>(#[serde(borrow)] &'a RawValue);

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ToolResultFlags {
    pub answers: Option<IgnoredAny>,
    pub user_modified: Flag,
}

impl ToolResult<'_> {
    pub fn is_text(&self) -> bool {
        self.0.get().starts_with('"')
    }

    /// `None` if they have a shape that we do not know.
    pub fn flags(&self) -> Option<ToolResultFlags> {
        if !self.0.get().starts_with('{') {
            return Some(ToolResultFlags::default());
        }
        serde_json::from_str(self.0.get()).ok()
    }
}

impl<'a> Outline<'a> {
    /// `None` if the line is damaged, or is of a kind that can hold a person's words and has a
    /// shape that we do not know. `scratch` is space to work in.
    pub fn parse(line: &'a str, scratch: &'a mut String) -> Option<Self> {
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
        let abridged = Abridged::of(line, scratch).and_then(Abridged::into_outline);
        abridged.or_else(|| serde_json::from_str(line).ok()).or_else(|| {
            let KindOnly { kind } = serde_json::from_str(line).ok()?;
            matches!(kind, Kind::Assistant | Kind::System | Kind::CostState | Kind::Other)
                .then(|| Outline { has_unknown_shape: true, ..Outline::default() })
        })
    }

    /// A prompt that arrived while the run worked. It has no user line.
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

    /// One answer is written as several lines, which repeat this id.
    pub fn answer_id(&self) -> Option<&'a str> {
        self.message.as_ref()?.id.as_ref()?.parse()
    }

    pub fn shape(&self) -> Option<Shape> {
        self.message.as_ref()?.content
    }

    pub fn calls_tool(&self) -> bool {
        let stop_reason = self.message.as_ref().and_then(|message| message.stop_reason.as_deref());
        stop_reason == Some("tool_use") || self.shape().is_some_and(|shape| shape.has_tool_call)
    }

    /// The client fills a gap with a synthetic answer when it resumes a session.
    pub fn is_synthetic(&self) -> bool {
        self.message.as_ref().and_then(|message| message.model.as_deref()) == Some("<synthetic>")
    }
}

/// What a message's content is made of.
#[derive(Clone, Copy, Default)]
pub struct Shape {
    has_tool_call: bool,
    pub has_tool_result: bool,
    /// Text, an image, or anything else but a tool's result.
    pub has_more: bool,
}

impl<'de> Deserialize<'de> for Shape {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // As bytes, since serde_json refuses half a surrogate pair in a `str`.
        deserializer.deserialize_bytes(Shape::default())
    }
}

impl<'de> Visitor<'de> for Shape {
    type Value = Shape;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("text or a list of blocks")
    }

    fn visit_bytes<E: serde::de::Error>(self, _text: &[u8]) -> Result<Shape, E> {
        Ok(Shape { has_more: true, ..self })
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut blocks: A) -> Result<Shape, A::Error> {
        #[derive(Deserialize)]
        struct Block<'a> {
            #[serde(rename = "type", borrow)]
            kind: Option<Word<'a>>,
        }
        while let Some(Block { kind }) = blocks.next_element()? {
            let is_result = kind.as_deref() == Some("tool_result");
            self.has_tool_call |= kind.as_deref() == Some("tool_use");
            self.has_tool_result |= is_result;
            self.has_more |= !is_result;
        }
        Ok(self)
    }
}
