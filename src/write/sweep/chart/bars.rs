//! Groups of ratios, as bars that start at 1 on a logarithmic axis. Each has a line of its own, so names never collide.

use maud::html;

use super::panel::{Anchor, COLOURS, FAINT_INK, GRID_INK, INK, MARGIN, Panel, TOP, line, text_width};
use super::scale::{Scale, Spacing, figure};

const AXIS_WIDTH: f64 = 460.0;
const LINE_HEIGHT: f64 = 18.0;
const BAR_HEIGHT: f64 = 12.0;
const GROUP_GAP: f64 = 10.0;
const COLUMN_GAP: f64 = 16.0;

pub struct Bars {
    pub title: String,
    pub subtitle: String,
    pub axis: &'static str,
    /// At least one.
    pub groups: Vec<BarGroup>,
}

pub struct BarGroup {
    pub name: String,
    pub bars: Vec<Bar>,
}

pub struct Bar {
    pub name: String,
    pub colour: usize,
    pub ratio: f64,
    pub bound: Bound,
}

/// A bar that is only a bound is hollow.
#[derive(Clone, Copy, PartialEq)]
pub enum Bound {
    Exact,
    AtLeast,
    AtMost,
}

impl Bars {
    pub fn panel(&self) -> Panel {
        let bars = || self.groups.iter().flat_map(|group| &group.bars);
        let group_width = self.groups.iter().map(|group| text_width(&group.name)).fold(0.0, f64::max);
        let name_width = bars().map(|bar| text_width(&bar.name)).fold(0.0, f64::max);
        let left = MARGIN + group_width + COLUMN_GAP + name_width + COLUMN_GAP;
        let bottom = TOP + self.groups.iter().map(BarGroup::height).sum::<f64>();
        // The axis always reaches 2, so that noise around 1 does not look like a large gain.
        let ratios = bars().map(|bar| bar.ratio).chain([1.0, 2.0]);
        let scale = Scale::new(Spacing::Logarithmic, ratios, left, left + AXIS_WIDTH);

        let mut panel = Panel::new(&self.title, &self.subtitle, bottom + 60.0);
        for &tick in &scale.ticks {
            let at = scale.pixel(tick);
            panel.add(line((at, TOP), (at, bottom), GRID_INK));
            panel.label(&figure(tick), (at, bottom + 16.0), Anchor::Middle, INK);
        }
        panel.label(self.axis, (left + AXIS_WIDTH / 2.0, bottom + 38.0), Anchor::Middle, INK);
        let mut top = TOP;
        for group in &self.groups {
            panel.add(line((MARGIN, top), (left + AXIS_WIDTH, top), GRID_INK));
            let middle = |index: usize| top + (GROUP_GAP + LINE_HEIGHT) / 2.0 + index as f64 * LINE_HEIGHT;
            panel.label(&group.name, (MARGIN, middle(0)), Anchor::Start, INK);
            group.bars.iter().enumerate().for_each(|(index, bar)| bar.draw(&mut panel, &scale, left, middle(index)));
            top += group.height();
        }
        panel.add(line((left, bottom), (left + AXIS_WIDTH, bottom), FAINT_INK));
        panel.add(line((scale.pixel(1.0), TOP), (scale.pixel(1.0), bottom), FAINT_INK));
        panel
    }
}

impl BarGroup {
    fn height(&self) -> f64 {
        self.bars.len() as f64 * LINE_HEIGHT + GROUP_GAP
    }
}

impl Bar {
    fn draw(&self, panel: &mut Panel, scale: &Scale, left: f64, middle: f64) {
        let (start, end) = (scale.pixel(1.0), scale.pixel(self.ratio));
        let ink = COLOURS[self.colour % COLOURS.len()];
        let (sign, fill) = match self.bound {
            Bound::Exact => ("", ink),
            Bound::AtLeast => ("> ", "white"),
            Bound::AtMost => ("< ", "white"),
        };
        let (x, y, width) = (start.min(end), middle - BAR_HEIGHT / 2.0, (end - start).abs());
        panel.add(html! { rect x=(x) y=(y) width=(width) height=(BAR_HEIGHT) fill=(fill) stroke=(ink) {} });
        panel.label(&self.name, (left - COLUMN_GAP, middle), Anchor::End, INK);
        let value = format!("{sign}{}×", figure(self.ratio));
        panel.label(&value, (left + AXIS_WIDTH + COLUMN_GAP, middle), Anchor::Start, INK);
    }
}
