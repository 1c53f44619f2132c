//! Shortens a JSON line without changing whether it is valid, or its structure.
//!
//! Nearly all of a transcript is long strings that we need only check. serde_json stops at each
//! `\n` in them; this checks 64 bytes at a time with no branch, which the compiler vectorises.
//!
//! A *plain* stretch has no control character, no bare quote and only the commonest escapes. It is
//! valid inside a string, and cannot begin or end one. It is replaced by an escape, which
//! is valid nowhere else. So if the result parses, the stretch was inside a string and the line is
//! valid too.

use super::outline::Outline;

/// What replaces a plain stretch: half a surrogate pair. serde_json skips it, and refuses it in any
/// string that it is asked to read, so a field that was cut fails to parse and is then read from
/// the whole line.
const CUT: &str = r"\udfff";
/// The length from which a line is abridged. A shorter one is mostly small fields.
const WORTH_ABRIDGING: usize = 2048;
/// The number of bytes that are checked at once.
const CHUNK: usize = 64;
/// How far the digits of a `\u` escape may reach into a stretch.
const ESCAPE_TAIL: usize = 4;

/// A line with its long strings cut. It can become an [`Outline`], and nothing else.
pub struct Abridged<'a>(&'a str);

impl<'a> Abridged<'a> {
    /// `None` if there is nothing to leave out. `scratch` is space to work in.
    pub fn of(line: &str, scratch: &'a mut String) -> Option<Self> {
        if line.len() < WORTH_ABRIDGING {
            return None;
        }
        abridge(line, scratch).map(Abridged)
    }

    pub fn into_outline(self) -> Option<Outline<'a>> {
        serde_json::from_str(self.0).ok()
    }
}

// Most x86-64 processors have AVX2, but a program for all of them has to find that out as it runs.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn abridge<'a>(line: &str, short: &'a mut String) -> Option<&'a str> {
    let bytes = line.as_bytes();
    let is_plain_at = |at: usize| bytes[at - 1..].first_chunk().is_some_and(is_plain);
    short.clear();
    let mut copied = 0;
    let mut at = 1;
    while at < bytes.len() {
        let start = at;
        while is_plain_at(at) {
            at += CHUNK;
        }
        if at > start {
            // Cut neither an escape nor a character in two.
            let boundary =
                |at: usize| line.floor_char_boundary(at - usize::from(bytes[at - 1] == b'\\'));
            short.push_str(&line[copied..boundary(start + 2 * ESCAPE_TAIL)]);
            short.push_str(CUT);
            copied = boundary(at);
        }
        at += CHUNK;
    }
    (copied > 0).then(|| {
        short.push_str(&line[copied..]);
        short.as_str()
    })
}

/// Whether a chunk is plain. `bytes` begins with the byte before the chunk.
#[inline(always)]
fn is_plain(bytes: &[u8; CHUNK + 1]) -> bool {
    let mut special = 0;
    for index in 0..CHUNK {
        let is_escaped = bytes[index] == b'\\';
        let byte = bytes[index + 1];
        // After a backslash, anything but `n` and `t` has to be a quote; elsewhere, nothing may be.
        let must_be_quote = is_escaped & (byte != b'n') & (byte != b't');
        special |= u8::from((must_be_quote != (byte == b'"')) | (byte < b' '));
    }
    special == 0
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::select;
    use proptest::test_runner::RngSeed;
    use serde::de::IgnoredAny;

    use super::*;

    const VALID: [&str; 9] = ["x", "é", "😀", r"\n", r#"\""#, r"\\", r"\\\\", r"\u00e9", "1,"];
    const RISKY: [&str; 8] = ["\"", r#"",""#, r#"",1"#, "\\", r"\x", r"\u12", "\0", "\t"];

    fn line(pieces: Vec<&'static str>) -> impl Strategy<Value = String> {
        let run = (select(vec!["a", "1", "é", r"\n"]), 0..140usize, vec(select(pieces), 0..3));
        let join = |(filler, count, pieces): (&str, usize, Vec<&str>)| {
            filler.repeat(count) + &pieces.concat()
        };
        vec(run.prop_map(join), 0..4).prop_map(|runs| format!("[\"{}\",\"end\"]", runs.concat()))
    }

    fn length(json: &str) -> Option<usize> {
        serde_json::from_str::<Vec<IgnoredAny>>(json).ok().map(|items| items.len())
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 5000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn what_parses_abridged_parses_whole_to_the_same_structure(line in line([&VALID[..], &RISKY].concat())) {
            if let Some(abridged) = abridge(&line, &mut String::new()).and_then(length) {
                prop_assert_eq!(length(&line), Some(abridged));
            }
        }

        #[test]
        fn a_valid_string_stays_valid(line in line(VALID.to_vec())) {
            prop_assert_eq!(length(abridge(&line, &mut String::new()).unwrap_or(&line)), Some(2));
        }
    }

    #[test]
    fn a_long_field_of_the_outline_is_never_read_abridged() {
        let long = "x".repeat(5000);
        let line = serde_json::json!({"type": "user", "entrypoint": long}).to_string();
        assert!(Abridged::of(&line, &mut String::new()).unwrap().into_outline().is_none());
        let mut scratch = Default::default();
        assert_eq!(
            Outline::parse(&line, &mut scratch).unwrap().entrypoint.as_deref(),
            Some(&*long)
        );
    }

    #[test]
    fn a_long_string_shrinks_to_its_ends() {
        let line = serde_json::json!(["a \"line\"\n".repeat(1000)]).to_string();
        assert!(abridge(&line, &mut String::new()).unwrap().len() < 3 * CHUNK);
    }
}
