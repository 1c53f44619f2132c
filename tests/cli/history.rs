//! The history file, which remembers the runs that were purged.

use std::fs;

use serde_json::json;

use crate::home::*;
use crate::sandbox::*;
use crate::setups::*;

#[test]
fn the_history_holds_no_words_and_can_be_switched_off() {
    let home = home_with_three_places();
    let history = home.own().join("history.jsonl");
    on_day(&home, "wordy", "r", 4, with(api_error(), json!({"error": "PRIVATE words"})));
    home.ok(SWEEP);
    home.ok(PURGE);
    let text = fs::read_to_string(&history).unwrap();
    assert!(
        text.lines().count() == 4
            && !["PRIVATE", "Café", "Check", "529"].iter().any(|word| text.contains(word)),
        "{text}"
    );
    home.config(r#"{"history": false}"#);
    home.run("unrecorded", "r", DAY);
    home.ok("sweep --yes --keep 0 --undo-days 0");
    home.run("also-with-a-bad-config", "r", DAY);
    home.ok(SWEEP);
    home.config(r#"{"history": false, "kep": 1}"#);
    home.ok(&format!("{PURGE} --include-archived"));
    assert_eq!(fs::read_to_string(&history).unwrap(), text);
}

#[test]
fn a_damaged_or_unwritable_history_is_named_and_stops_no_purge() {
    let home = home_with_three_places();
    let history = home.own().join("history.jsonl");
    let line = fs::read_to_string(&history).unwrap();
    write(
        &history,
        format!(
            "{line}{line}not json\n{}{}",
            line.replace("\"version\":1", "\"version\":9"),
            &line[..40]
        ),
    );
    home.ok(PURGE);
    let document = home.json("runs");
    assert_eq!(ids(&document["runs"]), "gone1 kept3 trash2");
    assert!(document["notes"][0].as_str().unwrap().contains("2 of its lines"));

    fs::remove_file(&history).unwrap();
    fs::create_dir(&history).unwrap();
    home.ok("sweep --yes --keep 0 --undo-days 0").says("missing from the history");
    assert_eq!(ids(&home.json("trash")["runs"]), "");
}
