//! Picks the line of an answer that stands for it in a list.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

/// The most characters in a summary.
const LONGEST: usize = 500;

/// The first line that is no heading or rule, without markup. With no such line, the first heading.
pub fn first_line(answer: &str) -> Option<String> {
    let extensions =
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    let mut first_heading = None;
    let mut line = String::new();
    for event in Parser::new_ext(answer, extensions) {
        match event {
            Event::Text(text) | Event::Code(text) | Event::Html(text) | Event::InlineHtml(text) => {
                line.push_str(&text);
            }
            Event::End(TagEnd::TableCell) => line.push_str("  "),
            Event::End(TagEnd::Heading(_)) => {
                first_heading.get_or_insert(std::mem::take(&mut line));
            }
            event if ends_line(&event) && !line.trim().is_empty() => break,
            _ => {}
        }
    }
    let heading = first_heading.unwrap_or_default();
    let first = line.lines().chain(heading.lines()).map(str::trim).find(|line| !line.is_empty())?;
    Some(first.chars().take(LONGEST).collect())
}

/// Whether the event is a line break, or the start or the end of a block.
fn ends_line(event: &Event) -> bool {
    let tag = match event {
        Event::Start(Tag::TableCell) => return false,
        Event::Start(tag) => tag.to_end(),
        Event::End(tag) => *tag,
        other => return matches!(other, Event::SoftBreak | Event::HardBreak | Event::Rule),
    };
    use TagEnd::{Emphasis, Image, Link, Strikethrough, Strong};
    !matches!(tag, Emphasis | Strong | Strikethrough | Link | Image)
}

#[test]
fn a_summary_is_the_first_line_of_prose_without_markup() {
    let cases = [
        ("## Summary\n\n---\n\nAll is well.\nMore.", "All is well."),
        ("Summary\n=======\n\nAll is well.", "All is well."),
        ("# Report\n- **cart** is `DOWN`\n  - since 9:00", "cart is DOWN"),
        ("> 1. See [the _log_](https://example.com/log).", "See the log."),
        ("- [x] ~~Two~~ tests", "Two tests"),
        ("```sh\n\nmake test\nmake lint\n```", "make test"),
        ("| Check | State |\n|---|---|\n| cart | down |", "Check  State"),
        ("# All green\n## Details", "All green"),
        (
            "#41 broke my_own_test, 2 * 3 times, in Vec<T>",
            "#41 broke my_own_test, 2 * 3 times, in Vec<T>",
        ),
        ("***\n", ""),
    ];
    for (answer, expected) in cases {
        assert_eq!(first_line(answer).unwrap_or_default(), expected, "{answer:?}");
    }
}
