//! Seeded random Alloy models, small enough to try every instance.

use fastrand::Rng;

/// The text of a model with one command.
pub fn model(seed: u64) -> String {
    let mut writer = Writer { rng: Rng::with_seed(seed), names: vec![("A".to_owned(), 1)], variables: 0 };
    let declarations = writer.declarations();
    let (fact, goal) = (writer.formula(1), writer.formula(3));
    let fact = if writer.rng.u8(..4) == 0 { format!("fact {{ {fact} }}\n") } else { String::new() };
    let command = writer.pick(&["run", "check"]);
    format!("{declarations}{fact}{command} {{ {goal} }} for {}\n", writer.scope())
}

struct Writer {
    rng: Rng,
    /// The relations in scope, with their arities.
    names: Vec<(String, usize)>,
    variables: usize,
}

impl Writer {
    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.rng.usize(..choices.len())]
    }

    fn has(&self, name: &str) -> bool {
        self.names.iter().any(|it| it.0 == name)
    }

    fn name(&mut self, arity: usize) -> Option<String> {
        let fitting = Vec::from_iter(self.names.iter().filter(|it| it.1 == arity));
        // The later ones are the variables, which should be used most.
        let [first, second] = [(); 2].map(|()| self.rng.choice(0..fitting.len()));
        Some(fitting[first.max(second)?].0.clone())
    }

    fn declarations(&mut self) -> String {
        let mut text = String::new();
        for (name, parents) in [("B", &["extends A"][..]), ("C", &["extends A", "extends B", ""]), ("S", &["in A"])] {
            let parent = self.pick(parents);
            if self.rng.u8(..3) == 0 && (self.has("B") || !parent.ends_with('B')) {
                text += &format!("{} sig {name} {parent} {{}}\n", self.pick(&["", "", "one", "lone", "some"]));
                self.names.push((name.to_owned(), 1));
            }
        }
        let mut fields = Vec::new();
        for (name, arity, odds) in [("f", 2, 1), ("g", 2, 4), ("t", 3, 8), ("n", 2, 5)] {
            if self.rng.u8(..odds) == 0 {
                let sets = [(); 2].map(|()| self.name(1).unwrap());
                let [left, right] = [(); 2].map(|()| self.pick(&["set", "set", "one", "lone", "some"]));
                fields.push(match name {
                    "t" => format!("t: {} {left} -> {right} {}", sets[0], sets[1]),
                    "n" => format!("n: {right} Int"),
                    _ => format!("{name}: {right} {}", sets[0]),
                });
                self.names.push((name.to_owned(), arity));
            }
        }
        text += &format!("{} sig A {{ {} }}\n", self.pick(&["", "abstract"]), fields.join(", "));
        if self.rng.u8(..4) == 0 {
            let ordered = if self.has("B") { self.pick(&["A", "A", "B"]) } else { "A" };
            text.insert_str(0, &format!("open util/ordering[{ordered}] as o\n"));
            self.names.extend([("o/first", 1), ("o/last", 1), ("o/next", 2)].map(|it| (it.0.to_owned(), it.1)));
        }
        text
    }

    fn scope(&mut self) -> String {
        let is_wide = ["g", "t", "n"].iter().any(|it| self.has(it));
        let atoms = if is_wide { 2 } else { self.rng.u8(2..=3) };
        let inner = if self.has("B") { self.pick(&["", "", ", 1 B", ", exactly 1 B"]) } else { "" };
        let bits = if self.has("n") { 2 } else { self.rng.u8(2..=4) };
        format!("2 but {} {atoms} A{inner}, {bits} Int", self.pick(&["", "", "exactly"]))
    }

    /// `x: A, y: B | BODY`
    fn binding(&mut self, count: usize, depth: u8, body: impl FnOnce(&mut Self) -> String) -> String {
        let outer = self.names.len();
        let declarations = Vec::from_iter((0..count).map(|_| {
            let bound = self.expression(1, depth.min(1));
            format!("{}: {bound}", self.variable('x'))
        }));
        let body = body(self);
        self.names.truncate(outer);
        format!("{} | {body}", declarations.join(", "))
    }

    /// Those that begin with `s` are sets.
    fn variable(&mut self, letter: char) -> String {
        self.variables += 1;
        let name = format!("{letter}{}", self.variables);
        self.names.push((name.clone(), 1));
        name
    }

    fn expression(&mut self, arity: usize, depth: u8) -> String {
        let Some(depth) = depth.checked_sub(1) else {
            return match (self.rng.u8(..16), arity, self.name(arity)) {
                (0, 1, _) => self.pick(&["none", "univ", "Int"]).to_owned(),
                (0, 2, _) => "iden".to_owned(),
                (_, _, Some(name)) => name,
                _ => format!("({} -> {})", self.expression(1, 0), self.expression(arity - 1, 0)),
            };
        };
        let binary = |writer: &mut Self, left, operator, right| {
            format!("({} {operator} {})", writer.expression(left, depth), writer.expression(right, depth))
        };
        match (self.rng.u8(..15), arity) {
            (0..=2, _) => {
                let operator = self.pick(&["+", "&", "-", "++"]);
                binary(self, arity, operator, arity)
            }
            (3..=5, 1 | 2) => {
                let left = self.rng.usize(1..=arity + 1);
                binary(self, left, ".", arity + 2 - left)
            }
            (6, _) => binary(self, 1, "<:", arity),
            (7, _) => binary(self, arity, ":>", 1),
            (8, 2 | 3) => binary(self, arity - 1, "->", 1),
            (8, 1) => format!("(plus[{}, 0] + {})", self.integer(depth), self.expression(1, 0)),
            (9 | 10, 2) => format!("({}{})", self.pick(&["~", "^", "^", "*"]), self.expression(2, depth)),
            (11, _) => {
                let condition = self.formula(depth);
                format!("({condition} implies {} else {})", self.expression(arity, 0), self.expression(arity, depth))
            }
            (12, 1 | 2) => format!("{{{}}}", self.binding(arity, depth, |it| it.formula(depth))),
            _ => self.expression(arity, 0),
        }
    }

    fn integer(&mut self, depth: u8) -> String {
        let below = depth.saturating_sub(1);
        match self.rng.u8(..if depth == 0 { 4 } else { 9 }) {
            0 => format!("({})", self.rng.i8(-2..=3)),
            1 if self.has("n") => format!("minus[({} + A - {}).n, 0]", self.expression(1, 0), self.expression(1, 0)),
            1..=3 => {
                let arity = self.rng.usize(1..=2);
                format!("(#{})", self.expression(arity, depth))
            }
            4 => format!("(sum {})", self.binding(1, below, |it| it.integer(below))),
            5 => format!("({} implies {} else {})", self.formula(below), self.integer(0), self.integer(below)),
            _ => {
                let operator = self.pick(&["plus", "minus", "mul", "div", "rem"]);
                format!("{operator}[{}, {}]", self.integer(below), self.integer(below))
            }
        }
    }

    fn formula(&mut self, depth: u8) -> String {
        let (below, arity) = (depth.saturating_sub(1), self.rng.usize(1..=2));
        match self.rng.u8(..if depth == 0 { 5 } else { 17 }) {
            0 | 1 => format!("({} {})", self.pick(&["no", "some", "lone", "one"]), self.expression(arity, depth)),
            2 | 3 => {
                let operator = self.pick(&["in", "=", "not in", "!="]);
                format!("({} {operator} {})", self.expression(arity, depth), self.expression(arity, depth))
            }
            4 | 5 => format!("({} {} {})", self.integer(depth), self.pick(&["<", "=<", "=", ">"]), self.integer(below)),
            6..=9 => {
                let operator = self.pick(&["and", "and", "or", "implies", "iff"]);
                format!("({} {operator} {})", self.formula(below), self.formula(below))
            }
            10 => format!("(not {})", self.formula(below)),
            11 => format!("({} implies {} else {})", self.formula(below), self.formula(below), self.formula(below)),
            12 => {
                let (quantifier, multiplicity) = (self.pick(&["some", "all"]), self.pick(&["set", "lone", "some"]));
                let bound = format!("{multiplicity} (A & {})", self.expression(1, 0));
                let text = format!("({quantifier} {}: {bound} | {})", self.variable('s'), self.formula(below));
                self.names.pop();
                text
            }
            _ => {
                let quantifier = self.pick(&["all", "all", "some", "some", "no", "lone", "one"]);
                format!("({quantifier} {})", self.binding(arity, depth, |it| it.formula(below)))
            }
        }
    }
}
