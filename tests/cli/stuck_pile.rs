//! A routine whose every run is held back is a fault.

use serde_json::{Value, json};

use crate::home::*;
use crate::sandbox::*;

fn home_with_runs(count: u32, days_old: f64, more_lines: &[Value], record: &Value) -> Home {
    let home = Home::new();
    home.long_cleanup_period();
    home.tasks(json!({}));
    for index in 0..count {
        let id = format!("run{index}");
        let lines = [&[user(kickoff("r")), answer()], more_lines].concat();
        home.session(&id, days_old * DAY + f64::from(index), &lines);
        home.record(&id, record.clone());
    }
    home
}

#[test]
fn it_takes_20_recent_runs_in_doubt_that_the_policy_would_sweep() {
    for (count, days_old, config, code) in each_case([
        (20, 1.0, "{}", 1),
        (19, 1.0, "{}", 0),
        (20, 31.0, "{}", 0),
        (20, 1.0, r#"{"keep": 20}"#, 0),
        (20, 1.0, r#"{"whitelist": ["r"]}"#, 0),
    ]) {
        let home = home_with_runs(count, days_old, &[], &json!({}));
        for index in 0..count {
            let missing = json!({"unarchivedCliSessionId": format!("missing{index}")});
            home.record(&format!("run{index}"), missing);
        }
        home.config(config);
        assert_eq!(home.exits(code, "status --check").out.contains("pile up"), code == 1);
    }
}

#[test]
fn ghosts_count_and_runs_on_another_machine_do_not() {
    for (record, code) in
        each_case([(json!({"completedTurns": 2}), 1), (json!({"sshConfig": {}}), 0)])
    {
        let record = with(record, json!({"lastActivityAt": epoch_ms(DAY)}));
        let home = home_with_runs(20, 1.0, &[], &record);
        std::fs::remove_dir_all(home.claude.join("projects/p")).unwrap();
        home.exits(code, "status --check");
    }
}

#[test]
fn refusals_and_interruptions_count_unless_someone_typed() {
    let refusal = tool_result(json!({"permissionDecision": {"source": "user_reject"}}));
    for (lines, code) in each_case([
        (vec![refusal.clone()], 1),
        (vec![user("[Request interrupted by user]")], 1),
        (vec![refusal, user("No, leave it.")], 0),
        (vec![user("Thanks.")], 0),
    ]) {
        home_with_runs(20, 1.0, &lines, &json!({})).exits(code, "status --check");
    }
}
