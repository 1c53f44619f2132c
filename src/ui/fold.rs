//! Shortens long lists on a terminal.

use super::console::Console;
use super::words::count;

/// All items, or on a terminal the first few.
pub fn shown<'a, T>(console: &Console, items: &'a [T], few: usize) -> &'a [T] {
    // A line that says "1 more" saves nothing.
    if items.len() <= few + 1 { items } else { &items[..items.len().min(console.fold(few))] }
}

/// Shows each of [`shown`], and how many more there are.
pub fn folded<T>(console: &Console, items: &[T], few: usize, noun: &str, show: impl FnMut(&T)) {
    let shown = shown(console, items, few);
    shown.iter().for_each(show);
    more(console, items.len() - shown.len(), noun);
}

pub fn more(console: &Console, hidden: usize, noun: &str) {
    if hidden > 0 {
        let hidden = count(hidden, &format!("more {noun}"));
        console.row(format_args!("    ... and {hidden} (-v shows all)"));
    }
}
