//! Where output goes. Every line is escaped here, so text from a transcript cannot reach a
//! terminal as a control sequence, or forge a line in a log.

use std::cell::{Cell, OnceCell, RefCell};
use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufWriter, ErrorKind, IsTerminal, Write};
use std::path::Path;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use serde::Serialize;

use super::escape::{EscapedJson, escape};
use super::{invocation, words};
use crate::commands::cli::Global;
use crate::sys::clock::Clock;

const PROGRESS_DELAY: Duration = Duration::from_millis(500);
/// One line of a terminal of 24 is the next prompt's.
const SCREEN_LINES: usize = 23;
const LABEL_WIDTH: usize = 15;

pub struct Console {
    pub json: bool,
    verbose: bool,
    invocation: String,
    clock: Arc<dyn Clock>,
    out: RefCell<BufWriter<Box<dyn Write>>>,
    /// The terminal's width, if output goes to one.
    width: Cell<Option<usize>>,
    /// What a terminal shows as `~/`.
    home_prefix: OnceCell<String>,
    to_log: Cell<bool>,
    dated: Cell<bool>,
    printed_json: Cell<bool>,
    lines_printed: Cell<usize>,
    write_failed: Cell<bool>,
}

impl Console {
    pub fn new(global: &Global, clock: Arc<dyn Clock>) -> Self {
        let stdout = io::stdout();
        let width =
            terminal_size::terminal_size_of(&stdout).map_or(80, |(width, _)| width.0.into());
        let width = stdout.is_terminal().then_some(width.clamp(40, 100));
        let out: Box<dyn Write> =
            if width.is_some() { Box::new(anstream::stdout()) } else { Box::new(stdout) };
        Console {
            json: global.json,
            verbose: global.verbose,
            invocation: invocation::of(global),
            clock,
            out: RefCell::new(BufWriter::with_capacity(64 << 10, out)),
            width: Cell::new(width),
            home_prefix: OnceCell::new(),
            to_log: Cell::new(false),
            dated: Cell::new(false),
            printed_json: Cell::new(false),
            lines_printed: Cell::new(0),
            write_failed: Cell::new(false),
        }
    }

    /// From now on all output goes to this file, errors included.
    pub fn log_to(&self, file: File) {
        self.out.replace(BufWriter::new(Box::new(file)));
        self.width.set(None);
        self.to_log.set(true);
    }

    /// On a terminal, paths under this folder start with `~`, which no shell on Windows expands.
    pub fn shorten_home(&self, home: &Path) {
        if !cfg!(windows) && home.parent().is_some() {
            self.home_prefix.get_or_init(|| format!("{}/", home.display()));
        }
    }

    /// From now on each sentence starts with the date, as befits a log.
    pub fn date_sentences(&self) {
        self.dated.set(true);
    }

    /// Makes a log look as an 80-column terminal would.
    #[cfg(all(test, target_os = "linux"))]
    pub fn pretend_terminal(&self) {
        self.width.set(Some(80));
    }

    pub fn now(&self) -> Timestamp {
        self.clock.now()
    }

    pub fn local(&self, time: Timestamp) -> DateTime {
        self.clock.zone().to_datetime(time)
    }

    pub fn day(&self, time: Timestamp) -> String {
        self.local(time).date().to_string()
    }

    pub fn minute(&self, time: Timestamp) -> String {
        self.local(time).strftime("%F %R").to_string()
    }

    pub fn width(&self) -> Option<usize> {
        self.width.get()
    }

    pub fn is_terminal(&self) -> bool {
        self.width.get().is_some()
    }

    /// On a terminal, without `-v`, a command shows what matters and fits the screen.
    pub fn is_brief(&self) -> bool {
        self.is_terminal() && !self.verbose
    }

    /// How many items of a list to show.
    pub fn fold(&self, when_brief: usize) -> usize {
        if self.is_brief() { when_brief } else { usize::MAX }
    }

    /// Whether this prose fits on the first screen, with so many lines still to come.
    pub fn has_room_for(&self, text: &str, lines_to_come: usize) -> bool {
        let lines = self.sentence(text, "").lines().count();
        !self.is_brief() || self.lines_printed.get() + lines + lines_to_come <= SCREEN_LINES
    }

    /// A line that is cut off at the edge of a terminal.
    pub fn clipped_row(&self, text: impl Display) {
        let text = self.for_display(&text.to_string());
        self.text(words::fit(&text, self.width().unwrap_or(usize::MAX)).trim_end());
    }

    pub fn zone(&self) -> TimeZone {
        self.clock.zone()
    }

    /// Prose, wrapped on a terminal.
    pub fn say(&self, text: impl Display) {
        self.text(&self.sentence(text, ""));
    }

    /// A line that must stay one: a table's row, or a command to copy.
    pub fn row(&self, text: impl Display) {
        self.text(&self.for_display(&text.to_string()));
    }

    pub fn blank(&self) {
        self.text("");
    }

    pub fn heading(&self, text: impl Display) {
        let style = if self.is_terminal() { Style::new().bold() } else { Style::new() };
        self.text(&format!("{style}{}{style:#}", escape(&text.to_string())));
    }

    /// Prose that needs attention. It is red on a terminal.
    pub fn fault(&self, text: impl Display) {
        let style = if self.is_terminal() { AnsiColor::Red.on_default() } else { Style::new() };
        self.text(&format!("{style}{}{style:#}", self.sentence(text, "Fault: ")));
    }

    /// Prose in a column beside a label.
    pub fn field(&self, label: &str, text: impl Display) {
        self.text(&self.sentence(text, &format!("{label:LABEL_WIDTH$}")));
    }

    /// A command for the reader to run, on the same folders as this one.
    pub fn command(&self, words: &str) -> String {
        format!("{} {words}", self.invocation)
    }

    /// The same, with arguments that may need quotes.
    pub fn command_with(&self, words: &str, arguments: &[String]) -> String {
        invocation::with_arguments(&self.command(words), arguments)
    }

    pub fn suggest(&self, purpose: &str, command: &str) {
        self.row(format_args!("{purpose}: {command}"));
    }

    /// Prose for stderr.
    pub fn warn(&self, text: impl Display) {
        let line = self.sentence(text, "") + "\n";
        self.lines_printed.set(self.lines_printed.get() + line.lines().count());
        if self.to_log.get() {
            self.check(self.out.borrow_mut().write_all(line.as_bytes()));
        }
        self.flush();
        if !self.to_log.get() {
            self.check(io::stderr().write_all(line.as_bytes()));
        }
    }

    pub fn error(&self, error: &anyhow::Error) {
        #[derive(Serialize)]
        struct Document {
            error: String,
        }
        self.warn(format_args!("error: {error:#}"));
        self.document(&Document { error: format!("{error:#}") });
    }

    /// The one JSON document, if `--json` was given.
    pub fn document(&self, document: &impl Serialize) {
        if self.json && !self.printed_json.replace(true) {
            let mut out = self.out.borrow_mut();
            let result = serde_json::to_writer_pretty(EscapedJson(&mut *out), document)
                .map_err(io::Error::from);
            self.check(result.and_then(|()| out.write_all(b"\n")));
        }
    }

    /// Output that is not ours to reword, such as a completion script.
    pub fn verbatim(&self, bytes: &[u8]) {
        self.check(self.out.borrow_mut().write_all(bytes));
    }

    pub fn flush(&self) {
        self.check(self.out.borrow_mut().flush());
    }

    pub fn has_lost_output(&self) -> bool {
        self.write_failed.get()
    }

    /// Runs `work`, showing its progress on a terminal once it has taken half a second.
    pub fn with_progress<T>(&self, doing: &'static str, work: impl FnOnce(&ProgressBar) -> T) -> T {
        let bar = ProgressBar::hidden().with_message(doing).with_finish(ProgressFinish::AndClear);
        if self.to_log.get() || !io::stderr().is_terminal() {
            return work(&bar);
        }
        self.flush();
        let template = ProgressStyle::with_template("{spinner} {msg} {human_pos}/{human_len}");
        bar.set_style(template.expect("the template is valid"));
        let (running, finished) = mpsc::channel::<()>();
        let bar = &bar;
        std::thread::scope(|scope| {
            scope.spawn(move || {
                if finished.recv_timeout(PROGRESS_DELAY) == Err(mpsc::RecvTimeoutError::Timeout) {
                    bar.set_draw_target(ProgressDrawTarget::stderr());
                    bar.enable_steady_tick(Duration::from_millis(100));
                }
            });
            let _running = running;
            work(bar)
        })
    }

    fn sentence(&self, text: impl Display, label: &str) -> String {
        let date =
            self.dated.get().then(|| self.local(self.clock.now()).strftime("%F %T ").to_string());
        let text = format!("{}{text}", date.unwrap_or_default());
        let Some(width) = self.width.get() else { return format!("{label}{}", escape(&text)) };
        let indent = " ".repeat(label.len());
        // Paths and flags stay whole, so that they can be copied.
        let options = textwrap::Options::new(width)
            .initial_indent(label)
            .subsequent_indent(&indent)
            .break_words(false)
            .word_splitter(textwrap::WordSplitter::NoHyphenation);
        textwrap::fill(&self.for_display(&text), options)
    }

    fn for_display(&self, text: &str) -> String {
        let text = escape(text);
        match self.home_prefix.get().filter(|_| self.is_terminal()) {
            // Only at the start of a word: in a quoted path, a shell would not expand it.
            Some(home) => format!(" {text}").replace(&format!(" {home}"), " ~/")[1..].to_owned(),
            None => text.into_owned(),
        }
    }

    fn text(&self, line: &str) {
        if !self.json {
            self.lines_printed.set(self.lines_printed.get() + line.lines().count().max(1));
            self.check(writeln!(self.out.borrow_mut(), "{line}"));
        }
    }

    /// A reader that has left is no failure, and no failure to write stops the work.
    fn check(&self, result: io::Result<()>) {
        if result.is_err_and(|error| error.kind() != ErrorKind::BrokenPipe) {
            self.write_failed.set(true);
        }
    }
}
