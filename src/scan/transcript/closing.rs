//! A run's closing answer, read from the end of its transcript.

use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use super::outline::{Kind, Scratch};
use super::prose::Prose;
use crate::sys::files::{self, SIZE_LIMIT};

const FIRST_WINDOW: u64 = 16 << 10;
/// More than a model can write at once, so a longer line is no part of an answer.
const LONGEST_ANSWER_LINE: usize = 4 << 20;

/// `None` if the last thing that the model did was to call a tool, or the file cannot be read.
pub fn closing_answer(transcript: &Path) -> Option<String> {
    read(files::open(transcript).ok()?).ok()?
}

/// Its first line that is not blank.
pub fn summary(transcript: &Path) -> Option<String> {
    first_line(&closing_answer(transcript)?)
}

pub fn first_line(answer: &str) -> Option<String> {
    answer.lines().map(str::trim).find(|line| !line.is_empty()).map(str::to_owned)
}

pub(super) fn read(mut source: impl Read + Seek) -> io::Result<Option<String>> {
    let length = source.seek(SeekFrom::End(0))?;
    let mut window = FIRST_WINDOW;
    loop {
        let start = length.saturating_sub(window);
        let mut tail = vec![0; (length - start) as usize];
        source.seek(SeekFrom::Start(start))?;
        source.read_exact(&mut tail)?;
        let mut answer = Answer::default();
        // The window's first line may be cut, and then fails to parse.
        let is_whole = tail
            .rsplit(|&byte| byte == b'\n')
            .any(|line| answer.take_earlier(line) == Search::Over);
        let cut_line = memchr::memchr(b'\n', &tail).unwrap_or(tail.len());
        let follows_huge_line = answer.id.is_some() && cut_line > LONGEST_ANSWER_LINE;
        if is_whole || follows_huge_line || start == 0 || window >= SIZE_LIMIT {
            answer.texts.reverse();
            return Ok(Some(answer.texts.join("\n")).filter(|text| !text.is_empty()));
        }
        window = SIZE_LIMIT.min(window * 8);
    }
}

#[derive(PartialEq)]
enum Search {
    GoesOn,
    Over,
}

#[derive(Default)]
struct Answer {
    /// Set once the answer's last line has been seen.
    id: Option<String>,
    /// From last to first.
    texts: Vec<String>,
}

impl Answer {
    fn take_earlier(&mut self, bytes: &[u8]) -> Search {
        let mut scratch = Scratch::default();
        let Ok((outline, line)) = super::parse(bytes, &mut scratch) else { return Search::GoesOn };
        if outline.kind == Kind::User && self.id.is_some() {
            return Search::Over;
        }
        if outline.kind != Kind::Assistant || outline.is_sidechain.is_set() || outline.is_filler() {
            return Search::GoesOn;
        }
        if outline.calls_tool() || (self.id.is_some() && self.id.as_deref() != outline.answer_id())
        {
            return Search::Over;
        }
        self.texts.extend(
            Prose::parse(line).and_then(|prose| prose.answer()).filter(|text| !text.is_empty()),
        );
        self.id = outline.answer_id().map(str::to_owned);
        if self.id.is_some() { Search::GoesOn } else { Search::Over }
    }
}

#[test]
fn a_huge_line_before_the_answer_is_not_read_to_its_start() {
    struct Tail(io::Cursor<String>);
    impl Read for Tail {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            assert!(self.0.position() > 0, "the whole file is read");
            self.0.read(buffer)
        }
    }
    impl Seek for Tail {
        fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
            self.0.seek(to)
        }
    }
    let answer =
        r#"{"type":"assistant","message":{"id":"a","content":[{"type":"text","text":"Done."}]}}"#;
    let transcript = format!("{}\n{answer}\n", "x".repeat(9 << 20));
    assert_eq!(read(Tail(io::Cursor::new(transcript))).unwrap().as_deref(), Some("Done."));
}
