//! Seeded designs that are full of forks and joins: a random protocol, plans that follow it, and often a slip.

use fastrand::Rng;

/// The text of a design with one protocol, whose agent `A` does actions and takes percepts.
pub fn design(seed: u64) -> String {
    let mut writer = Writer { random: Rng::with_seed(seed), names: 0, plans: String::new(), slips: seed % 3 };
    let (reference, body) = writer.block(3);
    let (start, opening) = match writer.random.u8(..3) {
        0 => ("start", ""),
        1 => ("plan main on go", ""),
        _ => ("plan main on go", "W -> A: go"),
    };
    format!("actor W\nprotocol P {{ {opening} {reference} }}\nagent A {{\n{start} {{ {body} }}\n{}}}", writer.plans)
}

struct Writer {
    random: Rng,
    names: usize,
    plans: String,
    /// The mistakes that may still be made.
    slips: u64,
}

/// A piece of the protocol, and the statements that follow it.
type Pair = (String, String);

impl Writer {
    fn name(&mut self, kind: &str) -> String {
        self.names += 1;
        format!("{kind}{}", self.names)
    }

    fn slips(&mut self) -> bool {
        let slips = self.slips > 0 && self.random.u8(..12) == 0;
        self.slips -= u64::from(slips);
        slips
    }

    fn block(&mut self, depth: u32) -> Pair {
        let (references, mut bodies): (Vec<_>, Vec<_>) = (0..self.random.u8(1..=2)).map(|_| self.step(depth)).unzip();
        if self.slips() {
            bodies.reverse();
        }
        (references.join(" "), bodies.join(" "))
    }

    fn step(&mut self, depth: u32) -> Pair {
        match if depth == 0 || self.names > 10 { self.random.u8(..4) } else { self.random.u8(..depth as u8 * 4 + 4) } {
            0..3 => self.action(),
            3 => {
                let percept = self.name("p");
                if self.random.u8(..4) == 0 {
                    return (format!("opt {{ W -> A: {percept} }}"), format!("wait {percept}"));
                }
                (format!("W -> A: {percept}"), if self.slips() { String::new() } else { format!("wait {percept}") })
            }
            4 => self.choice(depth - 1),
            5 => {
                let ((reference, body), kind) = (self.block(depth - 1), ["opt", "opt", "loop"][self.random.usize(..3)]);
                (
                    format!("{kind} {{ {reference} }}"),
                    if self.random.bool() { body } else { format!("{kind} {{ {body} }}") },
                )
            }
            _ => self.fork(depth - 1),
        }
    }

    fn action(&mut self) -> Pair {
        let name = if self.random.u8(..12) == 0 { "common".to_owned() } else { self.name("a") };
        let mut body = format!("act {name}");
        if self.slips() {
            body =
                [String::new(), format!("{body} {body}"), format!("opt {{ {body} }}")][self.random.usize(..3)].clone();
        }
        // Mail that other steps may wait for, sooner or later.
        match self.random.u8(..40) {
            0..3 => body += " post note",
            3 => body = format!("wait note {body}"),
            4 => body += " opt { post note }",
            5 => body += " opt { wait note }",
            _ => {}
        }
        (format!("A -> W: {name}"), body)
    }

    fn choice(&mut self, depth: u32) -> Pair {
        let [(one, first), (other, second)] = [(); 2].map(|()| self.block(depth));
        let body = if self.random.u8(..4) == 0 { first } else { format!("alt {{ {first} }} or {{ {second} }}") };
        (format!("alt {{ {one} }} or {{ {other} }}"), body)
    }

    /// Joined by a `par`, by a message from each region, or by as many of one message.
    fn fork(&mut self, depth: u32) -> Pair {
        let (regions, bodies): (Vec<_>, Vec<_>) = (0..self.random.u8(2..=3)).map(|_| self.block(depth)).unzip();
        let par = |regions: &[String]| format!("par {{ {} }}", regions.join(" } and { "));
        if self.random.bool() && !self.slips() {
            return (par(&regions), par(&bodies));
        }
        let shared = self.random.bool().then(|| self.name("done"));
        let (mut posts, mut waits) = (String::new(), String::new());
        for body in bodies {
            let (begin, done) = (self.name("begin"), shared.clone().unwrap_or_else(|| self.name("done")));
            let body = match self.slips().then(|| self.random.u8(..3)) {
                None => format!("{body} post {done}"),
                Some(0) => format!("post {done} {body}"),
                Some(1) => format!("{body} post {done} post {done}"),
                Some(_) => format!("{body} opt {{ post {done} }}"),
            };
            self.plans += &format!("plan do{begin} on {begin} {{ {body} }}\n");
            posts += &format!("post {begin} ");
            waits += &if self.slips() { String::new() } else { format!("wait {done} ") };
        }
        (par(&regions), posts + &waits)
    }
}
