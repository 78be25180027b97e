//! Benchmarks of the kernels, each on one thread and through the library. `benches/race` times whole processes.

use std::hint::black_box;

use criterion::{Criterion, Throughput};
use plancheck::conformance::Checker;
use plancheck::engine::{Space, State, Successors, Supervisor, survey};
use plancheck::explore::explore;
use plancheck::model::{NetPlace, NetTransition, PetriNet};
use plancheck::{Reductions, Settings, generate, read};

/// Walks across a grid with six sides of eight points. Its successors cost next to nothing, which leaves the store.
struct Grid {
    is_layered: bool,
}

impl Grid {
    const AXES: u32 = 6;
    const EDGES: u64 = 6 * 7 * 8u64.pow(5);
}

impl Space<1> for Grid {
    type Context = ();

    fn context(&self) {}

    fn initial(&self) -> State<1> {
        [1 << 63]
    }

    fn labels(&self) -> usize {
        Self::AXES as usize
    }

    fn successors(&self, (): &mut (), &[state]: &State<1>, out: &mut Successors<1>) {
        let open = (0..Self::AXES).filter(|axis| state >> (8 * axis) & 255 < 7);
        if open.map(|axis| out.edge(axis, [state + (1 << (8 * axis))])).count() == 0 {
            out.ending(0, None);
        }
    }

    fn is_layered(&self) -> bool {
        self.is_layered
    }
}

fn store(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("store");
    group.throughput(Throughput::Elements(Grid::EDGES));
    for (name, is_layered) in [("layered counting", true), ("stored counting", false)] {
        group.bench_function(name, |bencher| {
            bencher.iter(|| survey(&Grid { is_layered }, &Supervisor::default()).reached)
        });
    }
}

/// Agents that each choose in private between two ways that begin alike.
fn hidden_choices(agents: usize) -> String {
    let region = |at| format!("{{ A{at} -> W: a{at}  alt {{ A{at} -> W: b{at} }} or {{ A{at} -> W: c{at} }} }}");
    let agent =
        |at| format!("agent A{at} {{ start {{ alt {{ act a{at} act b{at} }} or {{ act a{at} act c{at} }} }} }}\n");
    let regions: Vec<_> = (0..agents).map(region).collect();
    format!("actor W  protocol P {{ par {} }}\n{}", regions.join(" and "), String::from_iter((0..agents).map(agent)))
}

fn check(criterion: &mut Criterion) {
    let pipeline = generate::Family::Pipeline.design(9, 9).expect("it is within the limits");
    let synthetic = generate::Family::Synthetic.design(3, 7).expect("it is within the limits");
    let cases = [
        ("pipeline 9 9", pipeline, true),
        ("synthetic 3 7", synthetic, true),
        ("hidden choices, fused", hidden_choices(8), true),
        ("hidden choices, as sets of markings", hidden_choices(6), false),
    ];
    let mut group = criterion.benchmark_group("check");
    for (name, text, reduce) in cases {
        let design = read::text("design.mas", &text).expect("the design is well formed").design;
        let mut settings = Settings::default();
        settings.reduce = if reduce { Reductions::all() } else { Reductions::none() };
        let run = || Checker::new(&design, &settings).check(&design.references[0], &Supervisor::default());
        group.throughput(Throughput::Elements(run()[0].stats.edges));
        group.bench_function(name, |bencher| bencher.iter(run));
    }
}

/// Stations in a ring, which pass `tokens` round.
fn ring(stations: usize, tokens: u64) -> PetriNet {
    let place = |at| NetPlace { name: format!("p{at}"), tokens: if at == 0 { tokens } else { 0 } };
    let transition =
        |at| NetTransition { name: format!("t{at}"), inputs: vec![(at, 1)], outputs: vec![((at + 1) % stations, 1)] };
    PetriNet {
        places: (0..stations).map(place).collect(),
        transitions: (0..stations).map(transition).collect(),
        ..PetriNet::default()
    }
}

fn nets(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("explore");
    for (name, net) in [("10 places, 10 tokens", ring(10, 10)), ("100 places, 3 tokens", ring(100, 3))] {
        group.bench_function(name, |bencher| bencher.iter(|| explore(&net, None, &Supervisor::default())));
    }
}

fn reading(criterion: &mut Criterion) {
    let text = generate::Family::Pipeline.design(60, 60).expect("it is within the limits");
    let mut group = criterion.benchmark_group("read");
    group.throughput(Throughput::Bytes(text.len() as u64));
    group.bench_function("pipeline 60 60", |bencher| bencher.iter(|| read::text("design.mas", black_box(&text))));
}

fn main() {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().expect("no pool exists yet");
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    [store, check, nets, reading].into_iter().for_each(|benchmarks| benchmarks(&mut criterion));
    criterion.final_summary();
}
