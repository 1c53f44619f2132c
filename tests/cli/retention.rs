//! `retention`, and the warnings about Claude Code's own cleanup of old sessions. The managed
//! settings of the system are tested in `src`.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::home::*;
use crate::sandbox::*;

fn settings(home: &Home, content: impl ToString) -> PathBuf {
    let path = home.claude.join("settings.json");
    write(&path, content.to_string());
    path
}

fn from(entrypoint: &str, text: &str) -> Value {
    with(user(text), json!({"entrypoint": entrypoint}))
}

fn expiring(home: &Home) -> String {
    ids(&home.json("retention")["expiring"])
}

#[test]
fn desktop_sessions_are_exempt_until_released_or_capped() {
    let home = Home::new();
    home.session("cli-22", 22.0 * DAY, &[from("cli", "hi")]);
    home.session("cli-24", 24.0 * DAY, &[from("cli", "hi")]);
    home.session("resumed", 90.0 * DAY, &[from("cli", "hi"), from("claude-desktop", "hi")]);
    for (id, marker) in [
        ("app", None),
        ("deleted", Some(("delete", 0.0))),
        ("new", Some(("archive", DAY))),
        ("old", Some(("archive", 40.0 * DAY))),
    ] {
        let path = home.session(id, 50.0 * DAY, &[from("claude-desktop", "hi")]);
        if let Some((reason, age)) = marker {
            let marker = path.with_extension("desktop-released.json");
            write(&marker, json!({"v": 1, "reason": reason}).to_string());
            set_age(&marker, age);
        }
    }
    let document = home.json("retention");
    assert_eq!(
        json!([document["days"], document["source"], document["desktop_exempt"]]),
        json!([30, null, true])
    );
    assert_eq!(expiring(&home), "cli-24 deleted old");
    settings(&home, json!({"desktopSessionCleanupPeriodDays": 60}));
    assert_eq!(expiring(&home), "cli-24 deleted old resumed");
    home.ok("retention")
        .says("brings nothing back")
        .says("Auto memory is exempt")
        .says("/insights");
}

#[test]
fn the_shortest_period_of_any_known_project_counts() {
    let home = Home::new();
    let in_force = || {
        let document = home.json("retention");
        (document["days"].as_u64().unwrap(), PathBuf::from(document["source"].as_str().unwrap()))
    };
    let project = |name: &str, days: u32| {
        let path = home.path.join(name);
        write(&path, json!({"cleanupPeriodDays": days}).to_string());
        path
    };
    let own = settings(&home, json!({"cleanupPeriodDays": 90}));
    home.session("a", DAY, &[with(user("hi"), json!({"cwd": home.path.join("shop")}))]);
    project("shop/.claude/settings.json", 200);
    assert_eq!(in_force(), (90, own));
    let shared = project("shop/.claude/settings.json", 10);
    assert_eq!(in_force(), (10, shared));
    let local = project("shop/.claude/settings.local.json", 20);
    assert_eq!(in_force(), (20, local));
    let listed = project("blog/.claude/settings.json", 5);
    write(
        &home.path.join(".claude.json"),
        json!({"projects": {home.path.join("blog").to_str().unwrap(): {}}}).to_string(),
    );
    assert_eq!(in_force(), (5, listed));
    home.ok("retention --set 365 --yes").says("Another layer overrides it: 5 days");
}

#[test]
fn setting_the_period_changes_that_value_and_no_other_byte() {
    let home = Home::new();
    let cases = [
        (
            "{\r\n\t\"b\": 1.50,\r\n\t\"cleanupPeriodDays\" : 30\r\n}",
            "{\r\n\t\"b\": 1.50,\r\n\t\"cleanupPeriodDays\" : 90\r\n}",
        ),
        (
            "\u{feff}{\"cleanupPeriodDays\":0,\"cleanupPeriodDays\":2}",
            "\u{feff}{\"cleanupPeriodDays\":90,\"cleanupPeriodDays\":90}",
        ),
        (
            "{\n  \"env\": {\"cleanupPeriodDays\": \"é\"}\n}\n",
            "{\n  \"env\": {\"cleanupPeriodDays\": \"é\"},\n  \"cleanupPeriodDays\": 90\n}\n",
        ),
        ("", "{\n  \"cleanupPeriodDays\": 90\n}\n"),
    ];
    for (before, after) in each_case(cases) {
        let path = settings(&home, before);
        home.ok("retention --set 90").says("dry run");
        assert_eq!(fs::read_to_string(&path).unwrap(), before);
        home.ok("retention --set 90 --yes");
        assert_eq!(fs::read_to_string(&path).unwrap(), after);
        assert_eq!(home.json("retention")["days"], 90);
    }
}

#[test]
#[cfg(unix)]
fn setting_the_period_keeps_a_link_and_a_mode() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let home = Home::new();
    let (link, real) = (home.claude.join("settings.json"), home.path.join("dotfiles/claude.json"));
    write(&real, "{}");
    fs::set_permissions(&real, PermissionsExt::from_mode(0o640)).unwrap();
    symlink(&real, &link).unwrap();
    home.ok("retention --set 90 --yes");
    assert!(link.is_symlink());
    assert!(fs::read_to_string(&real).unwrap().contains("90"));
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn zero_and_a_file_that_cannot_be_parsed_are_refused() {
    let home = Home::new();
    home.session("a", 90.0 * DAY, &[user("hi")]);
    home.exits(2, "retention --set 0 --yes").warns("0 does not mean forever");
    for broken in each_case(["{\"a\": 1", "[]", "{\"a\": 1,}"]) {
        let path = settings(&home, broken);
        home.exits(2, "retention --set 90 --yes").warns("cannot read or parse");
        assert_eq!(fs::read_to_string(path).unwrap(), broken);
        let document = home.exits(1, "retention --json").json();
        assert_eq!(json!([document["paused"], document["expiring"]]), json!([true, []]));
    }
}

#[test]
fn a_preview_shows_what_a_shorter_period_would_expire() {
    let home = Home::new();
    home.session("a", 10.0 * DAY, &[user("hi")]);
    assert_eq!(expiring(&home), "");
    assert_eq!(ids(&home.json("retention --set 5")["expiring"]), "a");
}

#[test]
fn status_warns_of_conversations_and_kept_runs_and_sweep_of_the_runs() {
    let home = Home::new();
    home.session("chat", 28.0 * DAY, &[user("hi")]);
    home.run("a", "r", 28.0 * DAY);
    home.ok("status").says("will delete 1 conversation and 1 protected run within 7 days");
    home.ok("sweep").says("will delete 1 protected run");
    home.ok("sweep --yes").says("will delete 1 protected run");
    home.ok("sweep --yes --keep 0").never_says("cleanupPeriodDays");
    home.ok("restore a --no-keep").says("will delete 1 protected run");
}

#[test]
fn a_restored_run_gets_a_new_date_only_if_the_cleanup_would_take_it() {
    let home = Home::new();
    let modified = |id| home.transcript(id).metadata().unwrap().modified().unwrap();
    home.run("old", "r", 40.0 * DAY);
    home.run("young", "r", DAY);
    let young = modified("young");
    home.ok("sweep --yes --keep 0");
    home.ok("restore --last").says("1 restored transcript got today's date");
    assert_eq!((expiring(&home), modified("young")), (String::new(), young));

    write(&home.claude.join("remote-settings.json"), r#"{"cleanupPeriodDays": 30}"#);
    home.run("managed", "r", 40.0 * DAY);
    home.ok("sweep --yes --keep 0");
    home.ok("restore managed").says("will delete 1 protected run");
    assert_eq!(expiring(&home), "managed");
}

#[test]
fn a_managed_period_runs_although_the_users_settings_are_broken() {
    let home = Home::new();
    write(&home.claude.join("remote-settings.json"), r#"{"cleanupPeriodDays": 7}"#);
    settings(&home, "{oops");
    home.session("chat", 20.0 * DAY, &[from("cli", "hi")]);
    assert_eq!(expiring(&home), "chat");
}

#[test]
#[cfg(target_os = "linux")]
fn a_sweep_opens_nothing_in_a_project() {
    let home = Home::new();
    let project = home.path.join("Documents/shop");
    write(&project.join(".claude/settings.json"), r#"{"cleanupPeriodDays": 2}"#);
    home.session("a", DAY, &[with(user(kickoff("r")), json!({"cwd": project})), answer()]);
    home.ok("sweep").says("2-day cleanup");
    home.ok("sweep --yes").never_says("cleanup");
}

#[test]
fn the_period_can_be_an_age() {
    let home = Home::new();
    for (typed, days) in each_case([("1y", 365), ("12w", 84), ("90", 90)]) {
        assert_eq!(home.json(&format!("retention --set {typed}"))["days"], days);
    }
    home.exits(2, "retention --set 36h").warns("whole days");
}

#[test]
fn scan_says_that_conversations_are_about_to_expire_while_the_period_is_the_default() {
    let home = Home::new();
    let project = home.path.join("shop");
    // If this were read, the period would not be the default.
    write(&project.join(".claude/settings.json"), r#"{"cleanupPeriodDays": 20}"#);
    let chat = [with(user("Hello."), serde_json::json!({"cwd": project}))];
    home.session("chat", 20.0 * DAY, &chat);
    home.ok("scan").never_says("retention");
    home.session("chat", 27.0 * DAY, &chat);
    home.ok("scan").says("about to delete 1 conversation: see routine-sweeper retention");
    home.ok("retention --set 30 --yes");
    home.ok("scan").never_says("retention");
}
