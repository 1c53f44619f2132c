//! Reads the config, `<Claude folder>/routine-sweeper.json`. Whatever is not understood is an
//! error, since ignoring it could drop a protection.

pub mod edit;
mod near_name;
pub mod noted_names;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use jsonc_parser::ast::{Object, Value};
use jsonc_parser::{CollectOptions, ParseOptions};

use crate::plan::names::NotedNames;
use crate::plan::policy::Rules;
use crate::plan::setting::{self, SETTINGS, Settings, Unit, WHITELIST, parse_amount, parse_days};
use crate::sys::files;
use crate::sys::suggest::nearest;

const FILE_NAME: &str = "routine-sweeper.json";
const FORMAT_VERSION: usize = 1;
const TOP_LEVEL_KEYS: [&str; 4] = ["routines", "desktop_dirs", "history", "version"];

/// A config that was understood in full. With no file, it has the defaults.
#[derive(Debug, Default)]
pub struct Config {
    /// The file as it was read, if there is one.
    pub bytes: Option<Vec<u8>>,
    settings: Settings,
    sections: Vec<(String, Settings)>,
    /// The entries of `routines` whose keys look like comments. One counts as a section only if a
    /// routine has exactly that name.
    possible_sections: Vec<(String, Result<Settings, String>)>,
    pub desktop_dirs: Vec<PathBuf>,
    pub history: Option<bool>,
}

/// A config that cannot be used. Commands that need no policy go on without it.
#[derive(Debug)]
pub struct BadConfig {
    pub message: String,
    /// Whether the text has the key `history`. Whoever wrote that most likely wants no history
    /// kept.
    pub mentions_history: bool,
}

impl Config {
    /// The rules that follow from this config and a command's flags.
    pub fn rules(&self, flags: &Settings, routines: &[String], noted: NotedNames) -> Rules {
        Rules {
            flags: flags.clone(),
            config: self.settings.clone(),
            sections: self.sections.clone(),
            possible_sections: self.possible_sections.clone(),
            routines: routines.to_vec(),
            noted,
        }
    }
}

pub fn path(claude_dir: &Path) -> PathBuf {
    claude_dir.join(FILE_NAME)
}

/// Reads the config of this Claude folder.
pub fn read(claude_dir: &Path) -> Result<Config, BadConfig> {
    let path = path(claude_dir);
    let cannot_use = |error: anyhow::Error, bytes: &[u8]| BadConfig {
        message: format!("cannot use the config {}: {error:#}", path.display()),
        mentions_history: encoding_rs::UTF_8.decode(bytes).0.contains("\"history\""),
    };
    if let Some(bytes) = files::read(&path).map_err(|error| cannot_use(error.into(), b""))? {
        return parse(&bytes).map_err(|error| cannot_use(error, &bytes));
    }
    match near_name::find(claude_dir) {
        None => Ok(Config::default()),
        Some(near) => Err(BadConfig {
            message: format!(
                "{} is not read, as the config has to be {}; rename it",
                near.display(),
                path.display()
            ),
            mentions_history: false,
        }),
    }
}

pub fn parse(bytes: &[u8]) -> Result<Config> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    ensure!(!malformed && !text.contains('\0'), "it is not UTF-8 text; save it as UTF-8");
    let options = ParseOptions { allow_missing_commas: false, ..ParseOptions::default() };
    let parsed = jsonc_parser::parse_to_ast(&text, &CollectOptions::default(), &options)?;
    // An empty file may be what a crash left of a whitelist.
    let root =
        parsed.value.context("it is empty; for the defaults, write {} or delete the file")?;
    let root = root.as_object().context("it must be an object, like {\"keep\": 10}")?;

    let mut config = Config { bytes: Some(bytes.to_vec()), ..Config::default() };
    for_each_key(root, |key, value| {
        match key {
            "routines" => add_sections(&mut config, value)?,
            "desktop_dirs" => {
                config.desktop_dirs = texts(value)?.into_iter().map(Into::into).collect()
            }
            "history" => config.history = Some(switch(value)?),
            "version" => ensure!(
                count(value)? == FORMAT_VERSION,
                "this routine-sweeper reads version {FORMAT_VERSION} only; upgrade it"
            ),
            _ => set(&mut config.settings, key, value, &TOP_LEVEL_KEYS)?,
        }
        Ok(())
    })?;
    Ok(config)
}

/// Calls `take` for each key that is not a comment. A key that appears twice is an error.
fn for_each_key(object: &Object, mut take: impl FnMut(&str, &Value) -> Result<()>) -> Result<()> {
    let mut seen = HashSet::new();
    for property in &object.properties {
        let key = property.name.as_str();
        if is_comment(key) {
            continue;
        }
        ensure!(seen.insert(key), "\"{key}\" appears twice; merge the two");
        take(key, &property.value).with_context(|| format!("\"{key}\""))?;
    }
    Ok(())
}

pub fn is_comment(key: &str) -> bool {
    key.starts_with(['_', '$'])
}

fn add_sections(config: &mut Config, value: &Value) -> Result<()> {
    let example = "{\"nightly-*\": {\"keep\": 30}}";
    let routines =
        value.as_object().with_context(|| format!("must be an object, like {example}"))?;
    for property in routines.properties.iter().filter(|property| is_comment(property.name.as_str()))
    {
        let name = property.name.as_str();
        let settings = section(&property.value).map_err(|error| {
            format!("cannot use the config {FILE_NAME}: \"routines\": \"{name}\": {error:#}")
        });
        config.possible_sections.push((name.to_owned(), settings));
    }
    for_each_key(routines, |name, value| {
        config.sections.push((name.to_owned(), section(value)?));
        Ok(())
    })
}

fn section(value: &Value) -> Result<Settings> {
    let section = value.as_object().context("must be an object, like {\"keep\": 30}")?;
    let mut settings = Settings::default();
    for_each_key(section, |key, value| set(&mut settings, key, value, &[]))?;
    Ok(settings)
}

/// Stores one key's value in `settings`. `other_keys` are valid here too, and serve only for the
/// message about an unknown key.
fn set(settings: &mut Settings, key: &str, value: &Value, other_keys: &[&str]) -> Result<()> {
    if key == WHITELIST {
        settings.whitelist = texts(value)?;
        ensure!(
            settings.whitelist.iter().all(|entry| !entry.trim().is_empty()),
            "has an empty entry; to keep every run, write \"*\""
        );
        return Ok(());
    }
    let Some(setting) = SETTINGS.iter().find(|setting| setting.key == key) else {
        let mut keys: Vec<_> = SETTINGS.iter().map(|setting| setting.key).collect();
        keys.push(WHITELIST);
        keys.extend(other_keys);
        match nearest(key, keys.iter().copied()) {
            Some(meant) => bail!("unknown key; did you mean \"{meant}\"?"),
            None => bail!("unknown key; the keys here are {}", keys.join(", ")),
        }
    };
    let value = match setting.unit {
        Unit::Count => setting::Value::Count(count(value)?),
        Unit::OptionalDays if value.as_null_keyword().is_some() => (setting.default)(),
        Unit::Days | Unit::OptionalDays => setting::Value::Amount(days(value)?),
        Unit::Minutes => setting::Value::Amount(amount(value)?),
        Unit::Switch => setting::Value::Switch(switch(value)?),
    };
    (setting.set)(settings, value);
    Ok(())
}

fn amount(value: &Value) -> Result<f64> {
    let number = value.as_number_lit().and_then(|number| parse_amount(number.value));
    number.context("must be a number, 0 or more, without quotes or a unit")
}

fn days(value: &Value) -> Result<f64> {
    let text =
        value.as_string_lit().map(|text| &*text.value).filter(|text| parse_amount(text).is_none());
    let days = text.and_then(parse_days).or_else(|| amount(value).ok());
    days.context(
        "must be a number of days, 0 or more, without quotes, or an age like \"12h\", \
         \"2w\" or \"1y\"",
    )
}

fn count(value: &Value) -> Result<usize> {
    let whole = amount(value).ok().filter(|number| number.fract() == 0.0);
    Ok(whole.context("must be a whole number, 0 or more, without quotes")? as usize)
}

fn switch(value: &Value) -> Result<bool> {
    Ok(value.as_boolean_lit().context("must be true or false, without quotes")?.value)
}

fn texts(value: &Value) -> Result<Vec<String>> {
    let text = |value: &Value| Some(value.as_string_lit()?.value.to_string());
    let texts = value.as_array().and_then(|list| list.elements.iter().map(text).collect());
    texts.ok_or_else(|| anyhow!("must be a list of quoted texts, like [\"one\", \"two\"]"))
}
