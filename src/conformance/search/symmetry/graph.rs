//! Finds a renumbering of a graph's vertices that keeps its edges, and turns one colouring into another.

/// What tells a vertex from others, apart from its edges.
pub(super) type Colour = Vec<u64>;

/// A directed graph whose edges have kinds.
pub(super) struct Graph {
    /// For each vertex, the kind and the target of each edge, in order.
    edges: Vec<Vec<(u32, u32)>>,
    colours: Vec<Colour>,
    /// The rounds of refinement after which no more vertices are told apart.
    rounds: usize,
    /// The vertices in the order of their refined colours.
    sorted: Vec<u32>,
}

impl Graph {
    pub fn new(mut edges: Vec<Vec<(u32, u32)>>, colours: Vec<Colour>) -> Self {
        edges.iter_mut().for_each(|edges| edges.sort_unstable());
        let mut hashes = Vec::from_iter(colours.iter().map(hash));
        let mut graph = Self { edges, colours, rounds: 0, sorted: Vec::new() };
        let classes = |hashes: &[u64]| ahash::AHashSet::<u64>::from_iter(hashes.iter().copied()).len();
        loop {
            let finer = graph.refine(&hashes);
            if classes(&finer) == classes(&hashes) {
                return Self { sorted: sorted_by(&hashes), ..graph };
            }
            (hashes, graph.rounds) = (finer, graph.rounds + 1);
        }
    }

    /// For each vertex, an image whose own colour is the one that `wanted` gives it. Vertices that look alike are
    /// paired in order, so it can miss a renumbering. What it gives has been checked.
    pub fn renumbering(&self, wanted: &[Colour]) -> Option<Vec<u32>> {
        let hashes = (0..self.rounds).fold(Vec::from_iter(wanted.iter().map(hash)), |hashes, _| self.refine(&hashes));
        let mut images = vec![0; hashes.len()];
        sorted_by(&hashes).into_iter().zip(&self.sorted).for_each(|(vertex, &image)| images[vertex as usize] = image);
        let is_kept = |(vertex, &image): (usize, &u32)| {
            let mut edges = Vec::from_iter(self.edges[vertex].iter().map(|&(kind, to)| (kind, images[to as usize])));
            edges.sort_unstable();
            wanted[vertex] == self.colours[image as usize] && edges == self.edges[image as usize]
        };
        images.iter().enumerate().all(is_kept).then_some(images)
    }

    /// Adds to each vertex's hash those of its neighbours.
    fn refine(&self, hashes: &[u64]) -> Vec<u64> {
        let mut finer = hashes.to_vec();
        for (from, &(kind, to)) in
            self.edges.iter().enumerate().flat_map(|(from, all)| all.iter().map(move |it| (from, it)))
        {
            finer[from] = finer[from].wrapping_add(hash((kind, true, hashes[to as usize])));
            finer[to as usize] = finer[to as usize].wrapping_add(hash((kind, false, hashes[from])));
        }
        finer.into_iter().map(hash).collect()
    }
}

fn sorted_by(hashes: &[u64]) -> Vec<u32> {
    let mut vertices = Vec::from_iter(0..hashes.len() as u32);
    vertices.sort_by_key(|&vertex| hashes[vertex as usize]);
    vertices
}

/// The same in every process, since it decides which state stands for others.
pub(super) fn hash(value: impl serde::Serialize) -> u64 {
    let bytes = postcard::to_extend(&value, smallvec::SmallVec::<[u8; 32]>::new());
    twox_hash::XxHash3_64::oneshot(&bytes.expect("it is plain data"))
}
