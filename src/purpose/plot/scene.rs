//! The state of an environment without its members, and what a commit does to it.

use serde::{Deserialize, Serialize};

use super::{Node, NodeId, Plot};
use crate::model::purpose::Shift;
use crate::purpose::roster::Event;

/// How far a stimulus is that is not absent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(in crate::purpose) enum Stage {
    Beginning,
    Stable,
    Ending,
}

/// Every list is in order, so that equal scenes are the same bytes.
#[derive(Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(in crate::purpose) struct Scene {
    pub(super) threads: Vec<NodeId>,
    /// The stimuli that are not absent.
    pub stimuli: Vec<(u32, Stage)>,
    /// The links that are not as they were at the start.
    rewired: Vec<u32>,
}

impl Stage {
    pub fn shift(self) -> Shift {
        [Shift::Beginning, Shift::Stable, Shift::Ending][self as usize]
    }
}

impl Scene {
    pub(super) fn stage(&self, stimulus: u32) -> Option<Stage> {
        self.stimuli.binary_search_by_key(&stimulus, |it| it.0).ok().map(|at| self.stimuli[at].1)
    }

    pub(super) fn set_stage(&mut self, stimulus: u32, stage: Stage) {
        match self.stimuli.binary_search_by_key(&stimulus, |it| it.0) {
            Ok(at) => self.stimuli[at].1 = stage,
            Err(at) => self.stimuli.insert(at, (stimulus, stage)),
        }
    }

    pub(super) fn has(&self, thread: NodeId) -> bool {
        self.threads.binary_search(&thread).is_ok()
    }

    pub(super) fn without(&self, thread: NodeId) -> Self {
        let mut scene = self.clone();
        set_member(&mut scene.threads, thread, false);
        scene
    }

    /// The threads whose nodes lie in `nodes`.
    pub(super) fn among(&self, nodes: &std::ops::Range<NodeId>) -> &[NodeId] {
        let [start, end] = [nodes.start, nodes.end].map(|node| self.threads.partition_point(|&it| it < node));
        &self.threads[start..end]
    }
}

fn set_member(set: &mut Vec<u32>, member: u32, is_in: bool) {
    match (set.binary_search(&member), is_in) {
        (Ok(at), false) => _ = set.remove(at),
        (Err(at), true) => set.insert(at, member),
        _ => {}
    }
}

impl Plot {
    pub fn opening(&self) -> Scene {
        let mut scene = Scene::default();
        self.behaviours.iter().for_each(|&first| _ = self.put(&mut scene, first));
        scene
    }

    /// Lets time pass for the stimuli and the threads. It gives the events of that.
    pub fn tick(&self, scene: &mut Scene) -> Vec<Event> {
        let settled = |&(stimulus, stage): &(u32, Stage)| match stage {
            Stage::Beginning => Some(Event::Signal(Shift::Stable, stimulus)),
            Stage::Stable => None,
            Stage::Ending => Some(Event::Signal(Shift::Absent, stimulus)),
        };
        let events = scene.stimuli.iter().filter_map(settled).collect();
        scene.stimuli.retain_mut(|(_, stage)| std::mem::replace(stage, Stage::Stable) != Stage::Ending);
        let after_tick = |thread: NodeId| if let Node::Tick(next) = *self.node(thread) { Some(next) } else { None };
        let nexts = Vec::from_iter(scene.threads.extract_if(.., |it| after_tick(*it).is_some()).filter_map(after_tick));
        nexts.into_iter().for_each(|next| _ = self.put(scene, next));
        events
    }

    /// Starts what an action sets off as it comes on or goes off.
    pub fn respond(&self, scene: &mut Scene, action: u32, is_on: bool) {
        let effects = &self.effects[action as usize];
        for &(link, stimulus) in &effects.links {
            if (link < self.first_links) != scene.rewired.binary_search(&link).is_ok() {
                self.put(scene, 2 * stimulus + if is_on { 1 } else { 2 });
            }
        }
        for response in effects.responses.iter().filter(|_| is_on) {
            if scene.among(&response.nodes).is_empty() {
                self.put(scene, response.first);
            }
        }
    }

    pub(super) fn wire(&self, scene: &mut Scene, link: u32, is_made: bool) {
        set_member(&mut scene.rewired, link, is_made != (link < self.first_links));
    }

    /// Lets a thread arrive at `node`. Forks and complete joins take no step. It gives the threads that come of it.
    pub(super) fn put(&self, scene: &mut Scene, node: NodeId) -> Vec<NodeId> {
        let (mut open, mut arrived) = (vec![node], Vec::new());
        while let Some(id) = open.pop() {
            match self.node(id) {
                Node::Done => {}
                Node::Fork(firsts) => open.extend(firsts.iter().rev()),
                Node::Join { ends, next, .. } if scene.among(ends).len() + 1 == ends.len() => {
                    scene.threads.retain(|thread| !ends.contains(thread));
                    arrived.retain(|thread| !ends.contains(thread));
                    open.push(*next);
                }
                _ => {
                    set_member(&mut scene.threads, id, true);
                    arrived.push(id);
                }
            }
        }
        arrived
    }
}
