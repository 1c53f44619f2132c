//! The promises, for any runs and any policy.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use jiff::SignedDuration;
use jiff::tz::TimeZone;
use proptest::collection::vec;
use proptest::option::of;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::policy::Settings;
use super::*;
use crate::model::evidence::{Evidence, Sign};
use crate::model::figures::{Figures, Outcome};
use crate::model::run::{FileKind, Root, RunFile, RunKind};
use crate::sys::files::Stamp;

const ROUTINES: [&str; 3] = ["hourly", "nightly-a", "nightly-b"];
const PATTERNS: [&str; 5] = ["hourly", "nightly-*", "*-[!a]", "id1", "*"];

fn now() -> Timestamp {
    "2027-01-02T12:00:00Z".parse().unwrap()
}

fn run(id: String, routine: &str, time: Timestamp, signs: &[Sign]) -> Run {
    let path: Arc<Path> = Path::new(&id).into();
    Run {
        evidence: signs.iter().map(|&sign| Evidence::new(sign, &path)).collect(),
        files: vec![RunFile::new(
            path,
            Root::Claude,
            FileKind::Transcript,
            Stamp { len: 1, modified: time },
        )],
        display_names: Arc::default(),
        id,
        other_ids: Vec::new(),
        main_transcript: None,
        linked_ids: Vec::new(),
        desktop_id: None,
        routine: routine.to_owned(),
        task: None,
        bytes: 1,
        kind: RunKind::Transcribed,
        source: Source::Code,
        modified: time,
        last_message: time,
        active: time,
        figures: Figures::at(time),
        is_task_finished: false,
        human_replies: 0,
        unknown_tag: None,
        worktrees: Vec::new(),
    }
}

fn runs() -> impl Strategy<Value = Vec<Run>> {
    use Sign::*;
    let signs = [
        Process,
        Reply,
        Pinned,
        MissingTranscript,
        DamagedLine,
        UnreadableFile,
        Restored,
        NoDataDir,
        OwnPrompt,
        Output,
    ];
    let minutes_old = prop_oneof![-30..60i64, 0..20_000i64];
    let one = (select(&ROUTINES[..]), minutes_old, vec(select(signs.to_vec()), 0..2), 0..6, 0..3);
    vec(one, 0..40).prop_map(|all| {
        let build =
            |(index, (routine, minutes, signs, kind, source)): (usize, (_, _, Vec<_>, _, _))| {
                let mut run = run(
                    format!("id{index}"),
                    routine,
                    now() - SignedDuration::from_mins(minutes),
                    &signs,
                );
                if source == 0 {
                    run.source = Source::Cowork;
                }
                match kind {
                    0 => run.kind = RunKind::Ghost,
                    1 | 2 => run.figures.outcome = Outcome::Failed,
                    3 => run.is_task_finished = true,
                    4 => run.figures.ran_at -= SignedDuration::from_hours(50),
                    _ => {}
                }
                run
            };
        all.into_iter().enumerate().map(build).collect()
    })
}

fn settings() -> impl Strategy<Value = Settings> {
    let counts = (of(0..5usize), of(0..4usize), of(0..3usize));
    let switches = proptest::array::uniform6(of(any::<bool>()));
    let whitelist = vec(select(&PATTERNS[..4]).prop_map(String::from), 0..2);
    (counts, of(0.0..5.0), of(0.0..40.0), switches, whitelist).prop_map(
        |(counts, days, minutes, switches, whitelist)| Settings {
            keep: counts.0,
            keep_daily: counts.1,
            keep_failed: counts.2,
            older_than_days: days,
            live_window_minutes: minutes,
            include_engaged: switches[0],
            include_unreadable: switches[1],
            include_restored: switches[2],
            include_unlinked: switches[3],
            include_cowork: switches[4],
            include_outputs: switches[5],
            keep_weekly: counts.1.map(|days| days / 2),
            keep_monthly: counts.2,
            finished_tasks_days: days.map(|days| days * 2.0),
            whitelist,
            ..Settings::default()
        },
    )
}

fn rules() -> impl Strategy<Value = Rules> {
    let sections = vec((select(&PATTERNS[..]).prop_map(String::from), settings()), 0..3);
    let routine = vec(select(&ROUTINES[..]).prop_map(String::from), 0..3);
    (settings(), settings(), sections, routine).prop_map(|(flags, config, sections, routines)| {
        Rules { flags, config, sections, routines, ..Rules::default() }
    })
}

fn swept(runs: &[Run], rules: &Rules, now: Timestamp, zone: TimeZone) -> BTreeSet<String> {
    let plan = plan(runs, rules, Vec::new(), &now.to_zoned_datetime(zone)).unwrap();
    plan.due().map(|(run, _)| run.id.clone()).collect()
}

/// Makes one setting keep more, if it is set or is off by default.
fn tighten(settings: &mut Settings, which: usize) {
    match which {
        0 => settings.keep = settings.keep.map(|value| value + 1),
        1 => settings.keep_daily = settings.keep_daily.map(|value| value + 1),
        2 => settings.keep_failed = settings.keep_failed.map(|value| value + 1),
        3 => settings.older_than_days = settings.older_than_days.map(|value| value + 1.5),
        4 => settings.live_window_minutes = settings.live_window_minutes.map(|value| value + 20.0),
        5 => settings.include_engaged = Some(false),
        6 => settings.include_unreadable = Some(false),
        7 => settings.include_restored = Some(false),
        8 => settings.keep_weekly = settings.keep_weekly.map(|value| value + 1),
        9 => settings.keep_monthly = settings.keep_monthly.map(|value| value + 1),
        10 => settings.finished_tasks_days = settings.finished_tasks_days.map(|value| value + 1.5),
        11 => settings.include_cowork = Some(false),
        12 => settings.include_outputs = Some(false),
        13 => settings.include_unlinked = Some(false),
        _ => settings.whitelist.push("id2".into()),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_policy_plans_a_protected_run(runs in runs(), rules in rules()) {
        let plan = plan(&runs, &rules, Vec::new(), &now().to_zoned_datetime(TimeZone::UTC)).unwrap();
        for (run, policy) in plan.due() {
            let has = |sign| run.evidence.iter().any(|evidence| evidence.sign == sign);
            prop_assert!(![Sign::Process, Sign::Pinned, Sign::MissingTranscript, Sign::UnreadableFile, Sign::OwnPrompt].into_iter().any(has));
            prop_assert!(policy.include_engaged || !has(Sign::Reply));
            prop_assert!(policy.include_unreadable || !has(Sign::DamagedLine));
            prop_assert!(policy.include_unlinked || !has(Sign::NoDataDir));
            prop_assert!(policy.include_cowork || run.source == Source::Code);
            prop_assert!(policy.include_outputs || !has(Sign::Output));
            prop_assert!(policy.include_restored || !has(Sign::Restored));
            prop_assert!(now().duration_since(run.active).as_secs_f64() >= policy.live_window_minutes * 60.0);
            prop_assert!(rules.routines.is_empty() || rules.routines.contains(&run.routine));
            for entry in rules.flags.whitelist.iter().chain(&rules.config.whitelist) {
                let listed = match entry.as_str() {
                    "nightly-*" => run.routine != "hourly",
                    "*-[!a]" => run.routine == "nightly-b",
                    exact => run.routine == exact || run.id.starts_with(exact),
                };
                prop_assert!(!listed);
            }
        }
    }

    #[test]
    fn tightening_a_setting_never_sweeps_more(runs in runs(), rules in rules(), layer in 0..5usize, which in 0..15usize) {
        let mut tighter = rules.clone();
        let mut layers: Vec<_> = tighter.sections.iter_mut().map(|section| &mut section.1).collect();
        layers.extend([&mut tighter.flags, &mut tighter.config]);
        let count = layers.len();
        tighten(layers[layer % count], which);
        let sweep = |rules| swept(&runs, rules, now(), TimeZone::UTC);
        prop_assert!(sweep(&tighter).is_subset(&sweep(&rules)));
    }

    #[test]
    fn keep_rules_together_keep_what_each_keeps_alone(runs in runs(), keep in 0..4usize, daily in 0..4usize, failed in 0..4usize) {
        let sweep = |keep, daily, failed| {
            let flags = Settings { keep: Some(keep), keep_daily: Some(daily), keep_failed: Some(failed), ..Settings::default() };
            swept(&runs, &Rules { flags, ..Rules::default() }, now(), TimeZone::UTC)
        };
        prop_assert_eq!(sweep(keep, daily, failed), &(&sweep(keep, 0, 0) & &sweep(0, daily, 0)) & &sweep(0, 0, failed));
    }

    #[test]
    fn coworks_runs_change_no_other_runs_verdict(runs in runs(), rules in rules()) {
        let code: Vec<_> = runs.iter().filter(|run| run.source == Source::Code).cloned().collect();
        let mut among_all = swept(&runs, &rules, now(), TimeZone::UTC);
        among_all.retain(|id| code.iter().any(|run| run.id == *id));
        prop_assert_eq!(among_all, swept(&code, &rules, now(), TimeZone::UTC));
    }

    #[test]
    fn a_second_sweep_takes_nothing(runs in runs(), rules in rules()) {
        let first = swept(&runs, &rules, now(), TimeZone::UTC);
        let left: Vec<_> = runs.into_iter().filter(|run| !first.contains(&run.id)).collect();
        prop_assert!(swept(&left, &rules, now(), TimeZone::UTC).is_empty());
    }
}

#[test]
fn days_follow_the_zone_through_clock_changes() {
    let new_york = "EST5EDT,M3.2.0,M11.1.0";
    // The zone, the first of 72 hourly runs, and the runs that three days keep, in UTC.
    let cases = [
        ("UTC0", "2026-03-07T12:00Z", ["03-08T23", "03-09T23", "03-10T11"]),
        (new_york, "2026-03-06T12:00Z", ["03-08T04", "03-09T03", "03-09T11"]),
        (new_york, "2026-10-30T12:00Z", ["11-01T03", "11-02T04", "11-02T11"]),
        ("<+1245>-12:45", "2026-06-01T00:00Z", ["06-02T11", "06-03T11", "06-03T23"]),
    ];
    let flags = Settings { keep: Some(0), keep_daily: Some(3), ..Settings::default() };
    let rules = Rules { flags, ..Rules::default() };
    for (zone, first, expected) in cases {
        let times = (0..72)
            .map(|hour| first.parse::<Timestamp>().unwrap() + SignedDuration::from_hours(hour));
        let runs: Vec<_> =
            times.map(|time| run(time.strftime("%m-%dT%H").to_string(), "r", time, &[])).collect();
        let swept = swept(&runs, &rules, now(), TimeZone::posix(zone).unwrap());
        let kept: Vec<_> =
            runs.iter().map(|run| &run.id).filter(|id| !swept.contains(*id)).collect();
        assert_eq!(kept, expected, "{zone} {first}");
    }
}
