//! The report as SARIF 2.1.0: a result for each fault, warning, limit and error.

mod places;
mod rules;
mod shapes;

use ahash::AHashSet;
use serde_json::{Value, json};
use twox_hash::XxHash3_128;

use super::json::pretty;
use super::phrases::{
    WHOLE_DESIGN, advice, arrow, expectation, facts, fault_labels, how_often, step_in_words, subject, what_happens,
};
use super::words::printable;
use crate::outcome::{Fault, Fix, Outcome, Overall, Trace, Verdict};
use crate::source::{Diagnostic, Label, Sources};
use places::{artifact, location, region};
use rules::Rule;
use shapes::{CodeFlow, Document, Finding, Fingerprints, FlowStep, Invocation, Message, Notification, Run, ThreadFlow};

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

/// The outcomes and the readers' notes as one SARIF log, ending in a line break.
pub fn sarif(sources: &Sources, outcomes: &[Outcome], notes: &[Diagnostic]) -> String {
    whole_sarif(sources, outcomes, &Overall::default(), notes)
}

pub(crate) fn whole_sarif(sources: &Sources, outcomes: &[Outcome], overall: &Overall, notes: &[Diagnostic]) -> String {
    let mut log = Log { sources, rules: Vec::new(), results: Vec::new() };
    let mut warned = AHashSet::new();
    for outcome in outcomes {
        outcome.errors.iter().for_each(|error| log.diagnostic(Rule::input_error(), outcome, error));
        outcome.faults.iter().for_each(|fault| log.fault(outcome, fault));
        for fault in &outcome.allowed {
            log.fault(outcome, fault);
            log.regrade_last("warning");
        }
        for warning in &outcome.denied {
            log.diagnostic(Rule::warning(warning.kind), outcome, &warning.diagnostic);
            log.regrade_last("error");
        }
        outcome.limit.iter().for_each(|limit| log.diagnostic(Rule::limit(), outcome, limit));
        // Several checks may give one warning.
        for warning in
            outcome.warnings.iter().filter(|it| warned.insert((&it.diagnostic.message, it.diagnostic.span())))
        {
            log.diagnostic(Rule::warning(warning.kind), outcome, &warning.diagnostic);
        }
    }
    for (warnings, level) in [(&overall.denied, "error"), (&overall.warnings, "warning")] {
        for warning in warnings {
            let (rule, it) = (Rule::warning(warning.kind), &warning.diagnostic);
            let result = log.result(rule, WHOLE_DESIGN, vec![advice(it)], it.labels.iter(), &it.message);
            log.results.push(result);
            log.regrade_last(level);
        }
    }
    let notes = notes.iter().map(|note| {
        let locations = Vec::from_iter(note.span().map(|span| location(sources, span, "")));
        Notification { level: "note", message: message([advice(note)]), locations }
    });
    let rules = Vec::from_iter(log.rules.iter().map(Rule::descriptor));
    let run = Run {
        tool: json!({"driver": {"name": "plancheck", "semanticVersion": env!("CARGO_PKG_VERSION"), "rules": rules}}),
        invocations: [Invocation {
            execution_successful: outcomes.iter().all(|outcome| outcome.verdict() != Verdict::Error),
            tool_execution_notifications: notes.collect(),
        }],
        column_kind: "unicodeCodePoints",
        newline_sequences: ["\r\n", "\n", "\r"],
        results: log.results,
    };
    pretty(&Document { schema: SCHEMA, version: "2.1.0", runs: [run] })
}

struct Log<'a> {
    sources: &'a Sources,
    /// Those that some result breaks.
    rules: Vec<Rule>,
    results: Vec<Finding>,
}

impl Log<'_> {
    /// Gives the last result another level than its rule has.
    fn regrade_last(&mut self, level: &'static str) {
        self.results.last_mut().expect("one has just been added").level = level;
    }

    fn fault(&mut self, outcome: &Outcome, fault: &Fault) {
        let reference = outcome.kind.keyword();
        let mut lines = vec![what_happens(reference, &[fault]) + &how_often(&[fault])];
        lines.extend(expectation(reference, &[fault]));
        lines.extend(fault.causes.iter().map(|cause| format!("likely cause: {}", advice(&cause.diagnostic))));
        lines.extend(fault.fixes.iter().map(|fix| format!("checked fix: {}", fix.description)));
        lines.extend((outcome.premises.is_some() || outcome.analysis.is_some()).then(|| facts(outcome).join("; ")));
        let main = Label { span: fault.span, text: String::new() };
        let stuck = if fault.stuck.is_empty() { Vec::new() } else { fault_labels(fault) };
        let labels =
            std::iter::once(&main).chain(fault.causes.iter().flat_map(|cause| &cause.diagnostic.labels)).chain(&stuck);
        let token =
            fault.found.as_ref().or(fault.lacks.as_ref()).map(arrow).or(fault.message.clone()).unwrap_or_default();
        let mut result = self.result(Rule::fault(fault.kind), &title(outcome), lines, labels, &token);
        // The standard allows no flow without a step, and no fix without a change.
        result.code_flows.extend((Trace::of(fault).len() > 0).then(|| self.code_flow(fault)));
        result.fixes.extend(fault.fixes.iter().filter(|fix| !fix.edits.is_empty()).map(|fix| self.fix(fix)));
        self.results.push(result);
    }

    fn diagnostic(&mut self, rule: Rule, outcome: &Outcome, diagnostic: &Diagnostic) {
        let fallback = [Label { span: outcome.span, text: String::new() }];
        let labels = if diagnostic.labels.is_empty() { &fallback } else { &diagnostic.labels[..] };
        let result = self.result(rule, &title(outcome), vec![advice(diagnostic)], labels.iter(), &diagnostic.message);
        self.results.push(result);
    }

    /// The first of `labels` is the main one. `identity` tells it from the check's other results of this rule, and
    /// holds no position, so that a service knows the result again after lines have moved.
    fn result<'l>(
        &mut self,
        rule: Rule,
        check: &str,
        mut lines: Vec<String>,
        labels: impl Iterator<Item = &'l Label>,
        identity: &str,
    ) -> Finding {
        lines[0] = format!("{check}: {}", lines[0]);
        let mut locations = labels.map(|label| location(self.sources, label.span, &label.text));
        let main = locations.next();
        let related = locations.enumerate().map(|(id, location)| location.numbered(id));
        let fingerprint = XxHash3_128::oneshot(format!("{check}\n{}\n{identity}", rule.id).as_bytes());
        let index = self.rules.iter().position(|known| known.id == rule.id).unwrap_or(self.rules.len());
        let result = Finding {
            rule_id: rule.id.clone(),
            rule_index: index,
            level: rule.level,
            message: message(lines),
            locations: Vec::from_iter(main),
            related_locations: related.collect(),
            partial_fingerprints: Fingerprints { own: format!("{fingerprint:032x}") },
            code_flows: Vec::new(),
            fixes: Vec::new(),
        };
        if index == self.rules.len() {
            self.rules.push(rule);
        }
        result
    }

    /// One thread, although the agents run side by side, because viewers show each thread as a path of its own.
    fn code_flow(&self, fault: &Fault) -> CodeFlow {
        let trace = Trace::of(fault);
        let steps = trace.steps().map(|(order, step)| {
            let deviates = order == fault.run.len() && fault.found.is_some()
                || fault.message.is_some() && trace.goes_wrong_at(order);
            let cycle = if order > fault.run.len() { "in the cycle: " } else { "" };
            let text = format!("{cycle}{} {}", step_in_words(step), step.remark());
            FlowStep {
                location: location(self.sources, step.event.span, text.trim_end()),
                nesting_level: step.depth(),
                execution_order: order,
                importance: if deviates { "essential" } else { "important" },
            }
        });
        let title = match fault.shortest {
            _ if !fault.cycle.is_empty() => "a run that ends in a cycle",
            true => "a shortest run",
            false => "a run, perhaps not the shortest",
        };
        CodeFlow { message: message([title]), thread_flows: [ThreadFlow { locations: steps.collect() }] }
    }

    fn fix(&self, fix: &Fix) -> Value {
        let mut edits = Vec::from_iter(&fix.edits);
        edits.sort_by_key(|edit| edit.span);
        let changes = edits.chunk_by(|one, next| one.span.file == next.span.file).map(|edits| {
            let replacements = edits.iter().map(|edit| {
                json!({"deletedRegion": region(self.sources, edit.span), "insertedContent": {"text": edit.text}})
            });
            let file = artifact(self.sources, edits[0].span.file);
            json!({"artifactLocation": file, "replacements": Vec::from_iter(replacements)})
        });
        json!({"description": message([&fix.description]), "artifactChanges": Vec::from_iter(changes)})
    }
}

fn title(outcome: &Outcome) -> String {
    subject(outcome.kind, &outcome.name, &outcome.binding)
}

/// Even in plain text, SARIF reads `{0}` as a placeholder and `[text](target)` as a link.
fn message(lines: impl IntoIterator<Item = impl AsRef<str>>) -> Message {
    let text = Vec::from_iter(lines.into_iter().map(|line| printable(line.as_ref()))).join("\n");
    let mut text = text.replace('{', "{{").replace('}', "}}");
    if text.contains("](") {
        text = text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]");
    }
    Message { text }
}
