//! The conflict copies that file sync tools make of transcripts, folders and records.

use serde_json::json;

use crate::home::*;
use crate::sandbox::*;

#[test]
fn a_sync_tools_copy_holds_its_run_and_stays() {
    let home = Home::new();
    let id = "b81e4d07-62fa-4c35-a9d8-0e5f7a2c6b94";
    let original = home.run(id, "r", DAY);
    home.run("neighbour", "r", DAY);
    for suffix in each_case(["-LAPTOP", " (conflicted copy)"]) {
        let copy = home.run(&format!("{id}{suffix}"), "r", DAY);
        home.ok("sweep --yes --keep 0 --include-engaged --include-unlinked").says("a sync tool");
        assert!(original.exists());
        assert!(copy.exists());
        assert!(!home.transcript("neighbour").exists());
        std::fs::remove_file(copy).unwrap();
    }
}

#[test]
fn a_sync_tools_copy_of_a_runs_folder_holds_it_too() {
    let id = "b81e4d07-62fa-4c35-a9d8-0e5f7a2c6b94";
    for (mark, bucket) in each_case([
        ("", "sweep"),
        (" 2", "unverified"),
        ("-LAPTOP", "unverified"),
        (" (J. Doe's conflicted copy)", "unverified"),
    ]) {
        let home = Home::new();
        home.run(id, "r", DAY);
        home.subagent(&format!("{id}{mark}"), "agent-a.jsonl", DAY, answer());
        assert_eq!(home.plan("--keep 0"), format!("{id}:{bucket}"));
    }
}

#[test]
fn a_record_of_which_only_a_sync_tools_copy_is_left_holds_its_run() {
    let home = Home::new();
    home.run("abc", "r", DAY);
    home.run("other", "r", DAY);
    let record = home.record("x", json!({"cliSessionId": "abc", "isStarred": true}));
    std::fs::rename(&record, record.with_file_name("local_x (conflicted copy).json")).unwrap();
    assert_eq!(home.plan("--keep 0"), "abc:unverified other:sweep");
}
