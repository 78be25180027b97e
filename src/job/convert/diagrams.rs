//! Chooses the references that become sequence diagrams, and says what those leave out.

use ahash::AHashSet;

use super::{Target, Written, choose};
use crate::conformance::Checker;
use crate::job::Job;
use crate::model::{Construct, Design, Entry, Reference, ReferenceKind, Shape, leaves, steps};
use crate::read::Input;
use crate::source::Diagnostic;
use crate::write::{self, Diagrams, Notation, quoted_list};

type Attempt = Result<String, Vec<Diagnostic>>;

impl Job {
    pub(super) fn diagrams(&self, input: &Input, target: Target, notation: Notation) -> Written {
        let (design, is_named) = (&input.design, !self.only.is_empty());
        let (chosen, passed) = self.chosen_references(input, &format!("convert --to {}", target.flag()))?;
        // A scenario would read back as a protocol, so it is not mixed in with them unasked.
        let takes_scenarios = is_named || chosen.iter().all(|it| it.kind == ReferenceKind::Scenario);
        let (chosen, scenarios): (Vec<_>, Vec<_>) =
            chosen.into_iter().partition(|it| takes_scenarios || it.kind == ReferenceKind::Protocol);

        let (mut written, mut errors, mut notes) = (Vec::new(), Vec::new(), Vec::from_iter(passed));
        for (&reference, attempt) in chosen.iter().zip(self.each_diagram(design, &chosen, notation)) {
            match attempt {
                Ok(text) => written.push((reference, text)),
                Err(reasons) => errors.extend(reasons.into_iter().map(|reason| {
                    let message =
                        format!("`{}` cannot be written: {}", &design.names[reference.name.name], reason.message);
                    Diagnostic { message, ..reason }
                })),
            }
        }
        if written.is_empty() || is_named && !errors.is_empty() {
            return Err(errors);
        }
        let references = Vec::from_iter(written.iter().map(|(reference, _)| *reference));
        notes.extend(errors.into_iter().chain(omissions(design, &references, &scenarios)));

        let one_to_a_file = || {
            let help = format!("{}, or save the page as a .md file", choose(input, &references));
            Diagnostic::new("a Mermaid file holds one diagram, so several need a Markdown page").help(help)
        };
        let is_page = match (target, written.len()) {
            (Target::Mermaid, 2..) => return Err(vec![one_to_a_file()]),
            (Target::MermaidOrMarkdown, 2..) => (notes.push(one_to_a_file()), true).1,
            _ => target == Target::Markdown,
        };
        let sections = written.into_iter().map(|(reference, text)| match is_page {
            true => write::fenced(&design.names[reference.name.name], &text),
            false => text,
        });
        Ok((Vec::from_iter(sections).join("\n"), notes))
    }

    /// A `ref` stays one if its target is written too, and means the same there. In UML, a target's end would not end
    /// the protocol that refers to it.
    fn each_diagram(&self, design: &Design, references: &[&Reference], notation: Notation) -> Vec<Attempt> {
        let (checker, mut names) = (Checker::new(design, &self.settings), design.names.clone());
        let wholes = Vec::from_iter(references.iter().map(|it| checker.unfolded(it, &|_| false, &mut names)));
        let mut scratch = names.clone();
        let diagrams = Diagrams { notation, names: &names, actors: design.actors.iter().map(|it| it.name).collect() };
        let (mut attempts, mut targets) = (Vec::new(), AHashSet::new());
        for (reference, whole) in references.iter().zip(&wholes) {
            let attempt = whole.as_ref().map_err(Vec::clone).and_then(|whole| {
                let text = diagrams.write(reference.name, whole, whole).map_err(|error| vec![error])?;
                let stops_alike = !notation.is_uml() || leaves(whole).all(|(entry, _)| *entry != Entry::Stop);
                targets.extend((notation.has_ref() && stops_alike).then_some(reference.name.name));
                Ok(text)
            });
            attempts.push(attempt);
        }
        for ((reference, whole), attempt) in references.iter().zip(&wholes).zip(&mut attempts) {
            let has_ref = leaves(&reference.body).any(|(entry, _)| matches!(entry, Entry::Ref(_)));
            if let (Ok(whole), true) = (whole, has_ref)
                && let Ok(steps) = checker.unfolded(reference, &|target| targets.contains(&target), &mut scratch)
                && let Ok(text) = diagrams.write(reference.name, &steps, whole)
            {
                *attempt = Ok(text);
            }
        }
        attempts
    }
}

/// What the diagrams of the `written` references do not say.
fn omissions(design: &Design, written: &[&Reference], scenarios: &[&Reference]) -> Vec<Diagnostic> {
    let note = |what: &str, among: &[&Reference], concerns: fn(&Reference) -> bool| {
        let concerned = Vec::from_iter(among.iter().filter(|it| concerns(it)).map(|it| it.name));
        let names = quoted_list(concerned.iter().map(|it| &design.names[it.name]), "and");
        Some(Diagnostic::new(format!("{what}: {names}")).at(concerned.first()?.span, ""))
    };
    let has_copies = |reference: &Reference| {
        steps(&reference.body)
            .any(|it| matches!(&it.shape, Shape::Derived(it, _) if !matches!(**it, Construct::Let(..))))
    };
    let Design { agents, goals, percepts, rulings, caveats, .. } = design;
    let has_more = agents.len() + goals.len() + percepts.len() + rulings.len() + caveats.len() > 0;
    let notes = [
        has_more.then(|| Diagnostic::new("a diagram has no plans or other declarations; `--to mas` keeps them")),
        note("scenarios are left out, unless `--only` names them", scenarios, |_| true),
        note("these are scenarios, so their diagrams are for people and cannot be checked", written, |it| {
            it.kind == ReferenceKind::Scenario
        }),
        note("a diagram cannot say `once` or `repeats`, so a check of it works that out", written, |it| {
            it.repetition.is_some()
        }),
        note("a diagram cannot say `example`", written, |it| it.is_example && it.kind == ReferenceKind::Protocol),
        note("`each`, `some` and bounded loops are written out for the present numbers", written, has_copies),
    ];
    notes.into_iter().flatten().collect()
}
