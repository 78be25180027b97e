//! The instances of a command, as tables.

use unicode_width::UnicodeWidthStr;

use super::page::Page;
use crate::outcome::Outcome;
use crate::write::instances::{Table, equations, instance_title, tables};

/// A cell whose tuples need more room than this has one on each line.
const WIDEST_CELL: usize = 40;

pub(super) fn write(page: &mut Page, outcome: &Outcome) {
    let instances = outcome.analysis.as_ref().map_or(&[][..], |analysis| &analysis.instances);
    for (position, instance) in instances.iter().enumerate() {
        let (equations, tables) = (equations(instance), tables(instance));
        let emptiness = if equations.is_empty() && tables.is_empty() { " no atom at all" } else { "" };
        page.line(&format!("  {}:{emptiness}", instance_title(outcome.kind, position, instances.len())));
        equations.iter().for_each(|equation| page.line(&format!("    {equation}")));
        for (position, table) in tables.iter().enumerate() {
            if position > 0 || !equations.is_empty() {
                page.gap();
            }
            write_table(page, table);
        }
        page.gap();
    }
}

fn write_table(page: &mut Page, table: &Table) {
    let cell = |tuples: &Vec<String>| match tuples.join(", ") {
        joined if joined.is_empty() => vec!["-".to_owned()],
        joined if joined.width() <= WIDEST_CELL => vec![joined],
        _ => tuples.clone(),
    };
    let heads = Vec::from_iter(table.heads.iter().map(|&head| vec![head.to_owned()]));
    let rows = Vec::from_iter([heads].into_iter().chain(table.rows.iter().map(|row| row.iter().map(cell).collect())));
    let width = |column: usize| rows.iter().flat_map(|row| &row[column]).map(|line| line.width()).max().unwrap_or(0);
    let widths = Vec::from_iter((0..table.heads.len()).map(width));
    for (position, row) in rows.iter().enumerate() {
        for line in 0..row.iter().map(Vec::len).max().unwrap_or(0) {
            let texts = row.iter().map(|cell| cell.get(line).map_or("", String::as_str));
            let padded = texts.zip(&widths).map(|(text, width)| format!("{text}{}", " ".repeat(width - text.width())));
            let line = format!("    {}", Vec::from_iter(padded).join("  "));
            if position == 0 { page.emphasised_line(&line) } else { page.line(&line) }
        }
    }
}
