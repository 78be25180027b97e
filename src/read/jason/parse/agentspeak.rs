//! The grammar of an `.asl` file.

use super::{Kind, Parsed, Parser};
use crate::read::jason::syntax::{Body, Deed, Edit, Item, Node, Plan, Sort, Space, Term, Trigger};
use crate::source::Diagnostic;

const PLAN_STARTS: [&str; 4] = ["@", "+", "-", "^"];

impl Parser<'_> {
    pub fn agentspeak(mut self) -> Parsed<Vec<Item>> {
        let mut items = Vec::new();
        while !self.is_done() {
            items.push(self.item()?);
        }
        Ok(items)
    }

    fn item(&mut self) -> Parsed<Item> {
        let token = self.peek(0);
        let item = match (token.kind, token.text) {
            (_, "{") => return self.deeper(Self::directive),
            (_, text) if PLAN_STARTS.contains(&text) => return Ok(Item::Plan(self.plan()?.into())),
            (_, "!") => (self.advance(), Item::Goal(self.literal()?)).1,
            (Kind::Atom, _) | (_, "~" | "::") => {
                Item::Belief(self.literal()?, self.eat(":-").then(|| self.term()).transpose()?)
            }
            _ => return Err(self.expected("a belief, a rule, a goal, a plan or a directive")),
        };
        self.expect(".").map(|()| item)
    }

    fn directive(&mut self) -> Parsed<Item> {
        let opening = self.advance().span;
        let has_items = self.eat("begin");
        let directive = self.literal()?;
        self.expect("}")?;
        let (outer, mut items) = (self.space.clone(), Vec::new());
        if let Some(name) = directive.arguments.first().and_then(Term::word).filter(|_| directive.name == "namespace") {
            self.space = self.space_called(name, false);
        }
        while has_items && !(self.at("{") && self.peek(1).text == "end") {
            if self.is_done() {
                return Err(Diagnostic::new("this directive has no `{ end }`").at(opening.to(directive.span), ""));
            }
            items.push(self.item()?);
        }
        self.space = outer;
        if has_items {
            ["{", "end", "}"].into_iter().try_for_each(|text| self.expect(text))?;
        }
        Ok(Item::Directive(directive, items))
    }

    /// `[@LABEL] TRIGGER [: CONTEXT] [<: CONDITION] [<- BODY] . [{ PLANS }]`
    fn plan(&mut self) -> Parsed<Plan> {
        let label = match self.eat("@") {
            true if self.at("[") => Term { node: self.list()?, span: self.peek(0).span },
            true => self.literal()?.into(),
            false => Term { node: Node::List(Vec::new(), None), span: self.peek(0).span },
        };
        let is_atomic = label.parts().iter().any(|it| it.word() == Some("atomic"));
        let start = self.peek(0).span;
        let trigger = self.trigger()?;
        let context = self.eat(":").then(|| self.term()).transpose()?;
        let head = self.since(start);
        let goal_condition = self.eat("<:").then(|| self.term()).transpose()?;
        // Jason 3.0 has the body inside the braces, before the sub-plans.
        let is_enclosed = self.eat("{");
        let has_body = self.eat("<-");
        let body = if has_body { self.body()? } else { Vec::new() };
        if (has_body || !is_enclosed) && !self.eat(".") {
            return Err(self.expected(if has_body { "`;` or `.`" } else { "`<-` or `.`" }));
        }
        let mut sub_plans = Vec::new();
        let opens = |parser: &Self| PLAN_STARTS.contains(&parser.peek(1).text) || parser.peek(1).text == "}";
        if is_enclosed || opens(self) && self.eat("{") {
            while !self.eat("}") {
                sub_plans.push(self.deeper(Self::plan)?);
            }
        }
        Ok(Plan { trigger, context, goal_condition, body, is_atomic, sub_plans, head, span: self.since(start) })
    }

    pub(super) fn trigger(&mut self) -> Parsed<Trigger> {
        let Some(sign) = ["+", "-", "^"].into_iter().find(|sign| self.eat(sign)) else {
            return Err(self.expected("a trigger, such as `+b` or `+!g`"));
        };
        let sort = match (sign, ["!", "?"].into_iter().find(|mark| self.eat(mark))) {
            ("^", _) => Sort::GoalState,
            ("+", None) => Sort::Addition,
            ("+", Some("!")) => Sort::Goal,
            ("+", _) => Sort::Test,
            (_, None) => Sort::Removal,
            _ => Sort::Failure,
        };
        Ok(Trigger { sort, literal: self.literal()? })
    }

    fn body(&mut self) -> Parsed<Body> {
        let mut body = Vec::new();
        while ![".", "}", ")"].contains(&self.peek(0).text) {
            let start = self.peek(0);
            let is_block = ["if", "for", "while"].contains(&start.text);
            if is_block {
                body.push((self.deeper(Self::control)?, start.span));
            } else {
                body.extend(self.fork("|||", |parser| parser.fork("|&|", Self::formula))?);
            }
            if !self.eat(";") && !is_block {
                break;
            }
        }
        Ok(body)
    }

    fn fork(&mut self, operator: &str, branch: fn(&mut Self) -> Parsed<Body>) -> Parsed<Body> {
        let start = self.peek(0).span;
        let mut branches = self.separated(operator, branch)?;
        if branches.len() == 1 {
            return Ok(branches.remove(0));
        }
        Ok(vec![(Deed::Fork { waits_for_all: operator == "|&|", branches }, self.since(start))])
    }

    fn control(&mut self) -> Parsed<Deed> {
        let keyword = self.advance().text;
        self.expect("(")?;
        let condition = self.term()?;
        self.expect(")")?;
        let body = self.block()?;
        let next = self.peek(0).span;
        Ok(match keyword {
            "for" => Deed::For(condition, body),
            "while" => Deed::While(condition, body),
            _ if self.at("elif") => Deed::If(condition, body, vec![(self.deeper(Self::control)?, next)]),
            _ if self.eat("else") => Deed::If(condition, body, self.block()?),
            _ => Deed::If(condition, body, Vec::new()),
        })
    }

    fn block(&mut self) -> Parsed<Body> {
        self.expect("{")?;
        let body = self.body()?;
        if self.eat("}") { Ok(body) } else { Err(self.expected("`;` or `}`")) }
    }

    fn formula(&mut self) -> Parsed<Body> {
        let start = self.peek(0);
        let deed = match start.text {
            "!" | "!!" => Deed::Achieve { waits: self.advance().text == "!", goal: self.literal()? },
            "?" => (self.advance(), Deed::Test(self.term()?)).1,
            "+" | "-" => {
                self.advance();
                let second = ["+", "-", "<", ">"].into_iter().find(|mark| self.eat(mark));
                let edit = match (start.text, second) {
                    ("+", _) => Edit::Add,
                    (_, Some("+")) => Edit::Replace,
                    _ => Edit::Remove,
                };
                let waits = second != Some(start.text);
                if self.at("{") {
                    Deed::EditPlans(self.term()?)
                } else {
                    Deed::Change { edit, belief: self.literal()?, waits }
                }
            }
            "(" if self.encloses_body() => {
                self.advance();
                let body = self.deeper(Self::body)?;
                return self.expect(")").map(|()| body);
            }
            _ => Deed::Do(self.term()?),
        };
        Ok(vec![(deed, self.since(start.span))])
    }

    /// Whether the bracket here holds a body, and is not the start of a comparison.
    fn encloses_body(&mut self) -> bool {
        let (position, space): (usize, Space) = (self.position, self.space.clone());
        let is_change = ["+", "-"].contains(&self.peek(1).text) && self.peek(2).kind == Kind::Atom;
        let is_term = self.term().is_ok();
        (self.position, self.space) = (position, space);
        is_change || !is_term
    }
}
