//! A place/transition net in standard PNML.

use std::io;

use quick_xml::events::{BytesDecl, BytesText, Event};

use super::junit::Xml;
use super::words::printable;
use crate::model::PetriNet;

const NAMESPACE: &str = "http://www.pnml.org/version-2009/grammar/pnml";
const PLACE_TRANSITION_NET: &str = "http://www.pnml.org/version-2009/grammar/ptnet";

/// The ids are numbers, so that names need not be distinct, nor fit for an id.
pub(crate) fn pnml(net: &PetriNet) -> String {
    let mut xml = Xml::new_with_indent(Vec::new(), ' ', 2);
    document(&mut xml, net).expect("writing to memory does not fail");
    String::from_utf8(xml.into_inner()).expect("only strings were written") + "\n"
}

fn document(xml: &mut Xml, net: &PetriNet) -> io::Result<()> {
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    xml.create_element("pnml").with_attribute(("xmlns", NAMESPACE)).write_inner_content(|xml| {
        let element = xml.create_element("net").with_attributes([("id", "net"), ("type", PLACE_TRANSITION_NET)]);
        element.write_inner_content(|xml| {
            label(xml, "name", &net.name)?;
            xml.create_element("page")
                .with_attribute(("id", "page"))
                .write_inner_content(|xml| page(xml, net))
                .map(drop)
        })?;
        Ok(())
    })?;
    Ok(())
}

fn page(xml: &mut Xml, net: &PetriNet) -> io::Result<()> {
    for (at, place) in net.places.iter().enumerate() {
        node(xml, "place", &format!("p{at}"), &place.name, place.tokens)?;
    }
    for (at, transition) in net.transitions.iter().enumerate() {
        node(xml, "transition", &format!("t{at}"), &transition.name, 0)?;
    }
    for (at, transition) in net.transitions.iter().enumerate() {
        let id = format!("t{at}");
        transition.inputs.iter().try_for_each(|&(place, weight)| arc(xml, &format!("p{place}"), &id, weight))?;
        transition.outputs.iter().try_for_each(|&(place, weight)| arc(xml, &id, &format!("p{place}"), weight))?;
    }
    Ok(())
}

fn node(xml: &mut Xml, tag: &str, id: &str, name: &str, tokens: u64) -> io::Result<()> {
    xml.create_element(tag).with_attribute(("id", id)).write_inner_content(|xml| {
        label(xml, "name", name)?;
        if tokens == 0 { Ok(()) } else { label(xml, "initialMarking", &tokens.to_string()) }
    })?;
    Ok(())
}

fn arc(xml: &mut Xml, source: &str, target: &str, weight: u64) -> io::Result<()> {
    let id = format!("{source}_{target}");
    let arc = xml.create_element("arc").with_attributes([("id", &*id), ("source", source), ("target", target)]);
    match weight {
        1 => arc.write_empty().map(drop),
        _ => arc.write_inner_content(|xml| label(xml, "inscription", &weight.to_string())).map(drop),
    }
}

fn label(xml: &mut Xml, tag: &str, text: &str) -> io::Result<()> {
    let text = printable(text);
    xml.create_element(tag)
        .write_inner_content(|xml| xml.create_element("text").write_text_content(BytesText::new(&text)).map(drop))
        .map(drop)
}
