//! Holds the search to the plain one, and shrinks a net on which they differ.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::LazyLock;

use plancheck::engine::Supervisor;
use plancheck::explore::explore;
use plancheck::model::PetriNet;
use plancheck::outcome::Extent;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::plain::{self, Answer, Figures, Marking};

const MOST_STATES: usize = 5_000;

static POOLS: LazyLock<[ThreadPool; 2]> =
    LazyLock::new(|| [1, 4].map(|threads| ThreadPoolBuilder::new().num_threads(threads).build().unwrap()));

/// The search's answer, if it is the same on 1 and on 4 threads and its runs do what it says.
pub fn answer(net: &PetriNet) -> Result<Answer, String> {
    let on = |pool: &ThreadPool| pool.install(|| explore(net, None, &Supervisor::default()).extent);
    let [alone, together] = catch_unwind(AssertUnwindSafe(|| POOLS.each_ref().map(on))).map_err(|_| "it panics")?;
    if alone != together {
        return Err(format!("1 thread gives {alone:?}, and 4 give {together:?}"));
    }
    replayed(net, &alone).ok_or_else(|| format!("{alone:?} does not hold up"))
}

fn replayed(net: &PetriNet, extent: &Extent) -> Option<Answer> {
    let after =
        |from: Marking, run: &[usize]| run.iter().try_fold(from, |at, &it| plain::fire(&at, &net.transitions[it]));
    match *extent {
        Extent::Bounded { states, edges, max_place, max_marking, ref deadlock } => {
            let is_dead = |end| net.transitions.iter().all(|it| plain::fire(&end, it).is_none());
            let steps_to_deadlock = deadlock.as_ref().map(Vec::len);
            let figures = Figures { states, edges, max_place: max_place.into(), max_marking, steps_to_deadlock };
            let holds = deadlock.iter().all(|run| after(plain::initial(net), run).is_some_and(is_dead));
            holds.then_some(Answer::Bounded(figures))
        }
        Extent::Unbounded { ref prefix, ref pump, ref places } => {
            let start = after(plain::initial(net), prefix)?;
            let end = after(start.clone(), pump)?;
            let grown: Vec<_> = (0..end.len()).filter(|&place| end[place] > start[place]).collect();
            (plain::covers(&end, &start) && !grown.is_empty() && grown == *places).then_some(Answer::Unbounded)
        }
        Extent::Unknown(_) => None,
    }
}

fn difference(net: &PetriNet, expected: &Answer) -> Option<String> {
    match answer(net) {
        Ok(found) => (found != *expected).then(|| format!("found {found:?}, expected {expected:?}")),
        Err(flaw) => Some(format!("{flaw}; expected {expected:?}")),
    }
}

/// Compares the searches on each net that the plain one can finish, and gives the answers.
pub fn assert_all_agree(nets: impl IntoIterator<Item = PetriNet>) -> Vec<Answer> {
    let compared = nets.into_iter().filter_map(|net| {
        let expected = plain::search(&net, MOST_STATES)?;
        if let Some(difference) = difference(&net, &expected) {
            let (net, difference) = shrunk(net, difference);
            panic!("{difference}\n{net:?}");
        }
        Some(expected)
    });
    compared.collect()
}

fn shrunk(mut net: PetriNet, mut how: String) -> (PetriNet, String) {
    let differing = |net: PetriNet| difference(&net, &plain::search(&net, MOST_STATES)?).map(|how| (net, how));
    while let Some(smaller) = simpler(&net).into_iter().find_map(differing) {
        (net, how) = smaller;
    }
    (net, how)
}

/// The net without one of its units, transitions or places.
fn simpler(net: &PetriNet) -> Vec<PetriNet> {
    let changed = |change: &dyn Fn(&mut PetriNet)| {
        let mut net = net.clone();
        change(&mut net);
        net
    };
    let units = (0..net.units.len()).map(|at| changed(&|net| _ = net.units.remove(at)));
    let transitions = (0..net.transitions.len()).map(|at| changed(&|net| _ = net.transitions.remove(at)));
    units.chain(transitions).chain((0..net.places.len()).map(|at| changed(&|net| remove_place(net, at)))).collect()
}

fn remove_place(net: &mut PetriNet, gone: usize) {
    let renumber = |place: &mut usize| {
        let stays = *place != gone;
        *place -= usize::from(*place > gone);
        stays
    };
    net.places.remove(gone);
    net.units.iter_mut().for_each(|unit| unit.retain_mut(renumber));
    for transition in &mut net.transitions {
        transition.inputs.retain_mut(|(place, _)| renumber(place));
        transition.outputs.retain_mut(|(place, _)| renumber(place));
    }
}
