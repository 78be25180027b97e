//! Pictures as SVG and as DOT.

mod dot;
mod format;
mod graph;
mod layout;
mod lettering;
mod parts;
mod sequence;
mod squeeze;
mod style;

use maud::{Markup, PreEscaped, html};

pub use dot::dot;
pub use format::PictureFormat;
pub(super) use lettering::step_class;
pub(super) use style::{PICTURE_STYLE, palette};

use super::phrases::subject;
use super::words::is_unprintable;
use crate::outcome::CheckKind;
use crate::picture::{Diagram, Picture, View};
use lettering::{LINE, width_of, wrap};

const MARGIN: i32 = 16;

/// The characters in a line of a title or a remark.
const PROSE_WIDTH: usize = 88;

/// Elements of SVG, in a box whose corner is the origin.
#[derive(Default)]
pub(super) struct Drawn {
    pub width: i32,
    pub height: i32,
    pub elements: String,
}

impl Drawn {
    pub fn of(diagram: &Diagram) -> Self {
        match diagram {
            Diagram::Graph(it) => graph::draw(it),
            Diagram::Sequence(it) => sequence::draw(it),
        }
    }

    fn add(&mut self, elements: Markup) {
        self.elements.push_str(&elements.0);
        self.elements.push('\n');
    }

    fn add_below(&mut self, other: Drawn) {
        self.add(html! { g transform={ "translate(0 " (self.height) ")" } { (PreEscaped(other.elements)) } });
        (self.width, self.height) = (self.width.max(other.width), self.height + other.height);
    }

    fn add_prose(&mut self, text: &str, class: &str) {
        for line in wrap(text, PROSE_WIDTH) {
            self.height += LINE;
            self.width = self.width.max(width_of(&line));
            self.add(html! { text class={ "prose " (class) } x="0" y=(self.height - 4) { (line) } });
        }
    }
}

/// A line through `points`, with a tip at the last. The tip is a path, as a marker would not take the line's colour.
fn arrow(points: &[(i32, i32)], is_dashed: bool) -> Markup {
    let mut points = points.to_vec();
    points.dedup();
    let [.., (from_x, from_y), (x, y)] = &mut points[..] else { return html! {} };
    let (run, rise) = (f64::from(*x - *from_x), f64::from(*y - *from_y));
    let along = |length: f64| [run, rise].map(|it| (it * length / run.hypot(rise)).round() as i32);
    let ([back_x, back_y], [half_x, half_y]) = (along(8.0), along(4.0));
    let tip = format!("M{x} {y}l{} {}l{} {}z", half_y - back_x, -half_x - back_y, -2 * half_y, 2 * half_x);
    // A thick line would blunt the tip.
    (*x, *y) = (*x - half_x, *y - half_y);
    let line = Vec::from_iter(points.iter().map(|(x, y)| format!("{x} {y}"))).join("L");
    html! { path.line.dashed[is_dashed] d={ "M" (line) } {} path.tip d=(tip) {} }
}

/// The title of a view of one check, with these roles bound.
pub(crate) fn picture_title(view: View, kind: CheckKind, name: &str, binding: &[(String, String)]) -> String {
    let what = match view {
        View::Plans { reduced: false } => "Plan graph",
        View::Plans { reduced: true } => "Reduced plan graph",
        View::Net { reduced: false } => "Net",
        View::Net { reduced: true } => "Reduced net",
        View::States { .. } => "States",
        View::Sequence | View::Outline => "Steps",
        View::Tasks => "Tasks",
        View::Steps => "Step tree",
        View::Automaton => "Automaton",
        View::Run { fault } => &format!("Fault {}", fault + 1),
        View::Goals => "Goals",
        View::Activity { .. } => "Activity",
    };
    format!("{what} of {}", subject(kind, name, binding))
}

/// The pictures, one below the other, as an SVG file that needs no other.
pub fn svg(pictures: &[Picture]) -> String {
    let mut all = Drawn::default();
    for picture in pictures {
        all.height += if all.height > 0 { 2 * MARGIN } else { 0 };
        all.add_prose(&picture.title, "heading");
        picture.diagram.remarks().iter().for_each(|remark| all.add_prose(remark, "note"));
        all.height += MARGIN / 2;
        all.add_below(Drawn::of(&picture.diagram));
    }
    let (width, height) = (all.width + 2 * MARGIN, all.height + 2 * MARGIN);
    let title = Vec::from_iter(pictures.iter().map(|picture| picture.title.as_str())).join("; ");
    finish(html! {
        svg.picture xmlns="http://www.w3.org/2000/svg" width=(width) height=(height)
            viewBox={ "0 0 " (width) " " (height) } {
            title { (title) }
            style { (PreEscaped(style::in_light_colours())) }
            rect.paper width=(width) height=(height) {}
            g transform={ "translate(" (MARGIN) " " (MARGIN) ")" } { (PreEscaped(all.elements)) }
        }
    })
}

/// The text of a document. Markup in names is escaped as it is written, but XML has no escape for control characters,
/// and a mark of direction would reorder the words around a name.
pub(super) fn finish(document: Markup) -> String {
    let is_illegal = |it: char| it != '\n' && is_unprintable(it);
    document.0.replace(['\t', '\r'], " ").replace(is_illegal, "\u{fffd}") + "\n"
}
