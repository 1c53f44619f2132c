//! `<Claude folder>/routine-sweeper.json`. Whatever is not understood is an error, since ignoring
//! it could drop a protection.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use jsonc_parser::ast::{Object, Value};
use jsonc_parser::{CollectOptions, ParseOptions};

use crate::files;
use crate::plan::setting::{self, SETTINGS, Settings, Unit, WHITELIST, parse_amount};
use crate::suggest::nearest;

const FILE_NAME: &str = "routine-sweeper.json";
const FORMAT_VERSION: usize = 1;
const TOP_LEVEL_KEYS: [&str; 3] = ["routines", "desktop_dirs", "version"];

#[derive(Debug, Default, PartialEq)]
pub struct Config {
    pub found: bool,
    pub settings: Settings,
    pub sections: Vec<(String, Settings)>,
    pub desktop_dirs: Vec<PathBuf>,
}

pub fn path(claude_dir: &Path) -> PathBuf {
    claude_dir.join(FILE_NAME)
}

pub fn read(claude_dir: &Path) -> Result<Config> {
    let path = path(claude_dir);
    let read = || files::read(&path)?.map_or(Ok(Config::default()), |bytes| parse(&bytes));
    read().with_context(|| format!("cannot use the config {}", path.display()))
}

fn parse(bytes: &[u8]) -> Result<Config> {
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
            "routines" => config.sections = sections(value)?,
            "desktop_dirs" => {
                config.desktop_dirs = texts(value)?.into_iter().map(Into::into).collect()
            }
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
        if key.starts_with(['_', '$']) {
            continue;
        }
        ensure!(seen.insert(key), "\"{key}\" appears twice; merge the two");
        take(key, &property.value).with_context(|| format!("\"{key}\""))?;
    }
    Ok(())
}

fn sections(value: &Value) -> Result<Vec<(String, Settings)>> {
    let example = "{\"nightly-*\": {\"keep\": 30}}";
    let routines =
        value.as_object().with_context(|| format!("must be an object, like {example}"))?;
    let mut sections = Vec::new();
    for_each_key(routines, |name, section| {
        let section = section.as_object().context("must be an object, like {\"keep\": 30}")?;
        let mut settings = Settings::default();
        for_each_key(section, |key, value| set(&mut settings, key, value, &[]))?;
        sections.push((name.to_owned(), settings));
        Ok(())
    })?;
    Ok(sections)
}

fn set(settings: &mut Settings, key: &str, value: &Value, other_keys: &[&str]) -> Result<()> {
    if key == WHITELIST {
        settings.whitelist = texts(value)?;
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
        Unit::OptionalDays if value.as_null_keyword().is_some() => setting::Value::Amount(0.0),
        Unit::Days | Unit::OptionalDays | Unit::Minutes => setting::Value::Amount(amount(value)?),
        Unit::Switch => setting::Value::Switch(switch(value)?),
    };
    (setting.set)(settings, value);
    Ok(())
}

fn amount(value: &Value) -> Result<f64> {
    let number = value.as_number_lit().and_then(|number| parse_amount(number.value));
    number.context("must be a number, 0 or more, without quotes or a unit")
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
