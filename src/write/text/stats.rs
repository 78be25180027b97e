//! The tables of `stats`.

use super::Text;
use super::page::{Heading, Page};
use crate::outcome::{Count, Figures, MeasuredCheck};
use crate::source::{Diagnostic, Sources};
use crate::write::phrases::subject;
use crate::write::table::aligned;
use crate::write::words::{amount, grouped, list, printable};

/// Stands for a figure that is unknown, or that means nothing.
const NO_FIGURE: &str = "-";

/// A table for each check, with a row for each reduction, and under it why any figures are unknown.
pub fn stats_text(sources: &Sources, checks: &[MeasuredCheck]) -> Text {
    let mut page = Page::new(sources);
    for check in checks {
        page.gap();
        let subject = subject(check.kind, &check.name, &check.binding);
        if let Some(error) = check.errors.first() {
            page.title(Heading::ERROR, &format!("{subject}: not measured, because {}", error.message));
            continue;
        }
        page.emphasised_line(&subject);
        let heads = "reduction plans events depth forking places transitions states edges executions".split(' ');
        let rows = check.rows.iter().enumerate().map(|(position, figures)| row(figures, position > 0));
        table(&mut page, "  ", 1, [heads.map(str::to_owned).collect()].into_iter().chain(rows).collect());
        let mut reasons = Vec::<&Diagnostic>::new();
        for reason in
            check.rows.iter().flat_map(|it| [it.search.as_ref().err(), it.executions.as_ref().err()]).flatten()
        {
            if !reasons.contains(&reason) {
                page.briefly(Heading::LIMIT, reason);
                reasons.push(reason);
            }
        }
    }
    Text(page.finish())
}

/// The thesis's Table 5.4 for some named designs: a line for each check, with the depth and the forking plans of its
/// plan graph before and after all its reductions.
pub fn reduction_table<'a>(designs: impl IntoIterator<Item = (&'a str, &'a [MeasuredCheck])>) -> Text {
    let heads = ["design", "check", "depth", "reduced", "fall", "forking", "reduced", "fall"];
    let mut rows = vec![Vec::from(heads.map(str::to_owned))];
    for (design, checks) in designs {
        for check in checks {
            let (Some(before), Some(after)) = (check.rows.first(), check.rows.last()) else { continue };
            let players = list(check.binding.iter().map(|(role, agent)| format!("{agent} as {role}")), "and");
            let name = if players.is_empty() { check.name.clone() } else { format!("{} with {players}", check.name) };
            let figures = [fall(before.depth, after.depth), fall(before.forking_plans, after.forking_plans)];
            rows.push([design, &name].map(printable).into_iter().chain(figures.into_iter().flatten()).collect());
        }
    }
    let no_sources = Sources::default();
    let mut page = Page::new(&no_sources);
    table(&mut page, "", 2, rows);
    Text(page.finish())
}

fn row(figures: &Figures, adds: bool) -> Vec<String> {
    let name = if adds { format!("+ {}", figures.reduction) } else { figures.reduction.clone() };
    let Figures { plans, events, depth, forking_plans, places, transitions, .. } = *figures;
    let search = figures.search.as_ref().ok();
    let executions = figures.executions.as_ref().ok();
    let executions = executions.map(|count| if *count == Count::Infinite { count.to_string() } else { amount(count) });
    let searched = [search.map(|it| grouped(it.states)), search.map(|it| grouped(it.edges)), executions];
    let sizes = [plans, events, depth, forking_plans, places, transitions].map(grouped);
    [name].into_iter().chain(sizes).chain(searched.map(|it| it.unwrap_or_else(|| NO_FIGURE.to_owned()))).collect()
}

fn fall(before: usize, after: usize) -> [String; 3] {
    let share = match before {
        0 => NO_FIGURE.to_owned(),
        _ => format!("{:.1}%", 100.0 * (before as f64 - after as f64) / before as f64),
    };
    [grouped(before), grouped(after), share]
}

/// The first `names` columns are set to the left, and the figures after them to the right.
fn table(page: &mut Page, indentation: &str, names: usize, rows: Vec<Vec<String>>) {
    aligned(&rows, |column| column >= names).iter().for_each(|line| page.line(&format!("{indentation}{line}")));
}
