//! What each list of reductions gains over `none`, or else over the first list, in time and in states.

use super::{Names, Time, engine, group_by, threads};
use crate::outcome::sweep::Measured;
use crate::write::sweep::chart::{Bar, BarGroup, Bars, Bound, Panel};

/// The cost of the baseline divided by that of a point.
type Gain = fn(&Measured, &Measured) -> Option<(f64, Bound)>;

pub(super) fn panels(points: &[Measured]) -> Vec<Panel> {
    let lists = group_by(points.iter().filter_map(list), |&list| list);
    let lists = Vec::from_iter(lists.into_iter().map(|(list, _)| list));
    let Some(&baseline) = lists.iter().find(|&&list| list == "none").or(lists.first()) else { return Vec::new() };
    let others = Vec::from_iter(lists.into_iter().filter(|&list| list != baseline));
    let settings = group_by(points, |it| vec![it.point().case(), engine(it.point()), threads(it.point())]);

    let panel = |(cost, axis, gain): (&str, &'static str, Gain)| {
        let groups = settings.iter().map(|(facets, points)| (facets, bars(points, baseline, &others, gain)));
        let groups = Vec::from_iter(groups.filter(|(_, bars)| !bars.is_empty()));
        let names = Names::new(groups.iter().map(|(facets, _)| *facets));
        let groups = Vec::from_iter(names.own.into_iter().zip(groups).map(|(name, (_, bars))| BarGroup { name, bars }));
        let title = format!("Gain in {cost} over reduce {baseline}");
        (!groups.is_empty()).then(|| Bars { title, subtitle: names.common, axis, groups }.panel())
    };
    let costs: [(_, _, Gain); 2] =
        [("time", "times as fast", in_time), ("states", "states before / states after", in_states)];
    costs.into_iter().filter_map(panel).collect()
}

fn list(point: &Measured) -> Option<&str> {
    point.point().reduce.as_deref()
}

fn bars(points: &[&Measured], baseline: &str, others: &[&str], gain: Gain) -> Vec<Bar> {
    let with = |wanted| points.iter().find(|point| list(point) == Some(wanted));
    let bar = |(colour, &other)| {
        let (ratio, bound) = gain(with(baseline)?, with(other)?)?;
        Some(Bar { name: str::to_owned(other), colour, ratio, bound })
    };
    others.iter().enumerate().filter_map(bar).collect()
}

fn in_time(baseline: &Measured, point: &Measured) -> Option<(f64, Bound)> {
    let (before, after) = (Time::of(baseline)?, Time::of(point)?);
    let bound = match (before.timed_out, after.timed_out) {
        (false, false) => Bound::Exact,
        (true, false) => Bound::AtLeast,
        (false, true) => Bound::AtMost,
        (true, true) => return None,
    };
    Some((before.seconds / after.seconds, bound))
}

fn in_states(baseline: &Measured, point: &Measured) -> Option<(f64, Bound)> {
    let states = |point: &Measured| point.seconds().and(point.last().findings.states).filter(|&states| states > 0);
    Some((states(baseline)? as f64 / states(point)? as f64, Bound::Exact))
}
