//! Sets the checker's verdicts on a design beside SPIN's on its models.

use std::collections::BTreeMap;

use plancheck::job::Target;
use plancheck::model::{Claim, Property};
use plancheck::outcome::FaultKind;
use plancheck::{Job, Settings, Verdict};

use super::pan::Pan;

/// How often each question had each answer.
#[derive(Default)]
pub struct Tally(pub BTreeMap<&'static str, [usize; 2]>);

impl Tally {
    fn note(&mut self, question: &'static str, answer: bool) {
        self.0.entry(question).or_default()[usize::from(answer)] += 1;
    }

    fn agree(&mut self, question: &'static str, ours: bool, spins: bool) -> Result<(), String> {
        self.note(question, ours);
        if ours == spins { Ok(()) } else { Err(format!("{question}? We say {ours}, and SPIN says {spins}")) }
    }

    /// The design must have one system. Says what differs.
    pub fn compare(&mut self, text: &str) -> Result<(), String> {
        let design = crate::read(text);
        let named = |property: &'_ Property| design.names[property.name.name].to_owned();
        self.faults(&job(text, false).only(&design.names[design.systems[0].name.name]))?;
        for is_fair in [false, true] {
            let chosen = design.properties.iter().filter(|it| !is_fair || matches!(it.claim, Claim::Ltl(_)));
            let chosen = Vec::from_iter(chosen);
            if !chosen.is_empty() {
                self.properties(
                    &chosen.iter().copied().map(named).fold(job(text, is_fair), Job::only),
                    &chosen,
                    is_fair,
                )?;
            }
        }
        Ok(())
    }

    fn faults(&mut self, job: &Job) -> Result<(), String> {
        let (report, model) = (job.run().map_err(|bad| bad.to_string())?, model(job)?);
        let has = |kind| report.outcomes[0].faults.iter().any(|fault| fault.kind == kind);
        let (pan, is_stepwise) = (Pan::new(&model, &["-DPAST_FAULTS"])?, model.contains("proctype Referee("));
        self.note("stepwise model", is_stepwise);
        self.agree("deadlock", has(FaultKind::Deadlock), pan.fails(&["-A"])?)?;
        if !has(FaultKind::Deadlock) {
            self.agree("unreceived", has(FaultKind::Unreceived), pan.fails(&["-A", "-q"])?)?;
        }
        let errors = pan.errors(&["-E", "-c0"])?;
        let kinds = [("assertion", FaultKind::Assertion, "asserted"), ("range", FaultKind::Range, "in_range")];
        for ((question, kind, word), (_, other, _)) in [(kinds[0], kinds[1]), (kinds[1], kinds[0])] {
            // In a direct model the other tasks go on after a fault, and may come to one of the other kind.
            if is_stepwise || has(kind) || !has(other) {
                self.agree(question, has(kind), errors.iter().any(|line| line.contains(word)))?;
            }
        }
        Ok(())
    }

    fn properties(&mut self, job: &Job, properties: &[&Property], is_fair: bool) -> Result<(), String> {
        let (report, model) = (job.run().map_err(|bad| bad.to_string())?, model(job)?);
        let pan = Pan::new(&model, &[])?;
        let claims = model.lines().filter_map(|line| line.strip_prefix("ltl ").or(line.strip_prefix("never ")));
        let claims = Vec::from_iter(claims.filter_map(|rest| rest.split(' ').next()));
        assert_eq!([claims.len(), report.outcomes.len()], [properties.len(); 2]);
        for ((property, outcome), claim) in properties.iter().zip(&report.outcomes).zip(claims) {
            let question = match property.claim {
                Claim::Ltl(_) if is_fair => "ltl fails with --fair",
                Claim::Ltl(_) => "ltl fails",
                _ => "other property fails",
            };
            if ![Verdict::Pass, Verdict::Fail].contains(&outcome.verdict()) {
                return Err(format!("{claim} has no verdict: {:?}", outcome.errors));
            }
            let spins = pan.fails(&["-a", "-N", claim])? != matches!(property.claim, Claim::Possible(_));
            self.agree(question, outcome.verdict() == Verdict::Fail, spins).map_err(|it| format!("{claim}: {it}"))?;
        }
        Ok(())
    }
}

fn job(text: &str, is_fair: bool) -> Job {
    let mut settings = Settings::default();
    settings.fair = is_fair;
    Job::text("design.mas", text).settings(settings).threads(1)
}

pub fn model(job: &Job) -> Result<String, String> {
    job.convert(Target::Promela).map(|it| it.text).map_err(|bad| bad.to_string())
}
