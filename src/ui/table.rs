//! The one kind of table.

use super::console::Console;
use super::escape::escape;
use super::page::Page;
use super::words;

const GAP: usize = 2;
/// On a terminal, a column of names is never made narrower than this.
const NARROWEST_NAME: usize = 12;
/// On a terminal, a long name gives way until the last column has this much room.
const ROOM_FOR_PROSE: usize = 18;

/// A column with its heading. If no column has a heading, the table has no line of headings.
#[derive(Clone, Copy)]
pub enum Column {
    Left(&'static str),
    Right(&'static str),
    /// Routines' names. On a terminal they get the room that the others leave, and are cut in the
    /// middle.
    Name(&'static str),
    /// The last column, which is cut off at the edge of a terminal.
    Prose(&'static str),
    /// A last column that is shown whole. On a terminal it is wrapped.
    Wrapped(&'static str),
}

/// The cells of one row.
pub type Row = Vec<String>;

pub struct Table<'a> {
    columns: &'a [Column],
    /// What a row is called when rows are folded away.
    noun: &'static str,
    indent: usize,
    /// A last row that is never folded away.
    totals: Option<Row>,
}

impl<'a> Table<'a> {
    pub fn new(noun: &'static str, columns: &'a [Column]) -> Self {
        Table { columns, noun, indent: 0, totals: None }
    }

    pub fn indented(self, indent: usize) -> Self {
        Table { indent, ..self }
    }

    pub fn with_totals(self, totals: Option<Row>) -> Self {
        Table { totals, ..self }
    }

    /// Adds the table to the page. `rows_of` is given only the items that could be shown, since
    /// making a row can mean reading a transcript.
    pub fn show<T>(self, page: &mut Page, items: &[T], rows_of: impl FnOnce(&[T]) -> Vec<Row>) {
        let rows = rows_of(page.could_show(items));
        let headings: Row = self.columns.iter().map(|column| column.heading().to_owned()).collect();
        let widths = self.widths(page.console, rows.iter().chain(&self.totals).chain([&headings]));

        if headings.iter().any(|heading| !heading.is_empty()) {
            page.heading(self.line(&headings, &widths).trim_end());
        }
        page.start_of_list(&rows, items.len(), self.noun, |page, row| {
            self.show_row(page, row, &widths)
        });
        if let Some(totals) = &self.totals {
            self.show_row(page, totals, &widths);
        }
    }

    fn show_row(&self, page: &mut Page, row: &Row, widths: &[usize]) {
        match (self.columns, &row[..]) {
            ([.., Column::Wrapped(_)], [others @ .., last]) => {
                page.beside(&(self.line(others, widths) + &" ".repeat(GAP)), last)
            }
            _ => page.clipped_row(self.line(row, widths)),
        }
    }

    fn widths<'r>(&self, console: &Console, rows: impl Iterator<Item = &'r Row>) -> Vec<usize> {
        let mut widths = vec![0; self.columns.len()];
        for row in rows {
            for (width, cell) in widths.iter_mut().zip(row) {
                *width = words::width(&escape(cell)).max(*width);
            }
        }
        let name = self.columns.iter().position(|column| matches!(column, Column::Name(_)));
        if let (Some(screen), Some(name)) = (console.width(), name) {
            let needed = |(column, &width): (&Column, &usize)| match column {
                Column::Name(_) => 0,
                Column::Prose(_) | Column::Wrapped(_) => GAP + width.min(ROOM_FOR_PROSE),
                Column::Left(_) | Column::Right(_) => GAP + width,
            };
            let others: usize = self.columns.iter().zip(&widths).map(needed).sum();
            let room = screen.saturating_sub(self.indent + others).max(NARROWEST_NAME);
            widths[name] = widths[name].min(room);
        }
        widths
    }

    fn line(&self, row: &[String], widths: &[usize]) -> String {
        let padded = |((column, cell), &width): ((&Column, &String), &usize)| {
            let cell = words::fit_name(&escape(cell), width);
            let padding = " ".repeat(width.saturating_sub(words::width(&cell)));
            match column {
                Column::Left(_) | Column::Name(_) => cell + &padding,
                Column::Right(_) => padding + &cell,
                Column::Prose(_) | Column::Wrapped(_) => cell,
            }
        };
        let cells: Vec<_> = self.columns.iter().zip(row).zip(widths).map(padded).collect();
        " ".repeat(self.indent) + &cells.join(&" ".repeat(GAP))
    }
}

impl Column {
    fn heading(self) -> &'static str {
        let (Column::Left(heading)
        | Column::Right(heading)
        | Column::Name(heading)
        | Column::Prose(heading)
        | Column::Wrapped(heading)) = self;
        heading
    }
}
