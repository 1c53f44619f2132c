//! How the routine's own work ended, when, and what it said.

use serde_json::json;

use super::*;

const NOTIFICATION: &str = "<task-notification>x</task-notification>";
const REPORT: &str = "The checkout tests fail.";

fn message(id: &str, block: Value, stop: Option<&str>) -> String {
    let message = json!({"id": id, "content": [block], "stop_reason": stop});
    json!({"type": "assistant", "message": message}).to_string()
}

fn text(id: &str, text: &str, stop: Option<&str>) -> String {
    message(id, json!({"type": "text", "text": text}), stop)
}

fn answer(words: &str) -> String {
    text(words.get(..20).unwrap_or(words), words, Some("end_turn"))
}

fn thought(id: &str) -> String {
    message(id, json!({"type": "thinking", "thinking": "Hm."}), Some("end_turn"))
}

fn call(id: &str) -> String {
    message(id, json!({"type": "tool_use"}), None)
}

fn outage() -> String {
    let message =
        json!({"model": "<synthetic>", "content": "API Error: 529, the servers are overloaded"});
    json!({"type": "assistant", "isApiErrorMessage": true, "error": "server_error", "message": message})
        .to_string()
}

fn note(text: &str) -> String {
    user(text, json!({"isMeta": true}))
}

fn interruption() -> String {
    said("[Request interrupted by user]")
}

fn ok() -> String {
    result(json!({}))
}

fn report_from(transcript: &str, offset: u64) -> Conversation {
    read_text(io::Cursor::new(transcript), Extent::Report { offset }, Conversation::default())
        .unwrap()
}

/// The outcome, the answer and the summary, which must be the same from the report's offset.
#[track_caller]
fn assert_ending(name: &str, lines: &[String], outcome: Outcome, answer: &str, summary: &str) {
    let transcript = after_kickoff(lines);
    let reading = reading(&transcript);
    assert_eq!(reading.outcome(), outcome, "{name}");
    for offset in [0, reading.report_offset.unwrap_or(0)] {
        let report = report_from(&transcript, offset);
        assert_eq!(report.answer().unwrap_or_default(), answer, "{name}, from {offset}");
        assert_eq!(report.summary().unwrap_or_default(), summary, "{name}, from {offset}");
    }
}

#[test]
fn nothing_that_a_person_does_afterwards_changes_a_report() {
    let command =
        || said("<command-message>review</command-message><command-name>/review</command-name>");
    let filler = json!({"type": "assistant", "message": {"model": "<synthetic>", "content": "No response."}});
    let longer = || answer("You are welcome, and here is an answer longer than the report.");
    let cases = [
        ("thanks", vec![said("Thanks."), longer()]),
        ("a follow-up that is interrupted", vec![said("Dig in."), call("c"), interruption()]),
        ("a follow-up that fails", vec![said("Dig in."), outage()]),
        ("a notification after a reply", vec![said("Go."), longer(), said(NOTIFICATION), outage()]),
        (
            "a command",
            vec![note("<local-command-caveat>"), said("<command-name>/rename</command-name>")],
        ),
        ("a skill", vec![command(), note("Review it."), longer()]),
        ("a skill that is interrupted", vec![command(), note("Review it."), interruption()]),
        (
            "a shell escape",
            vec![said("<bash-input>ls</bash-input>"), said("<bash-stdout>"), longer()],
        ),
        ("a prompt logged as an attachment", vec![mid_turn("prompt", "Why?"), longer()]),
        ("a quoted kickoff", vec![said(KICKOFF), longer()]),
        ("a resume", vec![note("Continue from where you left off."), filler.to_string()]),
        (
            "an unanswered prompt",
            vec![said("Go."), call("c"), result(json!({"toolDenialUnanswered": 1}))],
        ),
    ];
    for (name, after) in cases {
        let lines = [vec![answer(REPORT)], after].concat();
        assert_ending(name, &lines, Outcome::Finished, REPORT, REPORT);
        assert!(!reading(after_kickoff(&lines)).is_interrupted, "{name}");
    }
}

#[test]
fn turns_that_a_machine_began_add_to_the_answer() {
    let tick = user("Check again.", json!({"isMeta": true, "promptSource": "system"}));
    let cases = [
        ("a notification", vec![said(NOTIFICATION)]),
        ("a notification as an attachment", vec![mid_turn("task-notification", NOTIFICATION)]),
        ("a Stop hook", vec![note("Stop hook feedback: lint")]),
        ("a note", vec![note("Anything else?")]),
        ("a timer", vec![tick]),
        (
            "one after a command",
            vec![said("<command-name>/rename</command-name>"), said(NOTIFICATION)],
        ),
    ];
    for (name, between) in cases {
        let lines = [vec![answer(REPORT)], between, vec![answer("Done.")]].concat();
        assert_ending(name, &lines, Outcome::Finished, &format!("{REPORT}\n\nDone."), REPORT);
    }
}

#[test]
fn the_last_turn_of_the_own_work_decides_the_outcome() {
    use Outcome::{CutOff, Failed, Finished};
    let error = "API Error: 529, the servers are overloaded";
    let both = |a: &str, b: &str| format!("{a}\n\n{b}");
    let limited = || text("a", "The check", Some("max_tokens"));
    let rest = || answer("out tests fail.");
    let talk = || text("a", REPORT, None);
    let ends_turn = || result(json!({"toolEndsTurn": true}));
    let unanswered = || result(json!({"toolDenialUnanswered": "stream-closed"}));
    let model = said("<command-name>/model</command-name>");
    let output = said("<local-command-stdout>Set</local-command-stdout>");
    let cases = [
        ("no answer", vec![], CutOff, "", ""),
        ("a call", vec![talk(), call("a")], CutOff, REPORT, ""),
        ("a result", vec![talk(), call("a"), ok()], CutOff, REPORT, ""),
        (
            "talk, then an answer",
            vec![talk(), call("a"), ok(), answer("Done.")],
            Finished,
            "Done.",
            "Done.",
        ),
        (
            "a text that stopped for a tool",
            vec![text("a", REPORT, Some("tool_use"))],
            CutOff,
            REPORT,
            REPORT,
        ),
        ("a thought", vec![call("a"), ok(), thought("b")], CutOff, "", ""),
        ("a blank text", vec![call("a"), ok(), answer("\n\n")], CutOff, "", ""),
        (
            "a thought and two texts",
            vec![thought("a"), talk(), text("a", "More.", None)],
            Finished,
            &format!("{REPORT}\nMore."),
            REPORT,
        ),
        (
            "a tool that ends the turn",
            vec![talk(), call("a"), ends_turn(), ok()],
            Finished,
            REPORT,
            REPORT,
        ),
        ("the output limit", vec![limited(), note("Go on.")], CutOff, "The check", "The check"),
        (
            "past the output limit",
            vec![limited(), note("Go on."), thought("b"), text("b", "out tests fail.", None)],
            Finished,
            REPORT,
            REPORT,
        ),
        ("past the limit with no note", vec![limited(), rest()], Finished, REPORT, REPORT),
        ("an error", vec![talk(), outage()], Failed, error, error),
        (
            "an error, then a reply",
            vec![outage(), said("Again."), answer(REPORT)],
            Failed,
            error,
            error,
        ),
        (
            "a report, then an error",
            vec![answer(REPORT), said(NOTIFICATION), outage()],
            Failed,
            &both(REPORT, error),
            error,
        ),
        (
            "an error, then a report",
            vec![outage(), said(NOTIFICATION), answer(REPORT)],
            Finished,
            &both(error, REPORT),
            REPORT,
        ),
        (
            "an unanswered notification",
            vec![answer(REPORT), said(NOTIFICATION)],
            CutOff,
            REPORT,
            REPORT,
        ),
        (
            "an unanswered Stop hook",
            vec![answer(REPORT), note("Stop hook feedback: lint")],
            CutOff,
            REPORT,
            REPORT,
        ),
        (
            "an unanswered prompt",
            vec![call("a"), unanswered(), answer(REPORT), said("Again."), answer("Done.")],
            Failed,
            REPORT,
            REPORT,
        ),
        ("stopped at an unanswered prompt", vec![call("a"), unanswered()], Failed, "", ""),
        (
            "a remark on the way",
            vec![call("a"), ok(), mid_turn("prompt", "Skip it."), answer(REPORT)],
            Finished,
            REPORT,
            REPORT,
        ),
        (
            "a command on the way",
            vec![call("a"), ok(), model, output, answer(REPORT)],
            Finished,
            REPORT,
            REPORT,
        ),
        ("interrupted in a text", vec![talk(), interruption()], CutOff, REPORT, REPORT),
    ];
    for (name, lines, outcome, answer, summary) in cases {
        assert_ending(name, &lines, outcome, answer, summary);
    }
}

#[test]
fn only_a_person_who_stops_the_own_work_interrupts_it() {
    let refusal = || result(json!({"permissionDecision": {"source": "user_reject"}}));
    let shutdown = user("[Request interrupted by user]", json!({"interruptedByShutdown": true}));
    let cases = [
        ("an interruption", vec![call("a"), interruption()], true),
        ("one before a reply", vec![call("a"), interruption(), said("No."), answer("Fine.")], true),
        ("a refusal", vec![call("a"), refusal()], true),
        ("a refusal that the model gets past", vec![call("a"), refusal(), outage()], false),
        ("a shutdown", vec![call("a"), shutdown], false),
        ("a reply after a crash", vec![call("a"), said("Go on."), interruption()], false),
    ];
    for (name, lines, expected) in cases {
        assert_eq!(reading(after_kickoff(&lines)).is_interrupted, expected, "{name}");
    }
}

#[test]
fn the_time_is_that_of_the_last_line_of_the_own_work() {
    let refusal = result(json!({"permissionDecision": {"source": "user_reject"}}));
    let cases = [
        ("a reply", vec![answer(REPORT), said("Thanks."), answer("Welcome.")], 1),
        ("a notification", vec![answer(REPORT), said(NOTIFICATION), answer("Done.")], 3),
        (
            "a remark on the way",
            vec![call("a"), mid_turn("prompt", "Hi."), ok(), answer(REPORT)],
            4,
        ),
        ("a late refusal", vec![call("a"), refusal, interruption()], 1),
        ("a resume", vec![answer(REPORT), note("Continue from where you left off.")], 1),
    ];
    let day = |number: usize| format!("2026-01-0{number}T00:00:00Z");
    for (name, lines, expected) in cases {
        let dated = |(line, number): (&String, usize)| {
            line.replacen('{', &format!(r#"{{"timestamp":"{}","#, day(number)), 1)
        };
        let lines: Vec<_> = lines.iter().zip(1..).map(dated).collect();
        let ended = reading(after_kickoff(&lines)).own_work_ended;
        assert_eq!(ended, day(expected).parse().ok(), "{name}");
    }
}

#[test]
fn no_amount_of_talk_crowds_out_the_report() {
    let talk = |id| vec![text(id, &"é".repeat(TEXT_LIMIT / 3), None), call(id), ok()];
    let lines = [talk("a"), talk("b"), talk("c"), vec![answer(REPORT)]].concat();
    let report = report_from(&after_kickoff(&lines), 0);
    assert!(report.is_cut);
    assert_eq!(report.answer().as_deref(), Some(REPORT));
    let kept = report.passages.iter().filter(|passage| passage.role == Role::Talk);
    assert!(kept.map(|passage| passage.text.len()).sum::<usize>() <= TEXT_LIMIT);
}

#[test]
fn the_recorded_endings_are_read_as_they_were_produced() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/endings");
    let file = |name: String| std::fs::read_to_string(folder.join(name)).unwrap();
    let transcript =
        |id: &Value| file(format!("projects/-home-dev-proj/{}.jsonl", id.as_str().unwrap()));
    let truths: Value = serde_json::from_str(&file("truth.json".into())).unwrap();
    for (name, truth) in truths.as_object().unwrap() {
        let Some(finished) = truth["finished"].as_bool() else { continue };
        let transcript = transcript(&truth["session_id"]);
        assert_eq!(reading(&transcript).outcome() == Outcome::Finished, finished, "{name}");
        let report = report_from(&transcript, 0);
        let is_said = report.passages.iter().any(|passage| passage.text.contains("41c2"));
        assert_eq!(is_said, !truth["report"].is_null(), "{name}");
        if truth["report"] == "answer" {
            let expected = "The checkout tests fail since commit 41c2.";
            assert_eq!(report.summary().as_deref(), Some(expected), "{name}");
        }
    }
    let kickoff = |field| reading(transcript(&truths["fork"][field])).kickoff_uuid.unwrap();
    assert_eq!(kickoff("session_id"), kickoff("parent_id"));
}
