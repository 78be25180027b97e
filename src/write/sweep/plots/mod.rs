//! What the plots of a sweep show. How they are drawn is up to [`chart`](super::chart).

mod gain;
mod speedup;
mod time;

use std::hash::Hash;

use indexmap::IndexMap;

use super::chart;
use crate::outcome::sweep::{Measured, Point, Status};
use crate::write::words::number_of;

/// A picture, and the name of its file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Plot {
    /// `time.svg`, `speedup.svg` or `gain.svg`.
    pub file_name: &'static str,
    /// A whole SVG document.
    pub svg: String,
}

/// Time against size, speed-up against threads, and the gain of each reduction: those that the points have data for.
pub fn plots(points: &[Measured]) -> Vec<Plot> {
    let plots = [
        ("time.svg", time::panels(points)),
        ("speedup.svg", speedup::panels(points)),
        ("gain.svg", gain::panels(points)),
    ];
    let drawn = plots.into_iter().filter(|(_, panels)| !panels.is_empty());
    drawn.map(|(file_name, panels)| Plot { file_name, svg: chart::document(panels) }).collect()
}

/// How long a point took, or at least takes.
#[derive(Clone, Copy)]
struct Time {
    seconds: f64,
    timed_out: bool,
}

impl Time {
    fn of(point: &Measured) -> Option<Self> {
        let timed_out = point.last().status == Status::Timeout;
        let seconds = if timed_out { point.last().time_limit } else { point.seconds()? };
        (seconds > 0.0).then_some(Self { seconds, timed_out })
    }
}

/// The parts of a name, such as `engine graph`. Those that do not apply are empty.
type Facets = Vec<String>;

fn engine(point: &Point) -> String {
    format!("engine {}", point.engine)
}

fn reduce(point: &Point) -> String {
    point.reduce.as_ref().map(|list| format!("reduce {list}")).unwrap_or_default()
}

fn threads(point: &Point) -> String {
    number_of(point.threads, "thread")
}

/// Short names that tell some things apart, and what they all have in common.
struct Names {
    own: Vec<String>,
    common: String,
}

impl Names {
    /// The first facet stays in every name, so that none is empty.
    fn new<'a>(things: impl Iterator<Item = &'a Facets> + Clone) -> Self {
        let first = things.clone().next().map_or(&[][..], Vec::as_slice);
        let is_common = |index| index > 0 && things.clone().all(|facets| facets[index] == first[index]);
        let common_facets = Vec::from_iter((0..first.len()).map(is_common));
        let join = |facets: &[String], common: bool| {
            let chosen = facets.iter().zip(&common_facets).filter(|&(facet, &is)| is == common && !facet.is_empty());
            Vec::from_iter(chosen.map(|(facet, _)| facet.as_str())).join("; ")
        };
        Self { own: things.clone().map(|facets| join(facets, false)).collect(), common: join(first, true) }
    }
}

/// The groups come in the order of their first items.
fn group_by<T, K: Eq + Hash>(items: impl IntoIterator<Item = T>, key: impl Fn(&T) -> K) -> Vec<(K, Vec<T>)> {
    let mut groups = IndexMap::<K, Vec<T>>::new();
    items.into_iter().for_each(|item| groups.entry(key(&item)).or_default().push(item));
    groups.into_iter().collect()
}
