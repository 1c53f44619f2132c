//! Where output goes. Every line is escaped here, so text from a transcript cannot reach a
//! terminal as a control sequence, or forge a line in a log.

use std::cell::{Cell, OnceCell, RefCell};
use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufWriter, ErrorKind, IsTerminal, Write};
use std::path::Path;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;

use super::escape::escape;
use super::json::{self, Json};
use super::page::Page;
use super::words;
use crate::sys::clock::Clock;
use crate::sys::environment::Os;
use crate::sys::quote;

pub const PROGRAM: &str = "routine-sweeper";
const PROGRESS_DELAY: Duration = Duration::from_millis(500);

/// The global flags that change the output.
#[derive(Default)]
pub struct OutputOptions {
    pub json: bool,
    pub verbose: bool,
    /// The flags that name this command's folders. A suggested command repeats them, or it would
    /// act on another Claude folder.
    pub folder_flags: Vec<String>,
}

/// The program's output.
pub struct Console {
    pub json: bool,
    verbose: bool,
    /// The program's name and the flags for its folders, ready for a subcommand.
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
    /// How many lines of the screen are taken by warnings.
    warned_lines: Cell<usize>,
    write_failed: Cell<bool>,
}

impl Console {
    pub fn new(options: &OutputOptions, clock: Arc<dyn Clock>) -> Self {
        let stdout = io::stdout();
        let width =
            terminal_size::terminal_size_of(&stdout).map_or(80, |(width, _)| width.0.into());
        let width = stdout.is_terminal().then_some(width.clamp(40, 100));
        let out: Box<dyn Write> =
            if width.is_some() { Box::new(anstream::stdout()) } else { Box::new(stdout) };
        Console {
            json: options.json,
            verbose: options.verbose,
            invocation: with_arguments(PROGRAM, &options.folder_flags),
            clock,
            out: RefCell::new(BufWriter::with_capacity(64 << 10, out)),
            width: Cell::new(width),
            home_prefix: OnceCell::new(),
            to_log: Cell::new(false),
            dated: Cell::new(false),
            printed_json: Cell::new(false),
            warned_lines: Cell::new(0),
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

    /// From now on each sentence starts with the date, as befits a log. A terminal gets none.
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

    /// Whether long lists are folded to fit the screen. That is so on a terminal, without `-v`.
    pub fn is_brief(&self) -> bool {
        self.is_terminal() && !self.verbose
    }

    pub fn zone(&self) -> TimeZone {
        self.clock.zone()
    }

    /// A command for the reader to run, on the same folders as this one.
    pub fn command(&self, words: &str) -> String {
        format!("{} {words}", self.invocation)
    }

    /// Like [`Console::command`], with arguments that may need quotes.
    pub fn command_with(&self, words: &str, arguments: &[String]) -> String {
        with_arguments(&self.command(words), arguments)
    }

    /// Prints prose to stderr.
    pub fn warn(&self, text: impl Display) {
        let line = self.sentence(text, "") + "\n";
        self.warned_lines.set(self.warned_lines.get() + line.lines().count());
        if self.to_log.get() {
            self.check(self.out.borrow_mut().write_all(line.as_bytes()));
        }
        self.flush();
        if !self.to_log.get() {
            self.check(io::stderr().write_all(line.as_bytes()));
        }
    }

    /// Reports an error that ends the command.
    pub fn error(&self, error: &anyhow::Error) {
        self.warn(format_args!("error: {error:#}"));
        self.emit(|json| json.add("error", format!("{error:#}")), |_| {});
    }

    /// Prints a command's result. With `--json` that is the document that `json` fills, of which
    /// there is never a second. Otherwise it is the page that `text` fills.
    pub fn emit(&self, json: impl FnOnce(&mut Json), text: impl FnOnce(&mut Page)) {
        self.print(text);
        if self.json && !self.printed_json.replace(true) {
            self.check(json::write(&mut *self.out.borrow_mut(), json));
        }
    }

    /// Prints text that has no counterpart in JSON, such as news of work that is still going on.
    pub fn print(&self, text: impl FnOnce(&mut Page)) {
        if !self.json {
            let mut page = Page::new(self);
            text(&mut page);
            page.finish(self.warned_lines.take());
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

    /// Escapes prose, and on a terminal wraps it. `label` stands before its first line.
    pub(super) fn sentence(&self, text: impl Display, label: &str) -> String {
        let date = (self.dated.get() && !self.is_terminal())
            .then(|| self.local(self.clock.now()).strftime("%F %T ").to_string());
        let text = format!("{}{text}", date.unwrap_or_default());
        let Some(width) = self.width.get() else { return format!("{label}{}", escape(&text)) };
        let indent = " ".repeat(words::width(label).min(width / 2));
        // Paths and flags stay whole, so that they can be copied.
        let options = textwrap::Options::new(width)
            .initial_indent(label)
            .subsequent_indent(&indent)
            .break_words(false)
            .word_splitter(textwrap::WordSplitter::NoHyphenation);
        textwrap::fill(&self.for_display(&text), options)
    }

    /// Escapes a line, and on a terminal shortens the paths in it.
    pub(super) fn for_display(&self, text: &str) -> String {
        let text = escape(text);
        match self.home_prefix.get().filter(|_| self.is_terminal()) {
            // Only at the start of a word: in a quoted path, a shell would not expand it.
            Some(home) => format!(" {text}").replace(&format!(" {home}"), " ~/")[1..].to_owned(),
            None => text.into_owned(),
        }
    }

    /// How many rows of the screen this text takes, once the terminal has wrapped its long lines.
    pub(super) fn rows_for(&self, text: &str) -> usize {
        let width = self.width().unwrap_or(usize::MAX);
        text.split('\n').map(|line| words::width(line).div_ceil(width).max(1)).sum()
    }

    pub(super) fn write_line(&self, line: &str) {
        self.check(writeln!(self.out.borrow_mut(), "{line}"));
    }

    /// Notes a failure to write. It never stops the work, and a reader that has left is no failure.
    fn check(&self, result: io::Result<()>) {
        if result.is_err_and(|error| error.kind() != ErrorKind::BrokenPipe) {
            self.write_failed.set(true);
        }
    }
}

fn with_arguments(command: &str, arguments: &[String]) -> String {
    let quoted = arguments.iter().map(|argument| quote::for_shell(Os::CURRENT, argument));
    quoted.fold(command.to_owned(), |command, argument| command + " " + &argument)
}
