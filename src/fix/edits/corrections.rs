//! Edits that put one word right, or take one statement out.

use super::{Editor, quote, statement_for};
use crate::fix::clues::Form;
use crate::fix::ranking::Doubt;
use crate::outcome::FixKind;
use crate::read::syntax::{Item, Word};
use crate::source::Name;

impl<'a> Editor<'a, '_> {
    pub(super) fn correct(&mut self) {
        let head = self.body.item;
        head.list("on").into_iter().for_each(|trigger| self.correct_input(head, trigger, "the trigger "));
        head.list("realises").into_iter().for_each(|goal| self.correct_goal(goal));
        for (block, at) in self.places() {
            let step = &block.items[at];
            if !step.blocks.is_empty() {
                continue;
            }
            let names = step.list(step.keyword());
            for name in self.nearest(names.iter().map(|name| name.range())).into_iter().map(|at| names[at]) {
                match step.keyword() {
                    "wait" => self.correct_input(step, name, ""),
                    "write" => {}
                    _ => self.correct_output(step, name, names.len() == 1),
                }
            }
            self.remove(step, &names);
        }
    }

    fn rename(&mut self, word: Word, new: Name, doubt: Doubt, what: &str) {
        let (names, old) = (&self.plans.design.names, self.plans.name(self.layout(), word));
        if old != new {
            let unlikeness = if names.nearest(old, [new]).is_some() { 0 } else { 1 };
            let words = format!("change {what}`{}` to `{}`", &names[old], &names[new]);
            let edit = self.layout().replace(word.range(), &self.plans.written(new));
            self.propose(FixKind::Rename, doubt + unlikeness, words, vec![edit]);
        }
    }

    /// A trigger or a wait should be for something else that comes to the agent.
    fn correct_input(&mut self, item: &Item, word: Word, what: &str) {
        let (agent, old) = (self.body.agent, self.plans.name(self.layout(), word));
        let soundness = if self.plans.is_unserved(old, agent) { 0 } else { 2 + self.innocence(item) };
        for &(input, doubt) in self.clues.inputs.iter().filter(|it| it.0.agent.is_none_or(|it| it == agent)) {
            // The references say what is right, so a name of theirs gives way only to another.
            let is_demoted = self.clues.tokens.contains(&old) && !self.clues.tokens.contains(&input.event);
            self.rename(word, input.event, soundness + doubt / 2 + 2 * usize::from(is_demoted), what);
        }
    }

    fn correct_goal(&mut self, word: Word) {
        let is_token = self.clues.tokens.contains(&self.plans.name(self.layout(), word));
        for &(output, doubt) in self.clues.outputs.iter().filter(|it| it.0.form == Form::Goal) {
            self.rename(word, output.event, doubt + usize::from(is_token), "the goal ");
        }
    }

    /// A statement should make something else occur, or send it elsewhere.
    fn correct_output(&mut self, step: &Item<'a>, word: Word, is_alone: bool) {
        let (plans, old) = (self.plans, self.plans.name(self.layout(), word));
        let is_needed = self.clues.tokens.contains(&old) && plans.makers(old).nth(1).is_none();
        let has_purpose = self.clues.tokens.contains(&old) || plans.takers_of(old, None).next().is_some();
        for &(output, doubt) in &self.clues.outputs {
            let Some(wanted) = statement_for(plans, output, self.body.agent) else { continue };
            let earlier = self.found.len();
            let is_same_verb =
                wanted.starts_with(step.keyword()) || step.keyword() == "achieve" && wanted.starts_with("post");
            let doubt = doubt + if has_purpose && old != output.event { 1 + self.innocence(step) } else { 0 };
            let (receivers, to) = (step.list("to"), output.form.receiver());
            let is_addressed = |to| plans.names(self.body, step, "to").any(|it| plans.players(it).any(|it| it == to));
            to.filter(|_| old == output.event).into_iter().for_each(|to| self.readdress(step, to, doubt));
            let is_fixed = plans.names(self.body, step, "to").any(|it| plans.players(it).next().is_some());
            match to.filter(|&to| is_fixed && !is_addressed(to)) {
                None if is_same_verb => self.rename(word, output.event, doubt, ""),
                Some(to) if is_same_verb && old == output.event => {
                    let names = &plans.design.names;
                    for receiver in receivers {
                        let words = format!("send `{}` to {}, not to {}", &names[old], &names[to], receiver.text);
                        let edit = self.layout().replace(receiver.range(), &plans.written(to));
                        self.propose(FixKind::Receiver, doubt, words, vec![edit]);
                    }
                }
                _ if is_alone => {
                    let kind = if old == output.event { FixKind::Receiver } else { FixKind::Rename };
                    let words = format!("change {} to {}", self.quote(step), quote(&wanted));
                    let edit = self.layout().replace(step.range.clone(), &wanted);
                    self.propose(kind, doubt + if old == output.event { 0 } else { 4 }, words, vec![edit]);
                }
                _ => {}
            }
            self.found[earlier..].iter_mut().for_each(|it| it.must_pass = is_needed && old != output.event);
        }
    }

    /// A message should go to another instance of `agent`.
    fn readdress(&mut self, step: &Item, agent: Name, doubt: Doubt) {
        let [receiver] = step.parts("to")[..] else { return };
        let range = receiver[0].start..step.range.end;
        for instance in self.instance_names(agent).into_iter().filter(|it| it != receiver[0].text) {
            let words = format!("let {} go to `{instance}`", self.quote(step));
            self.propose(FixKind::Receiver, doubt, words, vec![self.layout().replace(range.clone(), &instance)]);
        }
    }

    /// Taking out the only statement that does something is the last resort.
    fn remove(&mut self, step: &Item<'a>, names: &[Word]) {
        let (plans, layout) = (self.plans, self.layout());
        for at in self.nearest(names.iter().map(|name| name.range())) {
            let name = plans.name(layout, names[at]);
            let is_spare = match step.keyword() {
                "wait" => plans.takers_of(name, Some(self.body.agent)).nth(1).is_some(),
                _ => plans.makers(name).nth(1).is_some(),
            };
            let (words, edit) = if names.len() == 1 {
                (format!("remove {}", self.quote(step)), layout.remove(step.range.clone()))
            } else {
                let with_comma = match names.get(at + 1) {
                    Some(next) => names[at].start..next.start,
                    None => names[at - 1].range().end..names[at].range().end,
                };
                (format!("remove `{}` from {}", names[at].text, self.quote(step)), layout.replace(with_comma, ""))
            };
            let doubt = if is_spare { 1 } else { 7 } + self.innocence(step);
            self.propose(FixKind::Remove, doubt, words, vec![edit]).must_pass = !is_spare;
        }
    }
}
