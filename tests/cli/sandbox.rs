//! Runs the binary, and a stand-in for the app, through `programs.rs`.

use std::fmt::Debug;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::app_isolation;
use crate::home::Home;

pub const BINARY: &str = env!("CARGO_BIN_EXE_routine-sweeper");
/// Sweeps every run that nothing protects.
pub const SWEEP: &str = "sweep --yes --keep 0";

#[cfg(unix)]
const OTHER_USER: u32 = 54321;

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

/// Killed when dropped.
pub struct Running(pub Child);

impl Home {
    /// `arguments` are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        app_isolation::go_with_others();
        let mut command = self.program(BINARY);
        command.args(arguments.split_whitespace());
        command
    }

    #[track_caller]
    pub fn exits(&self, code: i32, arguments: &str) -> Ran {
        exits(code, &mut self.command(arguments))
    }

    #[track_caller]
    pub fn ok(&self, arguments: &str) -> Ran {
        self.exits(0, arguments)
    }

    #[track_caller]
    pub fn json(&self, arguments: &str) -> Value {
        self.ok(&format!("{arguments} --json")).json()
    }

    /// Each run's id and bucket, as `a:sweep b:newest`, sorted.
    #[track_caller]
    pub fn plan(&self, flags: &str) -> String {
        buckets(&self.json(&format!("scan {flags}")))
    }

    pub fn start(&self, arguments: &str) -> Running {
        Running(
            self.command(arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap(),
        )
    }

    /// A real process with the desktop app's executable name on this system.
    pub fn start_app(&self) -> Running {
        static APP: OnceLock<PathBuf> = OnceLock::new();
        app_isolation::go_alone();
        let app = APP.get_or_init(|| {
            let name = match std::env::consts::OS {
                "macos" => "Claude.app/Contents/MacOS/Claude",
                "windows" => "AnthropicClaude/app-1/claude.exe",
                _ => "claude-desktop",
            };
            let (tests, folder) = (std::env::current_exe().unwrap(), env!("CARGO_TARGET_TMPDIR"));
            let app = Path::new(folder).join(tests.file_stem().unwrap()).join(name);
            replace_program(&tests, &app);
            app
        });
        let mut command = self.program(app);
        command.args(["--ignored", "--exact", "sandbox::stand_in_for_the_app"]);
        let mut app =
            Running(command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap());
        // Wait for its first output. Until then its environment cannot be read, so the program
        // would take it for the app of every scratch home.
        std::io::Read::read_exact(app.0.stdout.as_mut().unwrap(), &mut [0]).unwrap();
        app
    }

    /// Root may open anything, so for root this gives the home to another user and runs as them.
    #[cfg(unix)]
    #[track_caller]
    pub fn exits_unprivileged(&self, code: i32, arguments: &str) -> Ran {
        use std::os::unix::process::CommandExt;
        if !self.give_away() {
            return self.exits(code, arguments);
        }
        // That user may not be allowed to read the build folder, so run a copy of the binary.
        let copy = self.path.with_file_name("program");
        if !copy.exists() {
            exits(0, self.program("/bin/cp").arg(BINARY).arg(&copy));
        }
        exits(
            code,
            self.program(copy).args(arguments.split_whitespace()).uid(OTHER_USER).gid(OTHER_USER),
        )
    }

    /// Reapp_isolation false, and does nothing, unless the tests run as root.
    #[cfg(unix)]
    pub fn give_away(&self) -> bool {
        let is_root = rustix::process::geteuid().is_root();
        if is_root {
            let mut chown = self.program("chown");
            chown.env("PATH", "/usr/bin:/bin:/usr/sbin").arg("-hR").arg(OTHER_USER.to_string());
            exits(0, chown.arg(self.path.parent().unwrap()));
        }
        is_root
    }

    pub fn last_result(&self) -> Option<String> {
        let text = std::fs::read(self.own().join("last-sweep.json")).ok()?;
        Some(serde_json::from_slice::<Value>(&text).unwrap()["result"].as_str()?.to_owned())
    }
}

/// Makes `to` the same program as `from`, by renaming a new file over that of an earlier build.
/// macOS kills a signed program that was overwritten in place, and on Linux an old hard link would
/// go on running the earlier build.
fn replace_program(from: &Path, to: &Path) {
    std::fs::create_dir_all(to.parent().unwrap()).unwrap();
    let new = to.with_file_name(format!("new-{}", std::process::id()));
    let _ = std::fs::remove_file(&new);
    // Linux may refuse to run a fresh copy, and macOS may report a link under its other name.
    match cfg!(target_os = "linux") {
        true => std::fs::hard_link(from, &new).unwrap(),
        false => _ = std::fs::copy(from, &new).unwrap(),
    }
    let renamed = std::fs::rename(&new, to);
    // Renaming one link over another to the same file leaves both.
    let _ = std::fs::remove_file(&new);
    // Windows cannot replace a program that another test process is running, and that one will do.
    if !(cfg!(windows) && to.exists()) {
        renamed.unwrap();
    }
}

#[test]
#[ignore = "not a test: the process that `start_app` starts"]
fn stand_in_for_the_app() {
    std::io::stdin().read_line(&mut String::new()).unwrap();
}

#[track_caller]
pub fn exits(code: i32, command: &mut Command) -> Ran {
    app_isolation::go_with_others();
    let output = command.output().unwrap();
    assert_cmd::assert::Assert::new(output.clone())
        .append_context("command", format!("{command:?}"))
        .code(code);
    Ran::from(output)
}

impl From<Output> for Ran {
    fn from(output: Output) -> Ran {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran {
            code: output.status.code().unwrap(),
            out: text(output.stdout),
            err: text(output.stderr),
        }
    }
}

impl Ran {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }

    #[track_caller]
    pub fn says(&self, text: &str) -> &Ran {
        assert!(self.out.contains(text), "no {text:?} in stdout:\n{}", self.out);
        self
    }

    #[track_caller]
    pub fn never_says(&self, text: &str) -> &Ran {
        assert!(!self.out.contains(text), "{text:?} in stdout:\n{}", self.out);
        self
    }

    #[track_caller]
    pub fn warns(&self, text: &str) -> &Ran {
        assert!(self.err.contains(text), "no {text:?} in stderr:\n{}", self.err);
        self
    }
}

impl Running {
    pub fn is_running(&mut self) -> bool {
        self.0.try_wait().unwrap().is_none()
    }

    pub fn finish(mut self) -> Ran {
        fn drain(pipe: Option<impl std::io::Read>) -> String {
            pipe.map(|pipe| std::io::read_to_string(pipe).unwrap()).unwrap_or_default()
        }
        let (out, err) = (drain(self.0.stdout.take()), drain(self.0.stderr.take()));
        Ran { code: self.0.wait().unwrap().code().unwrap(), out, err }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// Prints each case as its turn comes, as in `for flag in each_case(["-a", "-b"])`. The test runner
/// shows that output only for a test that fails, and the last case in it is the one that failed.
#[track_caller]
pub fn each_case<T: Debug>(cases: impl IntoIterator<Item = T>) -> impl Iterator<Item = T> {
    let place = std::panic::Location::caller();
    let mut cases = cases.into_iter();
    std::iter::from_fn(move || {
        let case = cases.next();
        match &case {
            Some(case) => println!("{place}: case {case:?}"),
            None => println!("{place}: all cases passed"),
        }
        case
    })
}

#[track_caller]
pub fn eventually(mut condition: impl FnMut() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < Duration::from_secs(60), "it never happened");
        std::thread::sleep(Duration::from_millis(20));
    }
}

pub fn buckets(document: &Value) -> String {
    let rows = ["sweep", "protected"].iter().flat_map(|list| document[list].as_array().unwrap());
    let describe = |row: &Value| {
        let bucket = row["bucket"].as_str().unwrap_or("sweep").trim_start_matches("keep-");
        format!("{}:{bucket}", row["session_id"].as_str().unwrap())
    };
    let mut rows: Vec<_> = rows.map(describe).collect();
    rows.sort();
    rows.join(" ")
}

/// The `session_id` of each row, sorted.
pub fn ids(rows: &Value) -> String {
    let rows = rows.as_array().unwrap().iter();
    let mut ids: Vec<_> = rows.map(|row| row["session_id"].as_str().unwrap()).collect();
    ids.sort_unstable();
    ids.join(" ")
}

pub fn copy_tree(from: &Path, to: &Path) {
    std::fs::create_dir_all(to).unwrap();
    for entry in std::fs::read_dir(from).unwrap().map(Result::unwrap) {
        match entry.file_type().unwrap().is_dir() {
            true => copy_tree(&entry.path(), &to.join(entry.file_name())),
            false => drop(std::fs::copy(entry.path(), to.join(entry.file_name())).unwrap()),
        }
    }
}

pub fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}
