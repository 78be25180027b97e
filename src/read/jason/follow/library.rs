//! The internal actions that only work out values.

use super::Follower;
use super::conditions::{length, open};
use super::control::has_effect;
use super::scope::{Scope, hash};
use crate::read::jason::formula::{Fact, Formula};
use crate::read::jason::moves::{About, Moves};
use crate::read::jason::syntax::{Literal, Term};
use crate::read::jason::value::{List, Truth, Value};

/// The solutions of a query that are taken one by one.
const MOST_SOLUTIONS: usize = 64;

/// They succeed whatever they are given.
const TOTAL: &[&str] = &[
    ".print",
    ".println",
    ".printf",
    ".puts",
    ".log",
    ".random",
    ".time",
    ".date",
    ".nano_time",
    ".term2string",
    ".concat",
    ".upper_case",
    ".lower_case",
    ".df_register",
    ".df_deregister",
    ".resume",
    ".perceive",
    ".verbose",
    ".set_random_seed",
];

/// The rest of Jason's own, of which nothing is known but that they change no agent.
const OTHERS: &str = ".add_annot .add_nested_source .all_names .atom .belief .copy_term .count .current_intention .delete \
    .desire .df_search .df_subscribe .difference .empty .eval .fail .findall .get_src_info .ground .intend .intention .intersection \
    .length .list .list_files .list_plans .list_rules .literal .map .max .member .min .my_name .namespace \
    .namespace_get_prop .namespace_set_prop .nth .number .plan_label .prefix .print_unifier .queue .range \
    .relevant_plan .relevant_plans .relevant_rules .remove_source_annot .rename_apart .replace .reverse .save_agent .set \
    .setof .shuffle .sort .stopMAS .string .structure .sublist .substring .suffix .suspended .type .union .version .wait";

impl Follower<'_> {
    /// When an internal action succeeds.
    pub fn relation(&mut self, term: &Term, call: &Literal, scope: &mut Scope) -> Formula {
        let question = scope.identity(term);
        let doubt = || Formula::from(Fact::Open(question));
        let values = Vec::from_iter(call.arguments.iter().map(|it| scope.value(it)));
        let some_of = |lists: &[Value]| {
            Value::list(Vec::new(), Some(lists.iter().fold(Value::default(), |all, it| all.or(&it.members()))))
        };
        let is_empty = |list: &Value| list.only_list().is_some_and(|it| it.items.is_empty());
        let (result, value, holds) = match (call.name.as_str(), &call.arguments[..]) {
            (".fail", []) => return Formula::FALSE,
            (".member" | ".nth", [_, _, ..]) if is_empty(&values[1]) => return Formula::FALSE,
            (".min" | ".max", [_, _]) if is_empty(&values[0]) => return Formula::FALSE,
            (".belief", [query]) => return self.holds(query, scope),
            (".my_name", [name]) => (name, self.own_name(), Formula::TRUE),
            (".all_names", [names]) => {
                (names, shuffled(self.cast.names(0..self.cast.agents.len()), true), Formula::TRUE)
            }
            (".df_search", [service, .., names]) => (names, self.providers(service, scope), Formula::TRUE),
            (".findall" | ".setof", [each, query, all]) => {
                (all, self.find_all(each, query, call.name == ".setof", scope), Formula::TRUE)
            }
            (".count", [query, number]) => (number, self.count(query, scope), Formula::TRUE),
            (".length", [_, number]) => (number, length(&values[0]), Formula::TRUE),
            (".range", [number, ..]) => (number, Value::any_number(), doubt()),
            (".member", [member, _])
                if let Some(list) = values[1].only_list().filter(|_| !values[0].has(&|it| it.is_free)) =>
            {
                let subject = (&values[0], scope.identity(member));
                return Formula::any(
                    (0..).zip(&list.items).map(|(at, item)| self.same(subject, (item, hash((question, at))))),
                );
            }
            (".member", [member, _]) => {
                let has_one = values[1].only_list().is_some_and(|list| !list.items.is_empty());
                (member, values[1].members(), if has_one { Formula::TRUE } else { doubt() })
            }
            (".min" | ".max", [_, member]) => (member, values[0].members(), doubt()),
            (".nth", [_, _, member]) => {
                let at = values[0].only_constant().and_then(|it| it.parse::<usize>().ok());
                let item = values[1].only_list().zip(at).and_then(|(list, at)| list.in_order().items.get(at).cloned());
                scope.bind_unknown(&call.arguments[..1], question);
                item.map_or_else(|| (member, values[1].members(), doubt()), |item| (member, item, Formula::TRUE))
            }
            (".sort" | ".reverse" | ".shuffle", [_, list]) if values[0].list.is_some() => {
                let mut mixed = Value { origin: None, ..values[0].clone() };
                mixed.list.iter_mut().for_each(|list| list.is_shuffled = true);
                (list, mixed, Formula::TRUE)
            }
            (".delete", [.., _, list]) if values[values.len() - 2].list.is_some() => {
                (list, some_of(&values[values.len() - 2..][..1]), Formula::TRUE)
            }
            (".concat" | ".union" | ".difference" | ".intersection", [_, .., list]) if values[0].list.is_some() => {
                (list, some_of(&values[..values.len() - 1]), Formula::TRUE)
            }
            (".concat", [_, .., whole]) if let Some(text) = joined(&values[..values.len() - 1]) => {
                (whole, text, Formula::TRUE)
            }
            (".term2string", [atom, _])
                if let Some(text) = values[1].only_constant().filter(|it| self.cast.called(it).is_some()) =>
            {
                (atom, Value::constant(text.trim_start_matches('"')), Formula::TRUE)
            }
            // Until the sets have grown, such a call may not yet know what it is given.
            _ if values.iter().any(Value::is_empty) && !self.facts.is_settled => return Formula::FALSE,
            (name, _) => {
                self.leave_out_if_unknown(call);
                let holds = open(term, scope);
                return if TOTAL.contains(&name) { Formula::TRUE } else { holds };
            }
        };
        holds.and(self.unify(result, &value, question, scope))
    }

    fn leave_out_if_unknown(&mut self, call: &Literal) {
        let name = call.name.as_str();
        // `.set.add` is in the package `.set`.
        let package = name.match_indices('.').nth(1).map_or(name, |(at, _)| &name[..at]);
        let (what, about) = match name {
            _ if has_effect(name) => ("has an effect that is not followed where it stands", About::Anything),
            _ if !name.starts_with('.') || TOTAL.contains(&name) || OTHERS.split(' ').any(|it| it == package) => return,
            _ => ("is none of Jason's internal actions, and may fail", About::Here),
        };
        self.leave_out(format!("`{name}` {what}"), call.span, about);
    }

    fn providers(&mut self, service: &Term, scope: &Scope) -> Value {
        let value = scope.value(service);
        let (agents, is_sure) = self.cast.providers(value.only_constant().map(|it| it.trim_start_matches('"')));
        if is_sure && !agents.is_empty() {
            let text =
                format!("all that register {} have done so before they are looked for", self.quoted(service.span));
            self.assume(text, service.span);
        }
        shuffled(self.cast.names(agents), is_sure)
    }

    /// The beliefs that `.df_subscribe` brings. They are taken to be there from the start.
    pub fn subscriptions(&mut self) -> Moves {
        let mut moves = Vec::new();
        for service in self.cast.agents[self.agent].calls(".df_subscribe").filter_map(|call| call.arguments.first()) {
            let (agents, _) = self.cast.providers(service.word());
            let service_name = service.word().map_or_else(Value::any, |name| Value::constant(format!("\"{name}")));
            for name in Vec::from_iter(self.cast.names(agents)) {
                let fields = vec![Value::constant("default"), Value::constant(name), service_name.clone()];
                let inflow = self.outflow(fields, Value::constant("df"), service.span);
                moves.extend(self.begin_with(&("provider".to_owned(), 2), inflow, service.span));
            }
        }
        moves
    }

    pub fn count(&mut self, query: &Term, scope: &Scope) -> Value {
        match self.tally(query) {
            None if let Some((all, _)) = self.solutions(query, scope) => Value::constant(all.len()),
            origin => Value { origin, ..Value::any_number() },
        }
    }

    fn find_all(&mut self, each: &Term, query: &Term, is_set: bool, scope: &Scope) -> Value {
        if let Some((all, is_shuffled)) = self.solutions(query, scope).filter(|_| !is_set) {
            let items = all.iter().map(|scope| scope.value(each)).collect();
            return Value { list: Some(List { items, rest: None, is_shuffled }), ..Value::default() };
        }
        let found = &mut scope.clone();
        let member = (self.holds(query, found) != Formula::FALSE).then(|| found.value(each));
        Value { origin: self.tally(query).filter(|_| !is_set), ..Value::list(Vec::new(), member) }
    }

    /// The variables for each solution of a query, if those are few and fixed, and whether their order is unknown.
    pub fn solutions(&mut self, query: &Term, scope: &Scope) -> Option<(Vec<Scope>, bool)> {
        let call = query.literal().filter(|it| !it.is_variable && it.annotations.is_empty())?;
        let whole = |term| scope.value(term).only_constant()?.parse::<i32>().ok();
        let (pattern, list) = match (call.name.as_str(), &call.arguments[..]) {
            (".member", [member, list]) => (member, scope.value(list).only_list()?.clone()),
            (".range", [number, first, last]) => {
                let items = (whole(first)?..=whole(last)?).take(MOST_SOLUTIONS + 1).map(Value::constant).collect();
                (number, List { items, ..List::default() })
            }
            _ if call.is_internal_action() => return None,
            _ => {
                let items = self.constant_beliefs(&call.key())?.into_iter().map(|it| Value::literal(call.key(), it));
                (query, List { items: items.collect(), ..List::default() })
            }
        };
        let mut all = Vec::new();
        for (at, item) in list.items.iter().enumerate() {
            match scope.value(pattern).unifies(item) {
                Truth::No => {}
                Truth::Yes if all.len() < MOST_SOLUTIONS && !super::conditions::has_repeats(pattern) => {
                    let mut solution = scope.clone();
                    solution.bind(pattern, item, hash((query.span, at)));
                    all.push(solution);
                }
                _ => return None,
            }
        }
        Some((all, list.is_shuffled))
    }
}

/// A list of all of `names` in some order, or else of some of them.
fn shuffled(names: impl Iterator<Item = String>, has_all: bool) -> Value {
    if !has_all {
        return Value::list(Vec::new(), Some(Value::one_of(names)));
    }
    let list = List { items: names.map(Value::constant).collect(), rest: None, is_shuffled: true };
    Value { list: Some(list), ..Value::default() }
}

/// The short string that `.concat` makes of constants.
fn joined(parts: &[Value]) -> Option<Value> {
    const LONGEST: usize = 100;
    let text: String =
        parts.iter().map(|it| Some(it.only_constant()?.trim_start_matches('"'))).collect::<Option<_>>()?;
    (text.len() <= LONGEST).then(|| Value::constant(format!("\"{text}")))
}
