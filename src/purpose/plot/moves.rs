//! What an environment can do next: the events of its threads, and the ways in which they all come to rest.
//!
//! Choices, changes of links and operations that do nothing are silent. A silent step is taken only together with an
//! event that needs it, so a purpose can still steer every choice that no event has shown. An event needs the steps of
//! its own thread, and those of any *rival*: a step that could not come later with the same effect.

use std::ops::Range;

use ahash::AHashSet;

use super::{Node, NodeId, Plot, Scene, Stage};
use crate::engine::Supervisor;
use crate::purpose::roster::Event;

/// What a thread can do.
#[derive(Clone, Copy, PartialEq)]
enum Prospect {
    /// Bring this stimulus to this stage, and go on there.
    Event(u32, Stage, NodeId),
    Silent,
    Waits,
}

#[derive(Clone, Copy)]
pub(in crate::purpose) struct Mover<'a> {
    plot: &'a Plot,
    supervisor: &'a Supervisor,
}

impl Plot {
    pub fn mover<'a>(&'a self, supervisor: &'a Supervisor) -> Mover<'a> {
        Mover { plot: self, supervisor }
    }
}

impl Mover<'_> {
    /// Each event of a thread that `is_wanted`, with the scene after it.
    pub fn events(self, scene: &Scene, is_wanted: &dyn Fn(Event) -> bool) -> Vec<(Event, Scene)> {
        // The stimuli on which some thread can come to pass an operation that does nothing.
        let (mut contested, mut events) = (AHashSet::new(), Vec::new());
        let ready = self.reach(scene, &self.everywhere(), &mut |at| {
            if let (&(Node::Begin(stimulus, _) | Node::End(stimulus, _)), Prospect::Silent) = self.node(scene, at) {
                contested.insert(stimulus);
            }
            matches!(self.node(scene, at).1, Prospect::Event(it, stage, _) if is_wanted(Event::Signal(stage.shift(), it)))
        });
        for (before, at) in ready {
            let Prospect::Event(stimulus, stage, next) = self.node(scene, at).1 else { unreachable!("it is wanted") };
            let is_rival = |node: &Node| match (node, stage) {
                (&Node::Begin(other, _), Stage::Ending) | (&Node::End(other, _), Stage::Beginning) => other == stimulus,
                _ => false,
            };
            let before = before.without(at);
            for mut after in
                if contested.contains(&stimulus) { self.overtaken(before, &is_rival) } else { vec![before] }
            {
                after.set_stage(stimulus, stage);
                self.plot.put(&mut after, next);
                events.push((Event::Signal(stage.shift(), stimulus), after));
            }
        }
        events
    }

    /// The scenes in which no thread can move any more, after silent steps alone.
    pub fn rests(self, scene: &Scene) -> Vec<Scene> {
        let (mut open, mut seen, mut rests) = (vec![scene.clone()], AHashSet::new(), Vec::new());
        while let Some(scene) = open.pop() {
            self.supervisor.poll();
            let prospects = scene.threads.iter().map(|&at| (at, self.node(&scene, at).1));
            if prospects.clone().any(|(_, prospect)| matches!(prospect, Prospect::Event(..))) {
                continue;
            }
            match prospects.into_iter().find(|&(_, prospect)| prospect == Prospect::Silent) {
                None => rests.push(scene),
                Some((at, _)) => {
                    let nexts = self.step(&scene, at).into_iter().rev().map(|(next, _)| next);
                    open.extend(nexts.filter(|next| seen.insert(next.clone())));
                }
            }
        }
        rests
    }

    fn node(&self, scene: &Scene, at: NodeId) -> (&Node, Prospect) {
        let node = self.plot.node(at);
        let prospect = match *node {
            Node::Begin(stimulus, next) => match scene.stage(stimulus) {
                None => Prospect::Event(stimulus, Stage::Beginning, next),
                Some(Stage::Ending) => Prospect::Waits,
                _ => Prospect::Silent,
            },
            Node::End(stimulus, next) => match scene.stage(stimulus) {
                Some(Stage::Stable) => Prospect::Event(stimulus, Stage::Ending, next),
                Some(Stage::Beginning) => Prospect::Waits,
                _ => Prospect::Silent,
            },
            Node::Wire(..) | Node::Choice(_) => Prospect::Silent,
            _ => Prospect::Waits,
        };
        (node, prospect)
    }

    fn everywhere(self) -> Range<NodeId> {
        0..self.plot.nodes.len() as NodeId
    }

    /// Each way for a thread in `nodes` to come to a node that `is_goal`, by no more silent steps than it needs.
    fn reach(
        self,
        scene: &Scene,
        nodes: &Range<NodeId>,
        is_goal: &mut dyn FnMut(NodeId) -> bool,
    ) -> Vec<(Scene, NodeId)> {
        let (mut found, mut seen, mut open) = (Vec::new(), AHashSet::new(), Vec::new());
        let mut visit = |scene: &Scene, at: NodeId, open: &mut Vec<(Scene, NodeId)>| {
            let (node, prospect) = self.node(scene, at);
            if is_goal(at) {
                found.push((scene.clone(), at));
            } else if prospect == Prospect::Silent || matches!(node, Node::Join { .. }) {
                self.supervisor.poll();
                let steps = self.step(scene, at).into_iter().rev();
                let nexts =
                    steps.flat_map(|(next, threads)| threads.into_iter().rev().map(move |it| (next.clone(), it)));
                open.extend(nexts.filter(|next| seen.insert(next.clone())));
            }
        };
        // A thread that waits at a join goes on only when another arrives there.
        for &first in scene.among(nodes).iter().filter(|&&at| !matches!(self.plot.node(at), Node::Join { .. })) {
            visit(scene, first, &mut open);
            while let Some((scene, at)) = open.pop() {
                visit(&scene, at, &mut open);
            }
        }
        found
    }

    /// The ways to take the silent step of the thread `at`, each with the threads that come of it.
    fn step(self, scene: &Scene, at: NodeId) -> Vec<(Scene, Vec<NodeId>)> {
        let others = scene.without(at);
        let go = |mut scene: Scene, next: NodeId| {
            let threads = self.plot.put(&mut scene, next);
            (scene, threads)
        };
        match self.plot.node(at) {
            &(Node::Begin(_, next) | Node::End(_, next)) => vec![go(others, next)],
            Node::Choice(firsts) => firsts.iter().map(|&first| go(others.clone(), first)).collect(),
            &Node::Wire(link, is_made, next) => {
                let is_rival =
                    |node: &Node| matches!(*node, Node::Wire(other, makes, _) if other == link && makes != is_made);
                let wired = |mut scene| {
                    self.plot.wire(&mut scene, link, is_made);
                    go(scene, next)
                };
                self.overtaken(others, &is_rival).into_iter().map(wired).collect()
            }
            Node::Join { ends, .. } => {
                let siblings = ends.clone().filter(|&end| end != at);
                let ended = siblings
                    .fold(vec![others], |all, end| all.into_iter().flat_map(|it| self.finish(it, end)).collect());
                ended.into_iter().map(|scene| go(scene, at)).collect()
            }
            Node::Done | Node::Fork(_) | Node::Tick(_) => unreachable!("no thread takes a silent step there"),
        }
    }

    /// The ways in which a region of a `par` comes to its `end` in silence.
    fn finish(self, scene: Scene, end: NodeId) -> Vec<Scene> {
        match self.plot.node(end) {
            Node::Join { region, .. } if !scene.has(end) => {
                self.reach(&scene, region, &mut |at| at == end).into_iter().map(|(scene, _)| scene).collect()
            }
            _ => vec![scene],
        }
    }

    /// `scene`, and all that it becomes as threads take silent steps at nodes that `is_rival`.
    fn overtaken(self, scene: Scene, is_rival: &dyn Fn(&Node) -> bool) -> Vec<Scene> {
        let (mut all, mut seen, mut done) = (vec![scene], AHashSet::new(), 0);
        while let Some(scene) = all.get(done) {
            let rivals = self.reach(scene, &self.everywhere(), &mut |at| is_rival(self.plot.node(at)));
            let nexts = rivals.into_iter().flat_map(|(before, at)| self.step(&before, at)).map(|(next, _)| next);
            all.extend(nexts.filter(|next| seen.insert(next.clone())));
            done += 1;
        }
        all
    }
}
