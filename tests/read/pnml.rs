//! PNML nets.

use plancheck::model::PetriNet;
use plancheck::read::{self, NetInput};

const NODES: &str = r#"<place id="p"/><place id="q"/><transition id="t"/>"#;

/// A file whose second line starts `body`.
fn file(body: &str) -> String {
    format!("<pnml><net id='N'>\n{body}\n</net></pnml>")
}

fn input(body: &str) -> NetInput {
    read::net_text("n.pnml", &file(body)).unwrap_or_else(|bad| panic!("{bad}"))
}

fn notes(body: &str) -> Vec<String> {
    input(body).notes.into_iter().map(|note| note.message).collect()
}

fn errors_in(text: &str) -> String {
    read::net_text("n.pnml", text).unwrap_err().to_string()
}

#[track_caller]
fn assert_refused(body: &str, cause: &str) {
    let errors = errors_in(&file(body));
    assert!(errors.contains(cause) && errors.lines().count() == 1, "{errors}");
}

fn arc_with(labels: &str) -> String {
    format!("{NODES}<arc source='p' target='t'>{labels}</arc>")
}

fn weighing(weight: &str) -> String {
    arc_with(&format!("<inscription><text>{weight}</text></inscription>"))
}

fn from_disk(bytes: &[u8]) -> PetriNet {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("net.xml");
    std::fs::write(&path, bytes).unwrap();
    read::net(path).unwrap().net
}

#[test]
fn pages_are_flattened_in_the_order_written_and_references_followed() {
    let net = input(
        "<page><arc source='far' target='u'/><place id='a'/>
           <page><place id='b'/><referencePlace id='far' ref='near'/><referenceTransition id='u' ref='t'/></page>
           <place id='c'/><referencePlace id='near' ref='b'/></page>
         <transition id='t'/><arc source='t' target='near'/>
         <toolspecific tool='editor'><place id='a'/></toolspecific>",
    )
    .net;
    assert_eq!(net.places.iter().map(|place| &place.name).collect::<Vec<_>>(), ["a", "b", "c"]);
    assert_eq!((&net.transitions[0].inputs[..], &net.transitions[0].outputs[..]), (&[(1, 1)][..], &[(1, 1)][..]));
}

#[test]
fn parallel_arcs_are_summed_and_sorted_by_place() {
    let body = format!("<arc source='q' target='t'/>{}<arc source='p' target='t'/>", weighing("2"));
    assert_eq!(input(&body).net.transitions[0].inputs, [(0, 3), (1, 1)]);
    let too_heavy = weighing(&u64::MAX.to_string()) + "<arc source='p' target='t'/>";
    assert_refused(&too_heavy, "those parallel to it weigh more than the limit");
}

#[test]
fn weights_are_read_as_each_tool_writes_them() {
    for body in [
        weighing("\r\n 12 "),
        weighing("1<!-- a dozen -->2"),
        weighing("<![CDATA[12]]>"),
        arc_with("<inscription><graphics/><value>Default,12</value></inscription><type value='normal'/>"),
        arc_with("<inscription>12</inscription><arctype><text>normal</text></arctype>"),
        format!("{NODES}<arc source='p' target='t' weight='12'/>"),
    ] {
        assert_eq!(input(&body).net.transitions[0].inputs, [(0, 12)], "{body}");
    }
}

#[test]
fn unreadable_numbers_are_refused_by_name() {
    assert_refused(&weighing("-1"), "the weight `-1` is negative");
    assert_refused(&weighing("1.5"), "`1.5` is not a whole number");
    assert_refused(&weighing("1,000"), "`1,000` is not a whole number");
    assert_refused(&weighing("18446744073709551616"), "above the limit of 18446744073709551615");
    assert_refused(&weighing("Default,1,Red,2"), "has coloured tokens");
    assert_refused(&arc_with("<inscription/>"), "the weight is empty");
    assert_refused(&arc_with("<inscription>1</inscription><inscription>2</inscription>"), "given twice");
    assert_refused("<place id='p'><initialMarking><text>n</text></initialMarking></place>", "initial marking `n`");
}

#[test]
fn other_kinds_of_net_are_refused_by_name() {
    assert_refused(&arc_with("<type value='inhibitor'/>"), "`inhibitor` are not supported");
    assert_refused(&arc_with("<arctype><text>reset</text></arctype>"), "`reset` are not supported");
    assert_refused(&format!("{NODES}<arc source='p' target='t' type='read'/>"), "`read` are not supported");
    assert_refused(&format!("{NODES}<inhibitorArc source='p' target='t'/>"), "`inhibitorArc` are not supported");
    assert_refused(&arc_with("<hlinscription/>"), "coloured net");
    assert_refused("<place id='p'><capacity><value>2</value></capacity></place>", "capacity");
    assert_refused("<instance id='i' ref='module'/>", "modules");
    assert_refused("</net><net/><net>", "holds 3 nets");
    let symmetric = "<pnml><net type='http://www.pnml.org/version-2009/grammar/symmetricnet'/></pnml>";
    assert!(errors_in(symmetric).contains("coloured net"));
    assert!(errors_in("<svg><net/></svg>").contains("no PNML net"));
}

#[test]
fn broken_references_are_reported_once() {
    let arc = "<transition id='t'/><arc source='a' target='t'/>";
    let cycle = "<referencePlace id='a' ref='b'/><referencePlace id='b' ref='c'/><referencePlace id='c' ref='b'/>";
    assert_refused(&format!("{arc}{cycle}"), "leads back to itself");
    assert_refused(&format!("{arc}<referencePlace id='a' ref='gone'/>"), "has the id `gone`");
    assert_refused(&format!("{arc}<referencePlace id='a' ref='t'/>"), "refers to a transition");
}

#[test]
fn several_errors_come_in_one_go_with_their_places() {
    let body = "<place id='buffer'/><place/>
<transition id='buffer'/>
<arc source='buffer' target='buffer'/>
<arc source='bufer'/>";
    let expected = "\
n.pnml:2:21: this `place` has no `id`
n.pnml:3:17: two nodes have the id `buffer`
n.pnml:4:1: this arc joins two places
n.pnml:5:1: this `arc` has no `target`
n.pnml:5:14: no place or transition has the id `bufer`";
    let bad = read::net_text("n.pnml", &file(body)).unwrap_err();
    assert_eq!(bad.to_string(), expected);
    assert_eq!(bad.errors[4].help.as_deref(), Some("did you mean `buffer`?"));
}

#[test]
fn nodes_are_called_by_name_and_told_apart_by_id() {
    let named = |id, name| format!("<transition id='{id}'><name><text>{name}</text></name></transition>");
    let net = input(&[named("a", "go"), named("b", "go"), named("c", "R&amp;D"), named("d", "")].concat()).net;
    assert_eq!(net.transitions.iter().map(|it| &it.name).collect::<Vec<_>>(), ["go (a)", "go (b)", "R&D", "d"]);
    assert_eq!(net.name, "N");
}

#[test]
fn what_is_skipped_is_noted() {
    assert_eq!(notes(&weighing("0")), ["arcs of weight 0 are skipped"]);
    assert_eq!(input(&weighing("0")).net.transitions[0].inputs, []);
    let ranked = |id, rank| format!("<transition id='{id}'><priority><value>{rank}</value></priority></transition>");
    assert!(notes(&(ranked("a", 1) + &ranked("b", 1))).is_empty());
    assert!(notes(&(ranked("a", 1) + &ranked("b", 2)))[0].starts_with("priorities are ignored"));
    assert!(notes(&(ranked("a", 2) + "<transition id='b'/>"))[0].starts_with("priorities are ignored"));
}

#[test]
fn the_attributes_of_other_namespaces_are_passed_by() {
    let arc = "<arc xmlns:x='urn:editor' x:type='Arc' x:weight='3' x:source='q' source='p' target='t'/>";
    assert_eq!(input(&format!("{NODES}{arc}")).net.transitions[0].inputs, [(0, 1)]);
}

#[test]
fn units_are_kept_only_if_safe_and_sound() {
    let nupn = |safe, second| {
        let units =
            format!("<unit><places/></unit><unit><places>q</places></unit><unit><places>{second}</places></unit>");
        format!("{NODES}<toolspecific tool='nupn'><structure safe='{safe}'>{units}</structure></toolspecific>")
    };
    assert_eq!(input(&nupn(true, "p")).net.units, [[1], [0]]);
    for body in [nupn(false, "p"), nupn(true, "p q"), nupn(true, "t")] {
        assert!(input(&body).net.units.is_empty());
    }
    assert_eq!(notes(&nupn(true, "p q")), ["the NUPN units are ignored, because `q` is listed twice"]);
}

#[test]
fn namespaces_encodings_and_line_ends_change_nothing() {
    let plain = file(&weighing("2"));
    let prefixed = plain.replace('<', "<x:").replace("<x:/", "</x:").replacen("pnml", "pnml xmlns:x='urn:pnml'", 1);
    let utf16: Vec<_> = format!("\u{feff}{plain}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin1 = [b"<?xml version='1.0' encoding='ISO-8859-1'?><!-- caf\xe9 -->", plain.as_bytes()].concat();
    let windows = format!("\u{feff}<?xml version='1.0'?>\n{plain}").replace('\n', "\r\n");
    for bytes in [prefixed.as_bytes(), &utf16, &latin1, windows.as_bytes()] {
        assert_eq!(from_disk(bytes), from_disk(plain.as_bytes()));
    }
}

#[test]
fn a_file_cut_anywhere_is_an_error() {
    let whole = file(&weighing("2"));
    (0..whole.len()).for_each(|length| assert!(!errors_in(&whole[..length]).is_empty()));
}

#[test]
fn depth_and_length_cost_neither_stack_nor_quadratic_time() {
    const SIZE: usize = 50_000;
    let chain: String = (0..SIZE).map(|n| format!("<referencePlace id='r{n}' ref='r{}'/>", n + 1)).collect();
    let nodes =
        format!("{chain}<place id='r{SIZE}'/><transition id='t'/>{}", "<arc source='r0' target='t'/>".repeat(SIZE));
    let body = "<page>".repeat(SIZE) + &nodes + &"</page>".repeat(SIZE);
    assert_eq!(input(&body).net.transitions[0].inputs, [(0, SIZE as u64)]);
    assert!(errors_in(&file(&body.replace("'r0' target", "'gone' target"))).ends_with("stopped after 20 errors"));
}
