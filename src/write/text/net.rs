//! The exploration of a net: its size first, and then the run to a deadlock or the pump.

use std::time::Duration;

use super::page::{Heading, Page};
use super::steps::Steps;
use super::{Text, effort};
use crate::model::PetriNet;
use crate::outcome::{Extent, Verdict};
use crate::source::Sources;
use crate::write::words::{counted, grouped, quoted_list};

/// What work that took `elapsed` found out about `net`.
pub fn net_text(net: &PetriNet, extent: &Extent, elapsed: Duration) -> Text {
    let no_sources = Sources::default();
    let mut page = Page::new(&no_sources);
    let mut headline = |heading, finding: &str| page.title(heading, &format!("net `{}`: {finding}", net.name));
    let mut searched = None;
    match extent {
        &Extent::Bounded { states, edges, max_place, max_marking, ref deadlock } => {
            let size = format!("{}, {}", counted(&states.into(), "marking"), counted(&edges.into(), "firing"));
            let ending = if deadlock.is_some() { "" } else { ", no deadlock" };
            headline(Heading::styled_as(Verdict::Pass, "bounded"), &(size + ending));
            let (in_place, in_marking) = (counted(&max_place.into(), "token"), grouped(max_marking));
            page.line(&format!("  at most {in_place} in a place, and {in_marking} in a marking"));
            deadlock.iter().for_each(|run| way_to_deadlock(&mut page, net, run));
            searched = Some(states);
        }
        Extent::Unbounded { prefix, pump, places } => {
            let places = quoted_list(places.iter().map(|&place| &net.places[place].name), "and");
            headline(Heading::fault("unbounded"), &format!("tokens can pile up without end in {places}"));
            if !prefix.is_empty() {
                firings(&mut page, net, "fire first", prefix);
            }
            firings(&mut page, net, "fire again and again", pump);
        }
        Extent::Unknown(limit) => {
            headline(Heading::verdict(Verdict::Inconclusive), "a limit cut the search short");
            page.title(Heading::LIMIT, limit);
        }
    }
    page.gap();
    let searched = searched.map_or_else(|| "the net".to_owned(), |states| counted(&states.into(), "state"));
    effort(&mut page, &searched, None, elapsed);
    Text(page.finish())
}

/// A deadlock that was met before a limit cut the search short.
pub(crate) fn early_deadlock_text(net: &PetriNet, run: Option<&[usize]>) -> Text {
    let no_sources = Sources::default();
    let mut page = Page::new(&no_sources);
    run.iter().for_each(|run| way_to_deadlock(&mut page, net, run));
    Text(page.finish())
}

fn way_to_deadlock(page: &mut Page, net: &PetriNet, run: &[usize]) {
    page.gap();
    page.title(Heading::fault("deadlock"), "the net can reach a marking that enables no transition");
    firings(page, net, "shortest run", run);
}

fn firings(page: &mut Page, net: &PetriNet, title: &str, run: &[usize]) {
    page.line(&format!("  {title}:{}", if run.is_empty() { " no step at all" } else { "" }));
    Steps::new(run.len()).write(page, false, |index| net.transitions[run[index]].name.clone());
}
