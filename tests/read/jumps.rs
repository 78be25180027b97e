//! `label` and `goto` become blocks with the traces that a plain interpreter of the lines finds.

use std::collections::BTreeSet;

use fastrand::Rng;
use plancheck::model::{Design, Entry, Shape, Step};

use crate::show;

/// Lines are separated by `,`, and a single letter is a message.
fn auml(lines: &str) -> String {
    let line = |line: &str| if line.len() == 1 { format!("message X Y {line}\n") } else { format!("{line}\n") };
    lines.split(',').map(str::trim).map(line).collect()
}

fn shape(lines: &str) -> String {
    let input = show::input("p.auml", &auml(lines));
    assert_eq!(show::reference_errors(&input), [""; 0]);
    show::design(&input.design)[0].replace("Protocol p ", "").replace("X -> Y: ", "")
}

#[test]
fn common_jumps_get_the_shape_that_one_would_write() {
    assert_eq!(shape("a, label L, b, box opt, goto L, end, c"), "{a; loop{b}; c}");
    assert_eq!(shape("label L, a, box alt, b, goto L, next, c, end"), "{a; opt{loop{b; a}}; c}");
    assert_eq!(shape("a, box opt, goto L, end, b, label L, c"), "{a; opt{b}; c}");
    assert_eq!(shape("a, box opt, b, goto L, end, c, label L, d"), "{a; alt{b}{c}; d}");
    assert_eq!(shape("label Unused, box loop, a, end"), "{loop{a}}");
    assert_eq!(shape("box par, label L, a, box opt, goto L, end, next, b, end"), "{par{loop{a}}{b}}");
}

#[test]
fn a_tangle_is_refused() {
    let error = |labels| {
        let to_each: String = (0..labels).map(|to| format!("a, goto L{to}, next,")).collect();
        let lines: String = (0..labels).map(|from| format!("label L{from}, box alt, {to_each} end,")).collect();
        show::reference_errors(&show::input("p.auml", &auml(&lines))).concat()
    };
    assert!(error(30).contains("too tangled: they have more than 500 junctions"));
    assert!(error(14).contains("too tangled: they add more than 20000 steps"));
}

/// Traces are compared up to this length.
const LONGEST: usize = 6;

#[test]
fn random_jumps_keep_their_traces() {
    let mut compared = 0;
    for seed in 0..1500 {
        let mut rng = Rng::with_seed(seed);
        let mut lines = vec!["a".to_owned()];
        random_lines(&mut rng, 3, &mut lines);
        for label in 0..3 {
            lines.insert(rng.usize(..=lines.len()), format!("label L{label}"));
        }
        let input = show::input("p.auml", &auml(&lines.join(",")));
        let machine = Machine::new(&lines);
        let errors = show::reference_errors(&input).concat();
        assert_eq!(errors.contains("can never finish"), machine.has_trap(), "{lines:?}");
        if !machine.has_trap() {
            assert_eq!(errors, "");
            let body = input.design.references.first().map_or(&[][..], |reference| &reference.body);
            let mut stopped = Traces::new();
            let ended = after(body, Traces::from([String::new()]), &mut stopped, &input.design);
            assert_eq!(&ended | &stopped, machine.traces(), "{lines:?}");
            compared += 1;
        }
    }
    assert!(compared > 700, "{compared}");
}

fn random_lines(rng: &mut Rng, depth: usize, lines: &mut Vec<String>) {
    for _ in 0..rng.usize(1..4) {
        match rng.usize(..if depth == 0 { 11 } else { 20 }) {
            0..7 => lines.push(rng.char('a'..='d').to_string()),
            7..10 => lines.push(format!("goto L{}", rng.usize(..3))),
            10 => lines.push("stop".to_owned()),
            _ => {
                let kind = rng.choice(["alt", "alt", "opt", "opt", "loop", "break", "seq"]).unwrap();
                lines.push(format!("box {kind}"));
                random_lines(rng, depth - 1, lines);
                if kind == "alt" {
                    lines.push("next".to_owned());
                    random_lines(rng, depth - 1, lines);
                }
                lines.push("end".to_owned());
            }
        }
    }
}

type Traces = BTreeSet<String>;

/// The traces that go on from `traces` to the end of the block. Those that meet a `stop` go to `stopped`.
fn after(block: &[Step<Entry>], traces: Traces, stopped: &mut Traces, design: &Design) -> Traces {
    block.iter().fold(traces, |traces, step| match &step.shape {
        Shape::Leaf(Entry::Arrow { name, .. }) => {
            traces.into_iter().filter(|it| it.len() < LONGEST).map(|it| it + &design.names[*name]).collect()
        }
        Shape::Leaf(Entry::Stop) => {
            stopped.extend(traces);
            Traces::new()
        }
        Shape::Alt(regions) => regions.iter().flat_map(|it| after(it, traces.clone(), stopped, design)).collect(),
        Shape::Opt(body) => &after(body, traces.clone(), stopped, design) | &traces,
        Shape::Loop(body) => {
            let (mut all, mut new) = (Traces::new(), traces);
            while !new.is_empty() {
                new = &after(body, new, stopped, design) - &all;
                all.extend(new.clone());
            }
            all
        }
        other => panic!("no line gives {other:?}"),
    })
}

/// Runs the lines with a program counter. One past the last line is the end.
struct Machine<'a> {
    lines: &'a [String],
    successors: Vec<Vec<usize>>,
}

impl<'a> Machine<'a> {
    fn new(lines: &'a [String]) -> Self {
        let mut successors: Vec<_> = (0..lines.len()).map(|line| vec![line + 1]).chain([vec![]]).collect();
        let mut open: Vec<(usize, Option<usize>)> = Vec::new();
        for (at, line) in lines.iter().enumerate() {
            match line.split_once(' ').unwrap_or((line, "")) {
                ("goto", label) => {
                    successors[at] = vec![lines.iter().position(|it| *it == format!("label {label}")).unwrap()]
                }
                ("stop", _) => successors[at] = vec![lines.len()],
                ("box", _) => open.push((at, None)),
                ("next", _) => open.last_mut().unwrap().1 = Some(at),
                ("end", _) => match open.pop().map(|(start, next)| (start, lines[start].as_str(), next)).unwrap() {
                    (start, _, Some(next)) => {
                        successors[start].push(next + 1);
                        successors[next] = vec![at + 1];
                    }
                    (start, "box opt", _) => successors[start].push(at + 1),
                    (start, "box loop", _) => successors[at].push(start + 1),
                    (start, "box break", _) => {
                        successors[start].push(at + 1);
                        successors[at] = vec![lines.len()];
                    }
                    _ => {}
                },
                _ => {}
            }
        }
        Self { lines, successors }
    }

    fn traces(&self) -> Traces {
        let mut seen = BTreeSet::new();
        let mut pending = vec![(0, String::new())];
        while let Some((at, trace)) = pending.pop() {
            if trace.len() <= LONGEST && seen.insert((at, trace.clone())) {
                let message = self.lines.get(at).filter(|line| line.len() == 1).map_or("", String::as_str);
                pending.extend(self.successors[at].iter().map(|&next| (next, trace.clone() + message)));
            }
        }
        seen.into_iter().filter(|(at, _)| *at == self.lines.len()).map(|(_, trace)| trace).collect()
    }

    fn has_trap(&self) -> bool {
        self.reach(0).into_iter().any(|at| !self.reach(at).contains(&self.lines.len()))
    }

    fn reach(&self, start: usize) -> BTreeSet<usize> {
        let (mut seen, mut pending) = (BTreeSet::from([start]), vec![start]);
        while let Some(at) = pending.pop() {
            pending.extend(self.successors[at].iter().filter(|&&next| seen.insert(next)));
        }
        seen
    }
}
