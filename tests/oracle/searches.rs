//! The search of systems and processes: its limits, and one answer in each way that it can be done.

use plancheck::engine::Supervisor;
use plancheck::machine::Subject;
use plancheck::outcome::{FaultKind, Outcome};
use plancheck::process::Enactment;
use plancheck::tasks::Tasks;
use plancheck::verify::{self, Options};
use plancheck::{Job, Settings, Verdict};

use crate::tasks::random;
use crate::ways::{among_hosts, in_fits_and_starts, in_memory, on_disk};

/// Checks the one system or process of a design, and then its properties.
struct Checks {
    design: plancheck::model::Design,
    blanks: Vec<Outcome>,
}

impl Checks {
    fn of(text: &str) -> Self {
        let mut settings = Settings::default();
        settings.most_states = Some(0);
        let mut blanks = Job::text("design.mas", text).settings(settings).run().unwrap().outcomes;
        blanks.iter_mut().for_each(|blank| blank.witness = None);
        Self { design: crate::read(text), blanks }
    }

    fn run(&self, options: &Options, supervisor: &Supervisor) -> Vec<Outcome> {
        let design = &self.design;
        let subject: Box<dyn Subject> = match design.systems.first() {
            Some(system) => Box::new(Tasks::new(design, system).unwrap()),
            None => Box::new(Enactment::new(design, &design.processes[0], 3).unwrap()),
        };
        let properties = std::iter::once(None).chain(design.properties.iter().map(Some));
        let check = |(property, blank): (_, &Outcome)| {
            let mut outcome = verify::check(&*subject, property, &design.names, options, supervisor, blank.clone());
            outcome.stats.elapsed = Default::default();
            // It mentions the checkpoint, if there is one.
            outcome.limit.iter_mut().for_each(|limit| limit.help = None);
            outcome
        };
        properties.zip(&self.blanks).map(check).collect()
    }
}

fn check(text: &str, options: Options) -> Vec<Outcome> {
    Checks::of(text).run(&options, &Supervisor::default())
}

fn every_order() -> Options {
    Options { slice: false, order: false, symmetry: false, ..Options::default() }
}

fn faults(outcome: &Outcome) -> Vec<(FaultKind, usize, bool)> {
    outcome.faults.iter().map(|fault| (fault.kind, fault.run.len(), fault.shortest)).collect()
}

/// `Late` fails soon, beside counters that have nothing to do with it.
const COUNTERS: &str = "system S {
      agent Counter[3] { task Count {
        var n: 0..9
        end state Up { if n < 9 set n = n + 1 -> Up }
      } }
      task Late { state A { -> B } state B { -> C } end state C { assert false -> C } }
    }
    property Reached of S { possible enter Late.C }
    property Never of S { never enter Late.C }";

/// `Spin` may give up for ever, and then needs one more step to its cycle.
const SPINNING: &str = "system S {
      task Spin { state A { -> Done; -> B } state B { -> C } state C { -> D } state D { -> C } end state Done {} }
      agent Other[2] { task Work { state Go { -> Rest } end state Rest {} } }
    }
    property Works of S { ltl eventually enter Work.Rest }
    property Ends of S { ltl eventually enter Spin.Done }";

const RECURSIVE: &str = "process P {
      step Root = parallel Deep, Fails
      step Deep = sequential Work, Deep?
      step Fails { throws Trouble }
      step Work
    }
    property Soon of P { possible completed Work }
    property Unknown of P { never thrown Trouble after completed Root }
    property Absent of P { possible terminated Work }";

#[test]
fn every_way_gives_one_answer() {
    let designs = [COUNTERS, SPINNING, RECURSIVE].map(str::to_owned).into_iter().chain((0..).map(random::design));
    for (at, text) in designs.take(crate::seeds("SEARCH_SEEDS", 12).count()).enumerate() {
        let checks = Checks::of(&text);
        let options = Options { fair: at % 2 == 1, order: at % 3 != 2, most_states: Some(400), ..Options::default() };
        let work = |supervisor: &Supervisor| {
            let outcomes = checks.run(&options, supervisor);
            supervisor.reason_to_halt().is_none().then(|| format!("{outcomes:#?}"))
        };
        let expected = in_memory(&work);
        let mut answers = vec![on_disk(&work), in_fits_and_starts(1, &work).0];
        answers.extend(among_hosts(&work));
        answers.extend((at % 4 == 1).then(|| in_fits_and_starts(2, &work).0));
        for (way, answer) in answers.iter().enumerate() {
            let difference = answer.lines().zip(expected.lines()).find(|(one, other)| one != other);
            assert!(*answer == expected, "design {at}, way {way}: {difference:?}\n{text}");
        }
    }
}

#[test]
fn a_limit_keeps_the_runs_that_are_known() {
    let whole = check(COUNTERS, Options::default());
    assert_eq!(faults(&whole[0]), [(FaultKind::Assertion, 3, true)]);
    assert_eq!(
        (whole[1].witness.as_ref().map(Vec::len), faults(&whole[2])),
        (Some(2), vec![(FaultKind::Violation, 2, true)])
    );

    let cut = check(COUNTERS, Options { most_states: Some(200), ..every_order() });
    assert_eq!((faults(&cut[0]), cut[0].is_partial(), cut[0].warnings.len()), (faults(&whole[0]), true, 0));

    let unshortened = check(COUNTERS, Options { most_states_to_shorten: Some(1), ..Options::default() });
    let verdicts = unshortened.iter().map(|it| (it.verdict(), it.uncounted.is_some(), it.limit.is_some()));
    assert_eq!(Vec::from_iter(verdicts), [Verdict::Fail, Verdict::Pass, Verdict::Fail].map(|it| (it, true, false)));
    assert!(unshortened.iter().flat_map(|it| &it.faults).all(|fault| !fault.shortest));

    let early = check(COUNTERS, Options { most_states: Some(2), ..every_order() });
    assert!(early.iter().all(|outcome| outcome.verdict() == Verdict::Inconclusive));
}

#[test]
fn the_limit_on_states_is_exact() {
    let text = "system S { task T { var n: 0..9; end state A { if n < 9 set n = n + 1 -> A } } }";
    let within = |most| check(text, Options { most_states: Some(most), ..every_order() }).remove(0);
    assert_eq!((within(10).verdict(), within(10).stats.states, within(10).stats.edges), (Verdict::Pass, 10, 9));
    assert_eq!(within(9).verdict(), Verdict::Inconclusive);
}

#[test]
fn the_first_fault_ends_the_search() {
    let first = check(COUNTERS, Options { first_fault: true, ..every_order() }).remove(0);
    assert_eq!((faults(&first), first.is_partial()), (vec![(FaultKind::Assertion, 3, true)], true));
    assert!(first.stats.states < 20);
}

#[test]
fn a_cut_leaves_open_what_no_run_decides() {
    let outcomes = check(RECURSIVE, Options::default());
    let verdicts = Vec::from_iter(outcomes.iter().map(Outcome::verdict));
    assert_eq!(verdicts, [Verdict::Fail, Verdict::Pass, Verdict::Inconclusive, Verdict::Inconclusive]);
    assert!(outcomes[0].is_partial() && outcomes.iter().all(|outcome| outcome.warnings.is_empty()));
}

#[test]
fn endless_runs_have_a_cycle_and_fairness_rules_some_out() {
    let shape =
        |outcome: &Outcome| Vec::from_iter(outcome.faults.iter().map(|it| (it.run.len(), it.lead_in, it.cycle.len())));
    let unfair = check(SPINNING, Options::default());
    assert_eq!(unfair.iter().map(shape).collect::<Vec<_>>(), [[(2, 1, 2)], [(2, 0, 2)], [(2, 0, 2)]]);
    assert!(unfair[0].faults[0].message.as_ref().unwrap().starts_with("after step 1, "));
    let fair = check(SPINNING, Options { fair: true, ..Options::default() });
    assert_eq!([shape(&fair[1]), shape(&fair[2])], [vec![], vec![(4, 0, 2)]]);
}

#[test]
fn a_cycle_is_found_before_a_limit() {
    let text = "system S { task T { var n: 0..1000000; state A { -> A; if n < 1000000 set n = n + 1 -> A } } }
        property Ends of S { ltl eventually {n == 1000000} }";
    let found = check(text, Options { most_states: Some(50), ..every_order() }).remove(1);
    assert_eq!((faults(&found), found.faults[0].cycle.len()), (vec![(FaultKind::Violation, 0, false)], 1));
}

#[test]
fn a_state_may_have_many_steps_and_many_words() {
    let wide = |tasks: usize| {
        let text = format!(
            "system S {{
              agent Idle[{tasks}] {{ task Rest {{ var n: 0..1000000000; end state A {{ if n > 0 set n = n - 1 -> A }} }} }}
              task T {{ var n: 0..999; state A {{ pick k in 0..999 set n = k -> B }} end state B {{ assert n != 700 -> B }} }}
            }}"
        );
        check(&text, every_order()).remove(0)
    };
    for tasks in [1, 3, 7, 15, 60, 200] {
        let outcome = wide(tasks);
        assert_eq!((faults(&outcome), outcome.stats.states), (vec![(FaultKind::Assertion, 2, true)], 1001), "{tasks}");
    }
    assert!(wide(600).limit.unwrap().message.contains("limit of 2048 bytes"));
}
