//! Tables whose first column names a routine.

use comfy_table::{CellAlignment, presets};

use super::console::Console;
use super::escape::escape;
use super::words;

const GAP: usize = 2;
const NARROWEST_NAME: usize = 12;

/// The columns at `right_aligned` hold numbers. On a terminal the names get the room that the other
/// columns leave.
pub fn show(
    console: &Console,
    headings: &[&str],
    right_aligned: std::ops::Range<usize>,
    mut rows: Vec<Vec<String>>,
) {
    rows.insert(0, headings.iter().map(|&heading| heading.to_owned()).collect());
    let column_width =
        |column: usize| rows.iter().map(|row| words::width(&row[column]) + GAP).max().unwrap_or(0);
    let others: usize = (1..headings.len()).map(column_width).sum();
    let room = console
        .width()
        .map_or(usize::MAX, |width| width.saturating_sub(others).max(NARROWEST_NAME));
    let mut table = comfy_table::Table::new();
    table.load_style(presets::NOTHING);
    for mut row in rows {
        row[0] = words::fit_name(&escape(&row[0]), room);
        table.add_row(row);
    }
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, GAP as u16));
        column.set_cell_alignment(if right_aligned.contains(&index) {
            CellAlignment::Right
        } else {
            CellAlignment::Left
        });
    }
    let table = table.trim_fmt();
    let mut lines = table.lines();
    console.heading(lines.next().unwrap_or_default());
    lines.for_each(|line| console.clipped_row(line));
}
