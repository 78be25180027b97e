//! Speed-up against threads, with a line for each input and setting.

use super::{Names, engine, group_by, reduce};
use crate::outcome::sweep::Measured;
use crate::write::sweep::chart::{Axis, Lines, Mark, Panel, Series, Spacing};
use crate::write::words::number_of;

pub(super) fn panels(points: &[Measured]) -> Vec<Panel> {
    let Some(fewest) = points.iter().map(|it| it.point().threads).min() else { return Vec::new() };
    let groups = group_by(points, |it| vec![it.point().case(), engine(it.point()), reduce(it.point())]);
    let lines = Vec::from_iter(groups.iter().filter_map(|(facets, points)| Some((facets, marks(points, fewest)?))));
    let names = Names::new(lines.iter().map(|(facets, _)| *facets));
    let chart = Lines {
        title: format!("Speed-up over {}", number_of(fewest, "thread")),
        subtitle: names.common,
        x: Axis::new("threads", Spacing::Whole),
        y: Axis::new("times as fast", Spacing::FromZero),
        series: names.own.into_iter().zip(lines).map(|(name, (_, marks))| Series { name, marks }).collect(),
        is_joined: true,
        ideal: Some(1.0 / fewest as f64),
    };
    chart.panels()
}

/// There are none unless the point on the `fewest` threads and one other finished.
fn marks(points: &[&Measured], fewest: usize) -> Option<Vec<Mark>> {
    let base = points.iter().find(|it| it.point().threads == fewest)?.seconds()?;
    let mark = |point: &&Measured| {
        let speedup = base / point.seconds().filter(|&seconds| seconds > 0.0)?;
        Some(Mark { x: point.point().threads as f64, y: speedup, timed_out: false, tooltip: format!("{speedup:.2}×") })
    };
    Some(Vec::from_iter(points.iter().filter_map(mark))).filter(|marks| marks.len() > 1)
}
