//! Time against size, with a panel for each family and one for files.

use super::{Names, Time, engine, group_by, reduce, threads};
use crate::outcome::sweep::{Measured, Point, median};
use crate::write::sweep::chart::{Axis, Lines, Mark, Panel, Series, Spacing};

type Timed<'a> = (&'a Measured, Time);

pub(super) fn panels(points: &[Measured]) -> Vec<Panel> {
    let timed = points.iter().filter_map(|point| Some((point, Time::of(point)?)));
    let families = group_by(timed, |(point, _)| point.point().family.clone());
    families.iter().flat_map(|(family, points)| chart(family.as_deref(), points).panels()).collect()
}

/// What stands for size on the horizontal axis.
#[derive(Clone, Copy, PartialEq)]
enum Size {
    Depth,
    Breadth,
    Area,
    Bytes,
}

impl Size {
    /// One along which some line has several marks.
    fn of_family(points: &[Timed]) -> Self {
        let sizes = group_by(points, |(it, _)| (it.point().breadth, it.point().depth));
        let breadths = group_by(&sizes, |((breadth, _), _)| *breadth).len();
        let depths = group_by(&sizes, |((_, depth), _)| *depth).len();
        match sizes.len() {
            sizes if breadths < sizes && breadths <= depths => Size::Depth,
            sizes if depths < sizes => Size::Breadth,
            _ => Size::Area,
        }
    }

    fn axis(self) -> Axis {
        match self {
            Size::Depth => Axis::new("depth", Spacing::Whole),
            Size::Breadth => Axis::new("breadth", Spacing::Whole),
            Size::Area => Axis::new("breadth × depth", Spacing::Whole),
            Size::Bytes => Axis::new("bytes of input", Spacing::Logarithmic),
        }
    }

    fn of(self, point: &Measured) -> u64 {
        let [breadth, depth] = dimensions(point.point());
        match self {
            Size::Depth => depth,
            Size::Breadth => breadth,
            Size::Area => breadth * depth,
            Size::Bytes => point.last().bytes.max(1),
        }
    }

    /// What the points of one line have in common.
    fn line(self, point: &Point) -> String {
        let [breadth, depth] = dimensions(point);
        match self {
            Size::Depth => format!("breadth {breadth}"),
            Size::Breadth => format!("depth {depth}"),
            Size::Area => point.family.clone().unwrap_or_default(),
            Size::Bytes => if point.reduce.is_some() { "designs" } else { "nets" }.to_owned(),
        }
    }
}

fn dimensions(point: &Point) -> [u64; 2] {
    [point.breadth, point.depth].map(|size| size.map_or(0, u64::from))
}

fn chart(family: Option<&str>, points: &[Timed]) -> Lines {
    let size = if family.is_some() { Size::of_family(points) } else { Size::Bytes };
    let lines = group_by(points, |(measured, _)| {
        let point = measured.point();
        let irrelevant = point.irrelevant.map(|percent| format!("{percent}% irrelevant")).unwrap_or_default();
        let faults = point.mutate.filter(|&faults| faults > 0).map(|faults| format!("mutate {faults}"));
        vec![size.line(point), irrelevant, faults.unwrap_or_default(), engine(point), reduce(point), threads(point)]
    });
    let names = Names::new(lines.iter().map(|(facets, _)| facets));
    let series =
        names.own.into_iter().zip(&lines).map(|(name, (_, points))| Series { name, marks: marks(size, points) });
    Lines {
        title: format!("Time against size: {}", family.unwrap_or("files")),
        subtitle: names.common,
        x: size.axis(),
        y: Axis::new("seconds", Spacing::Logarithmic),
        series: series.collect(),
        is_joined: size != Size::Bytes,
        ideal: None,
    }
}

/// The seeds of one size make one mark, at their median. Each file has its own.
fn marks(size: Size, points: &[&Timed]) -> Vec<Mark> {
    let file = |point: &Measured| (size == Size::Bytes).then(|| point.point().case());
    let places = group_by(points, |(point, _)| (size.of(point), file(point)));
    let marks = places.into_iter().map(|((x, file), seeds)| {
        let seconds = median(seeds.iter().map(|(_, time)| time.seconds).collect());
        let timed_out = seeds.iter().any(|(_, time)| time.timed_out);
        let what = file.map(|file| file + ": ").unwrap_or_default();
        Mark { x: x as f64, y: seconds, timed_out, tooltip: format!("{what}{seconds:.3} s") }
    });
    marks.collect()
}
