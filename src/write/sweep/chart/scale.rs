//! Axes: round ends, readable ticks, and where a value lies between them.

use crate::write::words::grouped;

const MOST_STEPS: f64 = 10.0;

/// Up to so many powers of ten, a logarithmic axis also has ticks at 2 and 5.
const MOST_DIVIDED_DECADES: i32 = 3;

#[derive(Clone, Copy, PartialEq)]
pub enum Spacing {
    /// Linear, with ticks at whole numbers.
    Whole,
    /// Linear, from 0.
    FromZero,
    /// For values above 0.
    Logarithmic,
}

pub(super) struct Scale {
    spacing: Spacing,
    /// At least two, rising. The first and the last are the ends of the axis.
    pub ticks: Vec<f64>,
    start_pixel: f64,
    end_pixel: f64,
}

impl Scale {
    /// An axis that holds all `values`, of which there is at least one.
    pub fn new(spacing: Spacing, values: impl Iterator<Item = f64>, start_pixel: f64, end_pixel: f64) -> Self {
        let (least, most) = values.fold((f64::MAX, f64::MIN), |(least, most), it| (least.min(it), most.max(it)));
        let ticks = match spacing {
            Spacing::Whole if least == most => linear_ticks(least - 1.0, most + 1.0, 1.0),
            Spacing::Whole => linear_ticks(least, most, 1.0),
            Spacing::FromZero => linear_ticks(0.0, most.max(1.0), 0.0),
            Spacing::Logarithmic if least == most => logarithmic_ticks(least / 2.0, most * 2.0),
            Spacing::Logarithmic => logarithmic_ticks(least, most),
        };
        Self { spacing, ticks, start_pixel, end_pixel }
    }

    pub fn pixel(&self, value: f64) -> f64 {
        let along = |value: f64| if self.spacing == Spacing::Logarithmic { value.log10() } else { value };
        let (start, end) = (along(self.ticks[0]), along(self.ticks[self.ticks.len() - 1]));
        let pixel = self.start_pixel + (along(value) - start) / (end - start) * (self.end_pixel - self.start_pixel);
        pixel.round()
    }
}

fn linear_ticks(least: f64, most: f64, least_step: f64) -> Vec<f64> {
    let rough = ((most - least) / MOST_STEPS).max(least_step);
    let power = 10_f64.powf(rough.log10().floor());
    let step = [1.0, 2.0, 5.0].map(|it| it * power).into_iter().find(|&step| step >= rough).unwrap_or(10.0 * power);
    ((least / step).floor() as i64..=(most / step).ceil() as i64).map(|index| index as f64 * step).collect()
}

fn logarithmic_ticks(least: f64, most: f64) -> Vec<f64> {
    let (first, last) = (least.log10().floor() as i32, most.log10().ceil() as i32);
    if last - first > MOST_DIVIDED_DECADES {
        return linear_ticks(first.into(), last.into(), 1.0).into_iter().map(|power| 10_f64.powf(power)).collect();
    }
    let ticks = Vec::from_iter((first..=last).flat_map(|power| [1.0, 2.0, 5.0].map(|it| it * 10_f64.powi(power))));
    // A narrower axis than one power of ten would make noise look like a trend.
    let (least, most) = if last - first == 1 { (ticks[0], ticks[3]) } else { (least, most) };
    let start = ticks.iter().rposition(|&tick| tick <= least).unwrap_or(0);
    let end = ticks.iter().position(|&tick| tick >= most).unwrap_or(ticks.len() - 1);
    ticks[start..=end].to_vec()
}

/// A number in few characters, to three significant digits if it is not whole.
pub(super) fn figure(value: f64) -> String {
    let rounded: f64 = format!("{value:.2e}").parse().expect("it was just printed");
    match value {
        0.0 => "0".to_owned(),
        ..1e-4 | 1e6.. => format!("{rounded:e}"),
        100.0.. => grouped(value.round()),
        _ => rounded.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ticks(spacing: Spacing, values: &[f64]) -> String {
        let scale = Scale::new(spacing, values.iter().copied(), 0.0, 100.0);
        assert!(values.iter().all(|&value| (0.0..=100.0).contains(&scale.pixel(value))));
        Vec::from_iter(scale.ticks.into_iter().map(figure)).join(" ")
    }

    #[test]
    fn ticks_are_round_and_enclose_the_values() {
        assert_eq!(ticks(Spacing::Whole, &[1.0, 4.0]), "1 2 3 4");
        assert_eq!(ticks(Spacing::Whole, &[4.0, 64.0]), "0 10 20 30 40 50 60 70");
        assert_eq!(ticks(Spacing::FromZero, &[1.0, 1.1]), "0 0.2 0.4 0.6 0.8 1 1.2");
        assert_eq!(ticks(Spacing::Logarithmic, &[0.003, 0.07]), "0.002 0.005 0.01 0.02 0.05 0.1");
        assert_eq!(ticks(Spacing::Logarithmic, &[0.003, 0.004]), "0.001 0.002 0.005 0.01");
        assert_eq!(ticks(Spacing::Logarithmic, &[1.0, 3e11]), "1 100 10,000 1e6 1e8 1e10 1e12");
    }

    #[test]
    fn one_value_still_makes_an_axis() {
        assert_eq!(ticks(Spacing::Whole, &[7.0]), "6 7 8");
        assert_eq!(ticks(Spacing::Logarithmic, &[1.0]), "0.5 1 2");
    }
}
