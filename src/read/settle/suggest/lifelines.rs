//! Pairs the lifelines of one protocol with agents, by their names and by what they send and receive.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use ahash::{AHashMap, AHashSet};
use indexmap::IndexMap;

use super::likeness::{Score, TELLING};
use super::traffic::{Party, Traffic};
use super::{Arrow, Found, Subject, Suggestion};
use crate::model::Ident;
use crate::read::syntax::written;
use crate::source::Name;

/// What a lifeline is, or is likely to be.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Standing {
    Party(Name),
    Outside,
    Unknown,
}

pub(super) type Cast = AHashMap<Name, Standing>;

/// A lifeline that is no agent and no role.
struct Stranger {
    ident: Ident,
    /// The labels that it sends, and those that it receives.
    labels: [BTreeSet<Name>; 2],
}

struct Candidate {
    score: Score,
    stranger: usize,
    party: Name,
    reason: String,
}

pub(super) fn pair(arrows: &[Arrow], traffic: &mut Traffic) -> (Cast, Vec<Found>) {
    let (mut cast, strangers) = survey(arrows, traffic);
    let mut candidates = Vec::from_iter((0..strangers.len()).flat_map(|at| candidates(at, &strangers[at], traffic)));
    candidates.sort_by_key(|it| Reverse(it.score));
    // The best get their parties. They then take the seats again in the order drawn, which is how people number them.
    let best = seat(candidates, &strangers, &cast, traffic).into_values().map(|(candidate, _)| candidate);
    let paired = seat(best.collect(), &strangers, &cast, traffic);
    let mut found = Vec::new();
    for (at, stranger) in strangers.iter().enumerate() {
        let (name, lifeline) = (stranger.ident.name, written(&traffic.names[stranger.ident.name]));
        let (standing, declaration, reason) = match paired.get(&at) {
            Some((Candidate { party, reason, .. }, seat)) => {
                let is_shared =
                    cast.contains_key(party) || paired.values().filter(|it| it.0.party == *party).count() > 1;
                let whole = (!is_shared && !have_one_number(&lifeline, seat)).then(|| written(&traffic.names[*party]));
                (
                    Standing::Party(*party),
                    format!("lifeline {lifeline} is {}", whole.as_ref().unwrap_or(seat)),
                    &reason[..],
                )
            }
            None if traffic.actors.contains(&name) => continue,
            None if outside_fit(stranger, traffic) > 0 => (
                Standing::Outside,
                format!("lifeline {lifeline} is outside"),
                "its arrows are like actions and percepts",
            ),
            None => (
                Standing::Unknown,
                format!("hide lifeline {lifeline}"),
                "no agent is like it; its arrows then go unchecked",
            ),
        };
        cast.insert(name, standing);
        found.push((
            Subject::Lifeline(name),
            Suggestion { declaration, reason: reason.to_owned(), span: stranger.ident.span },
        ));
    }
    (cast, found)
}

/// Gives each stranger the first of its candidates that has a seat left.
fn seat(
    candidates: Vec<Candidate>,
    strangers: &[Stranger],
    cast: &Cast,
    traffic: &Traffic,
) -> BTreeMap<usize, (Candidate, String)> {
    // A type or a role that takes part already needs one of its seats for that.
    let mut taken = AHashSet::from_iter(cast.keys().filter_map(|name| traffic.parties.get(name)?.seats.first()));
    let mut seated = BTreeMap::new();
    for candidate in candidates {
        let lifeline = &traffic.names[strangers[candidate.stranger].ident.name];
        let free = traffic.parties[&candidate.party].seats.iter().filter(|seat| !taken.contains(seat));
        if !seated.contains_key(&candidate.stranger)
            && let Some(seat) = free.min_by_key(|seat| !have_one_number(lifeline, seat))
        {
            taken.insert(seat);
            seated.insert(candidate.stranger, (candidate, seat.clone()));
        }
    }
    seated
}

/// As `miner2` and `miner[2]` have.
fn have_one_number(lifeline: &str, seat: &str) -> bool {
    let digits = |text: &str| text.replace(|it: char| !it.is_ascii_digit(), "");
    !digits(seat).is_empty() && digits(seat) == digits(lifeline)
}

/// The lifelines as they stand, and those that may be something else. An actor may be an agent that is drawn as a person.
fn survey(arrows: &[Arrow], traffic: &Traffic) -> (Cast, Vec<Stranger>) {
    let (mut cast, mut strangers) = (Cast::new(), IndexMap::new());
    for (arrow, side) in arrows.iter().flat_map(|arrow| [(arrow, 0), (arrow, 1)]) {
        let ident = arrow.ends[side];
        if traffic.parties.contains_key(&ident.name) {
            cast.insert(ident.name, Standing::Party(ident.name));
            continue;
        }
        cast.insert(
            ident.name,
            if traffic.actors.contains(&ident.name) { Standing::Outside } else { Standing::Unknown },
        );
        let stranger = strangers.entry(ident.name).or_insert(Stranger { ident, labels: Default::default() });
        stranger.labels[side].extend((!arrow.is_to_self).then_some(arrow.label.name));
    }
    // An actor whose arrows are mostly actions and percepts of the plans is what it is drawn as.
    strangers.retain(|_, Stranger { ident, labels: [sent, received] }| {
        let is_percept = |it: &&Name| traffic.anyone.takes.contains(it) && !traffic.anyone.sends.contains_key(it);
        let fitting = sent.iter().filter(is_percept).count() + received.intersection(&traffic.anyone.acts).count();
        let others = sent.len() + received.len() - fitting;
        !traffic.actors.contains(&ident.name) || others > 0 && others >= fitting
    });
    (cast, strangers.into_values().collect())
}

fn candidates(at: usize, stranger: &Stranger, traffic: &mut Traffic) -> Vec<Candidate> {
    let by_name = AHashMap::from_iter(traffic.parties_like(stranger.ident.name));
    if traffic.is_exhausted() {
        return Vec::new();
    }
    let (is_actor, outside) = (traffic.actors.contains(&stranger.ident.name), outside_fit(stranger, traffic));
    let alike = alike_labels(stranger, traffic);
    // One label that is only like a message is too little to say that an actor is an agent.
    let mut labels = stranger.labels.iter().flatten();
    let has_telling_labels = alike.len() > 1 || labels.any(|label| traffic.anyone.sends.contains_key(label));
    let candidate = |(&name, party): (&Name, &Party)| {
        let is_sent = |event: Name| traffic.anyone.sends.contains_key(&event);
        let fit = fit(&alike, |side, it| {
            if side == 0 { party.sends.contains_key(&it) } else { party.takes.contains(&it) && is_sent(it) }
        });
        let likeness = by_name.get(&name);
        let score = likeness.map_or(0, |it| it.score);
        let is_likely = match is_actor {
            true => fit > outside && score + fit >= 2 * TELLING && (score > 0 || has_telling_labels),
            false => score + fit >= TELLING && score + fit > outside,
        };
        let reasons = likeness.map(|it| it.reason).into_iter().chain((fit > 0).then_some("it has such messages"));
        is_likely.then(|| Candidate {
            score: score + fit,
            stranger: at,
            party: name,
            reason: Vec::from_iter(reasons).join("; "),
        })
    };
    traffic.parties.iter().filter_map(candidate).collect()
}

/// For each label of a lifeline: 0 if it is sent or 1 if received, and the events that are much like it.
type Alike = Vec<(usize, Vec<Name>)>;

fn alike_labels(stranger: &Stranger, traffic: &mut Traffic) -> Alike {
    let labels = (0..2).flat_map(|side| stranger.labels[side].iter().map(move |&label| (side, label)));
    let mut like =
        |label| traffic.events_like(label).iter().filter(|it| it.1.score >= TELLING).map(|it| it.0).collect();
    labels.map(|(side, label)| (side, like(label))).collect()
}

/// The share of the labels that are like an event that `has` picks.
fn fit(labels: &Alike, has: impl Fn(usize, Name) -> bool) -> Score {
    100 * labels.iter().filter(|(side, events)| events.iter().any(|&event| has(*side, event))).count()
        / labels.len().max(1)
}

fn outside_fit(stranger: &Stranger, traffic: &mut Traffic) -> Score {
    let alike = alike_labels(stranger, traffic);
    fit(&alike, |side, it| if side == 0 { !traffic.delivered.contains(&it) } else { traffic.anyone.acts.contains(&it) })
}
