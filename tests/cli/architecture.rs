//! Keeps the source to the shape that `docs/architecture.md` describes.

use std::fs;
use std::path::PathBuf;

use crate::sandbox::*;

/// From the bottom up.
const FOLDERS: [&str; 10] =
    ["sys", "model", "scan", "plan", "config", "trash", "runs", "job", "ui", "commands"];

/// Each source file of a folder, by its path in `src/`, with its text but for comments.
fn sources(folder: &str) -> Vec<(String, String)> {
    let src = in_project("src");
    let mut sources = Vec::new();
    let mut paths: Vec<PathBuf> = vec![src.join(folder)];
    while let Some(path) = paths.pop() {
        if path.is_dir() {
            paths.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else {
            let name = path.strip_prefix(&src).unwrap().to_str().unwrap().replace('\\', "/");
            let text = fs::read_to_string(&path).unwrap();
            sources.push((
                name,
                text.lines().filter(|line| !line.trim_start().starts_with("//")).collect(),
            ));
        }
    }
    sources
}

#[test]
fn a_folder_imports_only_from_those_below_it() {
    for (height, folder) in FOLDERS.iter().enumerate() {
        for (file, text) in sources(folder) {
            for import in text.split("crate::").skip(1) {
                let named = match import.strip_prefix('{') {
                    Some(several) => several.split_once('}').unwrap().0,
                    None => import.split([':', ';']).next().unwrap(),
                };
                // `tests` has the hooks through which the interruption tests reach `disk.rs`.
                let is_allowed =
                    |name: &str| FOLDERS[..=height].contains(&name.trim()) || name == "tests";
                assert!(named.split(',').all(is_allowed), "{file} imports {named}");
            }
        }
    }
}

#[test]
fn src_has_no_other_folder_or_file() {
    for entry in fs::read_dir(in_project("src")).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        assert!(
            FOLDERS.contains(&&*name) || ["lib.rs", "main.rs", "tests"].contains(&&*name),
            "{name}"
        );
    }
}

#[test]
fn the_audit_names_every_file_that_moves_removes_or_replaces_another() {
    let page = fs::read_to_string(in_project("docs/architecture.md")).unwrap();
    let audit =
        page.split("\n## ").find(|section| section.starts_with("Audit: what is deleted")).unwrap();
    let calls = [
        "disk::remove",
        "disk::move_in",
        "disk::merge",
        "disk::drop",
        "disk::rename",
        "disk::write",
        "disk::set_modified",
        "disk::{",
    ];
    for (file, text) in FOLDERS.into_iter().flat_map(sources) {
        if calls.iter().any(|call| text.contains(call)) {
            assert!(audit.contains(&format!("`{file}`")), "the audit does not name {file}");
        }
    }
}
