//! Follows given labels through a space, on one thread.

use super::Catch;
use super::space::{Class, Edge, Label, NO_LABEL, Space, State, Successors};

pub(super) struct Follower<'a, S: Space<N>, const N: usize> {
    space: &'a S,
    context: S::Context,
    successors: Successors<N>,
    /// The states expanded so far.
    pub effort: usize,
}

impl<'a, S: Space<N>, const N: usize> Follower<'a, S, N> {
    pub fn new(space: &'a S) -> Self {
        Self { space, context: space.context(), successors: Successors::default(), effort: 0 }
    }

    pub fn expand(&mut self, state: State<N>) -> &Successors<N> {
        self.effort += 1;
        self.successors.expand(self.space, &mut self.context, &[state], 0);
        &self.successors
    }

    pub fn step(&mut self, state: State<N>, label: Label) -> Option<State<N>> {
        self.expand(state).edges.iter().find(|edge| edge.label == label).map(|edge| edge.to)
    }

    pub fn follow(&mut self, state: State<N>, labels: impl IntoIterator<Item = Label>) -> Option<State<N>> {
        labels.into_iter().try_fold(state, |state, label| self.step(state, label))
    }

    /// The wanted classes in which `labels` end, from `state`. If they meet one early, the labels up to there.
    fn catch(&mut self, mut state: State<N>, labels: &[Label], is_wanted: &impl Fn(Class) -> bool) -> Option<Catch> {
        for (at, &label) in labels.iter().chain(&[NO_LABEL]).enumerate() {
            let successors = self.expand(state);
            let endings = successors.endings.iter().filter(|ending| ending.label == label);
            let classes = Vec::from_iter(endings.map(Edge::class).filter(|&class| is_wanted(class)));
            if !classes.is_empty() {
                return Some(Catch { run: labels[..labels.len().min(at + 1)].to_vec(), classes });
            }
            state = successors.edges.iter().find(|edge| edge.label == label)?.to;
        }
        None
    }
}

/// Drops labels from a run that ends in a wanted class, until it would end in none without any one of those left.
pub fn shorten<S: Space<N>, const N: usize>(
    space: &S,
    run: &[Label],
    is_wanted: impl Fn(Class) -> bool,
) -> Option<Catch> {
    let mut follower = Follower::new(space);
    let mut catch = follower.catch(space.initial(), run, &is_wanted)?;
    loop {
        let (length, mut states) = (catch.run.len(), vec![space.initial()]);
        for &label in &catch.run[..length.saturating_sub(1)] {
            states.push(follower.step(states[states.len() - 1], label)?);
        }
        // From the end, so that a step is tried once all that needed it are gone.
        for at in (0..length).rev() {
            if let Some(rest) = follower.catch(states[at], &catch.run[at + 1..], &is_wanted) {
                catch.run.splice(at.., rest.run);
                catch.classes = rest.classes;
            }
        }
        if catch.run.len() == length {
            return Some(catch);
        }
    }
}
