//! Shortens long lists on a terminal.

use super::console::Console;
use super::words::count;

/// Shows each item, or on a terminal the first few and how many more there are.
pub fn folded<T>(console: &Console, items: &[T], few: usize, noun: &str, show: impl FnMut(&T)) {
    // A line that says "1 more" saves nothing.
    let shown =
        if items.len() <= few + 1 { items.len() } else { items.len().min(console.fold(few)) };
    items[..shown].iter().for_each(show);
    more(console, items.len() - shown, noun);
}

pub fn more(console: &Console, hidden: usize, noun: &str) {
    if hidden > 0 {
        let hidden = count(hidden, &format!("more {noun}"));
        console.row(format_args!("    ... and {hidden} (-v shows all)"));
    }
}
