//! Pictures in the language of Graphviz.

use crate::picture::{Caption, Diagram, Graph, Line, Picture, Row, Sequence, Shape, Tone};
use crate::write::words::printable;

/// One graph for `dot`, with a cluster for each picture. Names stand only in labels, never in identifiers.
pub fn dot(pictures: &[Picture]) -> String {
    let mut lines = vec![
        "digraph plancheck {".to_owned(),
        "  graph [fontname=Helvetica, labelloc=t, labeljust=l, newrank=true, ranksep=0.3]".to_owned(),
        "  node [fontname=Helvetica, fontsize=12, shape=box, height=0.3]".to_owned(),
        "  edge [fontname=Helvetica, fontsize=11]".to_owned(),
    ];
    for (number, picture) in pictures.iter().enumerate() {
        let prefix = format!("p{number}");
        lines.push(format!("  subgraph cluster_{prefix} {{"));
        lines.push(format!(
            "    label={}; color=white",
            quoted([&picture.title].into_iter().chain(picture.diagram.remarks()))
        ));
        let statements = match &picture.diagram {
            Diagram::Graph(it) => graph(it, &prefix),
            Diagram::Sequence(it) => sequence(it, &prefix),
        };
        lines.extend(statements.into_iter().map(|statement| format!("    {statement}")));
        lines.push("  }".to_owned());
    }
    lines.join("\n") + "\n}\n"
}

fn graph(graph: &Graph, prefix: &str) -> Vec<String> {
    let (mut statements, mut lanes) = (Vec::new(), vec![Vec::new(); graph.lanes.len()]);
    for (id, node) in graph.nodes.iter().enumerate() {
        let statement = format!("{prefix}n{id} [{}, {}]", outline(node.shape), labelled(&node.caption));
        node.lane.map_or(&mut statements, |lane| &mut lanes[lane]).push(statement);
    }
    for (lane, nodes) in lanes.into_iter().enumerate().filter(|(_, nodes)| !nodes.is_empty()) {
        statements.push(format!("subgraph cluster_{prefix}l{lane} {{"));
        statements.push(format!("  label={}; color=gray", quoted([&graph.lanes[lane]])));
        statements.extend(nodes.into_iter().map(|node| format!("  {node}")));
        statements.push("}".to_owned());
    }
    for edge in &graph.edges {
        let label = if edge.label.is_empty() { String::new() } else { format!(" [label={}]", quoted(&edge.label)) };
        let line = match edge.line {
            Line::Solid => "",
            Line::Dashed => " [style=dashed]",
            Line::Back => " [constraint=false]",
        };
        statements.push(format!("{prefix}n{} -> {prefix}n{}{label}{line}", edge.from, edge.to));
    }
    statements
}

/// Graphviz has no sequence diagrams. Each row is a rank, with a point on the lifelines that it touches, and the frames
/// are words in a column on the left.
fn sequence(sequence: &Sequence, prefix: &str) -> Vec<String> {
    let margin = sequence.lifelines.len();
    let node = |column: usize, row: usize| format!("{prefix}c{column}r{row}");
    let mut statements = vec![format!("{} [shape=point, style=invis, group=g{margin}]", node(margin, 0))];
    for (column, lifeline) in sequence.lifelines.iter().enumerate() {
        let style = if lifeline.is_outside { "dashed" } else { "filled" };
        statements.push(format!(
            "{} [style={style}, group=g{column}, {}]",
            node(column, 0),
            labelled(&lifeline.caption)
        ));
    }
    let heads = Vec::from_iter([margin].into_iter().chain(0..margin).map(|column| node(column, 0)));
    statements.push(format!("{{ rank=same; edge [style=invis]; {} }}", heads.join(" -> ")));

    let (mut latest, mut open) = (vec![0; margin + 1], Vec::new());
    for (number, row) in (1..).zip(&sequence.rows) {
        let words = |keyword: &str, it: &Caption| {
            let text = format!("{keyword} {}", it.text).trim().to_owned();
            format!("shape=plaintext, {}", labelled(&Caption { text, ..it.clone() }))
        };
        let point = || "shape=point, width=0.02".to_owned();
        let (aside, mut touched) = match row {
            Row::Arrow { from, to, .. } => (None, vec![(*from, point()), (*to, point())]),
            Row::Within(at, caption) => (None, vec![(*at, format!("style=rounded, {}", labelled(caption)))]),
            Row::Open(keyword, caption) => (Some(words(open.push_mut(*keyword), caption)), Vec::new()),
            Row::Divide(keyword, caption) => (Some(words(keyword, caption)), Vec::new()),
            Row::Close => (Some(words("end", &Caption::new(open.pop().unwrap_or_default()))), Vec::new()),
            Row::Banner(caption) => (Some(words("", caption)), Vec::new()),
        };
        touched.dedup();
        touched.push((margin, aside.unwrap_or_else(|| "shape=point, style=invis".to_owned())));
        for (column, attributes) in &touched {
            let (above, here) = (node(*column, std::mem::replace(&mut latest[*column], number)), node(*column, number));
            let style = if *column == margin { "invis" } else { "dashed" };
            statements.push(format!("{here} [group=g{column}, {attributes}]"));
            statements.push(format!("{above} -> {here} [style={style}, color=gray, arrowhead=none, weight=100]"));
        }
        statements.push(format!(
            "{{ rank=same; {} }}",
            Vec::from_iter(touched.iter().map(|it| node(it.0, number))).join("; ")
        ));
        if let Row::Arrow { from, to, caption } = row {
            let (from, to) = (node(*from, number), node(*to, number));
            statements.push(format!("{from} -> {to} [constraint=false, {}]", labelled(caption)));
        }
    }
    statements
}

fn outline(shape: Shape) -> &'static str {
    match shape {
        Shape::Action => "style=rounded",
        Shape::Event => "style=solid",
        Shape::Token => "style=filled, fillcolor=gray90",
        Shape::Round => "shape=ellipse, width=0.3",
        Shape::Initial => "shape=circle, style=filled, fillcolor=black, width=0.2",
        Shape::Final => "shape=doublecircle, style=filled, fillcolor=black, width=0.2",
        Shape::FlowFinal => "shape=Mcircle, width=0.2",
        Shape::Decision | Shape::Merge => "shape=diamond, width=0.3",
        Shape::Fork | Shape::Join => "style=filled, fillcolor=black, height=0.06",
    }
}

fn labelled(caption: &Caption) -> String {
    let colour = match caption.tone {
        Tone::Plain => None,
        Tone::Taken => Some("blue3"),
        Tone::Passing | Tone::Expected => Some("darkgreen"),
        Tone::Doubtful => Some("darkorange3"),
        Tone::Fault => Some("red3"),
    };
    let colour = colour.map(|it| format!(", color={it}, fontcolor={it}, penwidth=2")).unwrap_or_default();
    format!("label={}{colour}", quoted([&caption.text, &caption.note].into_iter().filter(|it| !it.is_empty())))
}

/// A label. Graphviz gives a meaning to backslashes and to the entities of HTML, even between quotes.
fn quoted<'a>(lines: impl IntoIterator<Item = &'a String>) -> String {
    let escaped = |line: &String| printable(line).replace('\\', r"\\").replace('"', "\\\"").replace('&', "&amp;");
    format!("\"{}\"", Vec::from_iter(lines.into_iter().map(escaped)).join(r"\n"))
}
