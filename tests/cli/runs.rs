//! `runs` and `show`, which list and read runs whether they are kept, in the trash or gone.

use serde_json::{Value, json};

use crate::home::*;
use crate::sandbox::*;
use crate::setups::*;

#[test]
fn a_weekday_means_the_latest_such_day() {
    let home = Home::new();
    home.run("this-week", "r", 3.0 * DAY);
    home.run("last-week", "r", 10.0 * DAY);
    let then = jiff::Timestamp::from_millisecond(epoch_ms(3.0 * DAY)).unwrap();
    for format in each_case(["%A", "%a"]) {
        let command = format!("runs --on {}", then.strftime(format));
        assert_eq!(ids(&home.json(&command)["runs"]), "this-week");
    }
}

#[test]
fn runs_lists_every_place_alike_newest_first() {
    let home = home_with_three_places();
    let runs = home.json("runs")["runs"].take();
    let column = |field: &str| {
        json!(runs.as_array().unwrap().iter().map(|run| &run[field]).collect::<Vec<_>>())
    };
    assert_eq!(column("place"), json!(["kept", "trash", "gone"]));
    assert_eq!(column("summary"), json!(["API Error: 529", "Café is Open", null]));
    assert_eq!(column("error"), json!(["overloaded", null, null]));
    assert_eq!(column("seconds"), json!([120, 120, 120]));
    assert_eq!(
        runs[2]["tokens"],
        json!({"input": 100, "output": 10, "cache_read": 7, "cache_creation": 0})
    );
    assert_eq!(home.json("trash")["runs"][0]["ran_at"], "2025-06-02T09:02:00Z");
    home.ok("trash").says("2025-06-02 09:02").says("Café is Open");

    for (flags, expected) in each_case([
        ("--routine r", "gone1 trash2"),
        ("--routine r --routine other --on 2025-06-03", "kept3"),
        ("--since 2025-06-02", "kept3 trash2"),
        ("--since 2w", ""),
        ("--failed", "kept3"),
        ("--grep CAFÉ", "trash2"),
        ("--grep second", "trash2"),
        ("--grep Check", ""),
    ]) {
        assert_eq!(ids(&home.json(&format!("runs {flags}"))["runs"]), expected, "{flags}");
    }
    home.ok("runs --routine othr").says("Did you mean \"other\"?");
    home.exits(2, "runs --on 03/06/2025").warns("2027-01-31");
}

#[test]
fn show_reads_the_trash_without_changing_it() {
    let home = home_with_three_places();
    home.record("kept3", json!({}));
    let before = home.whole_tree();
    let ran = home.ok("show tr");
    assert!(!ran.says("    second line").says("restore trash2").out.contains('\u{1b}'));
    assert_eq!(home.json("show trash2")["answer"], "\n Café is Open\n\tsecond line\u{1b}[2J");
    assert_eq!(home.json("show gone")["answer"], Value::Null);
    assert_eq!(home.json("show local_kept")["session_id"], "kept3");
    home.exits(1, "show nothing").warns("no run has an id");
    assert_eq!(home.whole_tree(), before);
    on_day(&home, "gone2", "r", 4, answer());
    home.exits(2, "show gone").warns("ambiguous");
}

#[test]
fn a_date_without_its_dashes_is_not_taken_for_an_age() {
    let home = Home::new();
    home.exits(2, "runs --since 20270104").warns("expected a date");
    home.exits(2, "stats --since 2027").warns("expected a date");
    home.ok("runs --since 2027d");
}
