//! A command's text, and the one rule by which it is made to fit a screen.
//!
//! On a terminal without `-v`, a page is held back until it is complete. While it is too long, its
//! longest list loses an item. Anywhere else every line is written at once, and nothing is folded.

use std::fmt::Display;

use anstyle::{AnsiColor, Style};

use super::console::Console;
use super::words::{self, count};

/// One line of a terminal of 24 is the next prompt's.
const SCREEN_LINES: usize = 23;
/// The lists get this many lines even on a page whose other text fills the screen.
const LEAST_LINES_FOR_LISTS: usize = 6;
const LABEL_WIDTH: usize = 15;

pub struct Page<'a> {
    pub console: &'a Console,
    held: Vec<Block>,
}

enum Block {
    Text(String),
    List(List),
}

struct List {
    /// The text of each item that is still shown.
    shown: Vec<String>,
    total: usize,
    /// What an item is called, in the line that counts the hidden ones.
    noun: &'static str,
}

impl<'a> Page<'a> {
    pub(super) fn new(console: &'a Console) -> Self {
        Page { console, held: Vec::new() }
    }

    /// Prose, which is wrapped on a terminal.
    pub fn say(&mut self, text: impl Display) {
        self.add(self.console.sentence(text, ""));
    }

    /// Prose in a column beside a label.
    pub fn field(&mut self, label: &str, text: impl Display) {
        self.beside(&format!("{label:LABEL_WIDTH$}"), text);
    }

    /// Prose that begins after `start`, which is escaped already, and is wrapped in that column.
    pub(super) fn beside(&mut self, start: &str, text: impl Display) {
        self.add(self.console.sentence(text, start));
    }

    /// Prose that needs attention. It is red on a terminal.
    pub fn fault(&mut self, text: impl Display) {
        self.add_styled(AnsiColor::Red.on_default(), self.console.sentence(text, "Fault: "));
    }

    pub fn heading(&mut self, text: impl Display) {
        self.add_styled(Style::new().bold(), self.console.for_display(&text.to_string()));
    }

    /// A line that is never wrapped, such as a path or a command to copy.
    pub fn row(&mut self, text: impl Display) {
        self.add(self.console.for_display(&text.to_string()));
    }

    /// A line that is cut off at the edge of a terminal.
    pub fn clipped_row(&mut self, text: impl Display) {
        let text = self.console.for_display(&text.to_string());
        self.add(words::fit(text.trim_end(), self.console.width().unwrap_or(usize::MAX)));
    }

    /// A command that the reader may want to run next.
    pub fn suggest(&mut self, purpose: &str, command: &str) {
        self.row(format_args!("{purpose}: {command}"));
    }

    pub fn blank(&mut self) {
        self.add(String::new());
    }

    /// A list that may be folded. `show` adds the text of one item, which must not be a list
    /// itself.
    pub fn list<T>(&mut self, items: &[T], noun: &'static str, show: impl FnMut(&mut Page, &T)) {
        self.start_of_list(self.could_show(items), items.len(), noun, show);
    }

    /// The items of a list that have any chance of being shown.
    pub(super) fn could_show<'t, T>(&self, items: &'t [T]) -> &'t [T] {
        if self.console.is_brief() { &items[..items.len().min(SCREEN_LINES + 1)] } else { items }
    }

    /// Like [`Page::list`], given only the items that could be shown, and how many there are in
    /// all.
    pub(super) fn start_of_list<T>(
        &mut self,
        items: &[T],
        total: usize,
        noun: &'static str,
        mut show: impl FnMut(&mut Page, &T),
    ) {
        if !self.console.is_brief() {
            return items.iter().for_each(|item| show(self, item));
        }
        let text_of = |item| {
            let mut page = Page::new(self.console);
            show(&mut page, item);
            page.held.iter().map(Block::text).collect::<Vec<_>>().join("\n")
        };
        let shown = items.iter().map(text_of).collect();
        if total > 0 {
            self.held.push(Block::List(List { shown, total, noun }));
        }
    }

    /// Folds and writes what was held back. `taken_lines` of the screen are in use already.
    pub(super) fn finish(mut self, taken_lines: usize) {
        let mut other_lines = taken_lines;
        let mut lists = Vec::new();
        for block in &mut self.held {
            match block {
                Block::Text(text) => other_lines += self.console.rows_for(text),
                Block::List(list) => lists.push(list),
            }
        }
        let room = SCREEN_LINES.saturating_sub(other_lines).max(LEAST_LINES_FOR_LISTS);
        let rows = |list: &List| self.console.rows_for(&list.text());
        while lists.iter().map(|list| rows(list)).sum::<usize>() > room {
            let foldable = lists.iter_mut().filter(|list| list.fewer_shown().is_some());
            let Some(longest) = foldable.max_by_key(|list| rows(list)) else { break };
            longest.shown.truncate(longest.fewer_shown().unwrap_or_default());
        }
        self.held.iter().for_each(|block| self.console.write_line(&block.text()));
    }

    fn add_styled(&mut self, style: Style, text: String) {
        self.add(if self.console.is_terminal() { format!("{style}{text}{style:#}") } else { text });
    }

    /// Adds text that is escaped already.
    pub(super) fn add(&mut self, text: String) {
        if self.console.is_brief() {
            self.held.push(Block::Text(text));
        } else {
            self.console.write_line(&text);
        }
    }
}

impl Block {
    fn text(&self) -> String {
        match self {
            Block::Text(text) => text.clone(),
            Block::List(list) => list.text(),
        }
    }
}

impl List {
    /// How many items to show after one more step of folding, if there can be one. The first item
    /// always stays, and a single item is never hidden, as the line that says so saves nothing.
    fn fewer_shown(&self) -> Option<usize> {
        let fewer = (self.shown.len() - 1).min(self.total.saturating_sub(2));
        (fewer > 0).then_some(fewer)
    }

    fn text(&self) -> String {
        let mut text = self.shown.join("\n");
        if self.shown.len() < self.total {
            let hidden = count(self.total - self.shown.len(), &format!("more {}", self.noun));
            text += &format!("\n... and {hidden} (-v shows all)");
        }
        text
    }
}
