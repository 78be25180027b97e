//! What the names in a log stand for.

use std::sync::Arc;

use ahash::AHashMap;
use smallvec::SmallVec;
use twox_hash::XxHash3_64;

use super::protocol::Protocols;
use crate::model::Design;
use crate::source::{Name, Names, key};

/// What opens the arguments or the annotations of a message.
const OPENINGS: &[u8; 3] = b"([{";

/// A sender or a receiver.
pub(super) struct Agent {
    pub spelling: Box<str>,
    /// The same for all spellings, such as `bidder3` and `Bidder[3]`.
    pub key: Box<str>,
    hash: u64,
    /// A hash of its name without the number.
    pub kind: u64,
    pub number: Option<u32>,
    /// The participants that it can be by its name.
    pub plays: SmallVec<[Name; 2]>,
}

impl Agent {
    /// Whether neither a protocol nor the design knows it.
    pub fn is_stranger(&self) -> bool {
        self.plays.is_empty()
    }
}

impl PartialEq for Agent {
    fn eq(&self, other: &Self) -> bool {
        self.hash == other.hash && self.key == other.key
    }
}

/// An arrow's protocol, and the positions of its ends among the roles of that.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Route {
    pub protocol: u32,
    pub roles: [u32; 2],
    pub message: Name,
}

pub(super) struct Message {
    pub spelling: Box<str>,
    pub hash: u64,
    /// In order.
    pub routes: Arc<[Route]>,
    /// Whether it can only be in a conversation between its own two agents.
    pub is_private: bool,
}

pub(super) struct Directory<'d> {
    names: &'d Names,
    /// For each agent and participant, itself and its roles.
    parties: AHashMap<Name, Vec<Name>>,
    /// By the key of the label, and of what stands before its arguments.
    routes: AHashMap<String, Vec<Route>>,
    /// For each protocol, whether it and all that share a message with it have just two agents.
    is_private: Vec<bool>,
    /// Whether a label has arguments, so that those of a message may tell it from another.
    has_arguments: bool,
}

impl<'d> Directory<'d> {
    pub fn new(design: &'d Design, protocols: &Protocols) -> Self {
        let (names, mut routes) = (&design.names, AHashMap::<_, Vec<_>>::new());
        let roles = protocols.all.iter().flat_map(|it| &it.roles).map(|role| role.name.name);
        let mut parties =
            AHashMap::from_iter(roles.chain(design.actors.iter().map(|it| it.name)).map(|it| (it, vec![it])));
        for agent in &design.agents {
            parties.insert(agent.name.name, agent.roles.iter().chain([&agent.name]).map(|it| it.name).collect());
        }
        let mut has_arguments = false;
        for (at, protocol) in (0..).zip(&protocols.all) {
            for arrow in &protocol.arrows {
                let label = &names[arrow.message];
                let stem = &label[..stem_length(label.as_bytes())];
                has_arguments |= stem != label;
                let route = Route { protocol: at, roles: arrow.roles, message: arrow.message };
                [label, stem].into_iter().for_each(|it| routes.entry(key(it)).or_default().push(route));
            }
        }
        let mut sharers = petgraph::unionfind::UnionFind::new(protocols.all.len());
        for routes in routes.values_mut() {
            routes.sort_unstable();
            routes.dedup();
            routes.iter().for_each(|it| _ = sharers.union(routes[0].protocol, it.protocol));
        }
        let mut is_private = vec![true; protocols.all.len()];
        (0..).zip(&protocols.all).for_each(|(at, it)| is_private[sharers.find(at) as usize] &= it.is_between_two());
        let is_private = (0..protocols.all.len() as u32).map(|at| is_private[sharers.find(at) as usize]).collect();
        Self { names, parties, routes, is_private, has_arguments }
    }

    /// As much of a logged message as can matter.
    pub fn telling_part<'a>(&self, message: &'a [u8]) -> &'a [u8] {
        if self.has_arguments { message } else { &message[..stem_length(message)] }
    }

    pub fn message(&self, text: &str) -> Message {
        let stem = text[..stem_length(text.as_bytes())].trim();
        let routes = [text, stem].into_iter().find_map(|it| self.routes.get(&key(it))).map_or(&[][..], Vec::as_slice);
        let is_private = routes.first().is_some_and(|it| self.is_private[it.protocol as usize]);
        Message { spelling: stem.into(), hash: hash(stem), routes: routes.into(), is_private }
    }

    /// `bidder3@host` is whatever `bidder3` and `Bidder[3]` are, and is number 3 of `Bidder`.
    pub fn agent(&self, text: &str) -> Agent {
        let (name, host) = text.split_at(text.find('@').filter(|&at| at > 0).unwrap_or(text.len()));
        let unclosed = name.trim().trim_end_matches([']', ')']);
        let stem = unclosed.trim_end_matches(|it: char| it.is_ascii_digit());
        let (digits, stem) = (&unclosed[stem.len()..], stem.trim_end_matches(['[', '(', '#', '.', ':']));
        let number = (!digits.is_empty()).then(|| digits.parse().unwrap_or(u32::MAX));
        let numbered = number.map(|number| [stem.to_owned(), format!("{stem}{number}"), format!("{stem}[{number}]")]);
        let spellings = [name].into_iter().chain(numbered.iter().flatten().map(String::as_str));
        let plays = spellings.filter_map(|it| self.parties.get(&self.names.get(it)?)).flatten().copied().collect();
        let stem = key(if number.is_some() { stem } else { name });
        let key = format!("{stem}{digits}{host}");
        Agent { spelling: text.into(), hash: hash(&key), key: key.into(), kind: hash(&stem), number, plays }
    }
}

fn stem_length(message: &[u8]) -> usize {
    message.iter().skip(1).position(|it| OPENINGS.contains(it)).map_or(message.len(), |at| at + 1)
}

fn hash(text: &str) -> u64 {
    XxHash3_64::oneshot(text.as_bytes())
}
