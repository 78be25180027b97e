//! The units of a nested-unit Petri net (NUPN): groups of places that share at most one token.

use super::Remarks;
use super::element::Element;
use super::nodes::{Ids, Node};
use super::outline::Outline;
use crate::read::errors::quote;
use crate::source::Diagnostic;

/// The units that the file declares safe. They are only a hint, so damaged ones cost a note and no more.
pub(super) fn read(outline: &Outline, ids: &Ids, remarks: &mut Remarks) -> Vec<Vec<usize>> {
    let sections = outline.tool_sections.iter().filter(|section| section.has("tool", "nupn"));
    let structure = sections.filter_map(|section| section.child("structure")).find(|it| it.has("safe", "true"));
    let lists = structure.into_iter().flat_map(|it| it.all("unit")).filter_map(|unit| unit.child("places"));
    let mut is_taken = vec![false; outline.places.len()];
    match lists.map(|list| members(list, ids, &mut is_taken)).collect::<Result<Vec<_>, _>>() {
        Ok(units) => units.into_iter().filter(|unit| !unit.is_empty()).collect(),
        Err(note) => {
            remarks.notes.push(note);
            Vec::new()
        }
    }
}

fn members(list: Element, ids: &Ids, is_taken: &mut [bool]) -> Result<Vec<usize>, Diagnostic> {
    let list = list.content();
    let member = |id| {
        let flaw = match ids.get(id) {
            Some(Node::Place(place)) if !std::mem::replace(&mut is_taken[place], true) => return Ok(place),
            Some(Node::Place(_)) => "is listed twice",
            _ => "is not a place",
        };
        Err(Diagnostic::new(format!("the NUPN units are ignored, because {} {flaw}", quote(id))).at(list.span, ""))
    };
    list.text.split_whitespace().map(member).collect()
}
