//! Random expressions of a given sort, and the actions that hold them.

use super::Author;
use super::cast::{Known, Sort};
use crate::designs::tree::pick;

/// What an expression can name.
#[derive(Clone)]
pub struct Scope {
    /// The variables, and then the bound names.
    pub names: Vec<Known>,
    /// How many of those can be set.
    pub variables: usize,
    /// The agent type of `self`. A property has none.
    pub own: Option<usize>,
}

impl Author {
    /// Adds a new name to `scope`.
    pub fn bind(&mut self, sort: Sort, scope: &mut Scope) -> String {
        self.bound_names += 1;
        scope.names.push(Known { name: format!("x{}", self.bound_names), sort });
        format!("x{}", self.bound_names)
    }

    /// A `set` or an `assert`.
    pub fn action(&mut self, scope: &Scope) -> String {
        if scope.variables == 0 || self.chance(15) {
            let condition = self.condition(scope, 1);
            let saving = if self.chance(self.risk * 2) { String::new() } else { format!(" or not ({condition})") };
            return format!("assert {condition}{saving}");
        }
        let Known { name, sort } = &scope.names[self.rng.usize(..scope.variables)];
        let value = match sort {
            Sort::Number if self.chance(self.risk * 2) => format!("{name} {} 1", pick(&mut self.rng, &["+", "+", "-"])),
            Sort::Truth if self.chance(15) => "any".to_owned(),
            Sort::Truth if self.chance(40) => format!("not {name}"),
            _ => (0..3).map(|_| self.value(*sort, scope)).find(|value| value != name).unwrap_or(name.clone()),
        };
        format!("set {name} = {value}")
    }

    /// A condition that may use `any`.
    pub fn guard(&mut self, scope: &Scope) -> String {
        match self.rng.u8(..8) {
            0 | 1 => "any".to_owned(),
            2 => format!("any {} {}", pick(&mut self.rng, &["and", "or"]), self.condition(scope, 0)),
            3 => format!("{} {} any", self.condition(scope, 0), pick(&mut self.rng, &["and", "or"])),
            _ => self.condition(scope, 1),
        }
    }

    pub fn condition(&mut self, scope: &Scope, depth: usize) -> String {
        if depth > 0 && self.chance(30) {
            let [left, right] = [(); 2].map(|()| self.condition(scope, depth - 1));
            return format!("({left} {} {right})", pick(&mut self.rng, &["and", "or", "or", "and not"]));
        }
        let Some(Known { name, sort }) = self.rng.choice(&scope.names) else { return "Top > 1".to_owned() };
        let equality = pick(&mut self.rng, &["==", "!="]);
        match *sort {
            Sort::Truth if self.rng.bool() => name.clone(),
            Sort::Number if self.chance(70) => {
                format!("{name} {} {}", pick(&mut self.rng, &["<", "<=", ">", ">="]), self.value(*sort, scope))
            }
            Sort::Colours | Sort::Agents(_) if self.chance(30) => format!("size({name}) {equality} 1"),
            Sort::Colours if self.chance(70) => format!("{} in {name}", self.leaf(Sort::Colour, scope)),
            Sort::Agents(of) if self.chance(60) => format!("{} in {name}", self.leaf(Sort::Agent(of), scope)),
            _ if self.rng.bool() => format!("{name} {equality} {}", self.leaf(*sort, scope)),
            _ => format!("{name} {equality} {}", self.literal(*sort, scope.own)),
        }
    }

    pub fn value(&mut self, sort: Sort, scope: &Scope) -> String {
        let leaf = self.leaf(sort, scope);
        match sort {
            _ if self.chance(35) => leaf,
            Sort::Truth => format!("({})", self.condition(scope, 0)),
            Sort::Number if self.chance(self.risk) => format!("Top {} {leaf}", pick(&mut self.rng, &["/", "%"])),
            Sort::Number => match self.rng.u8(..6) {
                0 => format!("({leaf} * 2 + {}) % 3", self.leaf(sort, scope)),
                1 => format!("(-{leaf} / 2 + 2) % 3"),
                _ => format!("({leaf} + 1) % 3"),
            },
            Sort::Colours => {
                let other = pick(&mut self.rng, &[Sort::Colour, Sort::Colour, sort]);
                format!("{leaf} {} {}", pick(&mut self.rng, &["+", "+", "-"]), self.leaf(other, scope))
            }
            Sort::Agents(of) => {
                // Of the agents, only a variable or an argument can be `none`, which no set can hold.
                let member = self.leaf(Sort::Agent(of), scope);
                let is_safe = !member.starts_with("who") && member != "none";
                let adds = self.chance(if is_safe { 70 } else { self.risk });
                format!("{leaf} {} {member}", if adds { "+" } else { "-" })
            }
            Sort::Colour | Sort::Agent(_) => leaf,
        }
    }

    /// A name if there is one, most of the time. Bound names are preferred, so that arguments matter.
    pub fn leaf(&mut self, sort: Sort, scope: &Scope) -> String {
        let fitting = Vec::from_iter(scope.names.iter().filter(|it| it.sort == sort));
        match self.rng.u8(..10) {
            _ if fitting.is_empty() => self.literal(sort, scope.own),
            0 | 1 => self.literal(sort, scope.own),
            2..=5 => fitting[fitting.len() - 1].name.clone(),
            _ => pick(&mut self.rng, &fitting).name.clone(),
        }
    }

    fn literal(&mut self, sort: Sort, own: Option<usize>) -> String {
        let options: &[&str] = match sort {
            Sort::Truth => &["true", "false"],
            Sort::Number => &["0", "1", "1", "Top"],
            Sort::Colour => &["Red", "Green", "Blue"],
            Sort::Colours => &["{}", "{Red}", "{Green, Blue}"],
            Sort::Agent(of) if own == Some(of) && self.chance(60) => &["self"],
            Sort::Agent(of) if self.chance(80) => return self.instance(of).unwrap_or("none".to_owned()),
            Sort::Agent(_) => &["none"],
            Sort::Agents(of) if self.rng.bool() => return format!("(all {})", self.agents[of].name),
            Sort::Agents(_) => &["{}"],
        };
        pick(&mut self.rng, options).to_owned()
    }

    /// One instance, unless naming it would break a symmetry.
    pub fn instance(&mut self, agent: usize) -> Option<String> {
        let name = &self.agents[agent].name;
        match self.agents[agent].count {
            None => Some(name.clone()),
            Some(2..) if self.is_symmetric => None,
            Some(count) => Some(format!("{name}[{}]", self.rng.usize(1..=count))),
        }
    }
}
