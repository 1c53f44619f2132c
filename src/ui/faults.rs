//! Faults in words: what is the matter, and what to do about it.

use super::console::Console;
use super::words::{self, HOW_TO_QUIT, count};
use super::{job_words, notes, reasons};
use crate::job::fault::{Fault, Fix};
use crate::job::format_change::IN_A_ROW;
use crate::job::installed::InstalledJob;
use crate::job::stuck_pile::STUCK_RUNS;
use crate::plan::unmatched::UnmatchedName;

/// The cause, followed by the fix.
pub fn sentence(console: &Console, fault: &Fault) -> String {
    let mut sentences = vec![cause(fault), fix(console, fault.fix())];
    sentences.extend(system_advice(fault).map(String::from));
    sentences.join(" ")
}

/// The setting of the system that may be behind a fault, and that only the user can change.
fn system_advice(fault: &Fault) -> Option<&'static str> {
    match fault {
        Fault::JobLost(InstalledJob { scheduler, .. })
        | Fault::JobCannotStart(scheduler)
        | Fault::JobSilent { scheduler, .. } => job_words::scheduler_advice(*scheduler),
        Fault::PutOff { notifies_on_mac: true, .. } => Some(job_words::SCRIPT_EDITOR),
        _ => None,
    }
}

pub fn cause(fault: &Fault) -> String {
    match fault {
        Fault::Unreadable(problems) => format!(
            "{} cannot be read, which can hold runs back ({}).",
            count(problems.len(), "file"),
            problems[0]
        ),
        Fault::Unwritable(problem) => {
            format!("No sweep can write in {}: {}.", problem.path.display(), problem.cause)
        }
        Fault::SweepFailed(failure) => {
            let routines: Vec<_> = failure.scope.routines.iter().map(String::as_str).collect();
            let of = if routines.is_empty() { "" } else { " of " };
            let message = failure.message.trim_end_matches('.');
            format!("The last sweep{of}{} failed: {message}.", routines.join(" and "))
        }
        Fault::JobLost(job) => format!(
            "The job was installed with {}, but has been removed or switched off there.",
            job.scheduler
        ),
        Fault::JobCannotStart(scheduler) => {
            format!("The job is installed, but {scheduler} cannot start it.")
        }
        Fault::JobUnconfirmed { scheduler, cause } => format!(
            "The job was installed with {scheduler}, which cannot be asked about it: {}.",
            cause.trim_end_matches(['.', ':', ' '])
        ),
        Fault::JobBinaryGone => "The job's binary is gone.".to_owned(),
        Fault::JobSilent { days, .. } => {
            format!("There has been no sign of the job for {days} days.")
        }
        Fault::JobDetailsLost => "A scheduler has a job for this Claude folder, but its details \
                                  are lost, so nothing shows whether it works."
            .to_owned(),
        Fault::CronLineSilent { days } => {
            format!("The sweep in your crontab has not run for {days} days.")
        }
        Fault::PutOff { days, .. } => {
            format!("Sweeps have been put off for {days} days, as the desktop app has not quit.")
        }
        Fault::KickoffsNotRecognised => format!(
            "The newest {IN_A_ROW} sessions that look like runs are not recognised, so no such \
             run is swept."
        ),
        Fault::UnknownTag(tag) => format!(
            "The newest {IN_A_ROW} runs all have a prompt that begins with <{tag}>. It counts as \
             your reply, so no such run is swept."
        ),
        Fault::NearMiss(name) => near_miss(name),
        Fault::PileStuck { routine, source, evidence } => format!(
            "The runs of {} pile up, because the newest {STUCK_RUNS} are all held back. In the \
             latest, {}.",
            words::routine(routine, *source),
            reasons::cause(evidence)
        ),
        Fault::NoDataDir { runs } => format!(
            "{} from the desktop app held back: no data dir that was found knows the task, so a \
             pin could not be seen.",
            count(*runs, "run")
        ),
    }
}

fn fix(console: &Console, fix: Fix) -> String {
    match fix {
        Fix::MendFile => "Mend it, or move it away if it is a leftover.".to_owned(),
        Fix::GrantAccess => "Give yourself the right to read it. On macOS, routine-sweeper and \
                             your terminal may need Full Disk Access, in System Settings > \
                             Privacy & Security."
            .to_owned(),
        Fix::CheckScheduler => "Mend that, or ask the machine's administrator. Until then, \
                                nothing shows that the job will run."
            .to_owned(),
        Fix::MakeWritable => {
            "Free some disk space, or give yourself the right to write there.".to_owned()
        }
        Fix::SweepAgain => {
            "Once that is mended, the next sweep --yes clears this fault.".to_owned()
        }
        Fix::Install => format!("Run {} again.", install_command(console, None)),
        Fix::InstallOrRemove(job) => format!(
            "Run {} again, or schedule remove --yes if you no longer want it.",
            install_command(console, job)
        ),
        Fix::CheckCron => "Check that cron is running, and that the line names the program's full \
                           path."
            .to_owned(),
        Fix::QuitApp => format!("A sweep is waiting now, and needs only a moment. {HOW_TO_QUIT}"),
        Fix::QuitAppAndSweep => format!(
            "No sweep is waiting now. Quit the app, then run {}.",
            console.command("sweep --yes")
        ),
        Fix::Upgrade => {
            "Claude's format may have changed; look for a newer routine-sweeper.".to_owned()
        }
        Fix::LiftDoubt(sign) => notes::way_out_of_doubt(sign).to_owned(),
        Fix::CorrectName => "Correct the name, or remove it.".to_owned(),
        Fix::NameDataDir => "Name the app's data dir with --desktop-dir, also when you install \
                             the job. If the app is gone, set include_unlinked \
                             (--include-unlinked)."
            .to_owned(),
    }
}

/// The command that installs a job again. It needs flags only for a lost job whose `job.json` does
/// not name its Claude folder, since nothing shows that those options are this folder's.
fn install_command(console: &Console, lost: Option<&InstalledJob>) -> String {
    let flags = lost.filter(|job| job.claude_dir.is_none()).map(job_words::flags);
    console.command_with("schedule install --yes", &flags.unwrap_or_default())
}

fn near_miss(name: &UnmatchedName) -> String {
    let near: Vec<_> = name.near.iter().map(|name| words::name(name)).collect();
    format!(
        "{} Did you mean \"{}\"? Until that is clear, no run of {} is swept.",
        notes::matches_no_routine(name),
        near.first().map_or("", String::as_str),
        if near.len() == 1 { "it".to_owned() } else { words::some_of(&near, "routine") },
    )
}
