//! The fields of a transcript line that matter. Only top-level fields count: tool output and
//! request logs nest text that looks like a line.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::abridge::abridge;

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    User,
    Assistant,
    Attachment,
    QueueOperation,
    System,
    #[default]
    #[serde(other)]
    Other,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Line<'a> {
    #[serde(rename = "type")]
    pub kind: Kind,
    #[serde(borrow)]
    pub message: Option<Message<'a>>,
    pub attachment: Option<Attachment<'a>>,
    pub operation: Option<Name<'a>>,
    pub content: Option<Content<'a>>,
    pub timestamp: Option<&'a RawValue>,
    pub entrypoint: Option<Name<'a>>,
    pub cwd: Option<&'a RawValue>,
    pub origin: Option<Origin<'a>>,
    pub prompt_source: Option<Name<'a>>,
    pub is_meta: Option<bool>,
    pub is_sidechain: Option<bool>,
    pub is_compact_summary: Option<bool>,
    pub is_api_error_message: Option<bool>,
    pub holds_persons_words: Option<bool>,
    pub permission_decision: Option<Decision<'a>>,
    /// An object, an array or a string, by tool.
    pub tool_use_result: Option<&'a RawValue>,
}

#[derive(Deserialize)]
pub struct Message<'a> {
    #[serde(borrow)]
    pub content: Option<Content<'a>>,
    pub model: Option<Name<'a>>,
    pub stop_reason: Option<Name<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Attachment<'a> {
    #[serde(rename = "type", borrow)]
    kind: Option<Name<'a>>,
    pub command_mode: Option<Name<'a>>,
    /// Left raw, as other kinds of attachment may use the name for anything.
    pub prompt: Option<&'a RawValue>,
}

#[derive(Deserialize)]
pub struct Origin<'a> {
    #[serde(borrow)]
    pub kind: Option<Name<'a>>,
}

#[derive(Deserialize)]
pub struct Decision<'a> {
    #[serde(borrow)]
    pub source: Option<Name<'a>>,
}

#[derive(Deserialize)]
pub struct Block<'a> {
    #[serde(rename = "type", borrow)]
    kind: Option<Name<'a>>,
    text: Option<&'a RawValue>,
}

/// A short text. It is borrowed unless it has an escape, which a plain `&str` would refuse.
#[derive(Deserialize)]
pub struct Name<'a>(#[serde(borrow)] Cow<'a, str>);

impl std::ops::Deref for Name<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

pub enum Content<'a> {
    Text(Cow<'a, str>),
    Blocks(Vec<Block<'a>>),
}

impl<'a> Line<'a> {
    /// `None` if the line is damaged, or is of a kind that can hold a person's words and has a
    /// shape that we do not know. `scratch` is space to work in.
    pub fn parse(bytes: &'a [u8], scratch: &'a mut String) -> Option<Self> {
        #[derive(Deserialize)]
        struct KindOnly {
            #[serde(rename = "type", default)]
            kind: Kind,
        }
        let text =
            simdutf8::basic::from_utf8(bytes).ok()?.trim_start_matches('\u{feff}').trim_ascii();
        if text.is_empty() {
            return Some(Line::default());
        }
        if !text.starts_with('{') {
            return None;
        }
        let abridged = abridge(text, scratch).and_then(|short| serde_json::from_str(short).ok());
        let whole = || serde_json::from_str(text).ok();
        abridged.filter(|line: &Line| !line.has_text_that_matters()).or_else(whole).or_else(|| {
            let KindOnly { kind } = serde_json::from_str(text).ok()?;
            matches!(kind, Kind::Assistant | Kind::System | Kind::Other).then(Line::default)
        })
    }

    /// Abridging leaves any value under 64 bytes alone, and nothing longer matters in other lines.
    fn has_text_that_matters(&self) -> bool {
        match self.kind {
            Kind::Assistant | Kind::Other => false,
            Kind::QueueOperation | Kind::System => true,
            Kind::Attachment => self.queued_command().is_some(),
            Kind::User => {
                let content = self.message.as_ref().and_then(|message| message.content.as_ref());
                content.is_none_or(|it| !it.has_block("tool_result") || !it.text().is_empty())
                    || self.tool_use_result.is_some_and(|result| result.get().starts_with('"'))
            }
        }
    }

    /// A prompt that arrived while the run worked. It has no user line.
    pub fn queued_command(&self) -> Option<&Attachment<'a>> {
        self.attachment
            .as_ref()
            .filter(|attachment| attachment.kind.as_deref() == Some("queued_command"))
    }

    pub fn origin(&self) -> Option<&str> {
        self.origin.as_ref()?.kind.as_deref()
    }
}

impl<'a> Content<'a> {
    pub fn parse(raw: &'a RawValue) -> Option<Self> {
        serde_json::from_str(raw.get()).ok()
    }

    pub fn has_block(&self, kind: &str) -> bool {
        matches!(self, Content::Blocks(all) if all.iter().any(|block| block.kind.as_deref() == Some(kind)))
    }

    /// All the text beside any tool results. Another kind of block, such as an image, stands in
    /// it as a word, since only a person sends one.
    pub fn text(&self) -> Cow<'_, str> {
        match self {
            Content::Text(text) => Cow::Borrowed(text),
            Content::Blocks(blocks) => {
                let spoken =
                    blocks.iter().filter(|block| block.kind.as_deref() != Some("tool_result"));
                let texts = spoken.map(|block| match block.text.and_then(Content::parse) {
                    Some(Content::Text(text)) if block.kind.as_deref() == Some("text") => text,
                    _ => Cow::Borrowed(ATTACHED),
                });
                Cow::Owned(texts.collect::<Vec<_>>().join("\n"))
            }
        }
    }
}

/// Stands for a block that is not text.
pub const ATTACHED: &str = "\0attached";

impl<'de: 'a, 'a> Deserialize<'de> for Content<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // Read as bytes, because a truncated text can end in half of a surrogate pair, which
        // serde_json refuses for a `str`.
        deserializer.deserialize_bytes(ContentVisitor)
    }
}

struct ContentVisitor;

impl<'de> Visitor<'de> for ContentVisitor {
    type Value = Content<'de>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("text or a list of blocks")
    }

    fn visit_bytes<E: serde::de::Error>(self, bytes: &[u8]) -> Result<Self::Value, E> {
        Ok(Content::Text(String::from_utf8_lossy(bytes).into_owned().into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut blocks: A) -> Result<Self::Value, A::Error> {
        let blocks = std::iter::from_fn(|| blocks.next_element().transpose());
        blocks.collect::<Result<_, _>>().map(Content::Blocks)
    }
}
