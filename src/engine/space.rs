//! What the engine asks of the thing that it searches.

/// A state, packed into `N` words. States are always compared whole.
pub type State<const N: usize> = [u64; N];

/// What an edge does. Runs of equal length are ordered by their labels.
pub type Label = u32;

/// How a run ends.
pub type Class = u32;

/// The class that the engine gives to a run whose last edge leads to where no ending can be reached any more.
pub const TRAPPED: Class = Class::MAX;

/// The most states that [`Space::prepare`] is shown at once.
pub const GROUP: usize = 8;

pub(super) const NO_LABEL: Label = Label::MAX;

/// A graph that is given by its initial state and a `successors` function.
pub trait Space<const N: usize>: Sync {
    /// Scratch memory. Each worker has its own.
    type Context: Send;

    /// Makes one worker's scratch memory.
    fn context(&self) -> Self::Context;

    /// Where every run starts.
    fn initial(&self) -> State<N>;

    /// A number above every label. A state has at most one edge for each label, if its runs are to be distinct.
    fn labels(&self) -> usize;

    /// Gives the edges and endings of `state`. It is called again for the same state in later passes.
    fn successors(&self, context: &mut Self::Context, state: &State<N>, out: &mut Successors<N>);

    /// Is shown up to [`GROUP`] states before [`Self::successors`] is called for each, to work on them side by side.
    #[inline(always)]
    fn prepare(&self, _context: &mut Self::Context, _states: &[State<N>]) {}

    /// Whether the graph has no cycle and each state lies at only a few distances from the initial one.
    /// The engine then keeps two layers only, and expands a state once for each of its distances.
    fn is_layered(&self) -> bool {
        false
    }

    /// Whether the graph is likely to have a cycle. It changes only the cost.
    fn may_go_round(&self) -> bool {
        false
    }

    /// Whether a layered search should tell how many runs of this class end at each depth.
    fn tells_lengths(&self, _class: Class) -> bool {
        false
    }

    /// Whether the search should stop after the round that meets this class.
    fn stops_at(&self, _class: Class) -> bool {
        false
    }

    /// Whether the search should stop now. The unfinished round is forgotten, so the result does not depend on
    /// timing if this turns true by the work done. Later passes over the same states do not ask.
    fn is_spent(&self) -> bool {
        false
    }

    /// All that expanding states has taught the space since the last call. A checkpoint or another host gets it
    /// beside the states. `contexts` are those of the workers.
    fn take_notes(&self, _contexts: &mut dyn Iterator<Item = &mut Self::Context>) -> Vec<u8> {
        Vec::new()
    }

    /// Learns what a space in another process has given as its notes.
    fn read_notes(&self, _notes: &[u8]) {}

    /// A class as any process knows it, where its number is this one's own.
    fn spell(&self, class: Class) -> Vec<u32> {
        vec![class]
    }

    /// The opposite of [`Self::spell`].
    fn class_spelled(&self, spelling: &[u32]) -> Class {
        spelling[0]
    }
}

#[derive(Clone, Copy)]
pub(super) struct Edge<const N: usize> {
    pub to: State<N>,
    /// The position of the source among the states that are being expanded.
    pub from: u32,
    pub label: Label,
}

impl<const N: usize> Edge<N> {
    /// An ending is an edge to a stand-in for its class, so that endings are weighed as states are.
    pub fn ending(class: Class, from: u32, label: Label) -> Self {
        let mut to = [0; N];
        to[0] = !u64::from(class);
        Edge { to, from, label }
    }

    pub fn class(&self) -> Class {
        Self::class_of(&self.to)
    }

    pub fn class_of(stand_in: &State<N>) -> Class {
        !stand_in[0] as Class
    }
}

/// Collects the edges and endings of states.
#[derive(Default)]
pub struct Successors<const N: usize> {
    pub(super) edges: Vec<Edge<N>>,
    pub(super) endings: Vec<Edge<N>>,
    from: u32,
    first_edge: usize,
    position: usize,
    /// For each state to expand, the label that it was reached by, where the search tells.
    pub(super) arrivals: Vec<u64>,
    arrival: Label,
}

impl<const N: usize> Successors<N> {
    /// Adds an edge.
    #[inline]
    pub fn edge(&mut self, label: Label, to: State<N>) {
        self.edges.push(Edge { to, from: self.from, label });
    }

    /// Adds the edge of each candidate that comes with `true`. That may be unpredictable: it takes no branch on it.
    #[inline(always)]
    pub fn edges_where<T>(&mut self, candidates: &[T], mut edge: impl FnMut(&T) -> (bool, Label, State<N>)) {
        self.edges.reserve(candidates.len());
        let (from, room, mut added) = (self.from, self.edges.spare_capacity_mut(), 0);
        for candidate in candidates {
            let (is_edge, label, to) = edge(candidate);
            room[added].write(Edge { to, from, label });
            added += usize::from(is_edge);
        }
        // SAFETY: `added` passes an element of the spare capacity only after that has been written.
        unsafe { self.edges.set_len(self.edges.len() + added) };
    }

    /// The targets of the edges given for this state.
    #[inline]
    pub fn targets(&self) -> impl Iterator<Item = &State<N>> {
        self.edges[self.first_edge..].iter().map(|edge| &edge.to)
    }

    /// Says that a run ends here, or after one more `label` that leads to no state.
    pub fn ending(&mut self, class: Class, label: Option<Label>) {
        self.endings.push(Edge::ending(class, self.from, label.unwrap_or(NO_LABEL)));
    }

    /// A label by which this state was reached from the layer before. Only a [`Flood`](super::Flood) tells it.
    /// Where none is told, it is above every label.
    #[inline]
    pub fn arrival(&self) -> Label {
        self.arrival
    }

    /// The position of this state among those that [`Space::prepare`] was shown last.
    #[inline]
    pub fn position(&self) -> usize {
        self.position % GROUP
    }

    /// Takes back the edges given for this state.
    #[inline]
    pub fn retract(&mut self) {
        self.edges.truncate(self.first_edge);
    }

    /// Replaces the contents by the successors of `states`, which are numbered from `first`.
    #[inline(always)]
    pub(super) fn expand<S: Space<N>>(
        &mut self,
        space: &S,
        context: &mut S::Context,
        states: &[State<N>],
        first: usize,
    ) {
        self.edges.clear();
        self.endings.clear();
        for (from, state) in (first as u32..).zip(states) {
            let at = from as usize - first;
            (self.from, self.first_edge, self.position) = (from, self.edges.len(), at % GROUP);
            if self.position == 0 {
                space.prepare(context, &states[at..states.len().min(at + GROUP)]);
            }
            self.arrival = self.arrivals.get(at).map_or(NO_LABEL, |&label| label as Label);
            space.successors(context, state, self);
        }
    }

    /// Turns each ending into an edge without a label, from its state to itself. The arguments are those of `expand`.
    pub(super) fn loop_at_endings(&mut self, states: &[State<N>], first: usize) {
        let to_itself = |Edge { from, .. }| Edge { to: states[from as usize - first], from, label: NO_LABEL };
        self.edges.extend(self.endings.drain(..).map(to_itself));
    }

    /// Turns each edge to a trapped state into an ending.
    pub(super) fn end_at_traps(&mut self, is_trapped: impl Fn(&State<N>) -> bool) {
        let trapped = self.edges.extract_if(.., |edge| is_trapped(&edge.to));
        self.endings.extend(trapped.map(|edge| Edge::ending(TRAPPED, edge.from, edge.label)));
    }
}
