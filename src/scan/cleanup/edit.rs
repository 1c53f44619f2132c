//! Changes one key in the text of Claude Code's `settings.json`.

use std::path::Path;

use anyhow::{Context, Result};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstRootNode};

use super::settings::PERIOD_KEY;
use crate::sys::files;

/// Returns the file as it is, and its text with the period set and every other byte as it was.
pub fn with_period(path: &Path, days: u32) -> Result<(Option<Vec<u8>>, String)> {
    let mut as_read = None;
    let mut edit = || -> Result<String> {
        as_read = files::read(path)?;
        let text = String::from_utf8(as_read.clone().unwrap_or_default())?;
        let json = text.trim_start_matches('\u{feff}');
        let bom = &text[..text.len() - json.len()];
        if json.trim().is_empty() {
            return Ok(format!("{bom}{{\n  \"{PERIOD_KEY}\": {days}\n}}\n"));
        }
        // Accept only strict JSON, since Claude Code would otherwise ignore the whole file.
        files::parse_object::<serde::de::IgnoredAny>(json.as_bytes())?;
        let root = CstRootNode::parse(json, &ParseOptions::default())?;
        let object = root.object_value_or_set();
        let value = || CstInputValue::Number(days.to_string());
        let mut present = object.properties();
        present.retain(|property| property.decoded_name().as_deref() == Some(PERIOD_KEY));
        present.iter().for_each(|property| property.set_value(value()));
        if present.is_empty() {
            object.append(PERIOD_KEY, value());
        }
        Ok(format!("{bom}{root}"))
    };
    let text = edit().with_context(|| {
        format!("cannot read or parse {}, so it is left as it is", path.display())
    })?;
    Ok((as_read, text))
}
