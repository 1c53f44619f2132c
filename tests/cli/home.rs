//! Builds a scratch home folder with sessions in it. The tests in `src/tests` use it too.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};
use tempfile::TempDir;

pub const HOUR: f64 = 1.0;
pub const DAY: f64 = 24.0;
/// Above every system's largest pid.
pub const DEAD_PID: u32 = 2_000_000_001;

pub struct Home {
    pub path: PathBuf,
    pub claude: PathBuf,
    /// The app's conventional data dir on this system. It exists once a record is written.
    pub data: PathBuf,
    folders: Vec<TempDir>,
}

/// Each file's bytes, mode and mtime, and each folder, by path.
pub type Tree = BTreeMap<PathBuf, Option<(String, fs::Permissions, SystemTime)>>;

pub fn kickoff(routine: &str) -> String {
    format!("<scheduled-task name=\"{routine}\" file=\"SKILL.md\">\nCheck.\n</scheduled-task>")
}

pub fn user(content: impl Into<Value>) -> Value {
    json!({"type": "user", "message": {"role": "user", "content": content.into()}})
}

pub fn answer() -> Value {
    saying("Done.")
}

pub fn saying(text: &str) -> Value {
    json!({"type": "assistant", "message": {"content": [{"type": "text", "text": text}]}})
}

pub fn tool_result(fields: Value) -> Value {
    with(user(json!([{"type": "tool_result", "content": "x"}])), fields)
}

pub fn cowork_transcript(folder: &Path, id: &str) -> PathBuf {
    folder.join(".claude").join("projects").join("-sessions").join(format!("{id}.jsonl"))
}

pub fn with(mut base: Value, fields: Value) -> Value {
    base.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    base
}

pub fn write(path: &Path, content: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

pub fn append(path: &Path, text: impl std::fmt::Display) {
    let mut file = File::options().create(true).append(true).open(path).unwrap();
    file.write_all(format!("{text}\n").as_bytes()).unwrap();
}

pub fn set_age(path: &Path, hours: f64) {
    let (now, span) = (SystemTime::now(), Duration::from_secs_f64(hours.abs() * 3600.0));
    let time = if hours < 0.0 { now + span } else { now - span };
    File::options().write(true).open(path).unwrap().set_modified(time).unwrap();
}

pub fn system_time(time: jiff::Timestamp) -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_millis(time.as_millisecond() as u64)
}

pub fn epoch_ms(hours_ago: f64) -> i64 {
    jiff::Timestamp::now().as_millisecond() - (hours_ago * 3_600_000.0) as i64
}

impl Home {
    pub fn new() -> Home {
        Home::named("home")
    }

    pub fn named(name: &str) -> Home {
        let folder = TempDir::new().unwrap();
        // The temporary folder is behind a link on macOS; on Windows this would add a prefix.
        let real =
            if cfg!(unix) { folder.path().canonicalize().unwrap() } else { folder.path().into() };
        let path = real.join(name);
        let data = match std::env::consts::OS {
            "macos" => "Library/Application Support/Claude",
            "windows" => "AppData/Roaming/Claude",
            _ => ".config/Claude",
        };
        fs::create_dir_all(path.join(".claude/projects")).unwrap();
        Home { claude: path.join(".claude"), data: path.join(data), path, folders: vec![folder] }
    }

    /// Puts `projects/` and the app's data on another file system.
    #[cfg(target_os = "linux")]
    pub fn across_file_systems() -> Home {
        use std::os::unix::fs::{MetadataExt, symlink};
        let mut home = Home::new();
        let device = |path: &Path| path.metadata().map(|metadata| metadata.dev()).ok();
        let places = ["/dev/shm", "/var/tmp"].map(Path::new);
        let other = places
            .iter()
            .find(|place| device(place).is_some() && device(place) != device(&home.path));
        let other = TempDir::new_in(other.expect("a second file system")).unwrap();
        fs::remove_dir(home.claude.join("projects")).unwrap();
        for (name, link) in
            [("projects", home.claude.join("projects")), ("config", home.path.join(".config"))]
        {
            fs::create_dir(other.path().join(name)).unwrap();
            symlink(other.path().join(name), link).unwrap();
        }
        home.folders.push(other);
        home
    }

    pub fn transcript(&self, id: &str) -> PathBuf {
        self.claude.join("projects").join("p").join(format!("{id}.jsonl"))
    }

    pub fn session(&self, id: &str, hours_old: f64, lines: &[Value]) -> PathBuf {
        let path = self.transcript(id);
        write(&path, lines.iter().map(|line| format!("{line}\n")).collect::<String>());
        set_age(&path, hours_old);
        path
    }

    /// A finished run that nobody took part in.
    pub fn run(&self, id: &str, routine: &str, hours_old: f64) -> PathBuf {
        self.session(id, hours_old, &[user(kickoff(routine)), answer()])
    }

    /// One of each kind of side file that does not protect a run.
    pub fn side_files(&self, id: &str) {
        for name in [
            "projects/p/ID/subagents/agent-1.jsonl",
            "projects/p/ID/tool-results/out.txt",
            "projects/p/ID.ccr-tip.json",
            "projects/p/ID.precompact.json",
            "projects/p/ID.desktop-released.json",
            "file-history/ID/v1",
            "session-env/ID/env",
            "tasks/ID/1.json",
            "image-cache/ID/1.png",
            "debug/ID.txt",
            "todos/ID-agent-1.json",
        ] {
            let path = self.claude.join(name.replace("ID", id));
            write(&path, json!({"name": name}).to_string());
            set_age(&path, DAY);
        }
    }

    pub fn subagent(&self, id: &str, name: &str, hours_old: f64, line: Value) -> PathBuf {
        let path = self.claude.join("projects/p").join(id).join("subagents").join(name);
        write(&path, format!("{}\n", with(line, json!({"isSidechain": true}))));
        set_age(&path, hours_old);
        path
    }

    /// Keeps Claude Code's own cleanup far away, so that a restore leaves mtimes alone.
    pub fn long_cleanup_period(&self) {
        write(&self.claude.join("settings.json"), r#"{"cleanupPeriodDays": 3650}"#);
    }

    pub fn org(&self, account: &str) -> PathBuf {
        self.data.join("claude-code-sessions").join(account).join("org")
    }

    /// The record `local_<id>` of the routine `r`, claiming the transcript `id`.
    pub fn record(&self, id: &str, fields: Value) -> PathBuf {
        self.record_in("account", id, fields)
    }

    pub fn record_in(&self, account: &str, id: &str, fields: Value) -> PathBuf {
        let record = json!({
            "sessionId": format!("local_{id}"),
            "cliSessionId": id,
            "scheduledTaskId": "r",
            "lastActivityAt": epoch_ms(30.0 * DAY),
        });
        let path = self.org(account).join(format!("local_{id}.json"));
        write(&path, with(record, fields).to_string());
        path
    }

    pub fn cowork_org(&self) -> PathBuf {
        self.data.join("local-agent-mode-sessions").join("account").join("org")
    }

    /// A Cowork run of the routine `r`, with the record `local_<id>`. Returns its folder.
    pub fn cowork_run(&self, id: &str, hours_old: f64, fields: Value) -> PathBuf {
        let record = json!({
            "sessionId": format!("local_{id}"),
            "cliSessionId": id,
            "sessionType": "scheduled",
            "scheduledTaskId": "r",
            "lastActivityAt": epoch_ms(hours_old),
        });
        write(
            &self.cowork_org().join(format!("local_{id}.json")),
            format!("{:#}", with(record, fields)),
        );
        let folder = self.cowork_org().join(format!("local_{id}"));
        let first = with(
            user(kickoff("r")),
            json!({"entrypoint": "local-agent", "origin": {"kind": "human"}}),
        );
        write(&cowork_transcript(&folder, id), format!("{first}\n{}\n", answer()));
        set_age(&cowork_transcript(&folder, id), hours_old);
        write(&folder.join("audit.jsonl"), "{}");
        fs::create_dir_all(folder.join("outputs")).unwrap();
        folder
    }

    /// A task list that ties the app's store to this Claude folder.
    pub fn tasks(&self, fields: Value) -> PathBuf {
        let task = json!({"id": "r", "filePath": self.claude.join("scheduled-tasks/r/SKILL.md")});
        let path = self.org("account").join("scheduled-tasks.json");
        write(&path, json!({"scheduledTasks": [with(task, fields)]}).to_string());
        path
    }

    pub fn registry_entry(&self, name: &str, entry: Value) -> PathBuf {
        let path = self.claude.join("sessions").join(format!("{name}.json"));
        write(&path, entry.to_string());
        path
    }

    pub fn config(&self, content: impl AsRef<[u8]>) {
        write(&self.claude.join("routine-sweeper.json"), content);
    }

    pub fn own(&self) -> PathBuf {
        self.claude.join("routine-sweeper")
    }

    /// Everything in the home folder but the program's own folder.
    pub fn tree(&self) -> Tree {
        let mut tree = self.whole_tree();
        tree.retain(|path, _| !path.starts_with(".claude/routine-sweeper"));
        tree
    }

    pub fn whole_tree(&self) -> Tree {
        let mut tree = Tree::new();
        let mut folders = vec![self.path.clone()];
        while let Some(folder) = folders.pop() {
            for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
                let metadata = path.symlink_metadata().unwrap();
                let is_mount = self.folders.len() > 1
                    && (path.ends_with("projects") || path.ends_with(".config"));
                let content = if metadata.is_dir() || is_mount {
                    folders.push(path.clone());
                    None
                } else if let Ok(target) = fs::read_link(&path) {
                    Some((
                        target.display().to_string(),
                        metadata.permissions(),
                        SystemTime::UNIX_EPOCH,
                    ))
                } else {
                    let text = fs::read(&path).unwrap().escape_ascii().to_string();
                    Some((text, metadata.permissions(), metadata.modified().unwrap()))
                };
                tree.insert(path.strip_prefix(&self.path).unwrap().to_owned(), content);
            }
        }
        tree
    }
}
