//! A scenario with its goals expanded, as a UML activity diagram.

mod rules;
mod terms;
mod wiring;

use super::{Caption, Graph};
use crate::monitor::Pattern;
use terms::{Flow, Piece, Region, Terms};

/// Without the rules, each level of a goal tree doubles the drawing.
pub(crate) const MOST_NODES: usize = 100_000;

/// `actions` has the caption of each label. There is no diagram if it would have more than [`MOST_NODES`].
pub(crate) fn activity(pattern: &Pattern, actions: &[Caption], shrunk: bool) -> Option<Graph> {
    let mut reader = Reader { terms: Terms::default(), actions, shrunk };
    let flow = reader.flow(pattern);
    wiring::graph(&reader.terms, &flow, actions, shrunk)
}

struct Reader<'a> {
    terms: Terms,
    actions: &'a [Caption],
    shrunk: bool,
}

impl Reader<'_> {
    fn flow(&mut self, pattern: &Pattern) -> Flow {
        let piece = match pattern {
            Pattern::Token(label, _) => Piece::Action(*label),
            Pattern::Stop => Piece::Stop,
            Pattern::Par(parts) if parts.len() > 1 => Piece::Par(parts.iter().map(|part| self.flow(part)).collect()),
            Pattern::Seq(_) | Pattern::Par(_) | Pattern::Round(_) => {
                return pattern.parts().iter().flat_map(|part| self.flow(part)).collect();
            }
            Pattern::Loop(body) => Piece::Loop(self.flow(body)),
            Pattern::Alt(parts, written) => {
                let is_opt = matches!(&parts[..], [_, last] if *last == Pattern::EMPTY);
                let region = |(position, part): (usize, &Pattern)| {
                    let way = match written {
                        None => format!("by {}", self.first_name(part)),
                        Some(_) if is_opt => ["optional", "skip"][position].to_owned(),
                        Some(_) => format!("variation {}", position + 1),
                    };
                    Region { ways: vec![way], flow: self.flow(part) }
                };
                let regions = parts.iter().enumerate().map(region).collect();
                return self.alt(regions);
            }
            Pattern::EitherOrBoth(parts) => {
                let name = self.first_name(pattern);
                let ways = [format!("only {name}"), format!("{name}, then children"), format!("children of {name}")];
                let [goal, children] = parts.each_ref().map(|part| self.flow(part));
                let flows = [goal.clone(), [goal, children.clone()].concat(), children];
                let regions = ways.into_iter().zip(flows).map(|(way, flow)| Region { ways: vec![way], flow });
                return self.alt(regions.collect());
            }
        };
        vec![self.terms.add(piece)]
    }

    fn alt(&mut self, regions: Vec<Region>) -> Flow {
        if self.shrunk { rules::alt(&mut self.terms, regions) } else { vec![self.terms.add(Piece::Alt(regions))] }
    }

    fn first_name(&self, pattern: &Pattern) -> &str {
        pattern.labels().next().map_or("", |label| &self.actions[label as usize].text)
    }
}
