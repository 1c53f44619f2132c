//! `retention`.

use anyhow::Result;
use jiff::Timestamp;
use serde_json::json;

use super::context::{Context, Setup};
use crate::execute::setting;
use crate::exit::Exit;
use crate::plan::policy::Rules;
use crate::report::{self, retention};
use crate::retention::expiry;
use crate::retention::settings::{self, Layer, Layers, PERIOD_KEY};

pub fn run(context: &Context, set: Option<u32>, yes: bool) -> Result<Exit> {
    let (console, now) = (context.console, Timestamp::now());
    let setup = Setup { folders: context.folders()?, rules: Rules::default(), has_config: false };
    let (scan, _) = context.scan(&setup)?;
    let file = settings::user_file(&context.claude_dir);
    let mut layers = Layers::read(&setup.folders, &scan.working_dirs, None);
    let before = layers.period();
    if let Some(days) = set {
        setting::with_period(&file, days).map_err(|error| Exit::Usage.because(error))?;
        if yes {
            setting::set_period(&file, days)?;
        }
        layers = Layers::read(&setup.folders, &scan.working_dirs, set);
    }
    let expiring = expiry::expiring(scan.runs.iter(), &scan.ordinary, &layers, now);
    let mut document = retention::document(&layers, &expiring);

    let Some(days) = set else {
        console.document(&document);
        retention::show(console, &layers, &expiring, now);
        if !expiring.is_empty() && matches!(before.layer, Layer::Default | Layer::User) {
            console.suggest(
                "To keep them longer",
                &context.command(
                    "retention --set",
                    &[before.days.saturating_mul(2).max(365).to_string()],
                ),
            );
        }
        report::sweep::problems(console, &layers.problems);
        return Ok(Exit::Done.or_failed(layers.paused));
    };
    let winner = layers.period();
    let overridden = winner.layer != Layer::User;
    document["set"] =
        json!({ "days": days, "previous_days": before.days, "overridden": overridden });
    document["dry_run"] = json!(!yes);
    console.document(&document);
    let verb = if yes { "Set" } else { "Would set" };
    console.say(format_args!(
        "{verb} {PERIOD_KEY} to {days} in {}. The period was {}.",
        file.display(),
        retention::period(&before)
    ));
    if overridden {
        console.say(format_args!("Another layer overrides it: {}.", retention::period(&winner)));
    }
    console.blank();
    retention::show(console, &layers, &expiring, now);
    if !yes {
        console.blank();
        console.say("This was a dry run.");
        console
            .suggest("To set it", &context.command(&format!("retention --set {days} --yes"), &[]));
    }
    report::sweep::problems(console, &layers.problems);
    Ok(Exit::Done)
}
