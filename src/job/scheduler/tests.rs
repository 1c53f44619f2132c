//! Parses each scheduler's definition back. cron is tested through the command line.

use super::*;

const BINARY: &str = r#"/opt/a "b" $c/sweeper"#;
const FOLDER: &str = r"/h/100% é & <x>";

fn environment() -> Environment {
    Environment::fake(
        Os::Linux,
        "/h".as_ref(),
        &[("USERNAME", "a&b"), ("USERDOMAIN", "PC"), ("OS", "x")],
    )
}

fn job(binary: &str, folder: &str) -> JobDefinition {
    let mut job = JobDefinition::new(
        &Environment { program: binary.into(), ..environment() },
        folder.as_ref(),
        &[],
        Time::new(3, 5, 0, 0).unwrap(),
        true,
    )
    .unwrap();
    job.words.truncate(4);
    job
}

#[test]
fn the_plist_parses_to_the_job() {
    let text = launchd::plist("label", &job(BINARY, FOLDER));
    let parsed: serde_json::Value = plist::from_bytes(text.as_bytes()).unwrap();
    let expected = serde_json::json!({
        "Label": "label",
        "ProgramArguments": [BINARY, "--claude-dir", FOLDER, "sweep"],
        "RunAtLoad": true,
        "ProcessType": "Interactive",
        "StartCalendarInterval": {"Hour": 3, "Minute": 5},
    });
    assert_eq!(parsed, expected);
}

#[test]
fn the_task_has_no_window_no_time_limit_and_runs_on_battery() {
    let text = schtasks::task(&environment(), &job(r"C:\a b\sweeper.exe", FOLDER)).unwrap();
    let task = roxmltree::Document::parse(&text).unwrap();
    let arguments = format!(r#"--headless "C:\a b\sweeper.exe" --claude-dir "{FOLDER}" sweep"#);
    for (name, expected) in [
        ("Arguments", &*arguments),
        ("UserId", r"PC\a&b"),
        ("StartBoundary", "2025-01-01T03:05:00"),
        ("ExecutionTimeLimit", "PT0S"),
        ("DisallowStartIfOnBatteries", "false"),
        ("StopIfGoingOnBatteries", "false"),
        ("StartWhenAvailable", "true"),
        ("Priority", "4"),
    ] {
        assert_eq!(
            task.descendants().find(|node| node.has_tag_name(name)).unwrap().text(),
            Some(expected)
        );
    }
}

#[test]
fn the_task_names_the_computer_where_the_domain_is_none() {
    for (domain, user) in
        [("WORKGROUP", r"PC1\dev"), ("microsoftaccount", r"PC1\dev"), ("CORP", r"CORP\dev")]
    {
        let variables = [("USERNAME", "dev"), ("USERDOMAIN", domain), ("COMPUTERNAME", "PC1")];
        let environment = Environment::fake(Os::Linux, "/h".as_ref(), &variables);
        let text = schtasks::task(&environment, &job("sweeper", FOLDER)).unwrap();
        assert_eq!(text.matches(&format!("<UserId>{user}<")).count(), 2, "{text}");
    }
}

#[test]
fn a_path_that_task_scheduler_would_expand_is_refused() {
    for (folder, is_safe) in [(r"C:\%os%", false), (r"C:\$(Arg0)", false), (r"C:\5% or 6%", true)] {
        assert_eq!(
            schtasks::task(&environment(), &job("sweeper", folder)).is_ok(),
            is_safe,
            "{folder}"
        );
    }
}

#[test]
fn the_unit_escapes_what_systemd_expands() {
    let environment = environment();
    let service = |binary| {
        let steps = backend(Scheduler::Systemd)
            .install(&JobAddress::of(&environment, "/h".as_ref()), &job(binary, FOLDER));
        let Step::Write { text, .. } = &steps.unwrap()[0] else {
            panic!("the service comes first")
        };
        text.split_once("ExecStart=").unwrap().1.split_inclusive('\n').next().unwrap().to_owned()
    };
    let arguments = r#""--claude-dir" "/h/100%% é & <x>" "sweep""#;
    assert_eq!(service("/opt/a b"), format!("\"/opt/a b\" {arguments}\n"));
    let through_shell = r#""/bin/sh" "-c" "exec \"$$0\" \"$$@\"" "/opt/a \"b\" $$c/sweeper""#;
    assert_eq!(service(BINARY), format!("{through_shell} {arguments}\n"));
}

/// A later release must find the jobs that this one installed.
#[test]
fn a_jobs_name_never_changes() {
    assert_eq!(
        JobAddress::of(&environment(), "/no/such/folder".as_ref()).name,
        "routine-sweeper-e2bc9536"
    );
}

#[test]
fn the_unit_folder_is_the_managers_own() {
    for (unit_path, expected) in [
        ("/h/.config/systemd/user.control /run/user/1/systemd/user.control", Some("/h/.config")),
        (r#""/a b/\$c\\d/systemd/user.control" /run"#, Some(r"/a b/$c\d")),
        ("", None),
    ] {
        assert_eq!(systemd::managers_config_home(unit_path), expected.map(PathBuf::from));
    }
}
