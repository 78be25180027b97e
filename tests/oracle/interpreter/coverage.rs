//! The flows of a reference, and which of them the passing runs take.

use super::NoAnswer;
use super::graph::product;
use super::runs::Runs;
use super::term::{Language, Term};

const MOST_FLOWS: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Coverage {
    pub flows: usize,
    pub covered: usize,
}

/// `rounds` is the language of the whole reference, if that is repeated.
pub fn coverage(
    reference: &Term,
    rounds: Option<&Language>,
    runs: &Runs,
    patience: usize,
) -> Result<Coverage, NoAnswer> {
    let mut coverage = Coverage { flows: 0, covered: 0 };
    for flow in flows(reference)?.iter().filter(|flow| flow.has_token()) {
        coverage.flows += 1;
        // Later rounds of a repeated reference add nothing: the run already passes at the end of the flow's round.
        if runs.some_passing_run_is_in(&Language::of(&flow.traces(false), patience)?, rounds) {
            coverage.covered += 1;
        }
    }
    Ok(coverage)
}

/// One resolution of every `alt` and `opt` on the way.
#[derive(Clone)]
enum Flow<'a> {
    /// A token, or a goal with all the ways to realise it.
    Step(&'a Term),
    Seq(Vec<Flow<'a>>),
    Par(Vec<Flow<'a>>),
    Loop {
        body: &'a Term,
        round: Box<Flow<'a>>,
    },
    Stop,
}

fn flows(term: &Term) -> Result<Vec<Flow<'_>>, NoAnswer> {
    let found: Vec<Flow> = match term {
        Term::Token(_) | Term::Ways(_) => vec![Flow::Step(term)],
        Term::Stop => vec![Flow::Stop],
        Term::Alt(regions) => flows_of_each(regions)?.concat(),
        Term::Par(regions) => product(flows_of_each(regions)?).into_iter().map(Flow::Par).collect(),
        Term::Loop(body) => flows(body)?.into_iter().map(|it| Flow::Loop { body, round: Box::new(it) }).collect(),
        Term::Seq(steps) => flows_of_each(steps)?.iter().fold(vec![Flow::Seq(Vec::new())], |so_far, step| {
            so_far.into_iter().flat_map(|flow| flow.followed_by_each(step)).collect()
        }),
    };
    if found.len() > MOST_FLOWS { Err(NoAnswer::TooLarge) } else { Ok(found) }
}

fn flows_of_each(terms: &[Term]) -> Result<Vec<Vec<Flow<'_>>>, NoAnswer> {
    terms.iter().map(flows).collect()
}

impl<'a> Flow<'a> {
    fn followed_by_each(self, next: &[Flow<'a>]) -> Vec<Flow<'a>> {
        if self.stops() {
            vec![self]
        } else {
            next.iter().map(|it| Flow::Seq(vec![self.clone(), it.clone()])).collect()
        }
    }

    fn parts(&self) -> &[Flow<'a>] {
        match self {
            Flow::Step(_) | Flow::Stop => &[],
            Flow::Seq(parts) | Flow::Par(parts) => parts,
            Flow::Loop { round, .. } => std::slice::from_ref(round),
        }
    }

    fn stops(&self) -> bool {
        matches!(self, Flow::Stop) || self.parts().iter().any(Flow::stops)
    }

    fn has_token(&self) -> bool {
        matches!(self, Flow::Step(_)) || self.parts().iter().any(Flow::has_token)
    }

    /// A loop is read as any rounds, the flow's round, and any rounds. A `stop` in another round must not cut off a
    /// token of the flow.
    fn traces(&self, token_follows: bool) -> Term {
        match self {
            Flow::Step(term) => (*term).clone(),
            Flow::Stop => Term::Stop,
            Flow::Par(regions) => Term::Par(regions.iter().map(|it| it.traces(token_follows)).collect()),
            Flow::Seq(steps) => {
                let traces = |at: usize| steps[at].traces(token_follows || steps[at + 1..].iter().any(Flow::has_token));
                Term::Seq((0..steps.len()).map(traces).collect())
            }
            Flow::Loop { body, round } => {
                let later = if token_follows { without_stops(body) } else { (*body).clone() };
                Term::Seq(vec![without_stops(body).any_rounds(), round.traces(token_follows), later.any_rounds()])
            }
        }
    }
}

/// The term, less every way through it that meets a `stop`.
fn without_stops(term: &Term) -> Term {
    let each = |terms: &[Term]| terms.iter().map(without_stops).collect();
    match term {
        Term::Stop => Term::Alt(Vec::new()),
        Term::Token(_) | Term::Ways(_) => term.clone(),
        Term::Seq(steps) => Term::Seq(each(steps)),
        Term::Par(regions) => Term::Par(each(regions)),
        Term::Alt(regions) => Term::Alt(each(regions)),
        Term::Loop(body) => Term::Loop(Box::new(without_stops(body))),
    }
}
