//! Whether a transcript is a run, and whether a person took part in it.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::*;
use crate::model::evidence::Meaning;

fn class(bytes: impl AsRef<[u8]>) -> &'static str {
    let reading = reading(bytes);
    let shows = |meaning| reading.signs.iter().any(|(sign, _)| sign.meaning() == meaning);
    match reading.routine {
        None => "ordinary",
        _ if shows(Meaning::Engaged) => "engaged",
        _ if shows(Meaning::Damaged) => "damaged",
        _ => "auto",
    }
}

#[track_caller]
fn assert_after_kickoff(expected: &str, cases: &[&[String]]) {
    for lines in cases {
        assert_eq!(class(after_kickoff(lines)), expected, "{lines:#?}");
    }
}

#[test]
fn a_person_shows_in_many_ways() {
    let image = json!({"type": "image", "source": {}});
    let system = json!({"isMeta": true, "promptSource": "system"});
    assert_after_kickoff(
        "engaged",
        &[
            &[said(json!([image]))],
            &[said(format!("{REMINDER}\nwhy?"))],
            &[said(format!("{REMINDER}why?{REMINDER}"))],
            &[said("<system-reminder> what is this tag?")],
            &[said("<task-notification>x</task-notification> what is this?")],
            &[said("<unheard-of>x</unheard-of>")],
            &[said("<bash-input>ls</bash-input>")],
            &[said("<local-command-stdout>ok</local-command-stdout>")],
            &[said(KICKOFF)],
            &[queued(KICKOFF)],
            &[queued(Value::Null)],
            &[queued("go"), user("ready to go", system.clone())],
            &[queued("go"), queued("go"), user("go", system)],
            &[said(
                json!([{"type": "text", "text": "The app was quit while you were working"}, image]),
            )],
            &[said(format!(
                "The app was quit while you were working. {}",
                "Now do this. ".repeat(40)
            ))],
            &[said(format!("The app was quit while you were working.{REMINDER}Now do this."))],
            &[said("The app was quit while you were working.\nNow do this.")],
            &[said("I hit my usage limit while you were working, so save the notes.")],
            &[said("The app was quit while you were working. Please stop.")],
            &[said("[Request interrupted by user for tool use]")],
            &[user("and now this", json!({"interruptedByShutdown": true}))],
            &[
                queued("Weiter."),
                queued("Weiter."),
                user("Weiter.", json!({"hostSaysNotTyped": true})),
            ],
            &[user("hi", json!({"isMeta": true, "origin": {"kind": "channel"}}))],
            &[mid_turn("prompt", json!([image]))],
            &[mid_turn("a-new-mode", "hello")],
            &[result(json!({"toolUseResult": {"answers": {"Ship?": "No"}}}))],
            &[result(json!({"toolUseResult": {"userModified": true}}))],
            &[result(json!({"permissionDecision": {"source": "user_reject"}}))],
            &[result(json!({"holdsPersonsWords": true, "isSidechain": true}))],
            &[result(
                json!({"toolUseResult": "Error: The user doesn't want to proceed with this"}),
            )],
            &[said(json!([{"type": "tool_result"}, {"type": "text", "text": "yes, but gently"}]))],
            &[json!({"type": "system", "content": "<command-name>/model</command-name>"})
                .to_string()],
            &[r#"{"message":{"content":"cut \ud83d"}, "type" : "us\u0065r"}"#.into()],
        ],
    );
}

#[test]
fn the_machine_is_no_person() {
    let system = json!({"isMeta": true, "promptSource": "system"});
    let notice = "<task-notification>x</task-notification>\nRead the output file.";
    let peer = "<cross-session-message from=\"a\">hi</cross-session-message>";
    let resume = "I hit my usage limit while you were working, but it has reset now. Please \
                  continue from where you left off.";
    assert_after_kickoff(
        "auto",
        &[
            &[said(REMINDER), said(""), String::new(), " \r".into()],
            &[queued("check again"), user("check again", system.clone())],
            &[queued("Continue."), user("[NOT USER INPUT]\nContinue.", system)],
            &[queued(notice), user(notice, json!({"origin": {"kind": "task-notification"}}))],
            &[queued(notice), mid_turn("task-notification", notice)],
            &[said("<task-notification>x</task-notification>\nFull transcript available at: /x")],
            &[result(json!({"entrypoint": "a\nb", "origin": {"kind": "\"c\""}}))],
            &[queued(peer), mid_turn("prompt", peer)],
            &[said(format!("Another Claude session sent a message:\n{peer}"))],
            &[said("<ci-monitor-event>red</ci-monitor-event>")],
            &[queued(resume), user(resume, json!({"origin": {"kind": "human"}}))],
            &[said(format!("The app was quit while you were working.\n\nPlease continue from \
                            where you left off.{REMINDER}"))],
            &[queued("Weiter."), user("Weiter.", json!({"hostSaysNotTyped": true, "origin": {"kind": "human"}}))],
            &[result(json!({"toolUseResult": "User rejected tool use", "interruptedByShutdown": true}))],
            &[user("[Request interrupted by user]", json!({"interruptedByShutdown": true}))],
            &[user("do this", json!({"isSidechain": true}))],
            &[result(json!({"toolUseResult": [{"answers": 1}]})), result(json!({"toolUseResult": "x"}))],
            &[result(json!({"toolUseResult": {"userModified": false, "nested": {"answers": 1}}}))],
            &[result(json!({"permissionDecision": {"source": "user_temporary"}}))],
            &[said(json!([{"type": "tool_result"}, {"type": "text", "text": "Tool loaded."}]))],
            &[json!({"type": "api-request-blob", "message": {"role": "user", "content": "hi"}}).to_string()],
            &[json!({"type": "a-new-kind", "message": 1, "content": {}, "origin": "x"}).to_string()],
            &[r#"{"type":"user","message":{"content":[{"type":"tool_result","content":"\ud83d"}]},"toolUseResult":"\ud83d"}"#.into()],
        ],
    );
}

#[test]
fn a_line_that_could_hide_a_reply_is_damage() {
    let lines = [
        "[]",
        "null",
        r#"{"type":"user"}"#,
        r#"{"type":"user","message":{"content":7}}"#,
        r#"{"type":"user","isMeta":"no","message":{"content":"hi"}}"#,
        r#"{"type":"system","type":"user","message":{"content":"hi"}}"#,
        r#"{"type":"attachment","attachment":{"type":"queued_command"}}"#,
        r#"{"type":"assistant","message":{"content":"cut{"type":"user","message":{"content":"hi"}}"#,
        "{\"type\":\"assistant\",\"x\":\"\0\0\0\"}",
    ];
    lines.iter().for_each(|&line| assert_after_kickoff("damaged", &[&[line.into()]]));
}

#[test]
fn only_a_lone_kickoff_in_the_first_prompt_makes_a_run() {
    let human = |entrypoint| json!({"origin": {"kind": "human"}, "entrypoint": entrypoint});
    let refused = |entrypoint| {
        json!({"type": "system", "preventContinuation": true, "entrypoint": entrypoint}).to_string()
    };
    let cases = [
        (vec![said(format!("{REMINDER}\n{KICKOFF}\n{REMINDER}"))], "auto"),
        (vec![format!("\u{feff}{}\r", said(KICKOFF))], "auto"),
        (vec![said(REMINDER), user("hook", json!({"isMeta": true})), said(KICKOFF)], "auto"),
        (vec![said(KICKOFF), queued(KICKOFF)], "auto"),
        (vec![user(KICKOFF, human("claude-desktop-3p"))], "auto"),
        (vec![user(KICKOFF, human("cli"))], "ordinary"),
        (vec![said(format!("{KICKOFF} why?"))], "ordinary"),
        (vec![said(json!([{"type": "text", "text": KICKOFF}, {"type": "image"}]))], "ordinary"),
        (vec![said("hello"), said(KICKOFF)], "ordinary"),
        (vec![said("<scheduled-task name=\"\">")], "ordinary"),
        (vec![said("<scheduled-task name=\"r\" is in my logs")], "ordinary"),
        (vec![user("<scheduled-task name=\"r\"> is what?", human("claude-desktop"))], "ordinary"),
        (vec![user("so far", json!({"isCompactSummary": true})), said(KICKOFF)], "ordinary"),
        (vec![said("<scheduled-task>")], "ordinary"),
        (vec![said("<scheduled-tasks name=\"r\">")], "ordinary"),
        (vec![user(KICKOFF, json!({"isCompactSummary": true}))], "ordinary"),
        (vec![queued(KICKOFF)], "auto"),
        (vec![queued(KICKOFF), refused("sdk-cli")], "auto"),
        (vec![queued(KICKOFF), refused("cli")], "ordinary"),
        (vec![queued(KICKOFF), refused("claude-desktop"), queued("why?")], "engaged"),
        (vec![queued(KICKOFF), refused("claude-desktop"), said("why?")], "ordinary"),
        (vec![queued(KICKOFF), "{damaged".into()], "ordinary"),
        (vec![queued("hello"), queued(KICKOFF)], "ordinary"),
        (vec![queued("go on"), said(KICKOFF)], "engaged"),
        (vec![queued(Value::Null), queued(Value::Null), said(KICKOFF)], "engaged"),
        (vec![queued(Value::Null), queued(KICKOFF), said(KICKOFF)], "engaged"),
    ];
    for (lines, expected) in cases {
        assert_eq!(class(lines.join("\n")), expected, "{lines:#?}");
    }
}

#[test]
fn prompts_are_counted_once_each() {
    let lines = [
        queued("a"),
        said("a"),
        queued("b"),
        mid_turn("prompt", "b"),
        said("[Request interrupted by user]"),
    ];
    assert_eq!(reading(after_kickoff(&lines)).prompts, 2);
}

const SLEPT: &str =
    "My computer went to sleep while you were working. Please continue from where you left off.";
const COMPACTED: &str = "The context window filled up while you were working, so the conversation \
                         was compacted. Please continue from where you left off.";

/// The lines that the client writes for `/compact` with these arguments.
fn compact(arguments: &str) -> Vec<String> {
    let command = format!(
        "<command-name>/compact</command-name>\n <command-message>compact</command-message>\n <command-args>{arguments}</command-args>"
    );
    vec![
        queued(format!("/compact {arguments}").trim()),
        user("So far.", json!({"isCompactSummary": true})),
        user("<local-command-caveat>x</local-command-caveat>", json!({"isMeta": true})),
        said(command),
        said("<local-command-stdout>Compacted </local-command-stdout>"),
    ]
}

#[test]
fn the_apps_texts_for_resuming_are_no_person_if_they_match_word_for_word() {
    for text in [SLEPT, COMPACTED] {
        let human = json!({"origin": {"kind": "human"}});
        assert_after_kickoff("auto", &[&[queued(text), user(text, human)]]);
        assert_after_kickoff("engaged", &[&[said(format!("{text} And deploy."))]]);
    }
}

#[test]
fn only_a_bare_compact_directly_before_the_apps_text_is_the_apps() {
    let apps_text = || vec![queued(COMPACTED), said(COMPACTED)];
    let answer = json!({"type": "assistant", "message": {"content": "Done."}}).to_string();
    let cases = [
        ("the app's", [compact(""), apps_text()].concat(), "auto"),
        ("twice the app's", [compact(""), apps_text(), compact(""), apps_text()].concat(), "auto"),
        ("logged as typed", vec![said("/compact"), said(COMPACTED)], "auto"),
        ("with nothing after it", compact(""), "engaged"),
        ("with arguments", [compact("keep the plan"), apps_text()].concat(), "engaged"),
        ("before another text", [compact(""), vec![said(SLEPT)]].concat(), "engaged"),
        ("before an answer", [compact(""), vec![answer], apps_text()].concat(), "engaged"),
        ("a person's, then the app's", [compact(""), compact(""), apps_text()].concat(), "engaged"),
        ("after the app's text", [apps_text(), compact("")].concat(), "engaged"),
        (
            "with a shell's output between",
            [compact(""), vec![said("<bash-stdout>x</bash-stdout>")], apps_text()].concat(),
            "engaged",
        ),
    ];
    for (name, lines, expected) in cases {
        assert_eq!(class(after_kickoff(&lines)), expected, "{name}");
    }
}

#[test]
fn a_question_that_timed_out_with_no_answer_is_no_person() {
    let cases = [
        (json!({"answers": {}, "afkTimeoutMs": 60000}), "auto"),
        (json!({"answers": {"Ship?": "No"}, "afkTimeoutMs": 60000}), "engaged"),
        (json!({"answers": {}}), "engaged"),
    ];
    for (fields, expected) in cases {
        assert_after_kickoff(expected, &[&[result(json!({"toolUseResult": fields}))]]);
    }
}

#[test]
fn an_ordinary_session_is_not_read_past_its_first_prompt() {
    let mut source = io::Cursor::new(format!("{}\n{}", said("hello"), "{}\n".repeat(1 << 20)));
    read(&mut source, Speaker::Session, Detail::Evidence, &mut Vec::new()).unwrap();
    assert!(source.position() <= 8 << 10);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_damage_around_a_reply_hides_it(before: Vec<u8>, after: Vec<u8>, cut in 1..60usize, own_line: bool) {
        let start = after_kickoff(&[String::new()]);
        let reply = said("keep this");
        let gap: &[u8] = if own_line { b"\n" } else { b"" };
        let reply = &reply.as_bytes()[..if after.is_empty() { cut.min(reply.len()) } else { reply.len() }];
        prop_assert_ne!(class([start.as_bytes(), &before, gap, reply, gap, &after].concat()), "auto");
    }

    #[test]
    fn no_session_that_a_person_began_is_a_run(words in "[^<\\s]\\PC{0,40}", rest: Vec<u8>) {
        let start = format!("{}\n{}\n", said(format!("{words}{KICKOFF}")), said(KICKOFF));
        prop_assert_eq!(class([start.as_bytes(), &rest].concat()), "ordinary");
    }
}
