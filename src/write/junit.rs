//! The report as JUnit XML: a suite for each file that declares checks, and a case for each check.

use std::collections::BTreeMap;
use std::io;
use std::time::Duration;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};
use quick_xml::writer::ElementWriter;

use super::phrases::{WHOLE_DESIGN, finding, overall_finding, subject};
use super::text::{Text, check_text, overall_text};
use super::words::{printable, verdict_name};
use crate::outcome::{Outcome, Overall, Verdict};
use crate::source::{Sources, Span};

pub(super) type Xml = Writer<Vec<u8>>;

struct Case {
    name: String,
    span: Span,
    elapsed: Duration,
    verdict: Verdict,
    finding: String,
    details: Text,
}

/// The outcomes of work that took `elapsed`, as one XML document that ends in a line break.
pub fn junit(sources: &Sources, outcomes: &[Outcome], elapsed: Duration) -> String {
    whole_junit(sources, outcomes, &Overall::default(), elapsed)
}

/// The design as a whole is a case too, if anything is found of it.
pub(crate) fn whole_junit(sources: &Sources, outcomes: &[Outcome], overall: &Overall, elapsed: Duration) -> String {
    let of_check = |outcome: &Outcome| Case {
        name: subject(outcome.kind, &outcome.name, &outcome.binding),
        span: outcome.span,
        elapsed: outcome.stats.elapsed,
        verdict: outcome.verdict(),
        finding: finding(outcome),
        details: check_text(sources, outcome),
    };
    let first = overall.denied.iter().chain(&overall.warnings).find_map(|warning| warning.diagnostic.span());
    let whole = first.map(|span| Case {
        name: WHOLE_DESIGN.to_owned(),
        span,
        elapsed: Duration::ZERO,
        verdict: overall.verdict(),
        finding: overall_finding(overall),
        details: overall_text(sources, overall),
    });
    let cases = Vec::from_iter(outcomes.iter().map(of_check).chain(whole));
    let mut xml = Writer::new_with_indent(Vec::new(), ' ', 2);
    document(&mut xml, sources, &cases, elapsed).expect("writing to memory does not fail");
    String::from_utf8(xml.into_inner()).expect("only strings were written") + "\n"
}

fn document(xml: &mut Xml, sources: &Sources, cases: &[Case], elapsed: Duration) -> io::Result<()> {
    let mut suites = BTreeMap::<_, Vec<_>>::new();
    cases.iter().for_each(|case| suites.entry(case.span.file).or_default().push(case));
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    group(xml, "testsuites", "plancheck", &Vec::from_iter(cases), elapsed).write_inner_content(|xml| {
        suites.iter().try_for_each(|(&file, cases)| {
            let elapsed = cases.iter().map(|case| case.elapsed).sum();
            group(xml, "testsuite", sources.path(file), cases, elapsed)
                .write_inner_content(|xml| cases.iter().try_for_each(|case| write_case(xml, sources, case)))
                .map(drop)
        })
    })?;
    Ok(())
}

fn group<'a>(
    xml: &'a mut Xml,
    tag: &'a str,
    name: &str,
    cases: &[&Case],
    elapsed: Duration,
) -> ElementWriter<'a, Vec<u8>> {
    let tally = |tag| cases.iter().filter(|case| result_tag(case.verdict) == Some(tag)).count().to_string();
    let (tests, time) = (cases.len().to_string(), seconds(elapsed));
    let (failures, errors) = (tally("failure"), tally("error"));
    element(
        xml,
        tag,
        &[("name", name), ("tests", &tests), ("failures", &failures), ("errors", &errors), ("time", &time)],
    )
}

fn write_case(xml: &mut Xml, sources: &Sources, case: &Case) -> io::Result<()> {
    let at = sources.locate(case.span);
    let (line, time) = (at.line.to_string(), seconds(case.elapsed));
    let attributes =
        [("name", &case.name[..]), ("classname", at.file), ("file", at.file), ("line", &line), ("time", &time)];
    element(xml, "testcase", &attributes).write_inner_content(|xml| {
        let verdict = case.verdict;
        let result = match result_tag(verdict) {
            Some(tag) => element(xml, tag, &[("type", verdict_name(verdict)), ("message", &case.finding)]),
            None => element(xml, "system-out", &[]),
        };
        let details = allowed_in_xml(case.details.to_string().trim_end());
        result.write_text_content(BytesText::new(&details)).map(drop)
    })?;
    Ok(())
}

/// An inconclusive check is not `skipped`, because CI services show a run with skipped tests as green.
fn result_tag(verdict: Verdict) -> Option<&'static str> {
    match verdict {
        Verdict::Pass => None,
        Verdict::Fail => Some("failure"),
        Verdict::Inconclusive | Verdict::Error => Some("error"),
    }
}

fn element<'a>(xml: &'a mut Xml, tag: &'a str, attributes: &[(&str, &str)]) -> ElementWriter<'a, Vec<u8>> {
    attributes.iter().fold(xml.create_element(tag), |element, &(key, value)| {
        element.with_attribute((key, allowed_in_xml(&printable(value)).as_str()))
    })
}

/// Of the printable characters, XML forbids these two, even as references.
fn allowed_in_xml(text: &str) -> String {
    text.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

fn seconds(time: Duration) -> String {
    format!("{:.3}", time.as_secs_f64())
}
