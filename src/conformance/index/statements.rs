//! Spells one body out as numbered statements, in blocks that every later stage knows.

use ahash::AHashMap;

use super::formulas::{FormulaId, Frame, Purpose};
use super::{AgentId, Index, Site, SiteId, Verb, listed};
use crate::conformance::Loops;
use crate::data::{Family, Operation, Sort, Term, Type, Typed, Value};
use crate::model::{Block, Construct, Expression, Form, Ident, Indexed, Quantifier, Shape, Statement, Step};
use crate::read::limits;
use crate::source::{Diagnostic, Name, Span};

pub(super) struct Speller<'a, 'd> {
    pub index: &'a mut Index<'d>,
    pub frame: Frame,
    /// What writing each belief posts.
    pub posts: &'a AHashMap<Name, Vec<Name>>,
    pub loops: Loops,
    pub in_loop: Option<Span>,
}

type Spelt<T> = Result<T, Diagnostic>;

impl Speller<'_, '_> {
    /// `goals` are realised first.
    pub fn body(mut self, goals: &[Ident], block: &Block<Statement>, span: Span) -> Block<SiteId> {
        let realised =
            Vec::from_iter(goals.iter().map(|goal| vec![self.event(Verb::Realise, goal.name, None, goal.span)]));
        let realises = (!realised.is_empty()).then_some(Step { shape: Shape::Par(realised), span });
        realises.into_iter().chain(self.block(block)).collect()
    }

    fn block(&mut self, block: &Block<Statement>) -> Block<SiteId> {
        let mut steps = Vec::with_capacity(block.len());
        for step in block {
            self.step(step, &mut steps).unwrap_or_else(|error| self.index.complain(error));
        }
        steps
    }

    fn step(&mut self, &Step { ref shape, span }: &Step<Statement>, steps: &mut Block<SiteId>) -> Spelt<()> {
        let shape = match shape {
            Shape::Leaf(statement) => self.statement(statement, span)?.shape,
            Shape::Derived(construct, blocks) => match &**construct {
                Construct::Each(quantifier) => self.each(quantifier, &blocks[0], span)?,
                Construct::Some(quantifier) => self.some(quantifier, &blocks[0], span)?,
                Construct::If(condition) => {
                    let typed = self.index.condition(condition, &self.frame)?;
                    self.either(typed, condition.span, |speller, holds| speller.block(&blocks[usize::from(!holds)]))
                }
                Construct::Times(least, most) => return self.rounds([least, most], &blocks[0], span, steps),
                Construct::Let(..) => unreachable!("only a reference has one"),
            },
            _ => {
                let outer = self.in_loop;
                self.in_loop = matches!(shape, Shape::Loop(_) | Shape::Forever(_)).then_some(span).or(outer);
                let shape = shape.map(|_| unreachable!("leaves are matched above"), |it| self.block(it));
                self.in_loop = outer;
                shape
            }
        };
        steps.push(Step { shape, span });
        Ok(())
    }

    fn statement(&mut self, statement: &Statement, span: Span) -> Spelt<Step<SiteId>> {
        Ok(match *statement {
            Statement::Post(name) => self.event(Verb::Post, name, None, span),
            Statement::Act(name) => self.event(Verb::Act, name, None, span),
            Statement::Achieve(name) => self.event(Verb::Achieve, name, None, span),
            Statement::Wait(name) => self.event(Verb::Wait, name, None, span),
            Statement::Write(belief) => {
                let posts =
                    listed(self.posts, belief).iter().map(|&event| vec![self.event(Verb::Post, event, None, span)]);
                Step { shape: Shape::Par(posts.collect()), span }
            }
            Statement::Send { message, to: Some(to) } if !self.is_role(to) => {
                self.with_party(true, message, &Indexed { name: to, index: None }.into(), span)?
            }
            Statement::Send { message, to } => self.event(Verb::Send(to), message, None, span),
            Statement::SendTo(message, ref to) => self.with_party(true, message, to, span)?,
            Statement::WaitFrom(event, ref from) if let Some(role) = from.name().filter(|&it| self.is_role(it)) => {
                let players = self.index.players(role.name).to_vec().into_iter();
                one_of(players.map(|player| vec![self.event(Verb::Wait, event, Some(player), span)]).collect(), span)
            }
            Statement::WaitFrom(event, ref from) => self.with_party(false, event, from, span)?,
            Statement::WaitUntil(ref condition) => {
                let typed = self.index.condition(condition, &self.frame)?;
                let formula = self.formula(typed, Purpose::Condition, condition.span);
                self.hidden(Verb::Until(formula), span)
            }
            Statement::Set(ref assignment) => {
                let (variable, typed) = self.index.assignment(assignment, &self.frame)?;
                let formula = self.formula(typed, Purpose::Value(variable), span);
                self.index.variables[variable].writers.push(self.index.sites.len());
                self.hidden(Verb::Set(variable, formula), span)
            }
            Statement::Fail => self.hidden(Verb::Fail, span),
        })
    }

    /// Whether a name stands for an agent or a role here, and is not bound.
    fn is_role(&self, name: Ident) -> bool {
        let mut variables = self.index.variables[self.index.instances[self.frame.agent].variables.clone()].iter();
        !self.index.players(name.name).is_empty()
            && self.frame.bound(name.name).is_none()
            && variables.all(|variable| variable.name.name != name.name)
    }

    /// A `send` to the agent that `party` gives, or a `wait` for it.
    fn with_party(&mut self, sends: bool, name: Name, party: &Expression, span: Span) -> Spelt<Step<SiteId>> {
        let typed = self.index.term(party, &self.frame)?;
        let Sort::Member(Family::Agent(kind)) = typed.of.sort else {
            let error = self.index.vocabulary.mismatch("one agent", typed.of, party.span);
            return Err(error.help(typed.of.member().map(|_| "write `each x in SET` or `some x in SET`".to_owned())));
        };
        let written = Ident { span: party.span, ..self.index.design.agents[kind].name };
        let verb = if sends { Verb::Send(Some(written)) } else { Verb::Wait };
        if let Some(agent) = self.index.fixed_agent(&typed) {
            return Ok(self.event(verb, name, Some(agent), span));
        }
        // To send to `none` is a fault, and to wait for it only blocks.
        let (count, is_total) = (typed.of.high, typed.is_total && !(sends && typed.of.low == 0));
        let term = if sends { Term::Instance { agent: kind, count, index: typed.term.into() } } else { typed.term };
        let regions = (1..=count).map(|number| {
            let is_it = condition(Term::binary(Operation::Equal, term.clone(), Term::Value(number)), is_total);
            let agent = self.index.instance(kind, number);
            let formula =
                self.formula_on(agent, is_it, if sends { Purpose::Receiver } else { Purpose::Condition }, span);
            vec![self.hidden(Verb::Guard(formula), span), self.event(verb, name, Some(agent), span)]
        });
        Ok(one_of(regions.collect(), span))
    }

    fn either(
        &mut self,
        typed: Typed,
        span: Span,
        mut block: impl FnMut(&mut Self, bool) -> Block<SiteId>,
    ) -> Shape<SiteId> {
        let formula = self.formula(typed, Purpose::Condition, span);
        let region =
            |holds| [self.hidden(Verb::Test(formula, holds), span)].into_iter().chain(block(self, holds)).collect();
        Shape::Alt([true, false].map(region).into())
    }

    fn each(&mut self, quantifier: &Quantifier, block: &Block<Statement>, span: Span) -> Spelt<Shape<SiteId>> {
        let candidates = self.candidates(quantifier)?;
        let (is_only, mut regions) = (candidates.len() == 1, Vec::new());
        for (agent, is_among) in candidates {
            self.ensure_room(span)?;
            let copy = |speller: &mut Self| speller.copy(quantifier.name, agent, block);
            regions.push(match is_among.term {
                Term::Value(_) => copy(self),
                _ if is_only => {
                    return Ok(self.either(is_among, span, |it, holds| if holds { copy(it) } else { Vec::new() }));
                }
                _ => {
                    let formula = self.formula_on(agent, is_among, Purpose::Condition, span);
                    [self.hidden(Verb::Among(formula), span)].into_iter().chain(copy(self)).collect()
                }
            });
        }
        Ok(Shape::Par(regions))
    }

    fn some(&mut self, quantifier: &Quantifier, block: &Block<Statement>, span: Span) -> Spelt<Shape<SiteId>> {
        let (mut regions, mut has_any) = (Vec::new(), condition(Term::Value(0), true));
        for (agent, is_among) in self.candidates(quantifier)? {
            self.ensure_room(span)?;
            has_any = match is_among.term {
                Term::Value(_) => is_among.clone(),
                _ => condition(Term::binary(Operation::Or, has_any.term, is_among.term.clone()), is_among.is_total),
            };
            let mut region = self.copy(quantifier.name, agent, block);
            if is_among.term != Term::Value(1) {
                let formula = self.formula_on(agent, is_among, Purpose::Condition, span);
                let verb =
                    if self.index.begins_with_wait(&region) { Verb::Guard(formula) } else { Verb::Test(formula, true) };
                region.insert(0, self.hidden(verb, span));
            }
            regions.push(region);
        }
        if has_any.term != Term::Value(1) {
            let formula = self.formula(has_any, Purpose::Condition, span);
            regions.push(vec![self.hidden(Verb::Test(formula, false), span), self.hidden(Verb::Fail, span)]);
        }
        Ok(Shape::Alt(regions))
    }

    /// The instances that a quantifier may range over, each with the condition under which it does.
    fn candidates(&mut self, Quantifier { name, among, except }: &Quantifier) -> Spelt<Vec<(AgentId, Typed)>> {
        let mut variables = self.index.declaration(self.frame.agent).variables.iter();
        if let Some(variable) = variables.find(|variable| variable.name.name == name.name) {
            let message = format!("`{}` is already a variable", self.index.spelling(name.name));
            return Err(Diagnostic::new(message).at(name.span, "").at(variable.name.span, "it is declared here"));
        }
        let mut candidates = match among.form {
            Form::All(role) => {
                Vec::from_iter(self.index.all(role)?.iter().map(|&it| (it, condition(Term::Value(1), true))))
            }
            _ => {
                let set = self.index.term(among, &self.frame)?;
                let (kind, count) = match set.of.sort {
                    Sort::Set(Family::Agent(kind)) => (kind, set.of.bits() as Value),
                    Sort::Empty => (0, 0),
                    _ => return Err(self.index.vocabulary.mismatch("a set of agents", set.of, among.span)),
                };
                let has = |number| {
                    condition(Term::binary(Operation::In, Term::Value(number), set.term.clone()), set.is_total)
                };
                (1..=count).map(|number| (self.index.instance(kind, number), has(number))).collect()
            }
        };
        for written in except {
            let other = self.index.term(written, &self.frame)?;
            let Sort::Member(Family::Agent(kind)) = other.of.sort else {
                return Err(self.index.vocabulary.mismatch("one agent", other.of, written.span));
            };
            for (agent, is_among) in candidates.iter_mut().filter(|it| self.index.instances[it.0].kind == kind) {
                let differs = Term::binary(
                    Operation::Unequal,
                    other.term.clone(),
                    Term::Value(self.index.instances[*agent].number),
                );
                *is_among = condition(
                    Term::binary(Operation::And, differs, is_among.term.clone()),
                    is_among.is_total && other.is_total,
                );
            }
        }
        candidates.retain(|(_, is_among)| is_among.term != Term::Value(0));
        Ok(candidates)
    }

    fn copy(&mut self, name: Ident, agent: AgentId, block: &Block<Statement>) -> Block<SiteId> {
        self.frame.bound.push((name.name, agent));
        let copy = self.block(block);
        self.frame.bound.pop();
        copy
    }

    /// The rounds join `steps`, so that leaving the loop sees what comes after it.
    fn rounds(
        &mut self,
        bounds: [&Expression; 2],
        block: &Block<Statement>,
        span: Span,
        steps: &mut Block<SiteId>,
    ) -> Spelt<()> {
        let (least, most) = self.index.rounds(bounds, self.loops)?;
        let mut exits = Vec::new();
        for round in 0..most {
            self.ensure_room(span)?;
            if round >= least {
                exits.push((steps.len(), self.index.sites.len()));
                steps.push(self.hidden(Verb::MayLeave(0), span));
            }
            let body = self.block(block);
            // A choice at the end of a round must not see the next one as the rest of its block.
            if block.last().is_some_and(|last| !matches!(last.shape, Shape::Leaf(_))) {
                steps.push(Step { shape: Shape::Alt(vec![body]), span });
            } else {
                steps.extend(body);
            }
        }
        exits.into_iter().for_each(|(at, site)| self.index.sites[site].verb = Verb::MayLeave(steps.len() - at - 1));
        Ok(())
    }

    /// Every copy counts as a step, so that empty ones are limited too.
    fn ensure_room(&mut self, span: Span) -> Spelt<()> {
        self.index.copies += 1;
        if self.index.copies.max(self.index.sites.len()) <= limits::COPIED_STEPS {
            return Ok(());
        }
        Err(limits::too_many_copies(span))
    }

    fn formula(&mut self, typed: Typed, purpose: Purpose, span: Span) -> FormulaId {
        self.index.add_formula(typed, purpose, span, &self.frame)
    }

    /// A condition on one of the instances that a statement goes over.
    fn formula_on(&mut self, agent: AgentId, typed: Typed, purpose: Purpose, span: Span) -> FormulaId {
        let formula = self.formula(typed, purpose, span);
        self.index.formulas[formula].parties.push(agent);
        formula
    }

    /// A statement that has no event.
    fn hidden(&mut self, verb: Verb, span: Span) -> Step<SiteId> {
        self.event(verb, self.index.declaration(self.frame.agent).name.name, None, span)
    }

    fn event(&mut self, verb: Verb, name: Name, party: Option<AgentId>, span: Span) -> Step<SiteId> {
        let (site, Frame { body, agent, .. }) = (self.index.sites.len(), &self.frame);
        self.index.sites.push(Site {
            body: *body,
            agent: *agent,
            verb,
            name,
            party,
            span,
            in_loop: self.in_loop,
            never_runs: false,
        });
        if verb.has_event() && verb != Verb::Wait {
            self.index.makers.entry(name).or_default().push(site);
        }
        Step { shape: Shape::Leaf(site), span }
    }
}

fn condition(term: Term, is_total: bool) -> Typed {
    Typed { term, of: Type::TRUTH, is_total }
}

fn one_of(mut regions: Vec<Block<SiteId>>, span: Span) -> Step<SiteId> {
    match &mut regions[..] {
        [only] if only.len() == 1 => only.remove(0),
        _ => Step { shape: Shape::Alt(regions), span },
    }
}
