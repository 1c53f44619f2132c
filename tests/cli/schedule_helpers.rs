//! Stand-ins for the schedulers' programs, shared by the `schedule_*` tests.

use std::fs;

use crate::home::*;
use crate::sandbox::*;

/// A `crontab` that keeps its table in the file `table` in the home folder.
pub fn fake_crontab(home: &Home) {
    let list = r#"cat "$HOME/table" 2>/dev/null || { echo "no crontab for dev" >&2; exit 1; }"#;
    home.fake(
        "crontab",
        &format!(r#"if [ "$1" = -l ]; then {list}; else cat > "$HOME/table"; fi"#),
    );
}

/// A program that succeeds, and adds its arguments to the file `calls` in the home folder.
pub fn fake_recorder(home: &Home, name: &str) {
    home.fake(name, r#"echo "$@" >> "$HOME/calls""#);
}

/// Installing a cron job also starts a first sweep in the background. This waits for it to end.
pub fn install_and_wait(home: &Home, command: &mut std::process::Command, claude_dir: &str) -> Ran {
    let last_sweep = home.path.join(claude_dir).join("routine-sweeper/last-sweep.json");
    let _ = fs::remove_file(&last_sweep);
    let ran = exits(0, command);
    eventually(|| {
        last_sweep.exists()
            && home.json(&format!("--claude-dir {claude_dir} status"))["waiting"] == false
    });
    ran
}

pub fn install_cron(home: &Home, flags: &str) -> Ran {
    install_and_wait(
        home,
        &mut home.command(&format!("schedule install --with cron --yes {flags}")),
        ".claude",
    )
}

pub fn read(home: &Home, name: &str) -> String {
    String::from_utf8_lossy(&fs::read(home.path.join(name)).unwrap()).into_owned()
}

/// Changes the content of `job.json`.
pub fn edit_job(home: &Home, edit: impl FnOnce(&mut serde_json::Value)) {
    let path = home.own().join("job.json");
    let mut job = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    edit(&mut job);
    write(&path, job.to_string());
}
