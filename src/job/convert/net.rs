//! Chooses the check whose net is written, and says what the net leaves out.

use super::{Written, choose};
use crate::conformance::Checker;
use crate::job::Job;
use crate::model::ReferenceKind;
use crate::read::Input;
use crate::source::Diagnostic;
use crate::write;

impl Job {
    pub(super) fn pnml(&self, input: &Input) -> Written {
        let (mut references, passed) = self.chosen_references(input, "convert --to pnml")?;
        if self.only.is_empty() && !self.overrides.together.is_empty() {
            references.retain(|reference| reference.kind == ReferenceKind::Together);
        }
        let [reference] = references[..] else {
            return Err(vec![Diagnostic::new("a net is that of one check").help(choose(input, &references))]);
        };
        let (net, checks) = Checker::new(&input.design, &self.settings).petri_net(reference)?;
        let bound = (checks.len() > 1).then(|| {
            let roles =
                write::listed(checks[0].binding.iter().map(|(role, agent)| format!("{agent} is {role}")), "and");
            Diagnostic::new(format!("the roles can be bound in {} ways, and in this net {roles}", checks.len()))
                .at(reference.name.span, "")
                .help("for another, name the agents in place of the roles".to_owned())
        });
        let caveats = input.design.caveats.first().map(|caveat| {
            Diagnostic::new("a net cannot say what the design assumes or leaves unmodelled").at(caveat.span, "")
        });
        Ok((write::pnml(&net), passed.into_iter().chain(bound).chain(caveats).collect()))
    }
}
