//! An edit of a person's file never overwrites what they saved meanwhile, or made read-only.

use std::fs;

use super::home::*;
use super::{run, run_hooked};
use crate::sys::exit::Exit;

const EDITS: [(&str, &str); 3] = [
    ("policy set --keep 3 --yes", "routine-sweeper.json"),
    ("keep a", "routine-sweeper.json"),
    ("retention --set 90 --yes", "settings.json"),
];

fn home_with(file: &str) -> (Home, std::path::PathBuf) {
    let home = Home::new();
    home.run("a", "r", DAY);
    let path = home.claude.join(file);
    write(&path, "{}");
    (home, path)
}

#[test]
fn an_editors_save_at_any_step_is_not_lost() {
    const SAVED: &str = r#"{"_mine": 1}"#;
    for (command, file) in EDITS {
        let (.., changes) = run_hooked(&home_with(file).0, command, |_| Ok(()));
        for at in 0..changes {
            let (home, path) = home_with(file);
            let saved = path.clone();
            let (exit, output, _) = run_hooked(&home, command, move |change| {
                if change == at { fs::write(&saved, SAVED) } else { Ok(()) }
            });
            let text = fs::read_to_string(path).unwrap();
            assert!(text.contains("_mine"), "{command}, change {at}: {output}");
            assert_eq!(exit == Exit::Failed, text == SAVED, "{command}, change {at}: {output}");
        }
    }
}

#[test]
fn a_read_only_file_is_left_as_it_is() {
    for (command, file) in EDITS {
        let (home, path) = home_with(file);
        let mut permissions = path.metadata().unwrap().permissions();
        permissions.set_readonly(true);
        fs::set_permissions(&path, permissions).unwrap();
        let (exit, output) = run(&home, command);
        assert!(exit == Exit::Failed && output.contains("read-only"), "{command}: {output}");
        assert_eq!(fs::read_to_string(path).unwrap(), "{}", "{command}");
    }
}
