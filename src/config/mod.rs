//! `<Claude folder>/routine-sweeper.json`. Whatever is not understood is an error, since ignoring
//! it could drop a protection.

pub mod edit;
mod near_name;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use jsonc_parser::ast::{Object, Value};
use jsonc_parser::{CollectOptions, ParseOptions};

use crate::plan::setting::{self, SETTINGS, Settings, Unit, WHITELIST, parse_amount, parse_days};
use crate::sys::files;
use crate::sys::suggest::nearest;

const FILE_NAME: &str = "routine-sweeper.json";
const FORMAT_VERSION: usize = 1;
const TOP_LEVEL_KEYS: [&str; 4] = ["routines", "desktop_dirs", "history", "version"];

#[derive(Debug, Default, PartialEq)]
pub struct Config {
    pub found: bool,
    pub settings: Settings,
    pub sections: Vec<(String, Settings)>,
    /// Keys under `routines` that look like comments, each with its settings or what is wrong with
    /// them. One counts only if a routine has exactly that name.
    pub possible_sections: Vec<(String, Result<Settings, String>)>,
    pub desktop_dirs: Vec<PathBuf>,
    pub history: Option<bool>,
}

impl Config {
    /// Whether any routine's policy may include Cowork.
    pub fn mentions_cowork(&self) -> bool {
        let sections = self.sections.iter().map(|(_, settings)| settings);
        let possible = self.possible_sections.iter().flat_map(|(_, settings)| settings);
        let mut all = sections.chain(possible).chain([&self.settings]);
        all.any(|settings| settings.include_cowork == Some(true))
    }
}

pub fn path(claude_dir: &Path) -> PathBuf {
    claude_dir.join(FILE_NAME)
}

pub fn read(claude_dir: &Path) -> Result<Config> {
    let path = path(claude_dir);
    let cannot_use = || format!("cannot use the config {}", path.display());
    if let Some(bytes) = files::read(&path).with_context(cannot_use)? {
        return parse(&bytes).with_context(cannot_use);
    }
    if let Some(near) = near_name::find(claude_dir) {
        bail!(
            "{} is not read, as the config has to be {}; rename it",
            near.display(),
            path.display()
        );
    }
    Ok(Config::default())
}

/// For commands that need no policy: a bad config must not stand in the way of an undo.
pub fn read_leniently(claude_dir: &Path) -> Config {
    read(claude_dir).unwrap_or_else(|_| {
        // Whoever has written this key most likely wants no history.
        let bytes = files::read(&path(claude_dir)).ok().flatten().unwrap_or_default();
        let names_history = encoding_rs::UTF_8.decode(&bytes).0.contains("\"history\"");
        Config { history: names_history.then_some(false), ..Config::default() }
    })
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

    let mut config = Config { found: true, ..Config::default() };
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
        let settings = section(&property.value).map_err(|error| format!("{error:#}"));
        config.possible_sections.push((property.name.as_str().to_owned(), settings));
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
