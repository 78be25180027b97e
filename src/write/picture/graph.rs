//! A graph as SVG.

use maud::{Markup, html};

use super::layout::layout;
use super::lettering::{Lettering, classes};
use super::parts::parts;
use super::squeeze::Spot;
use super::{Drawn, MARGIN, arrow};
use crate::picture::{Graph, Line, Node, Shape};

/// The room around a lane's title, and below the nodes.
const PADDING: i32 = 10;

pub(super) fn draw(graph: &Graph) -> Drawn {
    let parts = parts(graph);
    if let [whole] = &parts[..] {
        return draw_part(whole);
    }
    let mut drawn = Drawn::default();
    for (number, part) in (1..).zip(&parts) {
        drawn.add_prose(&format!("part {number} of {}", parts.len()), "heading");
        drawn.add_below(draw_part(part));
        drawn.height += MARGIN;
    }
    drawn
}

fn draw_part(graph: &Graph) -> Drawn {
    let nodes = Vec::from_iter(graph.nodes.iter().map(|node| Lettering::of(&node.caption)));
    let labels = Vec::from_iter(graph.edges.iter().map(|edge| Lettering::plain(&edge.label)));
    let titles = Vec::from_iter(graph.lanes.iter().map(|lane| Lettering::plain([lane])));
    let mut placed = layout(graph, &nodes, &labels);
    placed.squeeze(|lane| titles[lane].width + 2 * PADDING);

    let mut content = Drawn { width: placed.width + 1, height: placed.height + PADDING, ..Drawn::default() };
    for (edge, points) in graph.edges.iter().zip(&mut placed.lines) {
        for (node, is_target) in [(edge.from, false), (edge.to, true)] {
            reach_outline(points, is_target, graph.nodes[node].shape, placed.nodes[node]);
        }
        content.add(arrow(points, edge.line == Line::Dashed));
    }
    for (label, spot) in labels.iter().zip(&placed.labels) {
        spot.iter().for_each(|spot| content.add(html! { g { (label.patched_at(spot.x, spot.y - label.height / 2)) } }));
    }
    for ((node, words), &spot) in graph.nodes.iter().zip(&nodes).zip(&placed.nodes) {
        content.add(draw_node(node, words, spot));
    }

    let header = titles.iter().map(|title| title.height + PADDING).max().unwrap_or(0) + PADDING / 2;
    let (mut drawn, mut left) = (Drawn { height: header, ..Drawn::default() }, 1);
    for (lane, right) in placed.lanes {
        drawn.add(html! {
            rect.lane x=(left) y="1" width=(right - left) height=(header + content.height - 2) {}
            g.heading { (titles[lane].at((left + right) / 2, PADDING / 2)) }
        });
        left = right;
    }
    drawn.add_below(content);
    drawn
}

/// The layout knows no diamonds and no round corners, and ends an edge on the box around them. This carries it on.
fn reach_outline(points: &mut [(i32, i32)], is_target: bool, shape: Shape, spot: Spot) {
    let (end, before) = match points {
        [.., before, end] if is_target => (end, *before),
        [end, before, ..] => (end, *before),
        _ => return,
    };
    // How far from the middle the outline lies, on a line that passes the middle at this distance.
    let depth = |aside: i32, breadth: i32, length: i32| {
        let radius = corner(shape, spot.height);
        let into_corner = (aside.abs() - (breadth / 2 - radius)).clamp(0, radius);
        let is_diamond = matches!(shape, Shape::Decision | Shape::Merge);
        length / 2 - if is_diamond { into_corner } else { radius - (radius.pow(2) - into_corner.pow(2)).isqrt() }
    };
    if end.0 == before.0 {
        end.1 = spot.y + (before.1 - spot.y).signum() * depth(end.0 - spot.x, spot.width, spot.height);
    } else {
        end.0 = spot.x + (before.0 - spot.x).signum() * depth(end.1 - spot.y, spot.height, spot.width);
    }
}

/// How much of each corner of a node's box is cut off.
fn corner(shape: Shape, height: i32) -> i32 {
    match shape {
        Shape::Event | Shape::Token | Shape::Fork | Shape::Join => 0,
        Shape::Action => 9,
        _ => (height / 2).min(21),
    }
}

fn draw_node(node: &Node, words: &Lettering, Spot { x, y, width, height }: Spot) -> Markup {
    let (radius, corner) = (height / 2, corner(node.shape, height));
    let rectangle = |class: &str| {
        html! { rect class=(class) x=(x - width / 2) y=(y - radius) width=(width) height=(height) rx=(corner) {} }
    };
    let circle = |class: &str, radius: i32| html! { circle class=(class) cx=(x) cy=(y) r=(radius) {} };
    html! {
        g class=[classes(&node.caption)] {
            @match node.shape {
                Shape::Action | Shape::Event | Shape::Round => (rectangle("body")),
                Shape::Token => (rectangle("body shaded")),
                Shape::Fork | Shape::Join => (rectangle("solid")),
                Shape::Initial => (circle("solid", radius)),
                Shape::Final => { (circle("body", radius)) (circle("solid", radius - 4)) }
                Shape::FlowFinal => {
                    (circle("body", radius))
                    path.line d=(format!("M{} {}l14 14m0 -14l-14 14", x - 7, y - 7)) {}
                }
                Shape::Decision | Shape::Merge => {
                    @let (left, top, right, bottom) = (x - radius, y - radius, x + radius, y + radius);
                    path.body d=(format!("M{x} {top}L{right} {y}L{x} {bottom}L{left} {y}z")) {}
                }
            }
            (words.at(x, y - words.height / 2))
        }
    }
}
