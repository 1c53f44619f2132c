//! Reading the config file: its encodings, its errors, and how flags combine with it.

use serde_json::json;

use crate::home::*;
use crate::sandbox::*;
use crate::setups::*;

fn home_with_runs() -> Home {
    let home = Home::new();
    home.run("a", "café", DAY);
    home.run("b", "other", DAY);
    home
}

#[test]
fn editors_habits_do_not_change_the_result() {
    let home = home_with_runs();
    let text = "{\r\n // why\r\n \"keep\": 0.0, \"_note\": 1, \"$schema\": \"x\", \"version\": 1,\r\n \
                \"older_than_days\": null, /* why */ \"whitelist\": [\"café\",],\r\n}\r\n";
    let utf16 = |to_bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{text}").encode_utf16().flat_map(to_bytes).collect()
    };
    for (encoding, bytes) in [
        ("UTF-8", text.into()),
        ("UTF-8 with a BOM", format!("\u{feff}{text}").into_bytes()),
        ("UTF-16LE", utf16(u16::to_le_bytes)),
        ("UTF-16BE", utf16(u16::to_be_bytes)),
    ] {
        println!("case {encoding}");
        home.config(bytes);
        assert_eq!(home.plan(""), "a:whitelist b:sweep");
    }
}

#[test]
fn a_bad_config_stops_the_sweep_and_names_the_fix() {
    let home = home_with_runs();
    let cases: [(&[u8], &str); 17] = [
        (br#"{"whitelsit": ["a"]}"#, r#""whitelsit": unknown key; did you mean "whitelist"?"#),
        (br#"{"older_than": 7}"#, r#"did you mean "older_than_days"?"#),
        (br#"{"zzz": 7}"#, "the keys here are keep,"),
        (br#"{"include_engaged": "false"}"#, r#""include_engaged": must be true or false"#),
        (br#"{"whitelist": "a"}"#, r#""whitelist": must be a list"#),
        (br#"{"whitelist": ["a"], "whitelist": []}"#, "appears twice"),
        (br#"{"keep": -1}"#, r#""keep": must be a whole number"#),
        (br#"{"keep": 1.5}"#, r#""keep": must be a whole number"#),
        (br#"{"live_window_minutes": NaN}"#, r#""live_window_minutes": must be a number"#),
        (br#"{"routines": {"a": {"kep": 1}}}"#, r#""routines": "a": "kep": unknown key"#),
        (br#"{"routines": {"a": 5}}"#, "must be an object"),
        (br#"{"version": 2}"#, "upgrade"),
        (br#"{"keep": 0"#, "line 1"),
        (b"[]", "must be an object"),
        (b"", "it is empty"),
        (b"{\"whitelist\": [\"caf\xe9\"]}", "not UTF-8"),
        (b"{\0}\0", "not UTF-8"),
    ];
    for (config, message) in cases {
        println!("case {}", config.escape_ascii());
        home.config(config);
        let before = home.tree();
        let ran = home.exits(2, "sweep --yes --keep 0 --json");
        ran.warns("routine-sweeper.json").warns(message);
        assert!(ran.json()["error"].as_str().unwrap().contains(message));
        assert_eq!(home.tree(), before);
        assert_eq!(home.last_result().unwrap(), "failed");
    }
}

#[test]
fn a_deeply_nested_config_is_an_error_and_no_crash() {
    let home = home_with_runs();
    home.config(format!("{{\"_\": {}", "[".repeat(200_000)));
    home.exits(2, "scan").warns("routine-sweeper.json");
}

#[test]
#[cfg(unix)]
fn a_config_behind_a_broken_link_is_not_taken_for_none() {
    let home = home_with_runs();
    std::os::unix::fs::symlink("unmounted", home.claude.join("routine-sweeper.json")).unwrap();
    home.exits(2, "sweep --yes --keep 0").warns("routine-sweeper.json");
}

#[test]
fn whitelists_add_up_and_other_flags_beat_the_config() {
    let home = home_with_runs();
    home.run("c", "third", DAY);
    home.config(r#"{"keep": 5, "whitelist": ["caf?"]}"#);
    assert_eq!(home.plan("--keep 0 --whitelist oth*"), "a:whitelist b:whitelist c:sweep");
}

#[test]
fn a_bad_config_does_not_block_an_undo() {
    let home = home_with_runs();
    home.ok("sweep --yes --keep 0");
    home.config("{");
    home.ok("restore --last").says("Restored 2 runs");
}

#[test]
fn an_empty_entry_is_an_error() {
    let home = home_with(&["r"]);
    home.exits(2, "scan --whitelist=").warns("it is empty");
    home.config(r#"{"whitelist": [" "]}"#);
    home.exits(2, "scan").warns("empty entry");
}

#[test]
fn a_config_saved_under_a_near_name_stops_the_sweep() {
    for name in
        each_case(["routine-sweeper.jsonc", "routine-sweeper.json.txt", "routine_sweeper.json"])
    {
        let home = home_with(&["r"]);
        write(&home.claude.join(name), r#"{"whitelist": ["r"]}"#);
        home.exits(2, SWEEP).warns(name).warns("routine-sweeper.json;");
        home.config("{}");
        home.ok(SWEEP).says("deleted id-r");
    }
}

#[test]
fn a_key_that_looks_like_a_comment_is_a_section_if_a_routine_has_that_name() {
    let home = home_with(&["_backup", "r"]);
    home.config(
        r#"{"keep": 0, "routines": {"_backup": {"keep": 9}, "_note": "why", "_*": {"kep": 1}}}"#,
    );
    assert_eq!(home.plan(""), "id-_backup:newest id-r:sweep");
    home.config(r#"{"keep": 0, "routines": {"_backup": {"kep": 9}}}"#);
    home.exits(2, "scan").warns("did you mean \"keep\"");
}

#[test]
fn ages_take_units_in_flags_and_in_the_config() {
    let home = home_with_reports();
    for (age, days) in each_case([("12h", 0.5), ("3D", 3.0), ("2w", 14.0), ("1y", 365.0)]) {
        assert_eq!(
            home.json(&format!("policy set --older-than {age}"))["policy"]["older_than_days"],
            days
        );
        home.config(json!({"undo_days": age, "finished_tasks_days": null}).to_string());
        assert_eq!(home.json("policy")["policy"]["undo_days"], days);
    }
    home.exits(2, "scan --older-than 1m").warns("12h");
}
