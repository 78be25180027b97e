//! When a condition holds, and what it binds.

use std::cmp::Ordering;

use super::Follower;
use super::scope::{Scope, hash};
use crate::read::jason::formula::{Fact, Formula};
use crate::read::jason::syntax::{Node, Term};
use crate::read::jason::value::{Origin, Truth, Value};

/// The alternatives of a value that are told apart.
const MOST_CASES: usize = 32;
/// The greatest number of beliefs that is counted up to.
const MOST_COUNTED: f64 = 64.0;

/// A value with its [identity](Scope::identity).
pub(super) type Known<'v> = (&'v Value, u64);

impl Follower<'_> {
    /// A whole context, or the whole condition of a statement.
    pub fn condition(&mut self, term: &Term, scope: &mut Scope) -> Formula {
        self.rules = (0, 0);
        let holds = self.holds(term, scope);
        scope.forget_tallies();
        holds
    }

    pub fn holds(&mut self, term: &Term, scope: &mut Scope) -> Formula {
        match &term.node {
            Node::Literal(it) if it.name == "true" || it.name == "false" => Formula::Known(it.name == "true"),
            Node::Literal(it) if it.is_internal_action() => self.relation(term, it, scope),
            Node::Literal(it) if !it.is_variable => self.believes(term, it, scope),
            Node::Operation("&", operands) => Formula::all(operands.iter().map(|it| self.holds(it, scope))),
            Node::Operation("not", operands) => self.holds(&operands[0], &mut scope.clone()).negated(),
            Node::Operation("|", operands) => {
                let mut ways = Vec::from_iter(operands.iter().map(|it| {
                    let mut way = scope.clone();
                    (self.holds(it, &mut way), way)
                }));
                ways.retain(|(holds, _)| *holds != Formula::FALSE);
                let (formulas, scopes): (Vec<_>, _) = ways.into_iter().unzip();
                scope.merge(scopes);
                Formula::any(formulas)
            }
            Node::Operation(operator, operands) if operands.len() == 2 && *operator != "=.." => {
                self.comparison(operator, &operands[0], &operands[1], scope)
            }
            _ => open(term, scope),
        }
    }

    fn comparison(&mut self, operator: &str, left: &Term, right: &Term, scope: &mut Scope) -> Formula {
        let [one, other] = [left, right].map(|it| self.operand(it, scope));
        let [first, second] = [left, right].map(|it| scope.identity(it));
        if one.is_empty() || other.is_empty() {
            return Formula::FALSE;
        }
        let mut is = |order| self.ordered((&one, first), order, (&other, second));
        match operator {
            "<" => is(Ordering::Less),
            ">" => is(Ordering::Greater),
            ">=" => is(Ordering::Less).negated(),
            "<=" => is(Ordering::Greater).negated(),
            // Two variables with no value become one, so each may get any value later.
            "=" if one.is_only_free() && other.is_only_free() => {
                scope.bind_unknown([left, right], hash(left.span));
                Formula::TRUE
            }
            "=" => {
                let holds = self.same((&one, first), (&other, second));
                scope.bind(left, &other, second);
                scope.bind(right, &one, first);
                holds
            }
            "==" | "\\==" if !one.has(&|it| it.is_free) && !other.has(&|it| it.is_free) => {
                let holds = self.same((&one, first), (&other, second));
                if operator == "==" { holds } else { holds.negated() }
            }
            "\\==" => Formula::case(hash((first, second)), 0, 2),
            _ => Formula::case(hash((first, second)), 1, 2),
        }
    }

    /// `.count(b)` and `.length(L)` are functions too.
    fn operand(&mut self, term: &Term, scope: &Scope) -> Value {
        match term.literal().map(|it| (it.name.as_str(), &it.arguments[..])) {
            Some((".count", [query])) => self.count(query, scope),
            Some((".length", [list])) => length(&scope.value(list)),
            _ => scope.value(term),
        }
    }

    /// When `term` unifies with `value`. Its variables are bound.
    pub fn unify(&mut self, term: &Term, value: &Value, identity: u64, scope: &mut Scope) -> Formula {
        let mut holds = self.same((value, identity), (&scope.value(term), scope.identity(term)));
        if has_repeats(term) {
            holds = holds.and(Fact::Open(hash(term.span)).into());
        }
        scope.bind(term, value, identity);
        holds
    }

    /// When two values unify. The alternatives of one are told apart, so that plans for each of them leave none out.
    pub fn same(&mut self, one: Known, other: Known) -> Formula {
        let (subject, pattern) = if one.0.is_exact() { (other, one) } else { (one, other) };
        let truth = subject.0.unifies(pattern.0);
        if truth != Truth::Maybe {
            return Formula::Known(truth == Truth::Yes);
        }
        if let Some(counted) = self.counted(subject.0, Ordering::Equal, pattern.0) {
            return counted;
        }
        // Among instances, a name does not tell whether the message has come from `self`.
        let agent = pattern.0.only_constant().and_then(|name| match name {
            "self" => (self.cast.agents[self.agent].instances == 1).then_some((self.agent, 1)),
            _ => self.cast.called(name).filter(|it| it.0 != self.agent || !subject.0.constants.contains("self")),
        });
        if let Some(agent) = agent.filter(|_| subject.0.origin == Some(Origin::Sender)) {
            return Fact::SenderIs(agent).into();
        }
        let is_some_list = subject.0.is_any && pattern.0.list.is_some();
        let cases = if is_some_list { Value::list(Vec::new(), Some(Value::any())).cases() } else { subject.0.cases() };
        let open = open_order(subject.1, Ordering::Equal, pattern.1);
        if cases.len() > MOST_CASES {
            return open;
        }
        Formula::any(cases.iter().enumerate().map(|(at, case)| {
            let fits = match case.unifies(pattern.0) {
                Truth::Maybe => open.clone(),
                truth => Formula::Known(truth == Truth::Yes),
            };
            Formula::case(hash((subject.1, cases.len())), at, cases.len()).and(fits)
        }))
    }

    fn ordered(&mut self, one: Known, order: Ordering, other: Known) -> Formula {
        let truth = one.0.numbers().zip(other.0.numbers()).map(|(ones, others)| {
            Truth::of_cases(ones.iter().flat_map(|a| others.iter().map(|b| (a.partial_cmp(b) == Some(order)).into())))
        });
        match truth {
            Some(Truth::Maybe) | None => (self.counted(one.0, order, other.0))
                .or_else(|| self.counted(other.0, order.reverse(), one.0))
                .unwrap_or_else(|| open_order(one.1, order, other.1)),
            Some(truth) => Formula::Known(truth == Truth::Yes),
        }
    }

    /// How a number of beliefs compares with a constant.
    fn counted(&mut self, tally: &Value, order: Ordering, constant: &Value) -> Option<Formula> {
        let Some(Origin::Tally(key)) = &tally.origin else { return None };
        let [number] = constant.numbers()?[..] else { return None };
        let at_least =
            |least: f64| if least <= 0.0 { Formula::TRUE } else { Fact::AtLeast(key.clone(), least as usize).into() };
        let (reaches, passes) = (at_least(number.ceil()), at_least(number.floor() + 1.0));
        let event = self.event.filter(|_| tally.is_any_number && number <= MOST_COUNTED)?;
        let text = format!("every `{}` that is counted is new, and belongs to this conversation", key.0);
        let first =
            self.program().plans_on(self.facts.events[event].sort, &self.facts.events[event].key).first().copied();
        self.assume(text, self.program().plans[first?].0.head);
        Some(match order {
            Ordering::Less => reaches.negated(),
            Ordering::Equal => reaches.and(passes.negated()),
            Ordering::Greater => passes,
        })
    }
}

/// A condition of which nothing is known.
pub(super) fn open(term: &Term, scope: &mut Scope) -> Formula {
    let question = scope.identity(term);
    scope.bind_unknown([term], question);
    Fact::Open(question).into()
}

/// Of two terms, one is less, or they are equal, or the other is.
fn open_order(one: u64, order: Ordering, other: u64) -> Formula {
    let order = if one <= other { order } else { order.reverse() };
    Formula::case(hash((one.min(other), one.max(other))), (order as isize + 1) as usize, 3)
}

pub(super) fn length(list: &Value) -> Value {
    let tally = list.origin.clone().filter(|it| matches!(it, Origin::Tally(_)));
    match list.only_list() {
        Some(list) if tally.is_none() => Value::constant(list.items.len()),
        _ => Value { origin: tally, ..Value::any_number() },
    }
}

/// A variable that stands twice may not match both times.
pub(super) fn has_repeats(term: &Term) -> bool {
    let mut seen = ahash::AHashSet::new();
    !term.variables().into_iter().all(|name| seen.insert(name))
}
