//! The report as JUnit XML: a suite for each file that declares checks, and a case for each check.

use std::collections::BTreeMap;
use std::io;
use std::time::Duration;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};
use quick_xml::writer::ElementWriter;

use super::phrases::{finding, subject};
use super::text::check_text;
use super::words::{printable, verdict_name};
use crate::outcome::{Outcome, Verdict};
use crate::source::Sources;

type Xml = Writer<Vec<u8>>;

/// The outcomes of work that took `elapsed`, as one XML document that ends in a line break.
pub fn junit(sources: &Sources, outcomes: &[Outcome], elapsed: Duration) -> String {
    let mut xml = Writer::new_with_indent(Vec::new(), ' ', 2);
    document(&mut xml, sources, outcomes, elapsed).expect("writing to memory does not fail");
    String::from_utf8(xml.into_inner()).expect("only strings were written") + "\n"
}

fn document(xml: &mut Xml, sources: &Sources, outcomes: &[Outcome], elapsed: Duration) -> io::Result<()> {
    let mut suites = BTreeMap::<_, Vec<_>>::new();
    outcomes.iter().for_each(|outcome| suites.entry(outcome.span.file).or_default().push(outcome));
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    group(xml, "testsuites", "plancheck", &Vec::from_iter(outcomes), elapsed).write_inner_content(|xml| {
        suites.iter().try_for_each(|(&file, outcomes)| {
            let elapsed = outcomes.iter().map(|outcome| outcome.stats.elapsed).sum();
            group(xml, "testsuite", sources.path(file), outcomes, elapsed)
                .write_inner_content(|xml| outcomes.iter().try_for_each(|outcome| case(xml, sources, outcome)))
                .map(drop)
        })
    })?;
    Ok(())
}

fn group<'a>(
    xml: &'a mut Xml,
    tag: &'a str,
    name: &str,
    outcomes: &[&Outcome],
    elapsed: Duration,
) -> ElementWriter<'a, Vec<u8>> {
    let tally = |tag| outcomes.iter().filter(|outcome| result_tag(outcome.verdict()) == Some(tag)).count().to_string();
    let (tests, time) = (outcomes.len().to_string(), seconds(elapsed));
    let (failures, errors) = (tally("failure"), tally("error"));
    element(
        xml,
        tag,
        &[("name", name), ("tests", &tests), ("failures", &failures), ("errors", &errors), ("time", &time)],
    )
}

fn case(xml: &mut Xml, sources: &Sources, outcome: &Outcome) -> io::Result<()> {
    let at = sources.locate(outcome.span);
    let name = subject(outcome.kind, &outcome.name, &outcome.binding);
    let (line, time) = (at.line.to_string(), seconds(outcome.stats.elapsed));
    let attributes = [("name", &name[..]), ("classname", at.file), ("file", at.file), ("line", &line), ("time", &time)];
    element(xml, "testcase", &attributes).write_inner_content(|xml| {
        let verdict = outcome.verdict();
        let result = match result_tag(verdict) {
            Some(tag) => element(xml, tag, &[("type", verdict_name(verdict)), ("message", &finding(outcome))]),
            None => element(xml, "system-out", &[]),
        };
        let details = allowed_in_xml(check_text(sources, outcome).to_string().trim_end());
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
