//! Picks the line of an answer that stands for it in a list.

/// The most characters in a summary.
const LONGEST: usize = 500;

/// The first line that is no heading or rule, without markup. With no such line, the first heading.
pub fn first_line(answer: &str) -> Option<String> {
    let is_rule = |line: &&str| line.chars().all(|character| "-=*_` ".contains(character));
    let is_heading =
        |line: &&str| line.starts_with('#') && line.trim_start_matches('#').starts_with(' ');
    let mut lines = answer.lines().map(str::trim).filter(|line| !is_rule(line));
    let line = lines.clone().find(|line| !is_heading(line)).or_else(|| lines.next())?;
    let line = if is_heading(&line) { line.trim_start_matches(['#', ' ']) } else { line };
    let line: String = line.strip_prefix("- ").unwrap_or(line).chars().take(LONGEST).collect();
    Some(line.replace("**", "").replace('`', ""))
}
