//! Series of marks over two axes, with a legend beside them.

use maud::{Markup, html};

use super::panel::{Anchor, COLOURS, FAINT_INK, GRID_INK, INK, MARGIN, Panel, TOP, line, tooltip};
use super::scale::{Scale, Spacing, figure};

const LEFT: f64 = 90.0;
const RIGHT: f64 = 630.0;
const BOTTOM: f64 = TOP + 300.0;
const HEIGHT: f64 = BOTTOM + 60.0;
const LEGEND_LEFT: f64 = RIGHT + 36.0;
const LEGEND_LINE_HEIGHT: f64 = 22.0;
const DASHES: &str = "5 4";

/// A circle, a square, a triangle and a diamond around the current point. They tell series apart in print.
const SHAPES: [&str; 4] =
    ["m-4 0a4 4 0 1 0 8 0a4 4 0 1 0 -8 0z", "m-3.5 -3.5h7v7h-7z", "m0 -5l4.5 8h-9z", "m0 -5l5 5l-5 5l-5 -5z"];

pub struct Lines {
    pub title: String,
    pub subtitle: String,
    pub x: Axis,
    pub y: Axis,
    pub series: Vec<Series>,
    /// Whether a line joins the marks of a series.
    pub is_joined: bool,
    /// The slope of a dashed line through the origin.
    pub ideal: Option<f64>,
}

pub struct Axis {
    name: &'static str,
    spacing: Spacing,
}

impl Axis {
    pub fn new(name: &'static str, spacing: Spacing) -> Self {
        Self { name, spacing }
    }
}

pub struct Series {
    pub name: String,
    /// At least one.
    pub marks: Vec<Mark>,
}

pub struct Mark {
    pub x: f64,
    pub y: f64,
    /// Such a mark is hollow.
    pub timed_out: bool,
    pub tooltip: String,
}

impl Lines {
    /// Series that would have to share a colour go to further panels, which have the same axes.
    pub fn panels(&self) -> Vec<Panel> {
        if self.series.is_empty() {
            return Vec::new();
        }
        let marks = || self.series.iter().flat_map(|series| &series.marks);
        let x = Scale::new(self.x.spacing, marks().map(|mark| mark.x), LEFT, RIGHT);
        let ideal = self.ideal.map(|slope| [x.ticks[0], x.ticks[x.ticks.len() - 1]].map(|x| (x, slope * x)));
        let heights = marks().map(|mark| mark.y).chain(ideal.map(|[_, (_, highest)]| highest));
        let y = Scale::new(self.y.spacing, heights, BOTTOM, TOP);

        let parts = self.series.len().div_ceil(COLOURS.len());
        let panels = self.series.chunks(self.series.len().div_ceil(parts)).enumerate().map(|(index, series)| {
            let part = if parts > 1 { format!(" ({} of {parts})", index + 1) } else { String::new() };
            let mut panel = Panel::new(&format!("{}{part}", self.title), &self.subtitle, HEIGHT);
            self.draw_axes(&mut panel, &x, &y);
            if let Some([from, to]) = ideal.map(|ends| ends.map(|end| (x.pixel(end.0), y.pixel(end.1)))) {
                panel.add(dashed(from, to));
            }
            series.iter().enumerate().for_each(|(style, series)| self.draw_series(&mut panel, series, style, &x, &y));
            self.draw_legend(&mut panel, series);
            panel
        });
        panels.collect()
    }

    fn draw_axes(&self, panel: &mut Panel, x: &Scale, y: &Scale) {
        for &tick in &x.ticks {
            let at = x.pixel(tick);
            panel.add(line((at, TOP), (at, BOTTOM), GRID_INK));
            panel.label(&figure(tick), (at, BOTTOM + 16.0), Anchor::Middle, INK);
        }
        for &tick in &y.ticks {
            let at = y.pixel(tick);
            panel.add(line((LEFT, at), (RIGHT, at), GRID_INK));
            panel.label(&figure(tick), (LEFT - 10.0, at), Anchor::End, INK);
        }
        panel.add(line((LEFT, TOP), (LEFT, BOTTOM), FAINT_INK));
        panel.add(line((LEFT, BOTTOM), (RIGHT, BOTTOM), FAINT_INK));
        panel.label(self.x.name, (LEFT.midpoint(RIGHT), BOTTOM + 38.0), Anchor::Middle, INK);
        panel.upright_label(self.y.name, (MARGIN + 8.0, TOP.midpoint(BOTTOM)));
    }

    fn draw_series(&self, panel: &mut Panel, series: &Series, style: usize, x: &Scale, y: &Scale) {
        let mut marks = Vec::from_iter(&series.marks);
        marks.sort_by(|left, right| left.x.total_cmp(&right.x));
        let place = |mark: &Mark| (x.pixel(mark.x), y.pixel(mark.y));
        if self.is_joined {
            let corners = Vec::from_iter(marks.iter().map(|mark| place(mark)).map(|(x, y)| format!("{x},{y}")));
            let (points, ink) = (corners.join(" "), COLOURS[style]);
            panel.add(html! { polyline points=(points) fill="none" stroke=(ink) stroke-width="1.5" {} });
        }
        for mark in marks {
            let shape = shape(place(mark), style, COLOURS[style], mark.timed_out);
            panel.add(html! { g { (tooltip(&format!("{}: {}", series.name, mark.tooltip))) (shape) } });
        }
    }

    fn draw_legend(&self, panel: &mut Panel, series: &[Series]) {
        let mut y = TOP - LEGEND_LINE_HEIGHT;
        let mut entry = |panel: &mut Panel, name: &str| {
            y += LEGEND_LINE_HEIGHT;
            panel.label(name, (LEGEND_LEFT + 16.0, y), Anchor::Start, INK);
            (LEGEND_LEFT, y)
        };
        for (style, series) in series.iter().enumerate() {
            let place = entry(panel, &series.name);
            panel.add(shape(place, style, COLOURS[style], false));
        }
        if series.iter().flat_map(|series| &series.marks).any(|mark| mark.timed_out) {
            let place = entry(panel, "hollow: timed out");
            panel.add(shape(place, 0, FAINT_INK, true));
        }
        if self.ideal.is_some() {
            let (x, y) = entry(panel, "ideal");
            panel.add(dashed((x - 7.0, y), (x + 7.0, y)));
        }
    }
}

fn dashed(from: (f64, f64), to: (f64, f64)) -> Markup {
    html! { g stroke-dasharray=(DASHES) { (line(from, to, FAINT_INK)) } }
}

fn shape((x, y): (f64, f64), style: usize, ink: &str, is_hollow: bool) -> Markup {
    let (outline, fill) = (SHAPES[style % SHAPES.len()], if is_hollow { "white" } else { ink });
    html! { path d={ "M" (x) " " (y) (outline) } fill=(fill) stroke=(ink) stroke-width="1.5" {} }
}
