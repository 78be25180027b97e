//! The instances of a command, as tables.

use unicode_width::UnicodeWidthStr;

use super::page::Page;
use crate::outcome::Outcome;
use crate::write::instances::{Table, equations, instance_title, tables};
use crate::write::table::aligned;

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
    let mut lines = vec![Vec::from_iter(table.heads.iter().map(|&head| head.to_owned()))];
    for row in &table.rows {
        let cells = Vec::from_iter(row.iter().map(cell));
        let line = |line: usize| cells.iter().map(|cell| cell.get(line).cloned().unwrap_or_default()).collect();
        lines.extend((0..cells.iter().map(Vec::len).max().unwrap_or(0)).map(line));
    }
    for (position, line) in aligned(&lines, |_| false).iter().map(|line| format!("    {line}")).enumerate() {
        if position == 0 { page.emphasised_line(&line) } else { page.line(&line) }
    }
}
