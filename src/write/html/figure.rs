//! A diagram on the page.

use maud::{Markup, PreEscaped, html};

use crate::picture::Diagram;
use crate::write::picture::Drawn;

/// To fit the window a diagram shrinks to this share of its size, and then it scrolls.
const LEAST_PERCENT: i32 = 70;

pub(super) fn figure(title: &str, class: &str, diagram: &Diagram) -> Markup {
    let Drawn { width, height, elements } = Drawn::of(diagram);
    html! {
        figure class=(class) style={ "--natural: " (width) "px; --least: " (width * LEAST_PERCENT / 100) "px" } {
            figcaption { b { (title) } @for remark in diagram.remarks() { " " span.aside { (remark) } } }
            div tabindex="0" role="group" aria-label=(title) {
                svg.picture viewBox={ "0 0 " (width) " " (height) } { (PreEscaped(elements)) }
            }
        }
    }
}
