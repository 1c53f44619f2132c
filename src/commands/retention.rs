//! `retention`.

use anyhow::Result;

use super::checkup;
use super::context::Context;
use super::setup::Setup;
use crate::scan::cleanup::settings::{self, Layers};
use crate::scan::cleanup::{edit, expiry};
use crate::sys::exit::Exit;
use crate::sys::user_files;
use crate::ui::retention::{Change, Retention};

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
