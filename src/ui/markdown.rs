//! Prints a text in Markdown, as the model writes its reports.
//!
//! A pipe gets it as it is. A terminal gets it line for line too, but with prose wrapped, and with
//! headings and strong text in bold. Code and tables are never wrapped, so that they can be copied.

use anstyle::{Reset, Style};
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag};

use super::escape::escape;
use super::page::Page;

/// Stands for a space at which a line must not be broken.
const NO_BREAK: &str = "\u{a0}";

/// How one byte of the text is shown on a terminal.
#[derive(Clone, Copy, Default, PartialEq)]
struct Look {
    is_bold: bool,
    /// It is markup, which the style replaces.
    is_hidden: bool,
    /// It is in code within a line, which stays in one piece.
    is_unbroken: bool,
    /// It is in a block of code or a table.
    is_verbatim: bool,
}

/// Adds the text to a page. `style` is that of its prose on a terminal.
pub fn show(page: &mut Page, text: &str, style: Style) {
    let text = text.trim_start_matches(['\r', '\n']).trim_end();
    let looks = looks(text);
    let mut start = 0;
    for whole_line in text.split('\n') {
        let line = whole_line.trim_end_matches('\r');
        let looks = &looks[start..start + line.len()];
        page.add(match page.console.width() {
            Some(width) => for_terminal(line, looks, style, width),
            None if is_verbatim(line, looks) => escape_but_tabs(line),
            None => escape_prose(line),
        });
        start += whole_line.len() + 1;
    }
    if let Some(fence) = unclosed_fence(text).filter(|_| !page.console.is_terminal()) {
        page.row(fence);
    }
}

/// A model's table may lack the row of dashes that would make it one in Markdown.
fn is_verbatim(line: &str, looks: &[Look]) -> bool {
    looks.iter().any(|look| look.is_verbatim) || line.trim_start().starts_with('|')
}

fn looks(text: &str) -> Vec<Look> {
    let mut looks = vec![Look::default(); text.len()];
    for (event, range) in Parser::new_ext(text, Options::ENABLE_TABLES).into_offset_iter() {
        let (source, looks) = (&text[range.clone()], &mut looks[range]);
        let hide = |looks: &mut [Look]| looks.iter_mut().for_each(|look| look.is_hidden = true);
        match event {
            Event::Start(Tag::CodeBlock(_) | Tag::Table(_)) => {
                looks.iter_mut().for_each(|look| look.is_verbatim = true);
            }
            Event::Code(_) => looks.iter_mut().for_each(|look| look.is_unbroken = true),
            Event::Start(Tag::Heading { .. }) => {
                looks.iter_mut().for_each(|look| look.is_bold = true);
                if let Some(title) = source.trim_start_matches('#').strip_prefix(' ') {
                    hide(&mut looks[..source.len() - title.len()]);
                }
            }
            Event::Start(Tag::Strong) => {
                looks.iter_mut().for_each(|look| look.is_bold = true);
                hide(&mut looks[..2]);
                hide(&mut looks[source.len() - 2..]);
            }
            _ => {}
        }
    }
    looks
}

/// One line of the text, styled and wrapped. `looks` has an entry for each of its bytes.
fn for_terminal(line: &str, looks: &[Look], style: Style, width: usize) -> String {
    if is_verbatim(line, looks) {
        return format!("{style}{}{style:#}", escape_but_tabs(line));
    }
    let mut styled = String::new();
    let mut rest = line;
    for same in looks.chunk_by(|a, b| a == b) {
        let (piece, after) = rest.split_at(same.len());
        let (piece, look) = (escape_prose(piece), same[0]);
        rest = after;
        let piece = if look.is_unbroken { piece.replace(' ', NO_BREAK) } else { piece };
        match look {
            Look { is_hidden: true, .. } => {}
            Look { is_bold: true, .. } => {
                styled += &format!("{}{piece}{Reset}{style}", style.bold())
            }
            _ => styled += &piece,
        }
    }
    let indent = hanging_indent(line);
    let options = textwrap::Options::new(width)
        .subsequent_indent(&indent)
        .break_words(false)
        .wrap_algorithm(textwrap::WrapAlgorithm::FirstFit)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    format!("{style}{}{style:#}", textwrap::fill(&styled, options).replace(NO_BREAK, " "))
}

/// What goes before the later rows of a wrapped line, so that they stay in its list item or quote.
fn hanging_indent(line: &str) -> String {
    let content = line.trim_start_matches([' ', '>']);
    let marker = content.split_once(' ').map_or("", |(first_word, _)| first_word);
    let is_number = marker.strip_suffix(['.', ')']).is_some_and(|n| n.parse::<u16>().is_ok());
    let is_item = is_number || matches!(marker, "-" | "*" | "+");
    let margin = &line[..line.len() - content.len()];
    margin.to_owned() + &" ".repeat(if is_item { marker.len() + 1 } else { 0 })
}

/// The fence that would close a block of code that the text leaves open. Without it, all that
/// follows in the same file would be code too.
fn unclosed_fence(text: &str) -> Option<&str> {
    if !text.contains("```") && !text.contains("~~~") {
        return None;
    }
    let followed = format!("{text}\n\nmore");
    let start = Parser::new(&followed).into_offset_iter().find_map(|(event, range)| {
        let is_fenced = matches!(event, Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))));
        (is_fenced && range.end == followed.len()).then_some(range.start)
    })?;
    let block = &text[start..];
    Some(&block[..block.len() - block.trim_start_matches(['`', '~']).len()])
}

fn escape_prose(text: &str) -> String {
    escape(&text.replace('\t', "    ")).into_owned()
}

/// A tab is harmless, and code may depend on it.
fn escape_but_tabs(line: &str) -> String {
    line.split('\t').map(escape).collect::<Vec<_>>().join("\t")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn on_terminal(text: &str) -> String {
        let looks = looks(text);
        let line = |line: &str| {
            let start = line.as_ptr() as usize - text.as_ptr() as usize;
            for_terminal(line, &looks[start..start + line.len()], Style::new(), 20)
        };
        let styled = text.lines().map(line).collect::<Vec<_>>().join("\n");
        anstream::adapter::strip_str(&styled).to_string()
    }

    #[test]
    fn only_prose_is_wrapped() {
        let cases = [
            ("## The **cart** is down", "The cart is down"),
            ("- one two three four five six", "- one two three four\n  five six"),
            ("> 10. one two three four", "> 10. one two three\n>     four"),
            ("Run `git push --force origin main` now", "Run\n`git push --force origin main`\nnow"),
            (
                "```\n\t# one **two** three four five\n```",
                "```\n\t# one **two** three four five\n```",
            ),
            ("    one two three four five six", "    one two three four five six"),
            ("one two three | four five six\n--|--", "one two three | four five six\n--|--"),
            ("| one two three | four five six |", "| one two three | four five six |"),
            ("a\u{1b}[2Jb", "a\\u{1b}[2Jb"),
        ];
        for (text, expected) in cases {
            assert_eq!(on_terminal(text), expected, "{text:?}");
        }
    }

    #[test]
    fn a_block_of_code_that_is_left_open_is_closed() {
        let cases = [("a\n\n````sh\nls", Some("````")), ("```\nls\n```", None), ("a ``` b", None)];
        for (text, expected) in cases {
            assert_eq!(unclosed_fence(text), expected, "{text:?}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 3000, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn no_text_loses_a_letter(text in "([*_#`~|>\\\\ \t\n\r-]|é|😀|```|\\*\\*){0,30}") {
            let letters = |text: &str| text.matches(['é', '😀']).count();
            prop_assert_eq!(letters(&on_terminal(&text)), letters(&text));
            prop_assert_ne!(unclosed_fence(&text), Some(""));
        }
    }
}
