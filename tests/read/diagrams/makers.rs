//! Compares the messages that are read with those that PlantUML and Mermaid themselves parse.
//!
//! The programs in `makers/` print theirs. docs/diagrams.md has the commands.

use std::collections::BTreeMap;

use plancheck::model::{Entry, leaves};
use plancheck::read;
use serde::Deserialize;

use crate::show;

/// The names of the sender, those of the receiver, and the label with its markup.
type Message = (Vec<String>, Vec<String>, String);

#[derive(Deserialize)]
struct Parsed {
    file: String,
    refused: bool,
    diagrams: Vec<Vec<Message>>,
}

#[test]
#[ignore = "needs PlantUML or Mermaid"]
fn the_messages_are_those_that_the_makers_parse() {
    let list = std::fs::read_to_string(std::env::var("PARSED").expect("PARSED names the makers' output")).unwrap();
    let mut counts = BTreeMap::<&str, (usize, usize)>::new();
    for parsed in list.lines().map(|line| serde_json::from_str::<Parsed>(line).unwrap()) {
        let (result, detail) = compare(&parsed);
        let (files, messages) = counts.entry(result).or_default();
        (*files, *messages) = (*files + 1, *messages + parsed.diagrams.concat().len());
        if !detail.is_empty() {
            println!("{result}: {}: {detail}", parsed.file);
        }
    }
    println!("files and messages: {counts:?}");
    assert!(counts.contains_key("same") && !counts.contains_key("different"));
}

fn compare(parsed: &Parsed) -> (&'static str, String) {
    let input = read::files(&[&parsed.file]).unwrap_or_else(|bad| panic!("{bad}"));
    match (show::reference_errors(&input).first(), parsed.refused) {
        (Some(_), true) => return ("both refuse", String::new()),
        (Some(error), false) if parsed.diagrams.is_empty() => return ("another kind, refused", error.clone()),
        (Some(error), false) => return ("only plancheck refuses", error.clone()),
        (None, true) => return ("only the maker refuses", format!("{} read", input.design.references.len())),
        (None, false) => {}
    }
    let names = &input.design.names;
    let arrows = input.design.references.iter().flat_map(|it| leaves(&it.body));
    let ours = Vec::from_iter(arrows.filter_map(|(entry, _)| match *entry {
        Entry::Arrow { from, to, name } => Some([from.name, to.name, name].map(|it| &names[it])),
        _ => None,
    }));
    let theirs = parsed.diagrams.concat();
    // A loop with a `break` has some of its steps twice, and in another order.
    let agree = if input.sources.texts().any(|text| text.contains("break") && text.contains("loop")) {
        theirs.iter().all(|it| ours.iter().any(|our| is_same(our, it)))
            && ours.iter().all(|our| theirs.iter().any(|it| is_same(our, it)))
    } else {
        ours.len() == theirs.len() && ours.iter().zip(&theirs).all(|(our, it)| is_same(our, it))
    };
    match agree {
        true if theirs.is_empty() => ("no messages", String::new()),
        true => ("same", String::new()),
        false => {
            let first = ours.iter().zip(&theirs).find(|(our, it)| !is_same(our, it));
            ("different", format!("{} against {} messages; {first:?}", ours.len(), theirs.len()))
        }
    }
}

fn is_same([from, to, name]: &[&str; 3], (senders, receivers, label): &Message) -> bool {
    let before_bracket = label.split('(').next().unwrap();
    let name = if *name == "unlabelled" { "" } else { name };
    senders.iter().any(|it| shows(it, from))
        && receivers.iter().any(|it| shows(it, to))
        && (shows(before_bracket, name) || shows(label, name))
}

/// The letters and digits are the same, or where there is markup, some may be left out.
fn shows(written: &str, name: &str) -> bool {
    let letters = |text: &str| Vec::from_iter(text.to_lowercase().chars().filter(|it| it.is_alphanumeric()));
    let mut rest = letters(written).into_iter();
    match written.contains(['<', '[', '&', '\\', '%']) {
        true => letters(name).iter().all(|letter| !letter.is_ascii() || rest.any(|it| it == *letter)),
        false => letters(written) == letters(name),
    }
}
