//! What a job allocates grows no faster than its input. Bytes are counted, so the figures are the same on a busy machine.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use plancheck::{Budget, Job, Report, Resources, Verdict, View};

struct Counter;

static CALLS: AtomicUsize = AtomicUsize::new(0);
static TOTAL: AtomicUsize = AtomicUsize::new(0);
static HELD: AtomicUsize = AtomicUsize::new(0);
static PEAK: AtomicUsize = AtomicUsize::new(0);

// SAFETY: it passes every call on to the system's allocator, as it is.
unsafe impl GlobalAlloc for Counter {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        CALLS.fetch_add(1, Relaxed);
        TOTAL.fetch_add(layout.size(), Relaxed);
        PEAK.fetch_max(HELD.fetch_add(layout.size(), Relaxed) + layout.size(), Relaxed);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        HELD.fetch_sub(layout.size(), Relaxed);
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static COUNTER: Counter = Counter;

#[derive(Debug)]
struct Cost {
    calls: usize,
    /// In bytes: all that were allocated, and the most that were held at once.
    total: usize,
    peak: usize,
}

/// The counters are the process's, so each test waits for its turn.
fn turn() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

fn cost<T>(work: impl FnOnce() -> T) -> (T, Cost) {
    let (calls, total, held) = (CALLS.load(Relaxed), TOTAL.load(Relaxed), HELD.load(Relaxed));
    PEAK.store(held, Relaxed);
    let result = work();
    let peak = PEAK.load(Relaxed).saturating_sub(held);
    (result, Cost { calls: CALLS.load(Relaxed) - calls, total: TOTAL.load(Relaxed) - total, peak })
}

fn job(text: String) -> Job {
    Job::text("a.mas", text).threads(1)
}

fn each(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|at| line(at) + "\n").collect()
}

/// Four times the `size` may cost up to six times as much. A square would cost sixteen times.
#[track_caller]
fn is_linear(size: usize, figure: fn(&Cost) -> usize, job: impl Fn(usize) -> Job, check: impl Fn(usize, &Report)) {
    let [small, large] = [size, 4 * size].map(|size| {
        let job = job(size);
        let (report, cost) = cost(|| job.run().unwrap());
        check(size, &report);
        cost
    });
    assert!(figure(&large) < 6 * figure(&small), "{small:?}, and then {large:?}");
}

#[test]
fn the_run_of_a_deep_process_shares_its_paths() {
    let _turn = turn();
    let process = |depth| {
        let steps = each(depth, |at| format!("step S{at} = sequential S{}", at + 1));
        job(format!("process P {{ {steps} step S{depth} {{ throws Oops }} }}"))
    };
    let (report, cost) = cost(|| process(400).run().unwrap());
    let steps = report.outcomes[0].faults[0].run.len();
    assert_eq!(steps, 3 * 401);
    assert!(cost.peak < 4000 * steps, "{cost:?}");
}

/// One state with so many transitions, each of which is `way`, and each state `D0`, `D1`, ... is stuck.
fn fan(width: usize, way: impl Fn(usize) -> String) -> Job {
    let (ways, states) = (each(width, way), each(width, |at| format!("state D{at} {{}}")));
    job(format!("system X {{ task T {{ state S {{ {ways} }} {states} }} }}"))
}

#[test]
fn the_faults_that_part_at_one_state_share_its_steps() {
    let _turn = turn();
    for action in ["", "assert false"] {
        let faults = |width, report: &Report| assert_eq!(report.outcomes[0].faults.len(), width);
        is_linear(100, |cost| cost.calls, |width| fan(width, |at| format!("{action} -> D{at}")), faults);
    }
}

#[test]
fn purposes_share_the_names_of_their_design() {
    let _turn = turn();
    let lab = "environment Lab { member Ann is Keeper senses Noise does Feed  behaviour { stimulate Ann.Noise } }
               agent Keeper { plan Calm on Noise { act Feed } }\n";
    let states = |at| each(20, |state| format!("state Q{at}x{state} {{ any -> success }}"));
    let purpose = |at| format!("purpose P{at} in Lab is feasible {{ {} }}", states(at));
    let passes = |_, report: &Report| assert_eq!(report.verdict(), Verdict::Pass);
    is_linear(20, |cost| cost.calls, |count| job(lab.to_owned() + &each(count, purpose)), passes);
}

#[test]
fn sarif_takes_a_few_times_its_text() {
    let _turn = turn();
    let states = each(1000, |at| format!("state S{at} {{ -> S{} }}", at + 1));
    let report = job(format!("system X {{ task T {{ {states} state S1000 {{}} }} }}")).run().unwrap();
    let (sarif, cost) = cost(|| report.sarif());
    assert!(sarif.contains("\"executionOrder\": 1000") && cost.peak < 4 * sarif.len(), "{cost:?}");
}

#[test]
fn a_record_allocates_nothing_for_each_pair_of_its_atoms() {
    let _turn = turn();
    let folder = tempfile::tempdir().unwrap();
    let negotiation = |rounds: usize| {
        let run = ["Ask", "Read", "Agree", "Hear"].into_iter();
        let run = run.chain(["Tighten", "Reread", "Agree", "Hear"].repeat(rounds)).chain(["Settle", "Close"]);
        let trans = Vec::from_iter(run.enumerate().map(|(at, transition)| (format!("v{at}"), transition)));
        let visits = Vec::from_iter(trans.iter().map(|(visit, _)| visit));
        let held = Vec::from_iter(visits.iter().zip(["Before"; 2].into_iter().chain(std::iter::repeat("After"))));
        let record = serde_json::json!({"sigs": {"Visit": visits}, "fields": {"trans": trans, "held": held}});
        let path = folder.path().join("record.json");
        std::fs::write(&path, record.to_string()).unwrap();
        Job::files(["datasets/negotiation.als"]).recorded(path).only("belief").threads(1)
    };
    is_linear(50, |cost| cost.calls, negotiation, |_, report| assert_eq!(report.verdict(), Verdict::Pass));
}

#[test]
fn a_sequence_diagram_past_its_limit_is_refused_before_it_is_made() {
    let _turn = turn();
    let draw = |more: usize| {
        let (arrows, refs) = (|count| "A -> B: M\n".repeat(count), "ref Part\n".repeat(100));
        let text = format!("protocol Whole {{ {refs} {} }} protocol Part {{ {} }}", arrows(more), arrows(999));
        cost(|| job(text).only("Whole").draw(View::Sequence).map(|drawing| drawing.pictures.len()))
    };
    let ((drawn, of_drawing), (refused, of_refusal)) = (draw(0), draw(1));
    assert_eq!(drawn.unwrap(), 1);
    assert!(refused.unwrap_err().to_string().contains("the sequence diagram would have more than 100000 steps"));
    assert!(2 * of_refusal.total < of_drawing.total, "{of_refusal:?} against {of_drawing:?}");
}

#[test]
fn fix_checks_an_edit_once_for_all_the_faults_that_ask_for_it() {
    let _turn = turn();
    let text = std::fs::read_to_string("datasets/contract-net-plans.mas").unwrap().replace("send Done to sender", "");
    let job = job(text);
    let (report, of_check) = cost(|| job.run().unwrap());
    let (fixed, of_fix) = cost(|| job.fix(Budget::LARGE, |_| {}).unwrap());
    assert_eq!((report.outcomes[0].faults.len(), fixed.verdict()), (3, Verdict::Pass));
    assert!(of_fix.calls < 60 * of_check.calls, "{of_fix:?} against {of_check:?}");
}

/// Any set of the plans may have failed before the first token, so one step of the search has no end in sight.
#[test]
fn work_that_is_left_behind_gives_its_memory_back() {
    let _turn = turn();
    let plans = each(40, |at| format!("plan Try{at} on Job {{ alt {{ act Done }} or {{ fail }} }}"));
    let design = format!("actor W  protocol P {{ A -> W: Done }}  agent A {{ start {{ achieve Job }} {plans} }}");
    let mut resources = Resources::default();
    resources.timeout = Some(Duration::from_millis(500));
    let held = HELD.load(Relaxed);
    assert_eq!(job(design).resources(resources).run().unwrap().verdict(), Verdict::Inconclusive);

    let returned = Instant::now();
    while HELD.load(Relaxed) > held + (1 << 18) {
        assert!(returned.elapsed() < Duration::from_secs(20), "the work goes on");
        std::thread::sleep(Duration::from_millis(10));
    }
}
