//! The grammar of a purpose.

use super::declarations::FILE;
use super::environments::DECLARATIONS;
use super::parser::{Parsed, Parser, Scope};
use crate::model::purpose::{Cue, Demand, Destination, End, Purpose, PurposeState, PurposeTransition, Relation, Shift};
use crate::source::Diagnostic;

const PURPOSE: Scope = Scope { item: "`state`", keywords: &["state"], outer: &[FILE.keywords, DECLARATIONS] };

const STATE: Scope = Scope {
    item: "an event such as `beginning Dog.Food`, `emit Dog.Bark`, `commit`, `any` or `other`",
    keywords: &["beginning", "stable", "ending", "absent", "emit", "stop", "commit", "any", "other"],
    outer: &[FILE.keywords, DECLARATIONS, PURPOSE.keywords],
};

const TARGETS: [(&str, Destination); 3] = [
    ("success", Destination::End(End::Success)),
    ("failure", Destination::End(End::Failure)),
    ("skip", Destination::Skip),
];

impl Parser<'_> {
    /// `purpose NAME in NAME is RELATION { STATE... }`
    pub fn purpose(&mut self) -> Parsed<Purpose> {
        self.advance();
        let name = self.name("a purpose")?;
        self.expect("in")?;
        let environment = self.name("an environment")?;
        self.expect("is")?;
        let (relation, mut states, mut is_empty) = (self.relation()?, Vec::new(), true);
        self.braces(&PURPOSE, |parser| {
            is_empty = false;
            parser.purpose_state().map(|state| states.push(state))
        })?;
        if is_empty {
            let help = "write one such as `state Start { emit Dog.Bark -> success; other -> Start }`".to_owned();
            self.builder.errors.push(Diagnostic::new("this purpose has no state").at(name.span, "").help(help));
        }
        Ok(Purpose { name, environment, relation, states })
    }

    /// `[not] [strongly] feasible|refutable`, or `[not] certain|impossible`
    fn relation(&mut self) -> Parsed<Relation> {
        let is_negated = self.eat("not");
        let demands = if self.eat("strongly") { &[Demand::Strongly][..] } else { &[Demand::Some, Demand::Every] };
        let to_each_end = |&demand| [End::Success, End::Failure].map(|end| Relation { is_negated, demand, end });
        self.one_of(&Vec::from_iter(demands.iter().flat_map(to_each_end)), Relation::adjective)
    }

    /// `state NAME [{ TRANSITION... }]`
    fn purpose_state(&mut self) -> Parsed<PurposeState> {
        if !self.eat("state") {
            return Err(self.no_item(&PURPOSE));
        }
        if TARGETS.iter().any(|(keyword, _)| self.at(keyword)) {
            let message = format!("every purpose has the target `{}`, so it is not declared", self.current.text);
            return Err(Diagnostic::new(message).at(self.current.span, ""));
        }
        let (name, mut transitions) = (self.name("a state")?, Vec::new());
        self.optional_braces(&STATE, |parser| parser.purpose_transition().map(|it| transitions.push(it)))?;
        Ok(PurposeState { name, transitions })
    }

    /// `EVENT, ... [if CONDITION] -> TARGET`
    fn purpose_transition(&mut self) -> Parsed<PurposeTransition> {
        let start = self.current.span;
        let cues = self.commas(Self::cue)?;
        let condition = self.eat_loose("if").then(|| self.expression()).transpose()?;
        let label = self.since(start);
        self.expect("->")?;
        let target = match TARGETS.into_iter().find(|(keyword, _)| self.eat(keyword)) {
            Some((_, target)) => target,
            None => Destination::State(self.name("a state, or `success`, `failure` or `skip`")?),
        };
        Ok(PurposeTransition { cues, condition, target, label })
    }

    fn cue(&mut self) -> Parsed<Cue> {
        let plain = [("any", Cue::Any), ("other", Cue::Other), ("commit", Cue::Commit)];
        if let Some((_, cue)) = plain.into_iter().find(|(keyword, _)| self.eat(keyword)) {
            return Ok(cue);
        }
        let shift = Shift::ALL.into_iter().find(|it| self.eat(it.keyword())).ok_or_else(|| self.no_item(&STATE))?;
        Ok(Cue::Signal(shift, self.signal(if shift.is_of_action() { "an action" } else { "a stimulus" })?))
    }
}
