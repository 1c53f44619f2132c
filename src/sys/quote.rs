//! Quotes text, so that a command line or XML takes it literally.

use super::environment::Os;

pub fn for_shell(os: Os, word: &str) -> String {
    if os == Os::Windows { windows(word) } else { posix(word) }
}

/// Whether a word needs no quotes, as it has only ASCII letters, digits and characters of `also`.
fn is_plain(word: &str, also: &str) -> bool {
    !word.is_empty()
        && word
            .chars()
            .all(|character| character.is_ascii_alphanumeric() || also.contains(character))
}

pub fn posix(word: &str) -> String {
    if is_plain(word, "-_./:") {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

/// Quotes a word for `CommandLineToArgvW`, which wants backslashes doubled only before a quote.
pub fn windows(word: &str) -> String {
    if is_plain(word, r"-_./:\") {
        return word.to_owned();
    }
    let double_last_backslashes =
        |part: &str| format!("{part}{}", &part[part.trim_end_matches('\\').len()..]);
    format!("\"{}\"", word.split('"').map(double_last_backslashes).collect::<Vec<_>>().join("\\\""))
}

pub fn xml(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

#[cfg(test)]
mod tests {
    #[test]
    fn windows_doubles_backslashes_only_before_quotes() {
        assert_eq!(super::windows(r"C:\a\b"), r"C:\a\b");
        assert_eq!(super::windows(r"C:\a b\"), r#""C:\a b\\""#);
        assert_eq!(super::windows(r#"a\"b"#), r#""a\\\"b""#);
    }
}
