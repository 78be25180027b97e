//! Small random environments and purposes, as data and as text. Members are `A` and `B`, with `S0`, `S1`, `X0` and `X1`.

use fastrand::Rng;

/// A stimulus or an action, from 0 to 3. Those of `A` come first.
pub type Signal = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Operation {
    Begin(Signal),
    End(Signal),
    Tick,
    Wire((Signal, Signal), bool),
}

/// The numbers tell steps apart that look alike.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Term {
    Do(usize, Operation),
    Par(Vec<Vec<Term>>),
    Alt(usize, Vec<Vec<Term>>),
    /// Any number of further rounds.
    Again(usize, Vec<Term>),
    Forever(Vec<Term>),
}

pub struct Plan {
    /// With none it is a `start` block.
    pub on: Option<Signal>,
    /// The value that it needs of its member's one fact, and the one that it gives it.
    pub needs: Option<bool>,
    pub sets: Option<bool>,
    pub acts: Vec<Signal>,
}

pub struct Transition {
    /// An event as it is written, `any` or `other`.
    pub cue: String,
    /// A member, and the value of its fact.
    pub condition: Option<(usize, bool)>,
    pub target: String,
}

#[derive(Default)]
pub struct Example {
    pub plans: [Vec<Plan>; 2],
    pub links: Vec<(Signal, Signal)>,
    pub behaviours: Vec<Vec<Term>>,
    pub responses: Vec<(Signal, Vec<Term>)>,
    /// `Q0`, `Q1` and so on.
    pub states: Vec<Vec<Transition>>,
    /// All but the purposes.
    pub text: String,
}

pub fn stimulus(signal: Signal) -> String {
    format!("{}.S{}", ["A", "B"][signal / 2], signal % 2)
}

pub fn action(signal: Signal) -> String {
    format!("{}.X{}", ["A", "B"][signal / 2], signal % 2)
}

struct Maker {
    random: Rng,
    numbers: usize,
    wires_left: usize,
}

impl Example {
    pub fn new(seed: u64) -> Self {
        let (mut maker, mut it) = (Maker { random: Rng::with_seed(seed), numbers: 0, wires_left: 2 }, Self::default());
        it.text = "environment E {\n  member A, B senses S0, S1 does X0, X1\n".to_owned();
        for _ in 0..maker.below(3) {
            let link = maker.link();
            it.text += &format!("  link {} -> {}\n", action(link.0), stimulus(link.1));
            it.links.push(link);
        }
        for _ in 0..=maker.below(2) {
            let (terms, text) = maker.block(2);
            it.text += &format!("  behaviour {text}\n");
            it.behaviours.push(terms);
        }
        for _ in 0..maker.below(2) {
            let (on, (terms, text)) = (maker.below(4), maker.block(1));
            it.text += &format!("  when {} {text}\n", action(on));
            it.responses.push((on, terms));
        }
        it.text += "}\n";
        for (member, name) in ["A", "B"].into_iter().enumerate() {
            it.plans[member] = (0..maker.below(4)).map(|_| maker.plan(member)).collect();
            let plans = String::from_iter(it.plans[member].iter().enumerate().map(|(number, plan)| plan.text(number)));
            it.text += &format!("agent {name} {{\n  var fact: bool\n{plans}}}\n");
        }
        let states = 1 + maker.below(3);
        it.states = (0..states).map(|_| maker.transitions(states)).collect();
        it
    }

    pub fn purpose(&self, name: &str, relation: &str) -> String {
        let transition = |Transition { cue, condition, target }: &Transition| {
            let fact = |(member, holds): (usize, bool)| {
                format!(" if {}{}.fact", if holds { "" } else { "not " }, ["A", "B"][member])
            };
            format!(" {cue}{} -> {target};", condition.map(fact).unwrap_or_default())
        };
        let state = |(at, all): (usize, &Vec<_>)| {
            format!("  state Q{at} {{{} }}\n", String::from_iter(all.iter().map(transition)))
        };
        format!(
            "purpose {name} in E is {relation} {{\n{}}}\n",
            String::from_iter(self.states.iter().enumerate().map(state))
        )
    }
}

impl Plan {
    fn text(&self, number: usize) -> String {
        let context = self.needs.map(|needs| format!(" when fact == {needs}")).unwrap_or_default();
        let head = self.on.map_or("start".to_owned(), |on| format!("plan P{number} on S{}{context}", on % 2));
        let acts = self.acts.iter().map(|act| format!(" act X{};", act % 2));
        format!(
            "  {head} {{{} }}\n",
            String::from_iter(acts.chain(self.sets.map(|value| format!(" set fact = {value}"))))
        )
    }
}

impl Maker {
    fn below(&mut self, end: usize) -> usize {
        self.random.u32(..end as u32) as usize
    }

    fn sometimes(&mut self) -> Option<bool> {
        [None, None, Some(true), Some(false)][self.below(4)]
    }

    fn number(&mut self) -> usize {
        self.numbers += 1;
        self.numbers
    }

    /// Few stimuli are used, so that threads meet on them.
    fn stimulus(&mut self) -> Signal {
        [0, 0, 0, 1, 2][self.below(5)]
    }

    fn link(&mut self) -> (Signal, Signal) {
        ([0, 0, 2][self.below(3)], [0, 2, 2][self.below(3)])
    }

    fn terms(&mut self, operations: &[Operation]) -> Vec<Term> {
        operations.iter().map(|&operation| Term::Do(self.number(), operation)).collect()
    }

    fn block(&mut self, depth: usize) -> (Vec<Term>, String) {
        let (terms, texts): (Vec<_>, Vec<_>) = (0..=self.below(3)).map(|_| self.step(depth)).unzip();
        (terms.concat(), format!("{{ {} }}", texts.join("; ")))
    }

    /// One that cannot be passed without a `tick`.
    fn round(&mut self, depth: usize) -> (Vec<Term>, String) {
        let (terms, text) = self.block(depth);
        ([self.terms(&[Operation::Tick]), terms].concat(), text.replacen('{', "{ tick;", 1))
    }

    fn step(&mut self, depth: usize) -> (Vec<Term>, String) {
        use Operation::{Begin, End, Tick, Wire};
        let it = self.stimulus();
        match self.below(if depth == 0 { 7 } else { 14 }) {
            0 | 1 => (self.terms(&[Begin(it)]), format!("begin {}", stimulus(it))),
            2 => (self.terms(&[End(it)]), format!("end {}", stimulus(it))),
            3 | 4 => (self.terms(&[Begin(it), Tick, End(it), Tick]), format!("stimulate {}", stimulus(it))),
            5 if self.wires_left > 0 => {
                self.wires_left -= 1;
                let (link, is_made) = (self.link(), self.random.bool());
                let text =
                    format!("{}link {} -> {}", if is_made { "" } else { "un" }, action(link.0), stimulus(link.1));
                (self.terms(&[Wire(link, is_made)]), text)
            }
            5 | 6 => (self.terms(&[Tick]), "tick".to_owned()),
            kind @ 7..=9 => {
                let [(one, left), (other, right)] = [(); 2].map(|()| self.block(depth - 1));
                match kind {
                    7 => (vec![Term::Par(vec![one, other])], format!("par {left} and {right}")),
                    _ => (vec![Term::Alt(self.number(), vec![one, other])], format!("alt {left} or {right}")),
                }
            }
            10 => {
                let (body, text) = self.block(depth - 1);
                (vec![Term::Alt(self.number(), vec![body, Vec::new()])], format!("opt {text}"))
            }
            11 => {
                let (body, text) = self.round(depth - 1);
                ([body.clone(), vec![Term::Again(self.number(), body)]].concat(), format!("loop {text}"))
            }
            12 => {
                let (body, text) = self.round(depth - 1);
                (vec![Term::Forever(body)], format!("forever {text}"))
            }
            _ => {
                let (body, text) = self.round(0);
                ([body.clone(), body].concat(), format!("repeat 2 {text}"))
            }
        }
    }

    fn plan(&mut self, member: usize) -> Plan {
        let on = [None, Some(0), Some(0), Some(1)][self.below(4)].map(|own| 2 * member + own);
        let acts = (0..self.below(3)).map(|_| 2 * member + self.below(2)).collect();
        Plan { on, needs: on.and(self.sometimes()), sets: self.sometimes(), acts }
    }

    fn transitions(&mut self, states: usize) -> Vec<Transition> {
        let state = |maker: &mut Self| format!("Q{}", maker.below(states));
        let mut all = Vec::from_iter((0..=self.below(3)).map(|_| {
            let cue = match self.below(9) {
                shift @ 0..5 => format!(
                    "{} {}",
                    ["beginning", "beginning", "stable", "ending", "absent"][shift],
                    stimulus(self.stimulus())
                ),
                shift @ 5..8 => format!("{} {}", ["emit", "emit", "stop"][shift - 5], action(self.below(4))),
                _ => "commit".to_owned(),
            };
            let target = ["success", "success", "failure", "skip"]
                .get(self.below(6))
                .map_or_else(|| state(self), |it| it.to_string());
            Transition {
                cue,
                condition: self.sometimes().filter(|_| self.random.bool()).map(|it| (self.below(2), it)),
                target,
            }
        }));
        let cue = ["any", "other", "other", "other", "commit"][self.below(5)].to_owned();
        all.push(Transition { cue, condition: None, target: state(self) });
        all
    }
}
