//! The blocks of a plan.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use plancheck::conformance::Loops;
use plancheck::model::{Construct, Quantifier, Shape, Statement, Step};
use plancheck::source::Name;

use super::Translator;
use crate::interpreter::program::{Branch, Node, NodeId};
use crate::interpreter::scope::Reading;

type Steps = [Step<Statement>];

impl<'a> Translator<'a, '_> {
    pub fn block(&mut self, block: &'a Steps) -> Vec<NodeId> {
        (0..block.len()).flat_map(|at| self.step(&block[at].shape, &block[at + 1..])).collect()
    }

    fn branch(&mut self, block: &'a Steps) -> Branch<'a> {
        Branch { body: self.block(block), guarded: self.begins_with_wait(block), condition: None }
    }

    fn begins_with_wait(&self, block: &Steps) -> bool {
        block.first().is_some_and(|step| {
            let regions_do = || step.shape.regions().iter().all(|it| self.begins_with_wait(it));
            match &step.shape {
                Shape::Leaf(it) => matches!(it, Statement::Wait(_) | Statement::WaitFrom(..) | Statement::WaitUntil(_)),
                Shape::Loop(_) | Shape::Forever(_) | Shape::Alt(_) => regions_do(),
                Shape::Derived(construct, _) => match &**construct {
                    Construct::Some(_) => regions_do(),
                    Construct::Times(least, most) => {
                        self.scope.rounds(least, most, self.script.loops).0 > 0 && regions_do()
                    }
                    _ => false,
                },
                _ => false,
            }
        })
    }

    fn step(&mut self, step: &'a Shape<Statement>, rest: &Steps) -> Vec<NodeId> {
        let go_on = Branch { guarded: self.begins_with_wait(rest), ..Branch::default() };
        let mut expressions = Vec::new();
        let node = match step {
            Shape::Leaf(statement) => {
                if let Statement::Send { to: Some(to), .. } = statement {
                    expressions.push(plancheck::model::Indexed { name: *to, index: None }.into());
                }
                expressions.extend(statement.expression().cloned());
                self.statement(statement)
            }
            Shape::Par(regions) => Node::Par(regions.iter().map(|region| self.branch(region)).collect()),
            Shape::Alt(regions) => self.alt(regions),
            Shape::Opt(body) => Node::Choice(vec![self.branch(body), go_on]),
            Shape::Loop(body) | Shape::Forever(body) if self.script.loops == Loops::Once => return self.block(body),
            Shape::Loop(body) => return self.rounds(body, Some(go_on)),
            Shape::Forever(body) => return self.rounds(body, None),
            Shape::Derived(construct, blocks) => {
                expressions.extend(construct.expressions().into_iter().cloned());
                match &**construct {
                    Construct::Each(quantifier) => Node::Par(self.copies(quantifier, &blocks[0])),
                    Construct::Some(quantifier) => self.some(quantifier, &blocks[0]),
                    Construct::If(condition) => Node::Choice(Vec::from([true, false].map(|holds| Branch {
                        body: self.block(&blocks[usize::from(!holds)]),
                        guarded: false,
                        condition: Some(self.scope.condition(condition, holds)),
                    }))),
                    Construct::Times(least, most) => {
                        let (least, most) = self.scope.rounds(least, most, self.script.loops);
                        return self.bounded_rounds(&blocks[0], least, most, go_on.guarded);
                    }
                    Construct::Let(..) => unreachable!("only a reference has one"),
                }
            }
            _ => unreachable!("there is no other shape"),
        };
        let reads = expressions.iter().flat_map(|it| self.scope.reads(it)).collect();
        self.program.reads.insert(self.program.nodes.len(), reads);
        self.add(node)
    }

    /// The body, then a choice between the way out and all of this again.
    fn rounds(&mut self, body: &'a Steps, way_out: Option<Branch<'a>>) -> Vec<NodeId> {
        let mut round = self.branch(body);
        let the_choice = self.program.nodes.len();
        round.body.push(the_choice);
        let first_round = round.body.clone();
        self.add(Node::Choice([round].into_iter().chain(way_out).collect()));
        first_round
    }

    fn bounded_rounds(&mut self, body: &'a Steps, least: usize, most: usize, wait_follows: bool) -> Vec<NodeId> {
        if most == 0 {
            return Vec::new();
        }
        let mut round = self.branch(body);
        round.body.extend(self.bounded_rounds(body, least.saturating_sub(1), most - 1, wait_follows));
        let way_out = Branch { guarded: wait_follows, ..Branch::default() };
        if least > 0 { round.body } else { self.add(Node::Choice(vec![round, way_out])) }
    }

    fn alt(&mut self, regions: &'a [Vec<Step<Statement>>]) -> Node<'a> {
        let branches: Vec<Branch> = regions.iter().map(|region| self.branch(region)).collect();
        let mut first_waits = BTreeMap::new();
        for (region, branch) in regions.iter().zip(&branches) {
            if let Some(Shape::Leaf(Statement::Wait(event) | Statement::WaitFrom(event, _))) =
                region.first().map(|it| &it.shape)
            {
                first_waits.insert(branch.body[0], *event);
            }
        }
        for &wait in first_waits.keys() {
            self.program.rivals.insert(wait, first_waits.values().copied().collect());
        }
        Node::Choice(branches)
    }

    fn some(&mut self, quantifier: &'a Quantifier, block: &'a Steps) -> Node<'a> {
        let mut branches = self.copies(quantifier, block);
        let is_fixed =
            [&quantifier.among].into_iter().chain(&quantifier.except).all(|it| self.scope.reads(it).is_empty());
        if !is_fixed || branches.is_empty() {
            let condition = Some(asking(self.scope.among(quantifier).1, BTreeSet::is_empty));
            branches.push(Branch { body: self.add(Node::Fail), guarded: false, condition });
        }
        Node::Choice(branches)
    }

    /// One for each instance, on condition that the quantifier goes over it.
    fn copies(&mut self, quantifier: &'a Quantifier, block: &'a Steps) -> Vec<Branch<'a>> {
        let outer = self.scope.clone();
        let (candidates, members) = outer.among(quantifier);
        let copy = |instance| {
            self.scope = outer.with(quantifier.name.name, instance);
            Branch { condition: Some(asking(members.clone(), move |it| it.contains(&instance))), ..self.branch(block) }
        };
        let copies = candidates.into_iter().map(copy).collect();
        self.scope = outer;
        copies
    }
}

fn asking<'a>(
    members: Reading<'a, BTreeSet<Name>>,
    question: impl Fn(&BTreeSet<Name>) -> bool + 'a,
) -> Reading<'a, bool> {
    Rc::new(move |store| members(store).iter().map(|it| it.as_ref().map(&question)).collect())
}
