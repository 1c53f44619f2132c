//! Keeps the docs true.

use std::fs;
use std::path::{Path, PathBuf};

use crate::home::*;
use crate::sandbox::*;

fn pages() -> Vec<PathBuf> {
    let folders =
        ["docs", "docs/reference"].map(|folder| fs::read_dir(in_project(folder)).unwrap());
    let in_docs = folders.into_iter().flatten().map(|entry| entry.unwrap().path());
    let in_docs = in_docs.filter(|path| path.extension().is_some_and(|ending| ending == "md"));
    in_docs.chain(["README.md", "CHANGELOG.md"].map(in_project)).collect()
}

/// The fenced blocks of all pages that are in this language.
fn blocks(language: &str) -> Vec<String> {
    let mut blocks = Vec::new();
    for page in pages() {
        let text = fs::read_to_string(page).unwrap();
        let fenced = text.split("```").skip(1).step_by(2);
        blocks.extend(fenced.filter_map(|block| {
            Some(block.strip_prefix(language)?.strip_prefix('\n')?.to_owned())
        }));
    }
    assert!(!blocks.is_empty(), "no {language} block");
    blocks
}

/// A `console` block is one or more commands, and the output of the last.
#[cfg(unix)]
mod samples {
    use std::collections::BTreeSet;

    use serde_json::Value;

    use super::*;

    const PROMPT: &str = "$ routine-sweeper ";
    const LEFT_OUT: &str = "<left out>";

    /// Runs the commands on a fresh copy of the demo. Returns the real output, and the sample's.
    fn run(block: &str) -> (Ran, &str) {
        let home = Home::new();
        for copy in [&home.path.join("fixtures/demo"), &home.claude] {
            copy_tree(&in_project("fixtures/demo"), copy);
        }
        let mut rest = block;
        let mut ran = None;
        while let Some(line) = rest.strip_prefix(PROMPT) {
            let (arguments, after) = line.split_once('\n').unwrap();
            let output = home.command(arguments).output().unwrap();
            ran = Some(Ran::from(output));
            rest = after;
        }
        (ran.expect(block), rest)
    }

    fn is_json(block: &str) -> bool {
        block.contains(" --json\n")
    }

    /// A line of `...` stands for lines that are left out.
    #[test]
    fn the_sample_output_is_real() {
        for block in blocks("console").iter().filter(|block| !is_json(block)) {
            let (ran, sample) = run(block);
            let context = format!("the sample\n{block}is not what was printed:\n{}", ran.out);
            let mut parts = sample.split("...\n");
            let mut rest = ran.out.strip_prefix(parts.next().unwrap()).expect(&context);
            for part in parts {
                rest = if part.is_empty() { "" } else { rest.split_once(part).expect(&context).1 };
            }
            assert!(rest.is_empty(), "{context}");
        }
    }

    /// `{...}` and `[...]` stand for an object and a list that another sample shows.
    #[test]
    fn the_json_samples_have_the_real_fields_and_types() {
        let samples: Vec<_> =
            blocks("console").into_iter().filter(|block| is_json(block)).collect();
        assert!(!samples.is_empty());
        for block in &samples {
            let (ran, sample) = run(block);
            let sample = sample
                .replace("{...}", &format!("{{\"{LEFT_OUT}\": 0}}"))
                .replace("[...]", &format!("[{{\"{LEFT_OUT}\": 0}}]"));
            let mut shown = fields("", &serde_json::from_str(&sample).expect(block));
            let mut real = fields("", &ran.json());
            let left_out: Vec<_> = shown
                .iter()
                .filter_map(|field| Some(field.split_once(LEFT_OUT)?.0.to_owned()))
                .collect();
            for fields in [&mut shown, &mut real] {
                fields.retain(|field| !left_out.iter().any(|start| field.starts_with(start)));
            }
            let missing: Vec<_> = real.difference(&shown).collect();
            let invented: Vec<_> = shown.difference(&real).collect();
            assert!(
                missing.is_empty() && invented.is_empty(),
                "the sample\n{block}lacks {missing:?}, and wrongly has {invented:?}"
            );
        }
    }

    /// Each as `.runs[].bytes: number`.
    fn fields(path: &str, value: &Value) -> BTreeSet<String> {
        let mut all = BTreeSet::new();
        let kind = match value {
            Value::Null => "null",
            Value::Bool(_) => "boolean",
            Value::Number(_) => "number",
            Value::String(_) => "text",
            Value::Array(items) => {
                all.extend(items.iter().flat_map(|item| fields(&format!("{path}[]"), item)));
                "list"
            }
            Value::Object(object) => {
                all.extend(
                    object.iter().flat_map(|(key, of)| fields(&format!("{path}.{key}"), of)),
                );
                "object"
            }
        };
        all.insert(format!("{path}: {kind}"));
        all
    }
}

/// With `--help` last, the flags before it are checked and nothing is done.
#[test]
fn the_sample_commands_parse() {
    let home = Home::new();
    for block in blocks("sh") {
        for line in block.lines().filter_map(|line| line.strip_prefix("routine-sweeper ")) {
            let arguments = line.split(['#', '>', '|']).next().unwrap().replace('\'', "");
            home.ok(&format!("{arguments} --help"));
        }
    }
}

#[test]
fn the_sample_configs_are_valid() {
    let home = Home::new();
    home.run("a", "r", DAY);
    for config in blocks("jsonc") {
        home.config(config);
        assert!(home.json("status")["config"].is_string());
    }
}

#[test]
fn every_link_leads_to_a_page_and_a_heading() {
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        let links = text.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        for link in links.filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let is_there = target.exists() && (anchor.is_empty() || has_anchor(&target, anchor));
            assert!(is_there, "{link} in {}", page.display());
        }
    }
}

fn has_anchor(page: &Path, anchor: &str) -> bool {
    let is_dropped = |character: char| !character.is_alphanumeric() && !" -_".contains(character);
    fs::read_to_string(page).unwrap().lines().filter(|line| line.starts_with('#')).any(|heading| {
        heading.replace(is_dropped, "").trim().replace(' ', "-").to_lowercase() == anchor
    })
}

#[test]
fn the_policy_page_names_every_setting_with_its_default() {
    let page = fs::read_to_string(in_project("docs/policy.md")).unwrap();
    for (key, default) in Home::new().json("status")["policy"].as_object().unwrap() {
        let row = page.lines().find(|line| line.starts_with(&format!("| `{key}`"))).expect(key);
        let default = default.to_string();
        assert!(row.contains(&format!("| `{}` |", default.trim_end_matches(".0"))), "{row}");
    }
}

#[test]
fn only_the_sandbox_starts_programs() {
    for file in fs::read_dir(in_project("tests/cli")).unwrap().map(|entry| entry.unwrap().path()) {
        let text = fs::read_to_string(&file).unwrap();
        let starts = [concat!("Command", "::new"), concat!("cargo", "_bin")]
            .iter()
            .any(|word| text.contains(word));
        assert_eq!(starts, file.ends_with("programs.rs"), "{}", file.display());
    }
}
