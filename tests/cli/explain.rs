//! `explain`, which says why a session stays or goes.

use serde_json::json;

use crate::home::*;
use crate::sandbox::*;

#[test]
fn explain_gives_every_rule_and_the_evidence_by_line() {
    let home = Home::new();
    let path =
        home.session("abc", DAY, &[user(kickoff("r")), answer(), user("private words"), answer()]);
    let record = home.record("abc", json!({"isStarred": true}));
    for id in each_case(["abc", "ab", "local_abc"]) {
        let explained = home.json(&format!("explain {id}"));
        assert_eq!(explained["bucket"], "keep-newest");
        let rules: Vec<_> =
            explained["rules"].as_array().unwrap().iter().map(|rule| &rule["bucket"]).collect();
        assert_eq!(rules, ["keep-newest", "keep-engaged", "keep-pinned"]);
        assert_eq!(
            explained["evidence"][1],
            json!({"file": path, "line": 3, "shows": "a person replied"})
        );
        assert_eq!(explained["files"].as_array().unwrap().len(), 2);
    }
    let ran = home.ok("explain abc");
    ran.says("line 3: a person replied").says(record.file_name().unwrap().to_str().unwrap());
    ran.never_says("private words");
}

#[test]
fn explain_answers_for_candidates_ordinary_sessions_and_the_trash() {
    let home = Home::new();
    home.run("a1", "r", DAY);
    home.session("a2", DAY, &[user("hello")]);
    assert_eq!(home.json("explain a1 --keep 0")["bucket"], "sweep");
    assert_eq!(home.json("explain a2")["bucket"], "ordinary");
    home.ok("sweep --yes --keep 0");
    assert_eq!(home.json("explain a1")["bucket"], "trash");
    home.exits(2, "explain a").warns("ambiguous");
    home.exits(1, "explain b").warns("no session");
}
