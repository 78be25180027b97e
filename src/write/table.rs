//! Cells set in columns.

use unicode_width::UnicodeWidthStr;

/// A line for each of `rows`, which all have the same columns. Those that `hold_figures` are set to the right.
pub(super) fn aligned(rows: &[Vec<String>], hold_figures: impl Fn(usize) -> bool) -> Vec<String> {
    let widest = |column: usize| rows.iter().map(|row| row[column].width()).max().unwrap_or(0);
    let widths = Vec::from_iter((0..rows.first().map_or(0, Vec::len)).map(widest));
    let padded = |(column, cell): (usize, &String)| {
        let padding = " ".repeat(widths[column] - cell.width());
        if hold_figures(column) { padding + cell } else { cell.clone() + &padding }
    };
    rows.iter().map(|row| Vec::from_iter(row.iter().enumerate().map(padded)).join("  ").trim_end().to_owned()).collect()
}
