//! The work of a step that has substeps, with its handlers.

use plancheck::model::Sequencing::{Choice, Parallel, Sequential, Try};
use plancheck::model::{Continuation, Verb};
use plancheck::source::Name;

use super::instance::{Effects, Exceptions, Instance, Move, Scene, Stage};
use super::script::{Handler, Script};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Body {
    turns: Vec<Turn>,
    gathered: Exceptions,
    /// The handlers still to run, the first of which may have a live step.
    agenda: Vec<Handler>,
    handler: Option<Box<Instance>>,
    rethrown: Exceptions,
    /// Those of the continuations that are called for.
    ranks: Vec<usize>,
    /// A `parallel` that begins or continues takes a move to do so, even if it posts nothing.
    is_asleep: bool,
}

/// Where one substep stands.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Turn {
    Later,
    Due,
    /// Its agent may do it once more, or in a `parallel`, at all.
    Undecided,
    Live(Instance),
    Succeeded,
    Spent,
}

impl Body {
    pub fn begin(script: &Script, step: Name) -> Stage {
        let is_undecided = |is_optional| is_optional && script.kind(step) == Some(Parallel);
        let turn = |is_optional| if is_undecided(is_optional) { Turn::Undecided } else { Turn::Later };
        let turns = script.uses(step).iter().map(|it| turn(it.is_optional)).collect();
        Self { turns, ..Self::default() }.go_on(script, step)
    }

    pub fn children(&self) -> Vec<&Instance> {
        let substeps = self.turns.iter().filter_map(|turn| if let Turn::Live(it) = turn { Some(it) } else { None });
        substeps.chain(self.handler.as_deref()).collect()
    }

    pub fn moves(&self, scene: &Scene) -> Vec<Move<Stage>> {
        let (script, step) = (scene.script, scene.step());
        let moves = match (self.agenda.first(), self.turns.iter().position(|turn| *turn == Turn::Due)) {
            (Some(handler), _) => self.handler_moves(scene, handler),
            (_, Some(due)) => self.posting_moves(scene, due),
            _ if self.is_asleep => {
                vec![Move { after: self.clone(), effects: scene.quietly(format!("{} goes on", script.spell(step))) }]
            }
            _ => (0..self.turns.len()).flat_map(|position| self.substep_moves(scene, position)).collect(),
        };
        Vec::from_iter(moves.into_iter().map(|Move { after, mut effects }| Move {
            after: Self { is_asleep: false, ..after }.settle(script, step, &mut effects),
            effects,
        }))
    }

    fn with(&self, position: usize, turn: Turn, effects: Effects) -> Move<Self> {
        let mut after = self.clone();
        after.turns[position] = turn;
        Move { after, effects }
    }

    fn posting_moves(&self, scene: &Scene, position: usize) -> Vec<Move<Self>> {
        let (used, kind) = (scene.script.uses(scene.step())[position], scene.script.kind(scene.step()));
        let Move { after, effects } = scene.post(used.step);
        let mut moves = vec![self.with(position, Turn::Live(after), effects)];
        if used.is_optional && kind != Some(Parallel) {
            let effects = scene.quietly(format!("skipped {}", scene.script.spell(used.step)));
            moves.push(self.with(position, if kind == Some(Choice) { Turn::Later } else { Turn::Spent }, effects));
        }
        moves
    }

    fn substep_moves(&self, parent: &Scene, position: usize) -> Vec<Move<Self>> {
        let uses = parent.script.uses(parent.step());
        let (used, is_gathering) = (uses[position], !self.gathered.is_empty());
        let scene = parent.below(position, used.step);
        let live = match &self.turns[position] {
            Turn::Undecided if !is_gathering => {
                let words =
                    format!("{} {}", if used.repeats { "no more" } else { "skipped" }, scene.script.spell(used.step));
                let Move { after, effects } = parent.post(used.step);
                let again = self.with(position, Turn::Live(after), Effects { mover: scene.path.clone(), ..effects });
                return vec![again, self.with(position, Turn::Succeeded, scene.quietly(words))];
            }
            Turn::Live(live) if live.stage == Stage::Posted && is_gathering => {
                return vec![self.with(position, Turn::Later, scene.event(Verb::Retracted))];
            }
            Turn::Live(live) => live,
            _ => return Vec::new(),
        };
        Vec::from_iter(live.moves(&scene).into_iter().map(|Move { after, effects }| {
            let (turn, thrown) = match after.stage {
                Stage::Completed => (if used.repeats { Turn::Undecided } else { Turn::Succeeded }, Exceptions::new()),
                Stage::Terminated(exceptions) => (Turn::Spent, exceptions),
                _ => (Turn::Live(after), Exceptions::new()),
            };
            let mut made = self.with(position, turn, effects);
            made.after.gathered.extend(thrown);
            for other in
                (0..uses.len()).filter(|&it| it != position && parent.script.kind(parent.step()) == Some(Choice))
            {
                if let Turn::Live(_) = self.turns[other] {
                    made.after.turns[other] = Turn::Later;
                    made.effects.events.extend(parent.below(other, uses[other].step).event(Verb::Retracted).events);
                }
            }
            made
        }))
    }

    fn handler_moves(&self, scene: &Scene, handler: &Handler) -> Vec<Move<Self>> {
        let moves = scene.run(handler.step.unwrap(), self.handler.as_deref()).into_iter();
        Vec::from_iter(moves.map(|Move { after: live, effects }| {
            let mut after = Self { handler: None, ..self.clone() };
            match live.stage {
                Stage::Completed => after.obey_handler(),
                Stage::Terminated(exceptions) => _ = (after.agenda.remove(0), after.rethrown.extend(exceptions)),
                _ => after.handler = Some(live.into()),
            }
            Move { after, effects }
        }))
    }

    fn obey_handler(&mut self) {
        let Handler { exception, rank, .. } = self.agenda.remove(0);
        self.rethrown.extend((Handler::PRECEDENCE[rank] == Continuation::Rethrow).then_some(exception));
        self.ranks.push(rank);
    }

    /// Does whatever follows without a move.
    fn settle(mut self, script: &Script, step: Name, effects: &mut Effects) -> Stage {
        let kind = script.kind(step).unwrap();
        if !self.children().is_empty() || self.turns.contains(&Turn::Due) {
            return Stage::Body(self);
        }
        for handler in script.handlers(step) {
            self.agenda.extend(self.gathered.remove(&handler.exception).then_some(handler));
        }
        for unhandled in std::mem::take(&mut self.gathered) {
            self.rethrown.extend((kind != Try).then_some(unhandled));
            self.ranks.push(Handler::PRECEDENCE.len() - 1);
        }
        while let Some(handler) = self.agenda.first() {
            effects.handlers.push(handler.span);
            if handler.step.is_some() {
                return Stage::Body(self);
            }
            self.obey_handler();
        }
        match std::mem::take(&mut self.ranks).into_iter().min().map(|rank| Handler::PRECEDENCE[rank]) {
            _ if !self.rethrown.is_empty() => Stage::Terminating(self.rethrown),
            Some(Continuation::Restart) => Stage::Restarting,
            Some(Continuation::Complete) => Stage::WorkDone,
            Some(_) => self.go_on(script, step),
            None if self.turns.contains(&Turn::Undecided) => Stage::Body(self),
            None if matches!(kind, Choice | Try) && self.turns.contains(&Turn::Succeeded) => Stage::WorkDone,
            None if kind == Choice => no_more_alternatives(),
            None => self.go_on(script, step),
        }
    }

    /// Gives their turn to the next substep, or to all that are left.
    fn go_on(mut self, script: &Script, step: Name) -> Stage {
        let kind = script.kind(step).unwrap();
        let count = if matches!(kind, Sequential | Try) { 1 } else { usize::MAX };
        self.turns.iter_mut().filter(|turn| **turn == Turn::Later).take(count).for_each(|turn| *turn = Turn::Due);
        match kind {
            _ if self.turns.contains(&Turn::Due) => Stage::Body(self),
            _ if self.turns.contains(&Turn::Undecided) => Stage::Body(Self { is_asleep: true, ..self }),
            Choice | Try => no_more_alternatives(),
            Sequential | Parallel => Stage::WorkDone,
        }
    }
}

fn no_more_alternatives() -> Stage {
    Stage::Terminating(["NoMoreAlternatives".to_owned()].into())
}
