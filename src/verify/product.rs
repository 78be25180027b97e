//! The [`Rules`] as the engine's space, for states of `N` words. Each pass over it has its own aim.

use super::ending::Ending;
use super::rules::{Hand, Notes, Rules, of_step};
use crate::engine::{Class, Label, Marked, Space, State, Successors, take, to_bytes};
use crate::machine::Stepper;
use crate::monitor::property::Place;

/// With [`Aim::Rest`], the mark of a state that leaves no step out.
pub(super) const WHOLE: usize = 0;

#[derive(Clone, Copy)]
pub(super) struct Product<'a, const N: usize> {
    pub rules: &'a Rules<'a>,
    pub aim: Aim<'a, N>,
}

/// Says how a run ends in a state, if it does. It gets the state with its tag and without.
pub(super) type Targets<'a, const N: usize> =
    &'a (dyn Fn(&State<N>, &[u64], &mut dyn Stepper) -> Option<Ending> + Sync);

#[derive(Clone, Copy)]
pub(super) enum Aim<'a, const N: usize> {
    /// The endings are those of the rules.
    Findings,
    /// The same, and edges have the automaton's marks.
    Cycles,
    /// Runs end where one can end, and at the states that have what is wanted. The edges of another state are marked
    /// with what it has.
    Rest { wants_whole: bool, wants_duties: bool },
    /// Runs end at these states, and nowhere else.
    Targets(Targets<'a, N>),
}

pub(super) struct Context<'a> {
    hand: Hand<'a>,
    /// With [`Aim::Rest`], those of all edges of the last state.
    marks: Vec<u64>,
    /// Under fairness, those that can move in the last state, in rising order.
    movers: Vec<usize>,
}

impl<'a, const N: usize> Space<N> for Product<'a, N> {
    type Context = Context<'a>;

    fn context(&self) -> Context<'a> {
        let mut hand = self.rules.hand();
        hand.steps.movers = (matches!(self.aim, Aim::Cycles) && self.rules.check.is_fair()).then(Vec::new);
        Context { hand, marks: vec![0; self.mark_words()], movers: Vec::new() }
    }

    fn initial(&self) -> State<N> {
        std::array::from_fn(|word| if word == N - 1 { self.rules.first_tag() } else { 0 })
    }

    fn labels(&self) -> usize {
        self.rules.room.steps
    }

    #[inline]
    fn successors(&self, context: &mut Context, tagged: &State<N>, out: &mut Successors<N>) {
        let mut untagged = *tagged;
        let (state, place) = self.rules.untag(&mut untagged);
        match self.aim {
            Aim::Findings => self.rules.expand(&mut context.hand, state, place),
            _ => self.expand_again(context, tagged, state, place),
        }
        let Hand { steps, moves, are_moves_plain, endings, .. } = &context.hand;
        let targets = steps.targets.as_chunks::<N>().0;
        if *are_moves_plain {
            (0..).zip(targets).for_each(|(position, &target)| out.edge(position, target));
            return;
        }
        for step in moves {
            let mut target = targets[step.position];
            target[N - 1] |= step.tag;
            out.edge(step.position as Label, target);
        }
        endings.iter().for_each(|&(class, label)| out.ending(class, label));
    }

    fn take_notes(&self, contexts: &mut dyn Iterator<Item = &mut Context>) -> Vec<u8> {
        let mut notes = Notes::default();
        contexts.for_each(|context| notes.add(&context.hand.take_notes()));
        let bytes = to_bytes(&notes);
        self.read_notes(&bytes);
        bytes
    }

    fn read_notes(&self, mut notes: &[u8]) {
        self.rules.notes.lock().expect("nothing halts with it").add(&take(&mut notes));
    }

    fn spell(&self, class: Class) -> Vec<u32> {
        self.rules.classes.spell(class)
    }

    fn class_spelled(&self, spelling: &[u32]) -> Class {
        self.rules.classes.spelled(spelling)
    }
}

impl<const N: usize> Product<'_, N> {
    #[inline(never)]
    fn expand_again(&self, context: &mut Context, tagged: &State<N>, state: Option<&[u64]>, place: Place) {
        let (rules, Context { hand, marks, movers }) = (self.rules, context);
        let end = match self.aim {
            Aim::Findings | Aim::Cycles => {
                rules.expand(hand, state, place);
                movers.clear();
                movers.extend(hand.steps.movers.iter().flatten().map(|&(_, mover)| mover));
                movers.sort_unstable();
                movers.dedup();
                None
            }
            Aim::Rest { wants_whole, wants_duties } => {
                let is_enough = |marks: &[u64]| {
                    let mut duties = (0..rules.check.duties()).map(duty_mark);
                    !(wants_whole && lacks(marks, WHOLE) || wants_duties && duties.any(|mark| lacks(marks, mark)))
                };
                state
                    .is_none_or(|state| mark(rules, hand, state, place, marks) || is_enough(marks))
                    .then_some(Ending::Goal)
            }
            Aim::Targets(targets) => state.and_then(|state| targets(tagged, state, &mut *hand.stepper)).or_else(|| {
                rules.expand(hand, state, place);
                hand.endings.clear();
                None
            }),
        };
        if let Some(ending) = end {
            hand.are_moves_plain = false;
            hand.moves.clear();
            hand.endings.clear();
            rules.end(hand, ending, None);
        }
    }
}

/// Expands a state, gives it its marks, and says whether a run can end there.
fn mark(rules: &Rules, hand: &mut Hand, state: &[u64], place: Place, marks: &mut [u64]) -> bool {
    rules.expand(hand, Some(state), place);
    marks.fill(u64::MAX);
    if rules.check.duties() > 0 {
        hand.stepper.unmet_duties(state, &mut |duty| match rules.mixes_duties {
            true => marks.fill(0),
            false => marks[duty_mark(duty) / 64] &= !(1 << (duty_mark(duty) % 64)),
        });
    }
    marks[0] = marks[0] & !(1 << WHOLE) | u64::from(!hand.steps.is_partial) << WHOLE;
    hand.steps.is_empty() || !hand.steps.stops.is_empty() || !hand.endings.is_empty()
}

/// With [`Aim::Rest`], the mark of a state that meets this duty.
pub(super) fn duty_mark(duty: usize) -> usize {
    WHOLE + 1 + duty
}

pub(super) fn lacks(marks: &[u64], mark: usize) -> bool {
    marks[mark / 64] >> (mark % 64) & 1 == 0
}

impl<const N: usize> Marked<N> for Product<'_, N> {
    fn mark_words(&self) -> usize {
        if matches!(self.aim, Aim::Rest { .. }) { duty_mark(self.rules.check.duties()).div_ceil(64) } else { 1 }
    }

    fn marks<'c>(&'c self, context: &'c Self::Context, edge: usize) -> &'c [u64] {
        if matches!(self.aim, Aim::Rest { .. }) {
            &context.marks
        } else {
            std::slice::from_ref(&context.hand.moves[edge].marks)
        }
    }

    fn remoteness(&self, Context { hand, .. }: &mut Context, &(mut state): &State<N>) -> usize {
        let mut unmet = 0;
        if let (Some(state), true) = (self.rules.untag(&mut state).0, self.rules.mixes_duties) {
            hand.stepper.unmet_duties(state, &mut |_| unmet += 1);
        }
        unmet
    }

    fn passed_over(&self, Context { hand, movers, .. }: &Context, edge: usize, passed_over: &mut Vec<usize>) {
        if let Some(all) = &hand.steps.movers {
            let moved = of_step(all, hand.moves[edge].position);
            passed_over.extend(movers.iter().filter(|&mover| moved.iter().all(|(_, moved)| moved != mover)));
        }
    }
}
