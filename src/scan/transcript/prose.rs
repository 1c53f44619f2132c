//! The text in a transcript line. It is read only from the few lines whose outline calls for it.

use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, SeqAccess, Visitor};
use serde_json::value::RawValue;

/// Stands in a prompt's text for a block that is not text.
pub const ATTACHED: &str = "\0attached";
const LONGEST_UUID: usize = 80;

/// The fields of a line that hold text. They stay raw until they are asked for, as other kinds of
/// line use the same names for other things.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Prose<'a> {
    #[serde(borrow)]
    message: Option<Holder<'a>>,
    attachment: Option<Holder<'a>>,
    content: Option<&'a RawValue>,
    cwd: Option<&'a RawValue>,
    uuid: Option<&'a RawValue>,
    #[serde(rename = "sessionId")]
    session_id: Option<&'a RawValue>,
}

/// A message or an attachment.
#[derive(Deserialize)]
struct Holder<'a> {
    #[serde(borrow)]
    content: Option<&'a RawValue>,
    prompt: Option<&'a RawValue>,
}

impl<'a> Prose<'a> {
    pub fn parse(line: &'a str) -> Option<Self> {
        serde_json::from_str(line).ok()
    }

    /// The text of a `user` line.
    pub fn message(&self) -> Option<String> {
        prompt_text(self.message.as_ref()?.content?)
    }

    /// The text of an `assistant` line, without thoughts or calls of tools.
    pub fn answer(&self) -> Option<String> {
        Some(match Content::parse(self.message.as_ref()?.content?)? {
            Content::Text(text) => text,
            Content::Blocks(blocks) => {
                blocks.iter().filter_map(Block::text).collect::<Vec<_>>().join("\n")
            }
        })
    }

    /// The text of a `queued_command` attachment.
    pub fn attached_prompt(&self) -> Option<String> {
        prompt_text(self.attachment.as_ref()?.prompt?)
    }

    pub fn has_content(&self) -> bool {
        self.content.is_some()
    }

    /// The text of a system line or a queue line.
    pub fn content(&self) -> Option<String> {
        prompt_text(self.content?)
    }

    pub fn session_id(&self) -> Option<Box<str>> {
        serde_json::from_str(self.session_id?.get()).ok()
    }

    /// The line's id. One that is too long to be a UUID counts as none.
    pub fn uuid(&self) -> Option<Box<str>> {
        let raw = self.uuid.map(RawValue::get).filter(|raw| raw.len() <= LONGEST_UUID)?;
        serde_json::from_str::<Box<str>>(raw).ok().filter(|uuid| !uuid.is_empty())
    }

    pub fn cwd(&self) -> Option<String> {
        serde_json::from_str(self.cwd?.get()).ok()
    }
}

/// All the text beside any tool results. Another kind of block, such as an image, stands in it as
/// [`ATTACHED`], since only a person sends one.
fn prompt_text(content: &RawValue) -> Option<String> {
    let blocks = match Content::parse(content)? {
        Content::Text(text) => return Some(text),
        Content::Blocks(blocks) => blocks,
    };
    let spoken = blocks.iter().filter(|block| block.kind.as_deref() != Some("tool_result"));
    let texts: Vec<_> = spoken.map(|block| block.text().unwrap_or(ATTACHED.to_owned())).collect();
    Some(texts.join("\n"))
}

enum Content<'a> {
    Text(String),
    Blocks(Vec<Block<'a>>),
}

#[derive(Deserialize)]
struct Block<'a> {
    #[serde(rename = "type")]
    kind: Option<String>,
    #[serde(borrow)]
    text: Option<&'a RawValue>,
}

impl Block<'_> {
    fn text(&self) -> Option<String> {
        match Content::parse(self.text?)? {
            Content::Text(text) if self.kind.as_deref() == Some("text") => Some(text),
            _ => None,
        }
    }
}

impl<'a> Content<'a> {
    fn parse(raw: &'a RawValue) -> Option<Self> {
        // As bytes, because the client can cut a text in the middle of a surrogate pair, which
        // serde_json refuses for a `str`.
        serde_json::Deserializer::from_str(raw.get()).deserialize_bytes(ContentVisitor).ok()
    }
}

struct ContentVisitor;

impl<'de> Visitor<'de> for ContentVisitor {
    type Value = Content<'de>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("text or a list of blocks")
    }

    fn visit_bytes<E: serde::de::Error>(self, bytes: &[u8]) -> Result<Self::Value, E> {
        Ok(Content::Text(String::from_utf8_lossy(bytes).into_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut blocks: A) -> Result<Self::Value, A::Error> {
        let blocks = std::iter::from_fn(|| blocks.next_element().transpose());
        blocks.collect::<Result<_, _>>().map(Content::Blocks)
    }
}
