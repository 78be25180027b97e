//! Automata against plain readings of their claims, on random words.

use fastrand::Rng;
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;

use super::*;
use crate::machine::Atom;
use crate::model::{EventPattern, Form, Formula, Verb};
use crate::read::Input;

fn read(claim: &str) -> Input {
    crate::read::text("claim.mas", &format!("process P {{ step A }}\nproperty Q of P {{ {claim} }}")).unwrap()
}

fn automaton(input: &Input) -> Result<Automaton<'_>, Vec<Diagnostic>> {
    Automaton::new(&input.design.properties[0], &input.design.names)
}

fn error(claim: &str) -> String {
    automaton(&read(claim)).err().expect("it is refused").swap_remove(0).message
}

/// An event, if there is one, and whether `x` and `y` hold.
#[derive(Clone, Copy, Debug)]
struct Moment(Option<(Verb, &'static str)>, [bool; 2]);

const EVENTS: [&str; 4] = ["completed A", "terminated A", "ended A", "started B"];

impl Moment {
    fn random(random: &mut Rng) -> Self {
        let events = [(Verb::Completed, "A"), (Verb::Terminated, "A"), (Verb::Started, "B"), (Verb::Started, "C")];
        Self(events.get(random.usize(..5)).copied(), [random.bool(), random.bool()])
    }

    fn has(self, atom: Atom, names: &Names) -> bool {
        match atom {
            Atom::Event(EventPattern { verb, name, .. }) => self.0.is_some_and(|(own, step)| {
                step == &names[name.name] && (own == *verb || *verb == Verb::Ended && own != Verb::Started)
            }),
            Atom::Condition(condition) => match &condition.form {
                Form::Path(path) => self.1[usize::from(&names[path[0].name.name] == "y")],
                form => matches!(form, Form::Truth(true)),
            },
        }
    }

    fn letter(self, automaton: &Automaton) -> Letter {
        let atoms = automaton.watch().atoms.into_iter().enumerate();
        atoms.map(|(at, atom)| Letter::from(self.has(atom, automaton.atoms.names)) << at).sum()
    }
}

fn moments(random: &mut Rng, lengths: std::ops::Range<usize>) -> Vec<Moment> {
    (0..random.usize(lengths)).map(|_| Moment::random(random)).collect()
}

fn random_formula(random: &mut Rng, depth: usize) -> String {
    if depth == 0 || random.u8(..8) == 0 {
        let atoms = [&EVENTS[..], &["{x}", "{y}", "{x}", "{y}", "{true}", "{false}"]].concat();
        return atoms[random.usize(..atoms.len())].to_owned();
    }
    let operator = ["not", "always", "eventually", "always", "eventually", "next", "and", "or", "implies", "until"];
    let (at, right) = (random.usize(..operator.len()), random_formula(random, depth - 1));
    let left = if at < 6 { String::new() } else { format!("({}) ", random_formula(random, depth - 1)) };
    format!("{left}{} ({right})", operator[at])
}

/// Its value at each position of a word that goes back to `back` after its last.
fn values(formula: &Formula, word: &[Moment], back: usize, names: &Names) -> Vec<bool> {
    let of = |formula| values(formula, word, back, names);
    let future = |from: usize| (from..word.len()).chain(back..word.len());
    let each = |value: &dyn Fn(usize) -> bool| (0..word.len()).map(value).collect();
    match formula {
        Formula::Event(event) => each(&|at| word[at].has(Atom::Event(event), names)),
        Formula::Condition(condition) => each(&|at| word[at].has(Atom::Condition(condition), names)),
        Formula::Not(inner) | Formula::Always(inner) | Formula::Eventually(inner) | Formula::Next(inner) => {
            let inner = of(inner);
            each(&|at| match formula {
                Formula::Not(_) => !inner[at],
                Formula::Always(_) => future(at).all(|it| inner[it]),
                Formula::Eventually(_) => future(at).any(|it| inner[it]),
                _ => inner[future(at).nth(1).unwrap()],
            })
        }
        Formula::And(pair) | Formula::Or(pair) | Formula::Implies(pair) | Formula::Until(pair) => {
            let (left, right) = (of(&pair[0]), of(&pair[1]));
            each(&|at| match formula {
                Formula::And(_) => left[at] && right[at],
                Formula::Or(_) => left[at] || right[at],
                Formula::Implies(_) => !left[at] || right[at],
                _ => future(at).find(|&it| right[it] || !left[it]).is_some_and(|it| right[it]),
            })
        }
    }
}

/// Whether the automaton decides the word. If it `idles`, that is asked where its last position begins.
fn decides(automaton: &Automaton, word: &[Moment], back: usize, idles: bool) -> bool {
    let (mut graph, mut open, mut reader) = (DiGraphMap::<_, u64>::new(), vec![(0, 0)], Reader::default());
    while let Some((at, place)) = open.pop() {
        let (letter, conditions) = (word[at].letter(automaton), automaton.atoms.conditions());
        if idles && at == back {
            if automaton.finish(place, letter).is_some() {
                return true;
            }
            continue;
        }
        let events = word[at].0.map(|_| letter & !conditions).into_iter();
        let Ok(places) = reader.step(automaton, place, events, letter & conditions) else { return true };
        for &(to, marks) in places {
            let next = (if at + 1 == word.len() { back } else { at + 1 }, to);
            open.extend((!graph.contains_node(next)).then_some(next));
            graph.add_edge((at, place), next, marks);
        }
    }
    kosaraju_scc(&graph).iter().any(|members| {
        let inner = graph.all_edges().filter(|(from, to, _)| members.contains(from) && members.contains(to));
        inner.fold(0, |all, (.., marks)| all | marks) == u64::MAX && automaton.may_recur(members[0].1)
    })
}

#[test]
fn formulas_agree_with_their_meaning_on_random_lassos() {
    let (mut broken, mut blind) = (0, 0);
    for seed in 0..1500 {
        let random = &mut Rng::with_seed(seed);
        let text = format!("ltl {}", random_formula(random, 1 + seed as usize % 4));
        let input = read(&text);
        let (automaton, Claim::Ltl(formula)) = (automaton(&input).unwrap(), &input.design.properties[0].claim) else {
            unreachable!()
        };
        let holds = |word: &[Moment], back| values(formula, word, back, &input.design.names)[0];
        blind += usize::from(!automaton.counts_quiet());
        for round in 0..12 {
            let (stem, idles) = (moments(random, 0..4), round % 3 == 0);
            let cycle = if idles { vec![Moment(None, Moment::random(random).1)] } else { moments(random, 1..4) };
            let (word, back) = ([&stem[..], &cycle].concat(), stem.len());
            let expected = holds(&word, back);
            assert_eq!(!decides(&automaton, &word, back, idles), expected, "{text} on {stem:?} {cycle:?}");
            broken += usize::from(!expected);
            for at in (0..word.len()).filter(|_| !automaton.counts_quiet()) {
                // One like its neighbour goes before or after each position.
                for position in [at, at + 1] {
                    let mut longer = word.clone();
                    longer.insert(position, Moment(None, word[at].1));
                    assert_eq!(holds(&longer, back + usize::from(at < back)), expected, "{text} on {longer:?}");
                }
            }
        }
    }
    assert!((5000..13_000).contains(&broken) && (300..1200).contains(&blind), "{broken} {blind}");
}

#[test]
fn common_formulas_are_small_and_allow_few_orders() {
    for (formula, places, needs_cycles, counts_quiet) in [
        ("always (started A implies eventually ended A)", 2, true, false),
        ("always eventually {x}", 2, true, false),
        ("always not started A", 1, false, false),
        ("(not started B) until ended A", 1, true, false),
        ("(always eventually {x}) implies (always eventually started A)", 3, true, false),
        ("always (started A implies next ended A)", 2, false, true),
        ("started A until ended A", 1, true, true),
        ("always ({x} implies eventually started A)", 2, true, true),
        ("always ({x} or not {x})", 1, false, false),
    ] {
        let input = read(&format!("ltl {formula}"));
        let it = automaton(&input).unwrap();
        assert_eq!(
            (it.places(), it.needs_cycles(), it.counts_quiet()),
            (places, needs_cycles, counts_quiet),
            "{formula}"
        );
    }
}

#[test]
fn patterns_agree_with_their_meaning_on_random_runs() {
    for seed in 0..600 {
        let random = &mut Rng::with_seed(seed);
        let [a, b, c, d] = [(); 4].map(|()| match [(); 2].map(|()| EVENTS[random.usize(..4)]) {
            [one, other] if random.u8(..4) == 0 => format!("({one} or {other})"),
            [one, _] => one.to_owned(),
        });
        let text = match seed % 6 {
            0 => format!("{a} precedes {b}"),
            1 => format!("{a} leads to {b}"),
            2 => format!("never {a} until {d}"),
            3 => format!("never {a} after {b} until {d}"),
            4 => format!("never {a} after {b} after {c} until {d}"),
            _ => format!("never {a} after {b} after {c}"),
        };
        let input = read(&text);
        let automaton = automaton(&input).unwrap();
        for _ in 0..30 {
            let run = moments(random, 0..8);
            let has = |events: &[EventPattern], at: usize| {
                events.iter().any(|it| run[at].has(Atom::Event(it), &input.design.names))
            };
            let is_broken = match &automaton.property.claim {
                Claim::Precedes(a, b) => (0..run.len()).any(|at| has(b, at) && !(0..at).any(|it| has(a, it))),
                Claim::LeadsTo(a, b) => {
                    (0..run.len()).any(|at| has(a, at) && !(at + 1..run.len()).any(|it| has(b, it)))
                }
                Claim::Never { sequence, until } => (1..1u64 << run.len()).any(|subset| {
                    let chosen = Vec::from_iter(atoms::each(subset));
                    chosen.len() == sequence.len()
                        && chosen.iter().zip(sequence).all(|(&at, events)| has(events, at))
                        && !(chosen[0] + 1..chosen[chosen.len() - 1]).any(|at| until.iter().any(|it| has(it, at)))
                }),
                _ => unreachable!(),
            };
            let end = run.iter().try_fold(0, |place, moment| automaton.read(place, moment.letter(&automaton)));
            assert_eq!(end.map_or(true, |it| automaton.finish(it, 0).is_some()), is_broken, "{text} on {run:?}");
        }
    }
}

#[test]
fn a_written_automaton_skips_only_what_it_names_nowhere() {
    let input = read("accept state Out { started A -> In }\nstate In { (completed A or terminated A) -> Out }");
    let automaton = automaton(&input).unwrap();
    let steps = [(0, 0), (0, 1), (1, 2), (1, 4), (1, 1), (0, 2)].map(|(place, letter)| automaton.read(place, letter));
    assert_eq!(steps, [Ok(0), Ok(1), Ok(0), Ok(0), Err(Decision::Now(1)), Err(Decision::Now(0))]);
    assert_eq!([0, 1].map(|place| automaton.finish(place, 0)), [None, Some(Decision::AtEnd(1))]);
}

#[test]
fn wrong_automata_are_refused() {
    assert_eq!(error("state S { started A -> T }"), "this property has no state `T`");
    assert_eq!(error("state S {}\nstate S {}"), "the state `S` is declared twice");
    for (one, other) in [("started A", "started A"), ("ended A", "completed A"), ("started A by X", "started A")] {
        assert!(error(&format!("state S {{ {one} -> S; {other} -> T }}\nstate T {{}}")).starts_with("one event can"));
    }
    // Only a run can show that these two overlap.
    let input = read("state S { ended A by X -> S; completed A -> T }\nstate T {}");
    let automaton = automaton(&input).unwrap();
    assert_eq!([1, 2].map(|letter| automaton.read(0, letter)), [Ok(0), Ok(1)]);
    assert!(automaton.explain(automaton.read(0, 3).unwrap_err()).is_err());
}

#[test]
fn large_properties_are_refused() {
    let many = |count, each: &dyn Fn(usize) -> String| Vec::from_iter((0..count).map(each)).join(" or ");
    assert!(automaton(&read(&format!("never ({})", many(200, &|at| format!("started S{}", at % 64))))).is_ok());
    assert!(error(&format!("never ({})", many(65, &|at| format!("started S{at}")))).contains("at most 64"));
    assert!(error(&format!("ltl {} {{x}}", "next ".repeat(65))).contains("more than 64 of"));
    assert!(error(&format!("ltl {}", many(40, &|at| format!("(always {{x == {at}}})")))).contains("too many edges"));
    let late = |nexts| format!("ltl eventually ({{x}} and {} {{y}})", "next ".repeat(nexts));
    assert_eq!(automaton(&read(&late(12))).unwrap().places(), 4096);
    assert!(error(&late(13)).contains("more than 4096 states"));
}

#[test]
fn conditions_are_one_atom_only_if_they_mean_the_same() {
    let input =
        read(r#"ltl {x - (y - z) > 0} or {(x - y) - z > 0} or {X - y - z>0} or {not (x or y)} or {not "x or y"}"#);
    let atoms = automaton(&input).unwrap().atoms;
    let texts = Vec::from_iter((0..atoms.all().len()).map(|at| atoms.text(at)));
    assert_eq!(texts, ["{x - (y - z) > 0}", "{x - y - z > 0}", "{not (x or y)}", r#"{not "x or y"}"#]);
}
