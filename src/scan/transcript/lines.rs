//! Splits a file into lines with bounded memory, reading little until more is asked for.
//!
//! The standard library's `read_until` makes a scan 10 to 20% slower, and has to store a line to
//! find out that it is too long.

use std::io::{self, Read, Seek, SeekFrom};

use memchr::memchr;

/// The size of the first read. Most ordinary sessions are recognised within it.
const FIRST_READ: usize = 4 << 10;
/// The size of the largest read, which is small enough to stay in the processor's cache
/// between reading and parsing.
const LARGEST_READ: usize = 128 << 10;

/// A line without its newline, unless it is longer than the limit.
#[derive(Debug, PartialEq)]
pub enum RawLine<'a> {
    Bytes(&'a [u8]),
    Overlong,
}

/// The lines of one file. The unread part of the buffer is `start..end`.
pub struct Lines<'a, R> {
    source: R,
    /// Borrowed, so that one allocation serves many files.
    buffer: &'a mut Vec<u8>,
    limit: u64,
    start: usize,
    end: usize,
    next_read: usize,
}

impl<'a, R: Read + Seek> Lines<'a, R> {
    pub fn new(source: R, buffer: &'a mut Vec<u8>, limit: u64) -> Self {
        if buffer.is_empty() {
            *buffer = vec![0; 2 * LARGEST_READ];
        }
        Lines { source, buffer, limit, start: 0, end: 0, next_read: FIRST_READ }
    }

    pub fn next(&mut self) -> io::Result<Option<RawLine<'_>>> {
        let mut searched = self.start;
        loop {
            if let Some(offset) = memchr(b'\n', &self.buffer[searched..self.end]) {
                let line = self.start..searched + offset;
                self.start = line.end + 1;
                return Ok(Some(RawLine::Bytes(&self.buffer[line])));
            }
            self.buffer.copy_within(self.start..self.end, 0);
            (self.start, self.end) = (0, self.end - self.start);
            if self.end == self.buffer.len() && !self.grow_to_fit_line()? {
                return Ok(Some(RawLine::Overlong));
            }
            searched = self.end;
            let until = self.buffer.len().min(self.end + self.next_read);
            let read = self.source.read(&mut self.buffer[self.end..until])?;
            if read == 0 {
                let rest = &self.buffer[..std::mem::take(&mut self.end)];
                return Ok((!rest.is_empty()).then_some(RawLine::Bytes(rest)));
            }
            self.end += read;
            self.next_read = LARGEST_READ.min(self.next_read * 8);
        }
    }

    /// The byte offset in the source of the next line.
    pub fn offset(&mut self) -> io::Result<u64> {
        Ok(self.source.stream_position()? - (self.end - self.start) as u64)
    }

    /// Measures the line that fills the buffer before making room, so that one past the limit
    /// costs no memory. Leaves the source at that line's start, or after it if it is too long.
    fn grow_to_fit_line(&mut self) -> io::Result<bool> {
        let mut length = std::mem::take(&mut self.end) as u64;
        let line_start = self.source.stream_position()? - length;
        loop {
            let read = self.source.read(self.buffer)?;
            let newline = memchr(b'\n', &self.buffer[..read]);
            length += newline.unwrap_or(read) as u64;
            if newline.is_some() || read == 0 {
                break;
            }
        }
        let fits = length <= self.limit;
        if fits {
            self.buffer.reserve_exact(length as usize + 1 - self.buffer.len());
            self.buffer.resize(length as usize + 1, 0);
        }
        self.source.seek(SeekFrom::Start(line_start + if fits { 0 } else { length + 1 }))?;
        Ok(fits)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lengths(text: &str, limit: u64, buffer: &mut Vec<u8>) -> Vec<Option<usize>> {
        let mut lines = Lines::new(io::Cursor::new(text), buffer, limit);
        let mut found = Vec::new();
        while let Some(line) = lines.next().unwrap() {
            found.push(match line {
                RawLine::Bytes(bytes) => Some(bytes.len()),
                RawLine::Overlong => None,
            });
        }
        found
    }

    #[test]
    fn lines_around_every_buffer_size_come_out_whole() {
        for edge in [FIRST_READ, LARGEST_READ, 2 * LARGEST_READ, 700_000] {
            for length in edge - 2..edge + 2 {
                let long = "x".repeat(length);
                let found = lengths(&format!("{long}\n\nab\n{long}"), 1 << 20, &mut Vec::new());
                assert_eq!(found, [length, 0, 2, length].map(Some));
            }
        }
    }

    #[test]
    fn a_line_past_the_limit_is_skipped_without_being_stored() {
        let long = "x".repeat(1_000_001);
        let mut buffer = Vec::new();
        let found = lengths(&format!("a\n{long}\nbc\n{long}"), 1_000_000, &mut buffer);
        assert_eq!(found, [Some(1), None, Some(2), None]);
        assert_eq!(buffer.capacity(), 2 * LARGEST_READ);
        assert_eq!(lengths(&long, 1_000_001, &mut buffer), [Some(1_000_001)]);
    }
}
