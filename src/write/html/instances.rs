//! The faults of a command, and its instances as pictures and tables.

use maud::{Markup, html};

use super::figure::figure;
use super::prose::diagnostic;
use crate::outcome::Outcome;
use crate::picture::{self, Diagram};
use crate::source::{Diagnostic, Sources};
use crate::write::instances::{equations, instance_title, tables};
use crate::write::phrases::{capitalised, what_happens};

/// Later instances have tables alone.
const MOST_DRAWN: usize = 10;
/// So has one with more tuples, whose picture would take long to lay out, and could not be read.
const MOST_TUPLES_DRAWN: usize = 500;

pub(super) fn faults_and_instances(sources: &Sources, outcome: &Outcome) -> Markup {
    let instances = outcome.analysis.as_ref().map_or(&[][..], |analysis| &analysis.instances);
    html! {
        @for fault in &outcome.faults {
            @let message = Diagnostic::new(what_happens(outcome.kind.keyword(), &[fault])).at(fault.span, "");
            (diagnostic(sources, &format!("Fault, {}", fault.kind.words()), &message))
        }
        @for (position, instance) in instances.iter().enumerate() {
            @let title = capitalised(&instance_title(outcome.kind, position, instances.len()));
            details.mistake.witness[outcome.faults.is_empty()] open[position == 0] {
                summary { h3 { (title) } }
                @let tuples: usize = instance.fields.iter().map(|field| field.tuples.len()).sum();
                @if position < MOST_DRAWN && tuples <= MOST_TUPLES_DRAWN {
                    (figure(&title, "plans", &Diagram::Graph(picture::instance(instance, None))))
                }
                ul { @for equation in equations(instance) { li { code { (equation) } } } }
                @for table in tables(instance) {
                    table {
                        thead { tr { @for head in &table.heads { th scope="col" { (head) } } } }
                        tbody { @for row in &table.rows { tr { @for cell in row { td { (cell.join(", ")) } } } } }
                    }
                }
            }
        }
    }
}
