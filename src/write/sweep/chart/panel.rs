//! A titled piece of a picture, and the picture that stacks them. All text passes through here, and stays text.

use maud::{Markup, PreEscaped, html};
use unicode_width::UnicodeWidthStr;

use crate::write::words::printable;

pub(super) const MARGIN: f64 = 20.0;

/// Where a panel's own drawing starts, below its title and subtitle.
pub(super) const TOP: f64 = 66.0;

pub(super) const INK: &str = "#222222";
pub(super) const FAINT_INK: &str = "#666666";
pub(super) const GRID_INK: &str = "#dddddd";

/// Okabe and Ito's colours, which colour-blind readers can tell apart, with grey in place of a yellow that is too pale.
pub(super) const COLOURS: [&str; 8] =
    ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#999999"];

const FONT_SIZE: f64 = 12.0;
const TITLE_SIZE: f64 = 15.0;

/// The viewer picks the font, so widths are a guess that errs on the wide side.
const CHARACTER_WIDTH_PER_SIZE: f64 = 0.64;

pub struct Panel {
    elements: String,
    width: f64,
    height: f64,
}

#[derive(Clone, Copy)]
pub(super) enum Anchor {
    Start,
    Middle,
    End,
}

impl Panel {
    pub(super) fn new(title: &str, subtitle: &str, height: f64) -> Self {
        let width = 2.0 * MARGIN + text_width(title) * TITLE_SIZE / FONT_SIZE * 1.1;
        let mut panel = Self { elements: String::new(), width, height };
        panel.add(html! { text x=(MARGIN) y="28" font-size=(TITLE_SIZE) font-weight="bold" { (printable(title)) } });
        panel.label(subtitle, (MARGIN, 43.0), Anchor::Start, FAINT_INK);
        panel
    }

    pub(super) fn add(&mut self, element: Markup) {
        self.elements += &(element.0 + "\n");
    }

    /// Text whose middle is at the height `y`. The panel widens to hold it.
    pub(super) fn label(&mut self, content: &str, (x, y): (f64, f64), anchor: Anchor, ink: &str) {
        let (anchor, share_to_the_right) = match anchor {
            Anchor::Start => ("start", 1.0),
            Anchor::Middle => ("middle", 0.5),
            Anchor::End => ("end", 0.0),
        };
        self.width = self.width.max(x + share_to_the_right * text_width(content) + MARGIN);
        self.add(html! { text x=(x) y=(y + FONT_SIZE / 3.0) text-anchor=(anchor) fill=(ink) { (printable(content)) } });
    }

    /// Text that reads upwards, with its middle at this place.
    pub(super) fn upright_label(&mut self, content: &str, (x, y): (f64, f64)) {
        let transform = format!("translate({x} {y}) rotate(-90)");
        self.add(html! { text transform=(transform) text-anchor="middle" { (printable(content)) } });
    }
}

pub(super) fn line((x1, y1): (f64, f64), (x2, y2): (f64, f64), ink: &str) -> Markup {
    html! { line x1=(x1) y1=(y1) x2=(x2) y2=(y2) stroke=(ink) {} }
}

pub(super) fn tooltip(content: &str) -> Markup {
    html! { title { (printable(content)) } }
}

pub(super) fn text_width(content: &str) -> f64 {
    (printable(content).width() as f64 * FONT_SIZE * CHARACTER_WIDTH_PER_SIZE).ceil()
}

/// The panels, one below the other.
pub fn document(panels: Vec<Panel>) -> String {
    let width = panels.iter().map(|panel| panel.width).fold(0.0, f64::max).ceil();
    let height: f64 = panels.iter().map(|panel| panel.height).sum();
    let tops = panels.iter().scan(0.0, |top: &mut f64, panel| Some(std::mem::replace(top, *top + panel.height)));
    let document = html! {
        svg xmlns="http://www.w3.org/2000/svg" width=(width) height=(height) viewBox={ "0 0 " (width) " " (height) }
            font-family="Helvetica, Arial, sans-serif" font-size=(FONT_SIZE) fill=(INK) {
            rect width=(width) height=(height) fill="white" {}
            @for (panel, top) in panels.iter().zip(tops) {
                g transform={ "translate(0 " (top) ")" } { "\n" (PreEscaped(&panel.elements)) }
            }
        }
    };
    document.0 + "\n"
}
