//! Records and lists of the desktop app that are damaged or half written.

use serde_json::json;

use crate::home::*;
use crate::sandbox::*;
use crate::setups::*;

#[test]
fn a_draft_of_a_record_is_a_problem_only_if_it_could_hide_a_mark() {
    for (content, hours_old, code, plan) in each_case([
        ("", DAY, 0, "a:sweep unclaimed:sweep"),
        ("{\"isSt", 31.0 * DAY, 0, "a:sweep unclaimed:sweep"),
        ("{\"isSt", 0.0, 0, "a:unreadable unclaimed:sweep"),
        ("{\"isSt", DAY, 1, "a:unreadable unclaimed:unreadable"),
    ]) {
        let home = Home::new();
        home.run("a", "r", DAY);
        home.run("unclaimed", "r", DAY);
        let draft = home.record("a", json!({})).with_extension("json.tmp");
        write(&draft, content);
        set_age(&draft, hours_old);
        assert_eq!(buckets(&home.exits(code, &format!("{SWEEP} --json")).json()), plan);
        assert_eq!(draft.exists(), !plan.contains("a:sweep"));
    }
}

#[test]
#[cfg(unix)]
fn a_record_that_the_app_saves_during_a_scan_is_no_problem() {
    let home = Home::new();
    (0..50).for_each(|index| drop(home.record(&format!("r{index}"), json!({}))));
    let record = home.record("a", json!({}));
    let content = std::fs::read(&record).unwrap();
    std::thread::scope(|scope| {
        let scans = scope
            .spawn(|| (0..10).for_each(|_| assert_eq!(home.json("scan")["problems"], json!([]))));
        while !scans.is_finished() {
            write(&record.with_extension("json.tmp"), &content);
            std::fs::rename(record.with_extension("json.tmp"), &record).unwrap();
        }
    });
}

#[test]
fn an_unreadable_record_protects_what_it_might_claim() {
    let home = Home::new();
    for id in ["named", "twin", "other"] {
        run_with_record(&home, id, json!({}));
    }
    home.run("unclaimed", "r", DAY);
    write(&home.org("account").join("local_bad.json"), r#"{"cliSessionId":"named","isSt"#);
    write(&home.org("account").join("local_twin.json.tmp"), "");
    let ran = home.exits(1, "sweep --yes --keep 0 --include-unreadable --json");
    ran.warns("local_bad.json");
    assert_eq!(
        buckets(&ran.json()),
        "named:unreadable other:sweep twin:unreadable unclaimed:unreadable"
    );
}

#[test]
fn an_unreadable_list_holds_back_its_store_and_is_never_quoted() {
    let lists = [
        ("claude_desktop_config.json", r#"{"key": "SECRET", "#),
        ("claude_desktop_config.json", r#"{"preferences": "SECRET"}"#),
        ("claude-code-sessions/account/org/scheduled-tasks.json", "[]"),
    ];
    for (name, content) in each_case(lists) {
        let home = Home::new();
        run_with_record(&home, "a", json!({}));
        home.run("recordless", "r", DAY);
        write(&home.data.join(name), content);
        let ran = home.exits(1, "sweep --yes --keep 0 --include-unreadable --json");
        ran.warns(name.rsplit('/').next().unwrap());
        assert_eq!(buckets(&ran.json()), "a:unreadable recordless:sweep");
        assert!(!format!("{ran:?}").contains("SECRET"));
    }
}
