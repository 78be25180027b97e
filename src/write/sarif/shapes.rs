//! The parts of a SARIF log that grow with the report. As trees of JSON values they would take 20 times their text.

use serde::Serialize;
use serde_json::Value;

use super::places::Location;

#[derive(Serialize)]
pub(super) struct Document {
    #[serde(rename = "$schema")]
    pub schema: &'static str,
    pub runs: [Run; 1],
    pub version: &'static str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Run {
    pub column_kind: &'static str,
    pub invocations: [Invocation; 1],
    pub newline_sequences: [&'static str; 3],
    pub results: Vec<Finding>,
    pub tool: Value,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Invocation {
    pub execution_successful: bool,
    pub tool_execution_notifications: Vec<Notification>,
}

#[derive(Serialize)]
pub(super) struct Notification {
    pub level: &'static str,
    pub locations: Vec<Location>,
    pub message: Message,
}

/// What the standard calls a result.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Finding {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub code_flows: Vec<CodeFlow>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fixes: Vec<Value>,
    pub level: &'static str,
    pub locations: Vec<Location>,
    pub message: Message,
    pub partial_fingerprints: Fingerprints,
    pub related_locations: Vec<Location>,
    pub rule_id: String,
    pub rule_index: usize,
}

#[derive(Serialize)]
pub(super) struct Fingerprints {
    #[serde(rename = "plancheck/v1")]
    pub own: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct CodeFlow {
    pub message: Message,
    pub thread_flows: [ThreadFlow; 1],
}

#[derive(Serialize)]
pub(super) struct ThreadFlow {
    pub locations: Vec<FlowStep>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct FlowStep {
    pub execution_order: usize,
    pub importance: &'static str,
    pub location: Location,
    pub nesting_level: usize,
}

#[derive(Serialize)]
pub(super) struct Message {
    pub text: String,
}
