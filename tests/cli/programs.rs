//! The only way in which tests start a program: with a cleared environment, a scratch home and a
//! `PATH` that holds only stand-ins. So no test can reach a real Claude folder or scheduler.

use std::path::Path;
use std::process::{Command, Stdio};

use super::home::Home;

impl Home {
    pub fn program(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.env_clear().current_dir(&self.path).stdin(Stdio::null());
        command.env("HOME", &self.path).env("USERPROFILE", &self.path).env("USERNAME", "dev");
        command.env("PATH", self.path.join("bin")).env("TZ", "UTC");
        // Windows cannot start a process without it.
        command.envs(std::env::var_os("SYSTEMROOT").map(|root| ("SYSTEMROOT", root)));
        command
    }

    /// A stand-in for a program, as a shell script.
    #[cfg(unix)]
    pub fn fake(&self, name: &str, script: &str) {
        // Written by a child, so that no other test's fork can hold it open for writing.
        let write = r#"mkdir -p bin && printf '%s\n' "$1" > "bin/$0" && chmod +x "bin/$0""#;
        let script = format!("#!/bin/sh\nPATH=/usr/bin:/bin\n{script}");
        let mut shell = self.program("/bin/sh");
        assert!(
            shell
                .env("PATH", "/usr/bin:/bin")
                .args(["-c", write, name, &script])
                .status()
                .unwrap()
                .success()
        );
    }
}
