//! SARIF, JUnit, and reports that go to files.

use roxmltree::Document;
use serde_json::json;

use crate::*;

fn sarif_run(run: &Run) -> Value {
    serde_json::from_str::<Value>(&run.stdout).unwrap()["runs"][0].take()
}

fn every_verdict() -> String {
    failing() + BROKEN_PROTOCOL + ENDLESS_GROWTH + "protocol Opening { Buyer -> Seller: Order }"
}

#[test]
fn a_sarif_result_has_the_faults_place_and_its_run_as_a_code_flow() {
    let run = Project::new(&[("my shop/a#1.mas", &failing())]).run("check . --format sarif");
    assert_eq!(run.status, 1);
    let sarif = sarif_run(&run);
    let result = &sarif["results"][0];
    assert_eq!([&result["ruleId"], &result["level"]], ["wrong_order", "error"]);
    assert_eq!(sarif["tool"]["driver"]["rules"][0]["id"], "wrong_order");
    let place = &result["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "my%20shop/a%231.mas");
    assert_eq!(place["region"], json!({"startLine": 3, "startColumn": 51, "endLine": 3, "endColumn": 56}));
    let steps = result["codeFlows"][0]["threadFlows"][0]["locations"].as_array().unwrap();
    let steps = Vec::from_iter(steps.iter().map(|step| &step["location"]["message"]["text"]));
    assert_eq!(steps, ["Buyer -> Seller: Order at the start", "Seller -> Buyer: Goods by plan Sell"]);
}

#[test]
fn sarif_is_empty_only_if_nothing_is_the_matter() {
    assert_eq!(sarif_run(&check(&passing(), "--format sarif"))["results"], json!([]));
    let sarif = sarif_run(&check(&every_verdict(), "--format sarif --bound 3"));
    let rules = Vec::from_iter(sarif["results"].as_array().unwrap().iter().map(|result| &result["ruleId"]));
    assert_eq!(rules, ["wrong_order", "input_error", "limit"]);
    assert_eq!(sarif["invocations"][0]["executionSuccessful"], false);
}

#[test]
fn a_fingerprint_survives_moved_lines() {
    let fingerprint =
        |text: &str| sarif_run(&check(text, "--format sarif"))["results"][0]["partialFingerprints"].take();
    assert!(fingerprint(&failing()).is_object());
    assert_eq!(fingerprint(&failing()), fingerprint(&format!("\n\n{}", failing())));
}

#[test]
fn junit_has_a_case_for_each_check_and_only_a_pass_is_green() {
    let run = check(&every_verdict(), "--format junit --bound 3");
    let xml = Document::parse(&run.stdout).unwrap();
    let totals = ["tests", "failures", "errors"].map(|key| xml.root_element().attribute(key).unwrap());
    assert_eq!(totals, ["4", "1", "2"]);
    let results =
        xml.descendants().filter(|it| it.has_tag_name("testcase")).map(|it| it.first_element_child().unwrap());
    let results = Vec::from_iter(results);
    let kinds = Vec::from_iter(results.iter().map(|it| (it.tag_name().name(), it.attribute("type").unwrap_or(""))));
    assert_eq!(kinds, [("failure", "fail"), ("error", "error"), ("error", "inconclusive"), ("system-out", "")]);
    assert!(results[0].text().unwrap().contains("> 2. Seller -> Buyer: Goods"));
    assert!(results[1].text().unwrap().contains("did you mean `Seller`?"));
}

#[test]
fn one_run_writes_several_reports_and_nothing_else() {
    let project = Project::new(&[("design.mas", &failing()), ("out/r.json", "old")]);
    let run = project.run("check design.mas -o out/r.json -o out/r.sarif.json --output out/r.XML -o out/r.txt");
    assert_eq!(run.status, 1);
    let read = |name| fs::read_to_string(project.0.path().join("out").join(name)).unwrap();
    assert_eq!(read("r.txt"), run.stdout);
    assert!(read("r.json").contains("\"format\": 1") && read("r.sarif.json").contains("\"version\": \"2.1.0\""));
    assert!(read("r.XML").starts_with("<?xml"));
    assert_eq!(fs::read_dir(project.0.path().join("out")).unwrap().count(), 4);
}

#[test]
fn an_output_that_cannot_be_written_is_refused_before_the_check() {
    let project = Project::new(&[("design.mas", &passing()), ("folder.json/file", "")]);
    project.run("check design.mas -o first.json -o report.pdf").is_refused_with(".sarif (sarif)");
    project.run("check design.mas -o design.mas").is_refused_with("which kind of report");
    project.run("check design.mas -o absent/report.json").is_refused_with("make the folder absent first");
    project.run("check design.mas -o folder.json").is_refused_with("cannot write folder.json");
    assert!(!project.0.path().join("first.json").exists());
}

#[cfg(unix)]
#[test]
fn links_and_permissions_are_respected() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let project = Project::new(&[("design.mas", &passing()), ("kept.json", ""), ("locked.json", "")]);
    let path = |name: &str| project.0.path().join(name);
    let mode = |name| path(name).metadata().unwrap().permissions().mode() & 0o777;
    fs::set_permissions(path("kept.json"), fs::Permissions::from_mode(0o640)).unwrap();
    fs::set_permissions(path("locked.json"), fs::Permissions::from_mode(0o444)).unwrap();
    symlink("design.mas", path("input.json")).unwrap();
    symlink("kept.json", path("link.json")).unwrap();

    project.run("check design.mas -o input.json").is_refused_with("the design's own file design.mas");
    project.run("check design.mas -o locked.json").is_refused_with("read-only");
    assert_eq!(project.run("check design.mas -o link.json -o new.json").status, 0);
    assert!(path("link.json").is_symlink() && fs::read_to_string(path("kept.json")).unwrap().contains("pass"));
    assert_eq!((mode("kept.json"), mode("new.json")), (0o640, mode("design.mas")));
}
