//! Place/transition nets in PNML, in the standard form and in PIPE's.
//!
//! Whatever would change which markings are reachable, and has no place in a [`PetriNet`], is refused by name.
//! Only priorities and delays are ignored, with a note.

mod arcs;
mod element;
mod nodes;
mod outline;
mod units;

use std::path::Path;

use super::decode::{self, BadBytes};
use super::errors::Errors;
use super::format::Format;
use super::{BadInput, disk, xml};
use crate::model::PetriNet;
use crate::source::{Diagnostic, FileId, Sources};
use element::Element;
use nodes::Ids;
use outline::Outline;

/// A net, and the file that it was read from.
#[derive(Debug)]
pub struct NetInput {
    /// The text that the notes point into.
    pub sources: Sources,
    /// The net, with its pages flattened and its parallel arcs summed.
    pub net: PetriNet,
    /// What the reader assumed or skipped.
    pub notes: Vec<Diagnostic>,
}

/// Reads a PNML file. It may have any extension but a design's, so that `.xml` files and pipes can be read.
pub fn net(path: impl AsRef<Path>) -> Result<NetInput, BadInput> {
    let path = path.as_ref();
    let bytes = disk::read(path).map_err(|error| BadInput { sources: Sources::default(), errors: vec![error] })?;
    from_bytes(&path.to_string_lossy(), &bytes)
}

/// Reads PNML from memory. Messages call the text by `path`.
///
/// ```
/// let pnml = r#"<pnml><net id="Tap">
///     <place id="tank"><initialMarking><text>6</text></initialMarking></place>
///     <transition id="pour"/>
///     <arc id="a" source="tank" target="pour"><inscription><text>2</text></inscription></arc>
/// </net></pnml>"#;
/// let net = plancheck::read::net_text("tap.pnml", pnml)?.net;
/// assert_eq!(net.places[0].tokens, 6);
/// assert_eq!(net.transitions[0].inputs, [(0, 2)]);
/// # Ok::<(), plancheck::read::BadInput>(())
/// ```
pub fn net_text(path: &str, text: &str) -> Result<NetInput, BadInput> {
    from_bytes(path, text.as_bytes())
}

/// What the reader has to say about a file.
#[derive(Default)]
struct Remarks {
    errors: Errors,
    notes: Vec<Diagnostic>,
}

impl Remarks {
    /// Records an error and lets the reading go on, so that one run finds several.
    fn accept<T>(&mut self, result: Result<T, Diagnostic>) -> Option<T> {
        result.map_err(|error| self.errors.push(error)).ok()
    }
}

fn from_bytes(path: &str, bytes: &[u8]) -> Result<NetInput, BadInput> {
    let (mut sources, mut remarks) = (Sources::default(), Remarks::default());
    // PIPE saves in Latin-1. A letter that is lost changes only a name, or else makes two ids one, which is an error.
    let decoded = refuse_design(path).and_then(|()| decode::add(&mut sources, path, bytes, BadBytes::Replace));
    let net = decoded.and_then(|(file, note)| {
        remarks.notes.extend(note);
        translate(&sources, file, &mut remarks)
    });
    match remarks.accept(net) {
        Some(net) if remarks.errors.is_empty() => Ok(NetInput { sources, net, notes: remarks.notes }),
        _ => Err(BadInput { sources, errors: remarks.errors.into_vec() }),
    }
}

fn refuse_design(path: &str) -> Result<(), Diagnostic> {
    if Format::of(Path::new(path)).is_err() {
        return Ok(());
    }
    Err(Diagnostic::new(format!("{path} is a design, not a Petri net")).help(format!("run `plancheck check {path}`")))
}

fn translate(sources: &Sources, file: FileId, remarks: &mut Remarks) -> Result<PetriNet, Diagnostic> {
    let document = xml::parse(file, sources.text(file))?;
    let outline = Outline::of(Element::root(file, &document), remarks)?;
    let ids = Ids::new(&outline, remarks);
    let file_stem = || Path::new(sources.path(file)).file_stem().unwrap_or_default().to_string_lossy();
    let name = outline.net.name().or_else(|| outline.net.attribute("id").map(|id| id.text));
    let mut net = PetriNet {
        name: name.unwrap_or_else(file_stem).into_owned(),
        places: nodes::places(&outline, remarks),
        transitions: nodes::transitions(&outline, remarks),
        units: units::read(&outline, &ids, remarks),
    };
    arcs::connect(&outline, &ids, &mut net.transitions, remarks);
    Ok(net)
}
