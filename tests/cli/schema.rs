//! The published schema describes what `check --format json` prints.

use boon::{Compiler, SchemaIndex, Schemas};
use plancheck::{Budget, Job, Settings};

use crate::*;

/// The published schema lets later versions add fields. This one does not, so that a new field cannot go undescribed.
fn closed(schema: &mut Value) {
    if let Some(fields) = schema.get("properties").and_then(Value::as_object) {
        assert_eq!(Vec::from_iter(fields.keys()), sorted(&schema["required"]), "every field is always there");
        schema["additionalProperties"] = false.into();
    }
    match schema {
        Value::Object(fields) => fields.values_mut().for_each(closed),
        Value::Array(items) => items.iter_mut().for_each(closed),
        _ => {}
    }
}

fn sorted(names: &Value) -> Vec<&str> {
    let mut names = Vec::from_iter(names.as_array().unwrap().iter().map(|name| name.as_str().unwrap()));
    names.sort_unstable();
    names
}

fn schema() -> (Schemas, SchemaIndex) {
    let mut schema: Value = serde_json::from_str(include_str!("../../docs/report.schema.json")).unwrap();
    closed(&mut schema);
    let (mut schemas, mut compiler) = (Schemas::new(), Compiler::new());
    compiler.add_resource("report.schema.json", schema).unwrap();
    let index = compiler.compile("report.schema.json", &mut schemas).unwrap();
    (schemas, index)
}

#[track_caller]
fn is_valid((schemas, index): &(Schemas, SchemaIndex), json: &str) {
    if let Err(error) = schemas.validate(&serde_json::from_str(json).unwrap(), *index) {
        panic!("{error:#}\n{json}");
    }
}

#[test]
fn every_verdict_under_every_kind_of_search_is_valid() {
    let (schema, design) = (schema(), failing() + BROKEN_PROTOCOL + ENDLESS_GROWTH);
    for flags in ["", "--first-fault", "--counts never", "--engine stream --loops once", "--no-prune"] {
        is_valid(&schema, &check(&design, &format!("--format json --bound 3 {flags}")).stdout);
    }
    is_valid(&schema, &check(&failing(), "--format json").stdout);
}

#[test]
fn the_reports_of_systems_processes_and_properties_are_valid() {
    let properties = "property Ships of Order { possible completed Ship }
        property Never of Order { possible terminated Ship }  property Wrong of Order { possible started Sail }";
    let (schema, design) = (schema(), [subjects::CALL, subjects::CLOCK, subjects::ORDER, properties].concat());
    for flags in ["", "--buffer 1 --fair", "--first-fault", "--max-states 2"] {
        is_valid(&schema, &check(&design, &format!("--format json {flags}")).stdout);
    }
}

#[test]
fn the_reports_of_purposes_are_valid() {
    is_valid(&schema(), &check(&[purposes::KENNEL, purposes::PURPOSES].concat(), "--format json").stdout);
}

#[test]
fn the_reports_of_relational_models_and_records_are_valid() {
    let report = Job::text("model.als", alloy::STEPS).run().unwrap();
    is_valid(&schema(), &report.json());
    is_valid(&schema(), &alloy::recorded(alloy::STEPS, r#"{"sigs": {"Step": ["s"]}}"#, "--format json").stdout);
}

#[test]
fn the_reports_of_known_designs_are_valid() {
    let schema = schema();
    let mut settings = Settings::default();
    settings.bound = Some(3);
    for case in include_str!("../cases/conformance.jsonl").lines().step_by(7) {
        let case: Value = serde_json::from_str(case).unwrap();
        let job = Job::text("design.mas", case["design"].as_str().unwrap()).settings(settings.clone()).threads(1);
        if let Ok(mut report) = job.run() {
            job.suggest_fixes(&mut report, Budget(20_000));
            is_valid(&schema, &report.json());
        }
    }
}

#[test]
fn a_count_that_is_a_number_is_not_valid() {
    let (schemas, index) = schema();
    let json = check(&passing(), "--format json").stdout.replace("\"passing\": \"1\"", "\"passing\": 1");
    assert!(schemas.validate(&serde_json::from_str(&json).unwrap(), index).is_err());
}
