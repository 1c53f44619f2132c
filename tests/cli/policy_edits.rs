//! Editing the config with `policy set`, `policy unset` and `keep`.

use serde_json::json;

use crate::home::*;
use crate::sandbox::*;
use crate::setups::*;

fn config(home: &Home) -> String {
    std::fs::read_to_string(home.claude.join("routine-sweeper.json")).unwrap()
}

#[test]
fn set_previews_its_effect_then_edits_in_place_and_unset_undoes_it() {
    let home = home_with_reports();
    let original = "{\r\n\t// Why five.\r\n\t\"keep\": 5, /* inline */\r\n\t\"routines\": \
                    {\r\n\t\t\"other\": {\"keep\": 1}\r\n\t}\r\n}\r\n";
    home.config(original);
    let set = "policy set nightly-report --keep 1 --undo-days 1y";
    home.ok(set).says("would take 2 runs (before: 0)").says("dry run").says("--undo-days 1y --yes");
    assert_eq!(config(&home), original);
    home.ok(&format!("{set} --yes"));
    let row = home.json("policy")["routines"][0].take();
    assert_eq!(
        json!([row["routine"], row["policy"]["keep"], row["policy"]["undo_days"]]),
        json!(["nightly-report", 1, 365.0])
    );
    home.ok("policy unset nightly-report --keep --yes");
    assert_eq!(home.json("policy")["routines"][0]["policy"]["keep"], 5);
    home.ok("policy unset nightly-report --yes");
    assert_eq!(config(&home), original);
    home.ok("policy set --keep 7 --yes");
    assert_eq!(config(&home), original.replace('5', "7"));
}

#[test]
fn a_config_in_utf16_or_none_at_all_can_be_edited() {
    let home = home_with_reports();
    home.ok("policy set --keep 2 --include-engaged --yes");
    assert_eq!(
        config(&home),
        "{\n  \"version\": 1,\n  \"keep\": 2,\n  \"include_engaged\": true\n}\n"
    );
    home.config("\u{feff}{} // é".encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    home.ok("policy set --keep 2 --yes");
    assert!(config(&home).ends_with("// é"));
    assert_eq!(home.json("policy")["policy"]["keep"], 2);
}

#[test]
fn a_slip_or_an_empty_change_is_refused_and_a_future_routine_is_not() {
    let home = home_with_reports();
    home.config("{}");
    for command in each_case([
        "set Nightly-report --keep 99",
        "set --whitelist nightly_report",
        "set nightly-report",
        "unset",
        "unset nightly-report",
        "unset --whitelist x",
    ]) {
        home.exits(2, &format!("policy {command} --yes"));
        assert_eq!(config(&home), "{}", "{command}");
    }
    home.exits(2, "policy set nightly-reprot --keep 9").warns("did you mean \"nightly-report\"");
    home.ok(r#"policy set pay"roll\ --keep 99 --yes"#).says("matches no routine");
    assert_eq!(home.json("policy")["routines"][1]["routine"], r#"pay"roll\"#);
}

#[test]
fn keep_whitelists_single_runs_at_once() {
    let home = home_with_reports();
    home.run("long-id", "r", DAY);
    home.ok("sweep --yes --keep 2");
    home.exits(1, "keep long n2 n3 nothing")
        .says("kept long-id")
        .says("kept n3")
        .warns("nothing: no run");
    home.ok("keep n2");
    assert_eq!(home.json("status")["policy"]["whitelist"], json!(["long-id", "n2", "n3"]));
    assert_eq!(home.plan("--keep 0"), "long-id:whitelist n1:sweep n2:whitelist n3:whitelist");
    home.ok("policy unset --whitelist n2 --yes");
    assert_eq!(ids(&home.json("scan --keep 0")["sweep"]), "n1 n2");
}

#[test]
fn keep_warns_if_claude_codes_own_cleanup_is_about_to_take_the_run() {
    let home = Home::new();
    home.run("old", "r", 29.0 * DAY);
    home.session(
        "exempt",
        DAY,
        &[with(user(kickoff("r")), json!({"entrypoint": "claude-desktop"}))],
    );
    home.ok("keep exempt").never_says("cleanup");
    home.ok("keep old").says("will delete 1 run that you chose to keep");
    home.tasks(json!({}));
    // `keep` takes ids, so a routine's name must not match that routine's run in the trash.
    home.run("swept", "report", DAY);
    home.ok("sweep --yes --keep 0");
    home.exits(1, "keep report").warns("no run has that id");
}

#[test]
fn a_pattern_that_the_config_would_take_for_a_comment_is_not_saved() {
    let home = home_with(&["_backup"]);
    home.exits(2, "policy set _back* --keep 0 --yes").warns("'[_]back*'");
    home.ok("policy set [_]back* --keep 0 --yes");
    assert_eq!(home.plan(""), "id-_backup:sweep");
    home.ok("policy set _backup --keep 1 --yes");
    assert_eq!(home.plan(""), "id-_backup:newest");
}
