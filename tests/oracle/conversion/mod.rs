//! What `convert` writes means what its source does. `CONVERT_SEEDS=500` tries so many random designs.

mod diagrams;
mod mas;
mod nets;

use plancheck::job::Target;
use plancheck::{Job, Settings};
use serde_json::Value;

use crate::designs::{crowd, random};

/// Random designs, of which every third has instances and variables. Each calls its first reference `Main`.
fn designs(usual: u64) -> impl Iterator<Item = String> {
    let design = |seed: u64| if seed.is_multiple_of(3) { crowd::design(seed / 3) } else { random::design(seed).0 };
    crate::seeds("CONVERT_SEEDS", usual).map(design)
}

/// A design may grow without bound, and a low one keeps its check short.
fn job(design: &str) -> Job {
    let mut settings = Settings::default();
    settings.bound = Some(3);
    Job::text("design.mas", design).settings(settings).threads(1)
}

#[track_caller]
fn converted(path: &str, text: &str, target: Target) -> String {
    Job::text(path, text).threads(1).convert(target).unwrap_or_else(|bad| panic!("{bad}\n{text}")).text
}

/// The checks of the JSON report, without what depends on where things are written, as the lists in warnings do.
fn answers(job: &Job) -> Vec<Value> {
    fn strip(value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(strip),
            Value::Object(fields) => {
                fields.retain(|key, _| {
                    !["file", "line", "column", "places", "help", "stats", "warnings"].contains(&&**key)
                });
                fields.values_mut().for_each(strip);
            }
            _ => {}
        }
    }
    let mut report: Value = serde_json::from_str(&job.run().unwrap_or_else(|bad| panic!("{bad}")).json()).unwrap();
    strip(&mut report);
    serde_json::from_value(report["checks"].take()).unwrap()
}
