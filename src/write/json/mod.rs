//! The JSON reports. These types are the wire format, kept apart from [`Outcome`] so that either can change alone.
//!
//! Every field is always there and has one type, or is `null`.

mod analysis;
mod fault;
mod fix;
mod net;
mod purpose;
mod replay;
mod runs;
mod simulation;
mod stats;

use std::borrow::Cow;

use serde::{Serialize, Serializer};

use super::phrases::allowance;
use super::words::{is_unprintable, verdict_name};
use crate::outcome::{self, Count, CoverageUnit, FaultKind, Outcome, Overall, Warning};
use crate::read;
use crate::source::{Diagnostic, Sources, Span};
use analysis::AnalysisFields;
use fault::{Fault, Pair, Step, strings};
pub use net::net_json;
pub(crate) use purpose::seeds_json;
use purpose::{PurposeFields, PurposeStats};
pub(crate) use replay::replay_json;
pub use runs::run_line;
pub use simulation::simulation_json;
pub use stats::stats_json;

/// Raised when a field changes its meaning or goes away. New fields do not raise it.
const FORMAT: u32 = 1;

/// The outcomes and the readers' notes as one JSON document, ending in a line break.
pub fn json(sources: &Sources, outcomes: &[Outcome], notes: &[Diagnostic]) -> String {
    whole_json(sources, outcomes, &Overall::default(), notes)
}

pub(crate) fn whole_json(sources: &Sources, outcomes: &[Outcome], overall: &Overall, notes: &[Diagnostic]) -> String {
    let checks = outcomes.iter().map(|outcome| Check::new(sources, outcome)).collect();
    pretty(&Whole {
        document: Document { format: FORMAT, checks, notes: Message::all(sources, notes) },
        warnings: Kinded::warnings(sources, &overall.warnings).collect(),
        faults: Kinded::warnings(sources, &overall.denied).collect(),
        suggestions: Suggestion::all(sources, &overall.suggestions),
    })
}

/// The envelope of every report that has an entry for each check.
fn of_checks(sources: &Sources, checks: Vec<impl Serialize>, notes: &[Diagnostic]) -> String {
    pretty(&Document { format: FORMAT, checks, notes: Message::all(sources, notes) })
}

pub(super) fn pretty(document: &impl Serialize) -> String {
    escape_unprintable(serde_json::to_string_pretty(document).expect("every key is a string")) + "\n"
}

/// JSON demands escapes only below U+0020, but a terminal obeys more characters than those.
pub(super) fn escape_unprintable(json: String) -> String {
    let needs_escape = |character| character != '\n' && is_unprintable(character);
    if !json.contains(needs_escape) {
        return json;
    }
    let mut escaped = String::with_capacity(json.len());
    for character in json.chars() {
        if needs_escape(character) {
            escaped += &format!("\\u{:04x}", u32::from(character));
        } else {
            escaped.push(character);
        }
    }
    escaped
}

#[derive(Serialize)]
struct Document<'a, C> {
    format: u32,
    checks: Vec<C>,
    notes: Vec<Message<'a>>,
}

#[derive(Serialize)]
struct Whole<'a> {
    #[serde(flatten)]
    document: Document<'a, Check<'a>>,
    warnings: Vec<Kinded<'a, &'static str>>,
    faults: Vec<Kinded<'a, &'static str>>,
    suggestions: Vec<Suggestion<'a>>,
}

#[derive(Serialize)]
struct Suggestion<'a> {
    declaration: &'a str,
    reason: &'a str,
    #[serde(flatten)]
    place: Place<'a>,
}

impl<'a> Suggestion<'a> {
    fn all(sources: &'a Sources, suggestions: &'a [read::Suggestion]) -> Vec<Self> {
        let place = |span| Place::new(sources, span);
        suggestions
            .iter()
            .map(|it| Self { declaration: &it.declaration, reason: &it.reason, place: place(it.span) })
            .collect()
    }
}

#[derive(Serialize)]
struct Check<'a> {
    name: &'a str,
    kind: &'static str,
    verdict: &'static str,
    passing: Option<String>,
    failing: Option<String>,
    by_kind: Option<ByKind<'a>>,
    faults: Vec<Fault<'a>>,
    witness: Option<Vec<String>>,
    witness_steps: Option<Vec<Step<'a>>>,
    #[serde(flatten)]
    premises: Premises<'a>,
    coverage: Option<Coverage<'a>>,
    entries: &'a [String],
    repeated: bool,
    assumptions: Vec<Message<'a>>,
    warnings: Vec<Kinded<'a, &'static str>>,
    stats: Stats,
    partial: bool,
    counts_omitted: Option<&'a str>,
    limit: Option<Message<'a>>,
    errors: Vec<Message<'a>>,
    binding: Vec<Role<'a>>,
    #[serde(flatten)]
    place: Place<'a>,
    allowed: Vec<Fault<'a>>,
    #[serde(flatten)]
    purpose: PurposeFields<'a>,
    #[serde(flatten)]
    analysis: AnalysisFields<'a>,
}

impl<'a> Check<'a> {
    fn new(sources: &'a Sources, outcome: &'a Outcome) -> Self {
        let counts = outcome.counts.as_ref();
        let obstacle = outcome.errors.first().or(outcome.limit.as_ref()).or(outcome.uncounted.as_ref());
        let never_counted =
            (!outcome.kind.is_conformance()).then_some("runs are counted only for protocols and scenarios");
        let (stats, premises) = (outcome.stats, outcome.premises.as_ref());
        let denied = outcome.denied.iter().map(|it| Fault::of_denied(sources, it, outcome.span));
        let allowed = outcome.allowed.iter().map(|it| Kinded {
            kind: it.kind.name(),
            message: Message {
                message: allowance(outcome.kind, it).message.into(),
                help: None,
                labels: vec![Label { text: "", place: Place::new(sources, it.span) }],
            },
        });
        Self {
            name: &outcome.name,
            kind: outcome.kind.name(),
            verdict: verdict_name(outcome.verdict()),
            passing: counts.map(|counts| counts.passing.to_string()),
            failing: counts.map(|counts| counts.failing().to_string()),
            by_kind: counts.map(|counts| ByKind(&counts.by_kind)),
            faults: outcome.faults.iter().map(|fault| Fault::new(sources, fault)).chain(denied).collect(),
            allowed: outcome.allowed.iter().map(|fault| Fault::new(sources, fault)).collect(),
            witness: outcome.witness.as_deref().map(strings),
            witness_steps: outcome.witness.as_ref().map(|run| Step::all(sources, run)),
            premises: Premises::new(premises),
            coverage: outcome.coverage.as_ref().map(|coverage| Coverage::new(sources, coverage)),
            entries: &outcome.entries,
            repeated: outcome.repeated,
            assumptions: Message::all(sources, &outcome.assumptions),
            warnings: allowed.chain(Kinded::warnings(sources, &outcome.warnings)).collect(),
            stats: Stats {
                states: stats.states,
                edges: stats.edges,
                tokens: stats.tokens,
                seconds: stats.elapsed.as_secs_f64(),
                purpose: outcome.pursuit.as_ref().map(PurposeStats::new).unwrap_or_default(),
                variables: outcome.analysis.as_ref().map(|it| it.variables),
                clauses: outcome.analysis.as_ref().map(|it| it.clauses),
            },
            partial: outcome.is_partial(),
            counts_omitted: obstacle
                .filter(|_| counts.is_none())
                .map(|obstacle| obstacle.message.as_str())
                .or(never_counted),
            limit: outcome.limit.as_ref().map(|limit| Message::new(sources, limit)),
            errors: Message::all(sources, &outcome.errors),
            binding: Role::all(&outcome.binding),
            place: Place::new(sources, outcome.span),
            purpose: outcome.pursuit.as_ref().map(|pursuit| PurposeFields::new(sources, pursuit)).unwrap_or_default(),
            analysis: AnalysisFields::new(outcome.analysis.as_ref()),
        }
    }
}

#[derive(Serialize)]
struct Premises<'a> {
    subject: Option<&'a str>,
    constants: Vec<Pair<'a>>,
    buffer: Option<u64>,
    fair: Option<bool>,
}

impl<'a> Premises<'a> {
    fn new(premises: Option<&'a outcome::Premises>) -> Self {
        Self {
            subject: premises.map(|it| it.subject.as_str()),
            constants: premises.map_or_else(Vec::new, |it| Pair::all(&it.constants)),
            buffer: premises.and_then(|it| it.buffer),
            fair: premises.and_then(|it| it.fair),
        }
    }
}

struct ByKind<'a>(&'a [Count; FaultKind::ALL.len()]);

impl Serialize for ByKind<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(FaultKind::ALL.iter().zip(self.0).map(|(kind, count)| (kind.name(), count.to_string())))
    }
}

#[derive(Serialize)]
struct Stats {
    states: u64,
    edges: u64,
    tokens: Option<u128>,
    seconds: f64,
    #[serde(flatten)]
    purpose: PurposeStats,
    variables: Option<usize>,
    clauses: Option<usize>,
}

#[derive(Serialize)]
struct Role<'a> {
    role: &'a str,
    agent: &'a str,
}

impl<'a> Role<'a> {
    pub fn all(binding: &'a [(String, String)]) -> Vec<Self> {
        binding.iter().map(|(role, agent)| Role { role, agent }).collect()
    }
}

#[derive(Serialize)]
struct Coverage<'a> {
    flows: Option<usize>,
    covered: usize,
    regions: Option<usize>,
    uncovered: Vec<Uncovered<'a>>,
}

impl<'a> Coverage<'a> {
    fn new(sources: &'a Sources, coverage: &'a outcome::Coverage) -> Self {
        let total_in = |unit| (coverage.unit == unit).then_some(coverage.total);
        let uncovered = coverage.uncovered.iter();
        Self {
            flows: total_in(CoverageUnit::Flows),
            covered: coverage.total - uncovered.len(),
            regions: total_in(CoverageUnit::Regions),
            uncovered: uncovered
                .map(|it| Uncovered { tokens: &it.tokens, place: Place::new(sources, it.span) })
                .collect(),
        }
    }
}

#[derive(Serialize)]
struct Uncovered<'a> {
    tokens: &'a [String],
    #[serde(flatten)]
    place: Place<'a>,
}

#[derive(Serialize)]
struct Kinded<'a, K> {
    kind: K,
    #[serde(flatten)]
    message: Message<'a>,
}

impl<'a, K> Kinded<'a, K> {
    fn new(sources: &'a Sources, kind: K, diagnostic: &'a Diagnostic) -> Self {
        Self { kind, message: Message::new(sources, diagnostic) }
    }
}

impl<'a> Kinded<'a, &'static str> {
    fn warnings(sources: &'a Sources, warnings: &'a [Warning]) -> impl Iterator<Item = Self> {
        warnings.iter().map(|it| Self::new(sources, it.kind.name(), &it.diagnostic))
    }
}

#[derive(Serialize)]
struct Message<'a> {
    message: Cow<'a, str>,
    help: Option<&'a str>,
    labels: Vec<Label<'a>>,
}

impl<'a> Message<'a> {
    fn new(sources: &'a Sources, diagnostic: &'a Diagnostic) -> Self {
        let labels = diagnostic.labels.iter().map(|it| Label { text: &it.text, place: Place::new(sources, it.span) });
        Self { message: diagnostic.message.as_str().into(), help: diagnostic.help.as_deref(), labels: labels.collect() }
    }

    pub fn all(sources: &'a Sources, diagnostics: &'a [Diagnostic]) -> Vec<Self> {
        diagnostics.iter().map(|diagnostic| Self::new(sources, diagnostic)).collect()
    }
}

#[derive(Serialize)]
struct Label<'a> {
    text: &'a str,
    #[serde(flatten)]
    place: Place<'a>,
}

#[derive(Serialize)]
struct Place<'a> {
    file: &'a str,
    line: usize,
    column: usize,
}

impl<'a> Place<'a> {
    fn new(sources: &'a Sources, span: Span) -> Self {
        let location = sources.locate(span);
        Self { file: location.file, line: location.line, column: location.column }
    }
}
