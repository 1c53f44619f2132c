//! The one JSON document that a command prints with `--json`.

use std::io::{self, Write};

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::escape::EscapedJson;

type Writer<'a> = serde_json::Serializer<
    EscapedJson<&'a mut dyn Write>,
    serde_json::ser::PrettyFormatter<'static>,
>;

/// The document's top-level object. Each field is written as it is added.
pub struct Json<'a, 'b> {
    fields: <&'a mut Writer<'b> as Serializer>::SerializeMap,
    result: serde_json::Result<()>,
}

impl Json<'_, '_> {
    pub fn add(&mut self, name: &str, value: impl Serialize) {
        if self.result.is_ok() {
            self.result = self.fields.serialize_entry(name, &value);
        }
    }

    /// Adds each field of a struct that is a row elsewhere.
    pub fn add_fields_of(&mut self, row: impl Serialize) {
        match serde_json::to_value(row) {
            Ok(row) => row
                .as_object()
                .into_iter()
                .flatten()
                .for_each(|(name, value)| self.add(name, value)),
            Err(error) => self.result = Err(error),
        }
    }
}

pub(super) fn write(out: &mut dyn Write, fill: impl FnOnce(&mut Json)) -> io::Result<()> {
    let mut writer: Writer = serde_json::Serializer::pretty(EscapedJson(&mut *out));
    let mut json = Json { fields: writer.serialize_map(None)?, result: Ok(()) };
    fill(&mut json);
    json.result?;
    json.fields.end()?;
    out.write_all(b"\n")
}

/// Serializes a list as it is produced, since one can have 100,000 rows.
pub struct Lazy<I>(pub I);

impl<I: Iterator<Item: serde::Serialize> + Clone> serde::Serialize for Lazy<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.clone())
    }
}
