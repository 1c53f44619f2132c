//! The types of an outline's fields, which accept all that clients write and copy little.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::value::MapAccessDeserializer;
use serde::de::{Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

/// A short text. It is borrowed unless it has an escape, which a plain `&str` would refuse.
#[derive(Deserialize)]
pub struct Word<'a>(#[serde(borrow)] Cow<'a, str>);

impl std::ops::Deref for Word<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

/// A boolean that may be absent or null.
#[derive(Default, Deserialize)]
pub struct Flag(Option<bool>);

impl Flag {
    pub fn is_set(&self) -> bool {
        self.0 == Some(true)
    }
}

/// A field whose type varies, or whose type must not make a line count as damaged.
#[derive(Default)]
pub enum Any<'a, Object = IgnoredAny> {
    Text(Cow<'a, str>),
    Number(f64),
    Object(Object),
    #[default]
    Other,
}

impl<Object> Any<'_, Object> {
    pub fn text(&self) -> Option<&str> {
        if let Any::Text(text) = self { Some(text) } else { None }
    }

    pub fn number(&self) -> Option<f64> {
        if let Any::Number(number) = self { Some(*number) } else { None }
    }

    pub fn object(&self) -> Option<&Object> {
        if let Any::Object(object) = self { Some(object) } else { None }
    }
}

impl<'de: 'a, 'a, Object: Deserialize<'de>> Deserialize<'de> for Any<'a, Object> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Any::Other)
    }
}

impl<'de: 'a, 'a, Object: Deserialize<'de>> Visitor<'de> for Any<'a, Object> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("any value")
    }

    fn visit_borrowed_str<E: Error>(self, text: &'de str) -> Result<Self, E> {
        Ok(Any::Text(text.into()))
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Self, E> {
        Ok(Any::Text(text.to_owned().into()))
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<Self, E> {
        Ok(Any::Number(number as f64))
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<Self, E> {
        Ok(Any::Number(number as f64))
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<Self, E> {
        Ok(Any::Number(number))
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<Self, A::Error> {
        Object::deserialize(MapAccessDeserializer::new(fields)).map(Any::Object)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Self, A::Error> {
        IgnoredAny.visit_seq(items).map(|_| Any::Other)
    }

    fn visit_bool<E: Error>(self, _: bool) -> Result<Self, E> {
        Ok(Any::Other)
    }

    fn visit_unit<E: Error>(self) -> Result<Self, E> {
        Ok(Any::Other)
    }
}

/// A number of tokens. Any value but a number counts as 0.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(from = "Any")]
pub struct Count(pub u64);

impl From<Any<'_>> for Count {
    fn from(value: Any) -> Count {
        Count(value.number().unwrap_or(0.0) as u64)
    }
}

/// What a message's content is made of.
#[derive(Clone, Copy, Default)]
pub struct Shape {
    pub has_tool_call: bool,
    pub has_tool_result: bool,
    /// Whether it has a text that is not blank.
    pub has_text: bool,
    /// Whether it has text, an image, or anything else but a tool's result.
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

    fn visit_bytes<E: Error>(self, text: &[u8]) -> Result<Shape, E> {
        Ok(Shape { has_text: !text.trim_ascii().is_empty(), has_more: true, ..self })
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut blocks: A) -> Result<Shape, A::Error> {
        #[derive(Deserialize)]
        struct Block<'a> {
            #[serde(rename = "type", borrow)]
            kind: Option<Word<'a>>,
            text: Option<&'a RawValue>,
        }
        while let Some(Block { kind, text }) = blocks.next_element()? {
            let is_result = kind.as_deref() == Some("tool_result");
            self.has_tool_call |= kind.as_deref() == Some("tool_use");
            self.has_text |= kind.as_deref() == Some("text") && !text.is_none_or(is_blank);
            self.has_tool_result |= is_result;
            self.has_more |= !is_result;
        }
        Ok(self)
    }
}

/// Whether a JSON string holds only spaces and newlines.
fn is_blank(text: &RawValue) -> bool {
    text.get().trim_matches('"').trim_start().trim_start_matches(r"\n").trim_start().is_empty()
}
