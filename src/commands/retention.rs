//! `retention`.

use anyhow::Result;

use super::checkup;
use super::context::Context;
use super::setup::Setup;
use crate::execute::user_files;
use crate::exit::Exit;
use crate::report::retention::{Change, Retention};
use crate::retention::settings::{self, Layers};
use crate::retention::{edit, expiry};

pub fn run(context: &Context, set: Option<u32>, yes: bool) -> Result<Exit> {
    let mut setup = Setup::without_policy(context, false)?;
    setup.with_cowork = false;
    let (scan, _) = setup.scan(context)?;
    let expiring =
        |layers| expiry::expiring(scan.runs.iter(), &scan.ordinary, layers, context.now());
    let before = checkup::all_settings(&setup, &scan);
    let Some(days) = set else {
        Retention { layers: &before, expiring: &expiring(&before) }.show(context.console);
        return Ok(Exit::Done.or_failed(before.paused));
    };

    let file = settings::user_file(&context.claude_dir);
    let text = edit::with_period(&file, days).map_err(|error| Exit::Usage.because(error))?;
    if yes {
        user_files::replace(&file, |file| file.write_all(text.as_bytes()))?;
    }
    let after = Layers::read(&setup.folders, set).with_projects(&setup.folders, &scan.working_dirs);
    let change = Change { file: &file, days, before: before.period(), is_preview: !yes };
    Retention { layers: &after, expiring: &expiring(&after) }.show_change(context.console, &change);
    Ok(Exit::Done)
}
