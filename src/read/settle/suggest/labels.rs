//! Pairs the labels of one protocol with messages, actions and percepts.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use ahash::AHashSet;

use super::lifelines::{Cast, Standing};
use super::likeness::{Likeness, SPELT_ALIKE, Score, TELLING};
use super::traffic::Traffic;
use super::{Arrow, Found, Subject, Suggestion};
use crate::read::syntax::written;
use crate::source::Name;

/// What it adds to a likeness that the right agent sends the message to the right agent.
const ON_ROUTE: Score = 25;
/// What it takes away that another label of the protocol has the message already.
const IN_USE: Score = 15;

/// The sender and the receiver of an arrow.
type Route = [Standing; 2];

/// `is_named` says whether any protocol has a label.
pub(super) fn pair(
    arrows: &[Arrow],
    cast: &Cast,
    traffic: &mut Traffic,
    is_named: impl Fn(Name) -> bool,
) -> Vec<Found> {
    let route = |arrow: &Arrow| arrow.ends.map(|end| cast[&end.name]);
    let placed = arrows.iter().filter(|it| !route(it).contains(&Standing::Unknown));
    let (own_work, mut open): (Vec<&Arrow>, Vec<_>) = placed.partition(|it| is_own_work(it, traffic));
    let is_all_self = !open.iter().any(|it| it.is_to_self);
    let mut seen = AHashSet::new();
    open.retain(|it| !is_known(it.label.name, route(it), traffic) && seen.insert(it.label.name));
    let mut used = AHashSet::from_iter(arrows.iter().map(|arrow| arrow.label.name));

    // The surest go first, so that a doubtful label does not take another's message.
    let mut order = Vec::from_iter(0..open.len());
    order.sort_by_cached_key(|&at| {
        Reverse(by_name(open[at].label.name, route(open[at]), &used, traffic).map(|it| it.0))
    });
    let (mut meanings, mut left) = (BTreeMap::new(), BTreeMap::<Route, Vec<usize>>::new());
    for at in order {
        match by_name(open[at].label.name, route(open[at]), &used, traffic) {
            Some((_, event, reason)) => _ = (used.insert(event), meanings.insert(at, (event, reason))),
            None => left.entry(route(open[at])).or_default().push(at),
        }
    }
    for (route, labels) in left {
        let unnamed = events_on(route, traffic).into_iter().filter(|it| !used.contains(it) && !is_named(*it));
        if let (&[at], &[event]) = (&labels[..], &Vec::from_iter(unnamed)[..]) {
            meanings.insert(at, (event, format!("the only one left {}", way(open[at], route, traffic))));
        }
    }
    let found = meanings.into_iter().map(|(at, (event, reason))| {
        let (label, names) = (open[at].label, traffic.names);
        let declaration = format!("label {} is {}", written(&names[label.name]), written(&names[event]));
        (Subject::Label(label.name), Suggestion { declaration, reason, span: label.span })
    });
    found.chain(hide_self(own_work, is_all_self, traffic)).collect()
}

/// A label that the wrong agent sends is known: that is a fault, and no matter of names.
fn is_known(label: Name, [from, _]: Route, traffic: &Traffic) -> bool {
    let all = &traffic.anyone;
    all.sends.contains_key(&label)
        || all.acts.contains(&label)
        || from == Standing::Outside && all.takes.contains(&label)
}

/// The best of the events whose names are like `label`, with its score and the reason.
fn by_name(label: Name, route: Route, used: &AHashSet<Name>, traffic: &mut Traffic) -> Option<(Score, Name, String)> {
    let alike = traffic.events_like(label);
    let scored = alike.iter().filter(|it| it.0 != label).filter_map(|&(event, Likeness { score, reason })| {
        let is_on_route = is_on(event, route, traffic);
        let is_possible =
            is_on_route || !route.contains(&Standing::Outside) && traffic.anyone.sends.contains_key(&event);
        let score =
            (score + ON_ROUTE * usize::from(is_on_route)).saturating_sub(IN_USE * usize::from(used.contains(&event)));
        (is_possible && score >= TELLING + ON_ROUTE / 2).then_some((score, event, reason, is_on_route))
    });
    let (score, event, reason, is_on_route) = scored.min_by_key(|it| Reverse(it.0))?;
    Some((
        score,
        event,
        if is_on_route { reason.to_owned() } else { format!("{reason}, but other agents exchange it") },
    ))
}

fn is_on(event: Name, route: Route, traffic: &Traffic) -> bool {
    let party = |name| &traffic.parties[&name];
    match route {
        [Standing::Party(from), Standing::Party(to)] => traffic.has_route(party(from), event, party(to)),
        [Standing::Party(from), _] => party(from).acts.contains(&event),
        [_, Standing::Party(to)] => party(to).takes.contains(&event) && !traffic.delivered.contains(&event),
        _ => false,
    }
}

/// A trigger that nothing delivers may be what opens a run, so percepts are paired by name alone.
fn events_on(route: Route, traffic: &Traffic) -> BTreeSet<Name> {
    let Standing::Party(from) = route[0] else { return BTreeSet::new() };
    let from = &traffic.parties[&from];
    from.sends.keys().chain(&from.acts).copied().filter(|&event| is_on(event, route, traffic)).collect()
}

fn way(arrow: &Arrow, route: Route, traffic: &Traffic) -> String {
    let [from, to] = [0, 1].map(|at| if let Standing::Party(name) = route[at] { name } else { arrow.ends[at].name });
    format!("from {} to {}", &traffic.names[from], &traffic.names[to])
}

/// Diagrams show an agent's own work as arrows to itself. One whose label is nearly a message is not taken for that, since
/// hiding it would hide a misspelling.
fn is_own_work(arrow: &Arrow, traffic: &mut Traffic) -> bool {
    let alike = arrow.is_to_self.then(|| traffic.events_like(arrow.label.name));
    alike.is_some_and(|all| !all.iter().any(|it| it.1.score >= SPELT_ALIKE && traffic.anyone.sends.contains_key(&it.0)))
}

/// `is_all` says that the protocol has no other arrow from a lifeline to itself.
fn hide_self(unsent: Vec<&Arrow>, is_all: bool, traffic: &Traffic) -> Vec<Found> {
    let reason = "no plan sends what these arrows to oneself say";
    let found = |subject, declaration, span| (subject, Suggestion { declaration, reason: reason.to_owned(), span });
    if let Some(first) = unsent.first().filter(|_| is_all) {
        return vec![found(Subject::SelfArrows, "hide self".to_owned(), first.label.span)];
    }
    let hide = |Arrow { label, .. }: &Arrow| {
        found(Subject::Label(label.name), format!("hide label {}", written(&traffic.names[label.name])), label.span)
    };
    unsent.into_iter().map(hide).collect()
}
