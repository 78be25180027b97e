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
    /// The same flow in each of the copies of an `each` or a `some`, or in a round of a bounded loop. One must be taken.
    InOne {
        whole: &'a Term,
        ways: Vec<Flow<'a>>,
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
        Term::Each(copies) | Term::Some(copies) => in_one(term, flows_of_each(copies)?)?,
        Term::Times { body, .. } => in_one(term, vec![flows(body)?])?,
        Term::Seq(steps) => flows_of_each(steps)?.iter().fold(vec![Flow::Seq(Vec::new())], |so_far, step| {
            so_far.into_iter().flat_map(|flow| flow.followed_by_each(step)).collect()
        }),
    };
    if found.len() > MOST_FLOWS { Err(NoAnswer::TooLarge) } else { Ok(found) }
}

fn in_one<'a>(whole: &'a Term, copies: Vec<Vec<Flow<'a>>>) -> Result<Vec<Flow<'a>>, NoAnswer> {
    let Some(count) = copies.first().map(Vec::len) else { return Ok(vec![Flow::Seq(Vec::new())]) };
    if copies.iter().any(|it| it.len() != count) {
        return Err(NoAnswer::Unspecified);
    }
    Ok((0..count).map(|at| Flow::InOne { whole, ways: copies.iter().map(|it| it[at].clone()).collect() }).collect())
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
            Flow::Seq(parts) | Flow::Par(parts) | Flow::InOne { ways: parts, .. } => parts,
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
            Flow::InOne { whole, ways } => {
                let other = |it: &Term| if token_follows { without_stops(it) } else { it.clone() };
                let way = |at: usize| ways[at].traces(token_follows);
                let beside_others = |copies: &[Term], at: usize| {
                    Term::Par((0..copies.len()).map(|it| if it == at { way(at) } else { other(&copies[it]) }).collect())
                };
                Term::Alt(match whole {
                    Term::Each(copies) => (0..copies.len()).map(|at| beside_others(copies, at)).collect(),
                    Term::Times { body, least, most } => {
                        let rounds =
                            (*least..=*most).flat_map(|rounds| (0..rounds).map(move |at| (at, rounds - at - 1)));
                        let around = |(before, after)| {
                            [vec![without_stops(body); before], vec![way(0)], vec![other(body); after]]
                        };
                        rounds.map(|it| Term::Seq(around(it).concat())).collect()
                    }
                    _ => (0..ways.len()).map(way).collect(),
                })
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
        Term::Each(_) | Term::Some(_) | Term::Times { .. } => without_stops(&term.spelt_out()),
    }
}
