//! From what a search of sorted situations has found to what a search of all would have.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::{Renumbering, Symmetry};
use crate::conformance::search::{Ending, Judge};
use crate::engine::{Class, Count, Label, Reached};

impl Symmetry<'_> {
    /// Gives like endings equal shares of their runs, and adds the labels that are like those met.
    pub fn share_out(&self, reached: &mut Reached) {
        let labels = self.like_labels(reached.labels.ones().map(|label| label as Label));
        reached.labels.extend(labels.into_iter().map(|label| label as usize));
        let mut counts = std::mem::take(&mut reached.runs);
        while let Some(&class) = counts.keys().next() {
            let like = Vec::from_iter(self.like_runs(Ending::of(class), Vec::new()).into_keys());
            let found = Vec::from_iter(like.iter().filter_map(|class| counts.remove(class)));
            let share = match found.iter().sum() {
                Count::Finite(runs) => Count::Finite(runs / like.len()),
                infinite => infinite,
            };
            reached.runs.extend(like.into_iter().map(|class| (class, share.clone())));
        }
    }

    pub fn like_labels(&self, labels: impl Iterator<Item = Label>) -> BTreeSet<Label> {
        let (mut open, mut like) = (Vec::from_iter(labels), BTreeSet::new());
        while let Some(label) = open.pop() {
            if like.insert(label) {
                open.extend(self.exchanges.iter().map(|exchange| exchange.labels[label as usize]));
            }
        }
        like
    }

    /// Runs of the design for these endings and those like them, from paths through sorted situations.
    pub fn real_runs(&self, judge: Judge, paths: BTreeMap<Class, Vec<Label>>) -> BTreeMap<Class, Vec<Label>> {
        let mut paths = Vec::from_iter(paths);
        paths.sort_by_key(|(_, path)| path.len());
        let (mut runs, mut done) = (BTreeMap::new(), BTreeSet::new());
        for (class, path) in paths {
            if !done.contains(&class) {
                let (ending, run) = self.unsorted(judge, Ending::of(class), &path);
                let like = self.like_runs(ending, run);
                done.extend(like.keys().copied());
                runs.extend(like);
            }
        }
        runs
    }

    /// Follows a path, and undoes in each label the exchanges that came before it.
    fn unsorted(&self, judge: Judge, ending: Ending, path: &[Label]) -> (Ending, Vec<Label>) {
        let (mut now, scratch) = (judge.opening(), &mut judge.machine.stepper.scratch(usize::MAX));
        let (mut made, mut run) = (Renumbering::new(), Vec::new());
        for &label in path {
            run.push(made.iter().rfold(label, |label, &it| self.exchanges[it].labels[label as usize]));
            // A token that deviates leads to no situation.
            if let Some((_, next)) = judge.prospect(scratch, &now).next.into_iter().find(|it| it.0 == label) {
                now = next;
                made.extend(self.sort(&mut now));
            }
        }
        (made.iter().rfold(ending, |ending, &it| self.exchanges[it].ending(ending)), run)
    }

    fn like_runs(&self, ending: Ending, run: Vec<Label>) -> BTreeMap<Class, Vec<Label>> {
        let (mut runs, mut open) = (BTreeMap::from([(ending.class(), run)]), VecDeque::from([ending]));
        while let Some(ending) = open.pop_front() {
            for exchange in &self.exchanges {
                let image = exchange.ending(ending);
                if !runs.contains_key(&image.class()) {
                    let run = runs[&ending.class()].iter().map(|&label| exchange.labels[label as usize]).collect();
                    runs.insert(image.class(), run);
                    open.push_back(image);
                }
            }
        }
        runs
    }
}
