//! Builds systems and processes, and runs their checks.

use ahash::{AHashMap, AHashSet};

use super::checks::Check;
use crate::conformance::{Counting, Engine, Settings, check_property};
use crate::data::Vocabulary;
use crate::engine::Supervisor;
use crate::machine::{Order, Subject};
use crate::model::purpose::Purpose;
use crate::model::{Design, Ident, unknown};
use crate::outcome::{Change, FaultKind, Outcome, Premises, Severities};
use crate::process::Enactment;
use crate::purpose::{Backstage, Theatre};
use crate::read::Input;
use crate::relational::Analyzer;
use crate::source::{Diagnostic, Name};
use crate::tasks::Tasks;
use crate::verify::{self, Options};

/// A subject, or what is wrong with it.
pub(super) type Built<'d> = Result<Box<dyn Subject + 'd>, Vec<Diagnostic>>;

/// Builds the system or the process of this name.
pub(super) fn build<'d>(design: &'d Design, name: Ident, settings: &Settings) -> Built<'d> {
    let bound = settings.bound.unwrap_or(Settings::DEFAULT_PROCESS_BOUND);
    match Check::subjects(design).find(|subject| subject.name().name == name.name) {
        Some(Check::System(system)) => Ok(Box::new(Tasks::new(design, system)?)),
        Some(Check::Process(process)) => Ok(Box::new(Enactment::new(design, process, bound)?)),
        _ => {
            let known = Check::subjects(design).map(|subject| subject.name().name);
            Err(vec![unknown("system or process", name, known, &design.names)])
        }
    }
}

/// Checks the systems, processes and properties of one design. Each subject is built once for all its checks.
pub(super) struct Verifier<'d> {
    pub input: &'d Input,
    subjects: AHashMap<Name, Built<'d>>,
    pub settings: Settings,
    analyzer: Analyzer,
    options: Options,
    backstage: Backstage,
}

impl<'d> Verifier<'d> {
    pub fn new(input: &'d Input, checks: &[Check], settings: &Settings) -> Self {
        let mut subjects = AHashMap::new();
        for name in checks
            .iter()
            .filter(|check| check.purpose().is_none() && !check.kind().is_relational())
            .filter(|check| check.conversation(&input.design).is_none())
            .map(|check| check.subject_name())
        {
            subjects.entry(name.name).or_insert_with(|| build(&input.design, name, settings));
        }
        let analyzer = Analyzer::new(settings.instances.map_or(1, Into::into));
        Self {
            input,
            subjects,
            analyzer,
            settings: settings.clone(),
            options: options(settings),
            backstage: Backstage::default(),
        }
    }

    /// The system or the process of one of the checks that it was made for.
    pub fn subject(&self, check: Check) -> Result<&dyn Subject, Vec<Diagnostic>> {
        self.subjects[&check.subject_name().name].as_deref().map_err(Vec::clone)
    }

    /// Runs one of those checks. A property of a protocol has an outcome for each binding.
    pub fn check(&self, check: Check, supervisor: &Supervisor) -> Vec<Outcome> {
        let design = &self.input.design;
        if let Check::Purpose(purpose) = check {
            let theatre =
                Theatre { input: self.input, settings: &self.settings, backstage: &self.backstage, supervisor };
            return vec![theatre.check(purpose, blank_of_purpose(design, purpose))];
        }
        if let Check::Command(model, command) = check {
            return vec![self.analyzer.check(model, command, supervisor, check.blank(design))];
        }
        let Some(claim) = check.conversation(design).zip(check.property()) else {
            return vec![self.check_subject(check, supervisor)];
        };
        let blank = Outcome { premises: self.premises(check), ..check.blank(design) };
        check_property(design, claim, (&self.settings, &self.options), supervisor, blank)
    }

    fn check_subject(&self, check: Check, supervisor: &Supervisor) -> Outcome {
        let Input { sources, design, .. } = self.input;
        let subject = match self.subject(check) {
            Ok(subject) => subject,
            Err(errors) => return Outcome { errors, ..check.blank(design) },
        };
        let blank = Outcome { premises: self.premises(check), ..check.blank(design) };
        let mut outcome = verify::check(subject, check.property(), &design.names, &self.options, supervisor, blank);
        // A subject knows no lines, so it gives these faults for each statement. The first has the shortest run.
        // One that is allowed must not stand for one that is not.
        let (mut lines, mut faults) = (AHashSet::new(), std::mem::take(&mut outcome.faults));
        faults.retain(|fault| {
            let line = || (fault.span.file, sources.locate(fault.span).line);
            !matches!(fault.kind, FaultKind::Assertion | FaultKind::Range)
                || lines.insert((fault.kind, line(), Severities::of(design).allows(fault, &outcome)))
        });
        Outcome { faults, ..outcome }
    }

    /// Every check whose subject can be built has them, except a reference in a design without constants.
    pub fn premises(&self, check: Check) -> Option<Premises> {
        let design = &self.input.design;
        let vocabulary = Vocabulary::new(design, [], []).ok()?;
        let buffer = match check.subject(design) {
            Some(Check::System(system)) => system.buffer.as_ref().map_or(Some(0), |size| {
                vocabulary.constant(size).ok().and_then(|(messages, _)| u64::try_from(messages).ok())
            }),
            None if check.property().is_none() && design.constants.is_empty() => return None,
            _ => None,
        };
        let fair = check.is_formula().then_some(self.options.fair);
        Some(Premises { buffer, fair, ..premises(design, check.subject_name())? })
    }
}

/// The name of `subject` and the design's constants, unless those are wrong.
pub(super) fn premises(design: &Design, subject: Ident) -> Option<Premises> {
    let vocabulary = Vocabulary::new(design, [], []).ok()?;
    let constants = design.constants.iter().filter_map(|constant| {
        let (value, of) = vocabulary.constant(&constant.value).ok()?;
        Some(Change { name: design.names[constant.name.name].to_owned(), value: vocabulary.show(of, value) })
    });
    Some(Premises {
        subject: design.names[subject.name].to_owned(),
        constants: constants.collect(),
        ..Premises::default()
    })
}

/// What is known before the check of a purpose. A ruling may name its environment.
pub(super) fn blank_of_purpose(design: &Design, purpose: &Purpose) -> Outcome {
    Outcome { premises: premises(design, purpose.environment), ..Check::Purpose(purpose).blank(design) }
}

fn options(settings: &Settings) -> Options {
    let allowed = settings.reduce.shortcuts();
    let may_skip_states = settings.engine != Engine::Graph || settings.reduce.are_named();
    Options {
        fair: settings.fair,
        slice: allowed.slice,
        order: may_skip_states && allowed.order != Order::Every,
        symmetry: may_skip_states && allowed.symmetry,
        first_fault: settings.first_fault,
        most_states: settings.most_states,
        most_states_to_shorten: match settings.counting {
            Counting::Auto => Some(settings.most_states_to_count),
            Counting::Always => None,
            Counting::Never => Some(0),
        },
    }
}
