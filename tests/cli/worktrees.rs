//! The git worktrees of runs, which are reported and never removed.

use serde_json::json;

use crate::home::*;
use crate::sandbox::*;
use crate::setups::*;

#[test]
fn worktrees_are_counted_while_they_exist_unless_a_conversation_has_them() {
    let home = Home::new();
    let [left, lent, removed] = ["left", "lent", "removed"].map(|name| {
        let worktree = home.path.join(name);
        home.run(name, "r", DAY);
        home.record(name, json!({"worktreePath": worktree}));
        worktree
    });
    write(&left.join("x"), "");
    write(&lent.join("x"), "");
    write(
        &home.data.join("git-worktrees.json"),
        json!({"lent": {"path": lent, "leasedBy": "local_chat"}}).to_string(),
    );
    assert_eq!(home.json("status")["worktrees"], json!([left]));
    // A sweep opens nothing in a project, so it also lists the worktree that no longer exists.
    assert_eq!(home.json(SWEEP)["worktrees"], json!([left, removed]));
    assert_eq!(home.json("status")["worktrees"], json!([left]));
}

#[test]
fn worktrees_and_cowork_runs_are_reported_and_left_alone() {
    let home = Home::new();
    let [entered, leased] = ["shop/.claude/worktrees/one", "two"].map(|name| home.path.join(name));
    let cowork = home.data.join("local-agent-mode-sessions/account/org");
    let files = [entered.join("src/x"), leased.join("x"), cowork.join("local_12345678/outputs/x")];
    files.iter().for_each(|file| write(file, [0; 1000]));
    write(&cowork.join("local_12345678-9.json"), r#"{"sessionType":"scheduled"}"#);
    write(&cowork.join("local_chat.json"), "{}");
    run_with_record(&home, "a", json!({"cwd": entered.join("src")}));
    let leases = json!({"worktrees": {"two": {"path": leased, "leasedBy": "local_a"}}});
    write(&home.data.join("git-worktrees.json"), leases.to_string());

    let status = home.json("status");
    let store = &status["desktop_dirs"][0];
    assert_eq!(json!([store["cowork_runs"], store["cowork_bytes"]]), json!([1, 1027]));
    assert_eq!(status["worktrees"], json!([entered, leased]));
    home.ok("sweep --yes --keep 0").says(&format!("worktree left in place: {}", leased.display()));
    for file in files {
        assert!(file.exists(), "{}", file.display());
    }
}
