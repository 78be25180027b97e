//! Draws charts as SVG. It knows nothing of sweeps.

mod bars;
mod lines;
mod panel;
mod scale;

pub(super) use bars::{Bar, BarGroup, Bars, Bound};
pub(super) use lines::{Axis, Lines, Mark, Series};
pub(super) use panel::{Panel, document};
pub(super) use scale::Spacing;
