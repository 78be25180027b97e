//! A sweep's rows as JSON lines and CSV, and its points as a table and as plots.

mod chart;
mod csv;
mod json_lines;
mod plots;
mod table;

pub use self::csv::{csv_header, csv_line};
pub use json_lines::{BadLine, json_line, parse_json_line};
pub use plots::{Plot, plots};
pub use table::{point_line, row_line, table};
