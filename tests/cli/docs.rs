//! Keeps the docs true.

use std::fs;

use crate::home::*;
use crate::sandbox::*;

fn blocks(page: &str, language: &str) -> Vec<String> {
    let text = fs::read_to_string(in_project(page)).unwrap();
    let fenced = text.split("```").skip(1).step_by(2);
    let blocks: Vec<_> = fenced
        .filter_map(|it| Some(it.strip_prefix(language)?.strip_prefix('\n')?.to_owned()))
        .collect();
    assert!(!blocks.is_empty(), "no {language} block in {page}");
    blocks
}

/// A line of `...` stands for lines that are left out.
#[test]
#[cfg(unix)]
fn the_readmes_sample_output_is_real() {
    let home = Home::new();
    copy_tree(&in_project("fixtures/demo"), &home.path.join("fixtures/demo"));
    for block in blocks("README.md", "console") {
        let (command, output) = block.split_once('\n').unwrap();
        let ran = home.ok(command.strip_prefix("$ routine-sweeper ").unwrap());
        output.split("...\n").for_each(|part| _ = ran.says(part));
    }
}

#[test]
fn the_sample_configs_are_valid() {
    let home = Home::new();
    home.run("a", "r", DAY);
    for config in ["README.md", "docs/policy.md"].iter().flat_map(|page| blocks(page, "jsonc")) {
        home.config(config);
        assert!(home.json("status")["config"].is_string());
    }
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
            .any(|it| text.contains(it));
        assert_eq!(starts, file.ends_with("programs.rs"), "{}", file.display());
    }
}
