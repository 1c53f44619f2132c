//! `retention`.

use anyhow::Result;

use super::context::{Context, Setup};
use crate::execute::setting;
use crate::exit::Exit;
use crate::plan::policy::Rules;
use crate::report::retention::{Change, Retention};
use crate::retention::expiry;
use crate::retention::settings::{self, Layers};

pub fn run(context: &Context, set: Option<u32>, yes: bool) -> Result<Exit> {
    let setup = Setup { folders: context.folders()?, rules: Rules::default(), has_config: false };
    let (scan, _) = context.scan(&setup)?;
    let expiring =
        |layers| expiry::expiring(scan.runs.iter(), &scan.ordinary, layers, context.now());
    let set_command = context.command("retention --set", &[]);
    let before = Layers::read(&setup.folders, &scan.working_dirs, None);
    let Some(days) = set else {
        Retention { layers: &before, expiring: &expiring(&before) }
            .show(context.console, &set_command);
        return Ok(Exit::Done.or_failed(before.paused));
    };

    let file = settings::user_file(&context.claude_dir);
    let text = setting::with_period(&file, days).map_err(|error| Exit::Usage.because(error))?;
    if yes {
        setting::replace(&file, &text)?;
    }
    let after = Layers::read(&setup.folders, &scan.working_dirs, set);
    let change = Change { file: &file, days, before: before.period(), is_preview: !yes };
    Retention { layers: &after, expiring: &expiring(&after) }.show_change(
        context.console,
        &change,
        &set_command,
    );
    Ok(Exit::Done)
}
