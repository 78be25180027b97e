//! Asking beliefs and rules.

use super::Follower;
use super::conditions::{has_repeats, open};
use super::facts::{Form, grow_all};
use super::scope::{Scope, hash};
use crate::read::jason::formula::{Fact, Formula};
use crate::read::jason::syntax::{Key, Literal, Term};
use crate::read::jason::value::{Origin, Value};

/// The rules that one condition unfolds, in all and inside one another.
const MOST_RULES: (usize, usize) = (50, 4);

impl Follower<'_> {
    pub fn believes(&mut self, term: &Term, literal: &Literal, scope: &mut Scope) -> Formula {
        let (key, question) = (literal.key(), scope.identity(term));
        if literal.is_from_outside() || self.cast.perceives(self.agent, &key) {
            if self.percept != Some(question) {
                return open(term, scope);
            }
            let agent = &self.cast.agents[self.agent].name.0;
            self.assume(
                format!("the percept {} that has led here holds for {agent}", self.quoted(term.span)),
                term.span,
            );
            return Formula::TRUE;
        }
        let mut pattern = scope.fields(literal);
        pattern.push(literal.source().map_or_else(Value::free, |source| scope.value(source)));
        let identities = literal.arguments.iter().chain(literal.source()).map(|it| scope.identity(it));
        let identities = Vec::from_iter([hash(&literal.space)].into_iter().chain(identities).chain([0]));
        let (mut holds, found) = self.query(&key, &pattern, &identities);
        if has_repeats(term) && scope.literal(literal).has(&|it| it.is_free) || literal.remarks().next().is_some() {
            holds = holds.and(Fact::Open(question).into());
        }
        scope.bind_fields(literal, &found, question);
        literal
            .source()
            .zip(found.last())
            .into_iter()
            .for_each(|(it, source)| scope.bind(it, source, hash((question, "source"))));
        scope.bind_unknown(literal.remarks(), question);
        holds
    }

    /// When a belief or a rule matches, and what that may be. `pattern` and the answer have the fields and the source.
    pub fn query(&mut self, key: &Key, pattern: &[Value], identities: &[u64]) -> (Formula, Vec<Value>) {
        let belief = self.belief(key);
        belief.is_read = true;
        let is_kept = !belief.is_dropped && belief.forms.iter().any(|form| form.is_initial);
        let forms =
            belief.forms.iter().map(|it| (it.inflow.fields.iter().chain([&it.inflow.source]).cloned().collect(), it));
        let forms: Vec<(Vec<Value>, bool)> =
            forms.map(|(fields, it)| (fields, it.is_initial && !it.is_removed)).collect();
        let (mut ways, mut found, mut fits_all) = (Vec::new(), Vec::new(), true);
        for (at, (fields, is_constant)) in forms.iter().enumerate() {
            let parts = (0..fields.len())
                .map(|it| self.same((&pattern[it], identities[it]), (&fields[it], hash((key, at, it)))));
            let fits = Formula::all(parts);
            fits_all &= fits == Formula::TRUE;
            if fits != Formula::FALSE {
                grow_all(&mut found, fields);
                ways.push(if *is_constant { fits } else { Formula::from(Fact::Believes(key.clone(), at)).and(fits) });
            }
        }
        ways.extend((is_kept && fits_all).then_some(Formula::TRUE));
        for (head, body) in self.program().rules.get(key).into_iter().flatten() {
            let (holds, fields) = self.rule(head, body, pattern, identities);
            if holds != Formula::FALSE {
                grow_all(&mut found, &[fields, vec![Value::any()]].concat());
                ways.push(holds);
            }
        }
        (Formula::any(ways), found)
    }

    fn rule(&mut self, head: &Literal, body: &Term, pattern: &[Value], identities: &[u64]) -> (Formula, Vec<Value>) {
        if self.rules.0 >= MOST_RULES.0 || self.rules.1 >= MOST_RULES.1 {
            return (Fact::Open(hash((head.span, identities))).into(), vec![Value::any(); head.arguments.len() + 1]);
        }
        self.rules = (self.rules.0 + 1, self.rules.1 + 1);
        let scope = &mut Scope::default();
        let mut holds = Formula::of(scope.fields(head)[0].unifies(&pattern[0]), identities[0]);
        scope.bind_fields(&Literal { arguments: Vec::new(), ..head.clone() }, pattern, identities[0]);
        for (at, argument) in (1..).zip(&head.arguments) {
            holds = holds.and(self.unify(argument, &pattern[at], identities[at], scope));
        }
        if holds != Formula::FALSE {
            holds = holds.and(self.holds(body, scope));
        }
        self.rules.1 -= 1;
        (holds, scope.fields(head))
    }

    /// The fields of the beliefs of a key, if they never change.
    pub fn constant_beliefs(&mut self, key: &Key) -> Option<Vec<Vec<Value>>> {
        let is_derived = self.program().rules.contains_key(key) || self.cast.perceives(self.agent, key);
        let constant =
            |form: &Form| (form.is_ground && form.is_initial && !form.is_removed).then(|| form.inflow.fields.clone());
        self.belief(key).forms.iter().map(constant).collect::<Option<_>>().filter(|_| !is_derived)
    }

    /// The key of a query whose solutions can be counted as they come.
    pub fn tally(&mut self, query: &Term) -> Option<Origin> {
        let literal =
            query.literal().filter(|it| !it.is_variable && !it.is_internal_action() && !has_repeats(query))?;
        let key = literal.key();
        let is_general = literal.arguments.iter().chain(literal.source()).all(|it| it.variable().is_some());
        let is_plain = is_general && literal.remarks().next().is_none() && !self.program().rules.contains_key(&key);
        let belief = self.belief(&key);
        // One literal from several agents is one belief, unless the query asks for the source.
        let is_fresh = |form: &Form| {
            !form.is_initial && (literal.source().is_some() || !form.inflow.fields.iter().all(Value::is_exact))
        };
        let is_countable = !belief.is_whittled && !belief.forms.is_empty() && belief.forms.iter().all(is_fresh);
        (is_plain && is_countable).then_some(Origin::Tally(key))
    }
}
