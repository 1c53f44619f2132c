//! Changes the config's text, and keeps its comments and its layout.

use anyhow::{Context, Result, bail, ensure};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstRootNode};

use super::{FORMAT_VERSION, is_comment};
use crate::plan::setting::{SETTINGS, Setting, Settings, Value, WHITELIST};
use crate::sys::suggest::did_you_mean;

const ROUTINES: &str = "routines";

/// With nothing in it, it stands for a routine's whole section.
pub struct Unset {
    pub settings: Vec<&'static Setting>,
    pub whitelist: Vec<String>,
}

pub enum Edit<'a> {
    Set(&'a Settings),
    Unset(&'a Unset),
}

/// `old` is a valid config, if there is one. Without `routine`, the edit is to the top level.
/// The result is UTF-8, also where the old file was not.
pub fn apply(old: Option<&[u8]>, routine: Option<&str>, edit: &Edit) -> Result<String> {
    let fresh = format!("{{\n  \"version\": {FORMAT_VERSION}\n}}\n");
    let old = old.unwrap_or(fresh.as_bytes());
    let mark = if encoding_rs::Encoding::for_bom(old).is_some() { "\u{feff}" } else { "" };
    let root = CstRootNode::parse(&encoding_rs::UTF_8.decode(old).0, &ParseOptions::default())?;
    let top = root.object_value_or_set();
    match (edit, routine) {
        (Edit::Set(settings), None) => set(&top, settings)?,
        (Edit::Set(settings), Some(name)) => {
            set(&top.object_value_or_set(ROUTINES).object_value_or_set(name), settings)?
        }
        (Edit::Unset(unset), None) => remove(&top, unset)?,
        (Edit::Unset(unset), Some(name)) => remove_from_section(&top, name, unset)?,
    }
    Ok(format!("{mark}{root}"))
}

fn set(object: &CstObject, settings: &Settings) -> Result<()> {
    ensure!(*settings != Settings::default(), "name a setting, such as --keep 5");
    for setting in SETTINGS {
        let value = match (setting.get)(settings) {
            None => continue,
            Some(Value::Switch(is_on)) => CstInputValue::Bool(is_on),
            Some(number) => CstInputValue::Number(number.to_string()),
        };
        match object.get(setting.key) {
            Some(property) => property.set_value(value),
            None => drop(object.append(setting.key, value)),
        }
    }
    for entry in &settings.whitelist {
        let list = object.array_value_or_set(WHITELIST);
        if !list.elements().iter().any(|element| is_text(element, entry)) {
            list.append(CstInputValue::String(entry.clone()));
        }
    }
    Ok(())
}

fn remove_from_section(top: &CstObject, name: &str, unset: &Unset) -> Result<()> {
    let routines = top.object_value(ROUTINES);
    let Some(section) = routines.as_ref().and_then(|routines| routines.get(name)) else {
        let names = routines
            .iter()
            .flat_map(CstObject::properties)
            .filter_map(|section| section.decoded_name());
        let names: Vec<_> = names.filter(|name| !is_comment(name)).collect();
        bail!(
            "the config has no section \"{name}\".{}",
            did_you_mean(name, names.iter().map(String::as_str))
        );
    };
    if unset.settings.is_empty() && unset.whitelist.is_empty() {
        section.remove();
        return Ok(());
    }
    remove(&section.object_value().context("that section is not an object")?, unset)
}

fn remove(object: &CstObject, unset: &Unset) -> Result<()> {
    ensure!(
        !unset.settings.is_empty() || !unset.whitelist.is_empty(),
        "name a routine, or a setting such as --keep"
    );
    for property in unset.settings.iter().filter_map(|setting| object.get(setting.key)) {
        property.remove();
    }
    for entry in &unset.whitelist {
        let mut elements =
            object.array_value(WHITELIST).map(|list| list.elements()).unwrap_or_default();
        elements.retain(|element| is_text(element, entry));
        ensure!(!elements.is_empty(), "the whitelist has no entry \"{entry}\"");
        elements.into_iter().for_each(CstNode::remove);
    }
    Ok(())
}

fn is_text(element: &CstNode, text: &str) -> bool {
    element
        .as_string_lit()
        .is_some_and(|literal| literal.decoded_value().is_ok_and(|value| value == text))
}
