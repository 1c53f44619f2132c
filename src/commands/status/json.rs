//! `status --json`.

use std::collections::BTreeMap;

use serde_json::json;

use super::Status;
use crate::job::last_sweep::LastSweep;
use crate::model::evidence::Sign;
use crate::scan::cowork::pile::Pile;
use crate::scan::desktop::ScannedDataDir;
use crate::trash::contents::Entry;
use crate::ui::job_words::JobJson;
use crate::ui::json::{Json, Lazy};
use crate::ui::words;

impl Status<'_> {
    pub(super) fn add_to_json(&self, json: &mut Json) {
        let Status { context, scan, plan, health, .. } = self;
        let routine_policies: BTreeMap<_, _> = self
            .routines_with_sections()
            .into_iter()
            .map(|routine| (routine.name, &routine.policy))
            .collect();
        let data_dir = |(data_dir, cowork): (&ScannedDataDir, &Pile)| {
            json!({
            "path": words::path(&data_dir.path),
            "rows": data_dir.rows,
            "ghosts": self.ghosts_in(data_dir),
            "swept": data_dir.ours,
            "cowork_runs": cowork.runs,
            "cowork_bytes": cowork.bytes,
            })
        };
        let last_sweep = |last: &LastSweep| {
            json!({
            "at": words::instant(last.at),
            "result": last.result,
            "message": last.message,
            "put_off_since": last.put_off_since.map(words::instant),
            })
        };
        let in_trash = |is_counted: fn(&&Entry) -> bool| {
            let sizes = self.trash.restorable().filter(is_counted).map(|entry| entry.run.bytes);
            json!({"runs": sizes.clone().count(), "bytes": sizes.fold(0, u64::saturating_add)})
        };

        json.add("claude_dir", words::path(&context.folders.claude));
        json.add("config", context.config_file().as_deref().map(words::path));
        json.add("policy", plan.rules.general());
        json.add("routine_policies", routine_policies);
        json.add("app_running", self.app.is_some());
        json.add("app", self.app.as_ref().map(words::sighting));
        json.add("routines", plan.routines.len());
        json.add("runs", plan.verdicts().count());
        json.add("bytes", plan.verdicts().map(|verdict| verdict.run.bytes).sum::<u64>());
        json.add("to_sweep", plan.due().count());
        json.add("to_sweep_bytes", plan.due().map(|(run, _)| run.bytes).sum::<u64>());
        json.add("protected", plan.kept().count());
        json.add("ordinary", scan.ordinary.len());
        json.add("ordinary_bytes", self.ordinary_bytes);
        json.add("marker_not_run", scan.ordinary_with(Sign::MarkerInOwnPrompt).count());
        json.add("desktop_dirs", Lazy(scan.data_dirs.iter().zip(&self.cowork).map(data_dir)));
        json.add("worktrees", Lazy(self.worktrees.iter().map(|path| words::path(path))));
        json.add("lingering", self.lingering());
        json.add("trash", in_trash(|_| true));
        json.add("archive", in_trash(|entry| entry.is_archived()));
        json.add("job", health.job.as_ref().and_then(JobJson::of));
        self.findings.add_failing_to_json(json);
        json.add("waiting", health.has_waiter);
        json.add("last_sweep", health.last_sweep.as_ref().map(last_sweep));
        self.findings.add_to_json(json, context.console);
    }
}
