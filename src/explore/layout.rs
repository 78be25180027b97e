//! Where each place's tokens lie in a packed marking.
//!
//! The *stored* words are the state. The *derived* words follow them, and hold the places that an invariant gives;
//! they are worked out again each time that a state is expanded.

use super::dependents::Dependent;
use super::guess::{Guess, bits_for};
use super::{MOST_WORDS, initial};
use crate::model::PetriNet;
use crate::system::Field;

/// The bits at the top of the first word that the engine gets to note a state's depth: at least, and at most.
const FEWEST_SPARE_BITS: u32 = 3;
const ENOUGH_SPARE_BITS: u32 = 7;
/// A count gets at most so many bits more than it is known to need.
const MOST_SLACK: u32 = 8;

#[derive(Clone)]
pub(super) enum Content {
    /// The number of tokens in a place.
    Count(usize),
    /// The position, from 1, of the one place that has a token, or 0.
    OneOf(Vec<usize>),
}

pub(super) struct Slot {
    pub content: Content,
    pub field: Field,
}

pub(super) struct Layout<'a> {
    /// In order of word and shift.
    pub stored: Vec<Slot>,
    pub words: usize,
    /// The bits that each count has beyond the guess, at least.
    slack: u32,
    /// The bits of the first word that no slot uses.
    pub spare: u64,
    /// Their words are counted from the first derived one.
    pub derived: Vec<(&'a Dependent, Field)>,
    pub derived_words: usize,
    /// For each stored place, its slot and what one token adds to that.
    pub homes: Vec<Option<(usize, u64)>>,
}

impl<'a> Layout<'a> {
    /// A count has at most so many bits. The bit above it shows an overflow.
    pub const MOST_BITS: u32 = 63;

    /// Fails with the limit that the net passes.
    pub fn new(net: &PetriNet, guess: &'a Guess) -> Result<Self, String> {
        if let Some(place) = guess.bits.iter().position(|&bits| bits > Self::MOST_BITS) {
            return Err(format!("place `{}` can get 2^{} tokens or more", net.places[place].name, Self::MOST_BITS));
        }
        let whole = Self::without(net, guess, &[]);
        let is_better = |it: &Self| it.words < whole.words || guess.has_failed_late && it.slack > whole.slack;
        let shorter = (whole.words > 1 || guess.has_failed_late)
            .then(|| Self::with_dependents(net, guess, &whole))
            .filter(is_better);
        let layout = shorter.unwrap_or(whole);
        if layout.words > MOST_WORDS {
            return Err(format!(
                "a packed marking takes {} bytes, and the limit is {}",
                8 * layout.words,
                8 * MOST_WORDS
            ));
        }
        Ok(layout)
    }

    fn with_dependents(net: &PetriNet, guess: &'a Guess, whole: &Self) -> Self {
        let dependents = guess.dependents(net);
        let mut dropped = vec![0; whole.stored.len()];
        let slot_of = |dependent: &Dependent| whole.homes[dependent.place].map_or(0, |(slot, _)| slot);
        dependents.iter().for_each(|dependent| dropped[slot_of(dependent)] += 1);
        let saves_bits = |dependent: &&Dependent| match &whole.stored[slot_of(dependent)].content {
            Content::Count(_) => true,
            Content::OneOf(places) => {
                let left = places.len() - dropped[slot_of(dependent)];
                left == 0 || bits_for(left as u64) < bits_for(places.len() as u64)
            }
        };
        let mut chosen: Vec<&Dependent> = dependents.iter().filter(saves_bits).collect();
        loop {
            let mut layout = Self::without(net, guess, &chosen);
            let widths: Vec<Option<u32>> = chosen.iter().map(|dependent| layout.bits_of(dependent)).collect();
            if let Some(widths) = widths.iter().copied().collect::<Option<Vec<u32>>>() {
                let (words, fields) = place_fields(&widths, Layout::MOST_BITS);
                (layout.derived_words, layout.derived) = (words.len(), chosen.into_iter().zip(fields).collect());
                layout.derived.sort_by_key(|(_, field)| (field.word, field.shift));
                return layout;
            }
            chosen = chosen.into_iter().zip(widths).filter_map(|(dependent, width)| width.map(|_| dependent)).collect();
        }
    }

    /// Lays out all places but the `dropped`.
    fn without(net: &PetriNet, guess: &Guess, dropped: &[&Dependent]) -> Self {
        let mut is_open = vec![true; net.places.len()];
        dropped.iter().for_each(|dependent| is_open[dependent.place] = false);
        let mut contents = Vec::new();
        for group in &guess.groups {
            let places: Vec<usize> =
                group.iter().copied().filter(|&place| std::mem::take(&mut is_open[place])).collect();
            contents.extend((!places.is_empty()).then(|| (bits_for(places.len() as u64), Content::OneOf(places))));
        }
        contents.extend((0..net.places.len()).filter(|&it| is_open[it]).map(|it| (guess.bits[it], Content::Count(it))));
        let with_slack = |slack: u32| {
            let width = |(bits, content): &(u32, Content)| match content {
                Content::Count(_) => (bits + slack).min(Self::MOST_BITS),
                Content::OneOf(_) => *bits,
            };
            let widths: Vec<u32> = contents.iter().map(width).collect();
            let (free, fields) = place_fields(&widths, u64::BITS - FEWEST_SPARE_BITS);
            (slack, widths, free, fields)
        };
        // The guess may be too low, so the counts share what the words have left: evenly, and then the largest first.
        let tight = with_slack(0);
        let roomy = (1..=MOST_SLACK).map(with_slack).take_while(|it| it.2.len() == tight.2.len()).last();
        let (slack, mut widths, mut free, fields) = roomy.unwrap_or(tight);
        let spare_bits = FEWEST_SPARE_BITS + free[0].min(ENOUGH_SPARE_BITS - FEWEST_SPARE_BITS);
        free[0] -= spare_bits - FEWEST_SPARE_BITS;
        let mut counts: Vec<usize> =
            (0..contents.len()).filter(|&at| matches!(contents[at].1, Content::Count(_))).collect();
        counts.sort_by_key(|&at| std::cmp::Reverse(widths[at]));
        for &at in (slack..MOST_SLACK).flat_map(|_| &counts) {
            let free = &mut free[fields[at].word as usize];
            (widths[at], *free) = (widths[at] + u32::from(*free > 0), free.saturating_sub(1));
        }
        let mut used = vec![0; free.len()];
        let slot = |((_, content), (field, width)): ((u32, Content), (Field, u32))| {
            let shift = used[field.word as usize];
            used[field.word as usize] = shift + width;
            Slot { content, field: Field { word: field.word, shift, max: (1 << width) - 1 } }
        };
        let mut stored: Vec<Slot> = contents.into_iter().zip(fields.into_iter().zip(widths)).map(slot).collect();
        stored.sort_by_key(|slot| (slot.field.word, slot.field.shift));
        let mut homes = vec![None; net.places.len()];
        for (at, slot) in stored.iter().enumerate() {
            match &slot.content {
                Content::Count(place) => homes[*place] = Some((at, 1)),
                Content::OneOf(places) => {
                    places.iter().zip(1..).for_each(|(&place, value)| homes[place] = Some((at, value)))
                }
            }
        }
        Self {
            stored,
            words: free.len(),
            slack,
            spare: !(u64::MAX >> spare_bits),
            derived: Vec::new(),
            derived_words: 0,
            homes,
        }
    }

    /// The bits that a dependent needs whatever the stored words hold, so that it cannot overflow unseen.
    fn bits_of(&self, dependent: &Dependent) -> Option<u32> {
        let mut most_from = std::collections::BTreeMap::new();
        for &(place, factor) in &dependent.terms {
            let (slot, _) = self.homes[place]?;
            let tokens =
                if let Content::Count(_) = self.stored[slot].content { self.stored[slot].field.max } else { 1 };
            let most: &mut i128 = most_from.entry(slot).or_default();
            *most = (i128::from(factor) * i128::from(tokens)).max(*most);
        }
        let most = u64::try_from(dependent.constant + most_from.values().sum::<i128>()).ok()?;
        Some(bits_for(most)).filter(|&bits| bits <= Self::MOST_BITS)
    }

    /// The stored words of a marking that the invariants hold in, if it fits. Its empty places may be left out.
    pub fn pack<const N: usize>(&self, marking: impl IntoIterator<Item = (usize, u64)>) -> Option<[u64; N]> {
        let mut state = [0; N];
        for (place, tokens) in marking.into_iter().filter(|&(_, tokens)| tokens > 0) {
            let Some((slot, value)) = self.homes[place] else { continue };
            let Slot { content, field } = &self.stored[slot];
            let most = if let Content::Count(_) = content { field.max } else { u64::from(field.get(&state) == 0) };
            field.add(&mut state, (tokens <= most).then(|| tokens * value)?);
        }
        Some(state)
    }

    pub fn unpack(&self, net: &PetriNet, state: &[u64]) -> Vec<u64> {
        let mut marking = initial(net);
        for slot in &self.stored {
            slot.content.tokens(slot.field.get(state)).for_each(|(place, tokens)| marking[place] = tokens);
        }
        for (dependent, _) in &self.derived {
            let terms = dependent.terms.iter().map(|&(place, factor)| i128::from(factor) * i128::from(marking[place]));
            marking[dependent.place] = (dependent.constant + terms.sum::<i128>()) as u64;
        }
        marking
    }
}

impl Content {
    pub fn places(&self) -> &[usize] {
        match self {
            Content::Count(place) => std::slice::from_ref(place),
            Content::OneOf(places) => places,
        }
    }

    /// Each place with its tokens, when the slot has this value.
    pub fn tokens(&self, value: u64) -> impl Iterator<Item = (usize, u64)> {
        let is_count = matches!(self, Content::Count(_));
        self.places()
            .iter()
            .zip(1..)
            .map(move |(&place, at)| (place, if is_count { value } else { u64::from(value == at) }))
    }
}

/// Puts each width, the widest first, in an early word with room. Returns the bits left in each word, and the fields.
fn place_fields(widths: &[u32], first_word: u32) -> (Vec<u32>, Vec<Field>) {
    let mut order: Vec<usize> = (0..widths.len()).collect();
    order.sort_by_key(|&at| std::cmp::Reverse(widths[at]));
    let (mut free, mut fields) = (vec![first_word], vec![Field::default(); widths.len()]);
    let mut first_with_room = [0; 64];
    for at in order {
        let (width, word) = (widths[at], &mut first_with_room[widths[at] as usize]);
        *word += free[*word..].iter().take_while(|&&bits| bits < width).count();
        free.extend((*word == free.len()).then_some(Layout::MOST_BITS));
        let size = if *word == 0 { first_word } else { Layout::MOST_BITS };
        fields[at] = Field { word: *word as u32, shift: size - free[*word], max: (1 << width) - 1 };
        free[*word] -= width;
    }
    (free, fields)
}
