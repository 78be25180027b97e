//! What a commit does, and how the commits of a run are made again.

use super::cast::{Line, Stimuli};
use super::plot::Scene;
use super::product::{Product, Spot, Turn};
use super::roster::Event;
use super::world::{Moment, World};
use crate::model::purpose::Shift;
use crate::source::Diagnostic;

impl Product<'_> {
    /// Shows `add` the moment after each combination of a rest and the minds' answers, until it says no. It gives the
    /// limit that has left answers out.
    pub(super) fn commit(
        &self,
        world: &World,
        rests: &[Scene],
        add: &mut dyn FnMut(Moment) -> bool,
    ) -> Option<Diagnostic> {
        let questions = self.stimuli_by_mind(world).into_iter().zip(&world.answers).enumerate();
        let all: Vec<_> =
            questions.map(|(mind, (stimuli, &last))| self.cast.ask(mind, last, stimuli)).collect::<Option<_>>()?;
        let picked = |picks: &[usize]| all.iter().zip(picks).map(|(it, &pick)| it.each.get(pick).copied()).collect();
        let mut picks = vec![0; all.len()];
        while let Some::<Vec<u32>>(answers) = picked(&picks) {
            self.supervisor.poll();
            let wants_more =
                rests.iter().all(|rest| add(self.after_commit(rest.clone(), &world.answers, answers.clone())));
            let next = (0..all.len()).rfind(|&mind| picks[mind] + 1 < all[mind].each.len());
            let Some(mind) = next.filter(|_| wants_more) else { break };
            picks[mind] += 1;
            picks[mind + 1..].fill(0);
        }
        all.iter().find_map(|answers| answers.limit.clone())
    }

    fn after_commit(&self, mut scene: Scene, before: &[u32], answers: Vec<u32>) -> Moment {
        let (mut due, mut changes) = (self.plot.tick(&mut scene), Vec::new());
        for (&before, &after) in before.iter().zip(&answers).filter(|(before, after)| before != after) {
            let [before, after] = [before, after].map(|answer| &self.cast.answers[answer].actions);
            changes.extend(after.iter().filter(|it| before.binary_search(it).is_err()).map(|&it| (it, true)));
            changes.extend(before.iter().filter(|it| after.binary_search(it).is_err()).map(|&it| (it, false)));
        }
        changes.sort_unstable();
        for (action, is_on) in changes {
            due.push(Event::Signal(if is_on { Shift::Emit } else { Shift::Stop }, action));
            self.plot.respond(&mut scene, action, is_on);
        }
        self.worlds.moment(&World { scene, answers }, &due)
    }

    fn stimuli_by_mind(&self, world: &World) -> Vec<Stimuli> {
        let mut all = vec![Vec::new(); self.cast.minds.len()];
        for &(stimulus, stage) in &world.scene.stimuli {
            let mind = self.cast.mind_of[self.roster.stimuli.member(stimulus)];
            all[mind].extend(self.cast.minds[mind].heeds(stage).then_some((stimulus, stage)));
        }
        all.into_iter().map(Vec::into_boxed_slice).collect()
    }

    /// Has every program take the steps of `run` again, from the start and with no snapshot.
    pub(super) fn confirm(&self, run: &[Turn]) -> Result<(), Diagnostic> {
        let (cast, mut lines) = (&self.cast, vec![Vec::new(); self.cast.minds.len()]);
        let sources = [Spot::START].into_iter().chain(run.iter().map(|turn| turn.to));
        for (from, turn) in sources.zip(run).filter(|(_, turn)| turn.event == Event::Commit) {
            let (before, after) = (self.world(from), self.world(turn.to));
            for (mind, stimuli) in self.stimuli_by_mind(&before).into_iter().enumerate() {
                let answers = cast.ask(mind, before.answers[mind], stimuli.clone()).expect("it has been asked");
                let choice = answers.each.iter().position(|&it| it == after.answers[mind]).expect("it is one of them");
                lines[mind].push(Line { state: cast.answers[before.answers[mind]].state, stimuli, choice });
            }
        }
        cast.minds.iter().zip(&lines).try_for_each(|(mind, lines)| mind.confirm(lines))
    }
}
