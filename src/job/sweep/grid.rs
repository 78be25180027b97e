//! The inputs and settings of a sweep, and the points that they multiply out to.

use std::hash::Hash;
use std::path::PathBuf;

use ahash::AHashSet;

use super::SweepError;
use super::input::Input;
use crate::generate::Recipe;
use crate::job::{Literal, pool};
use crate::outcome::sweep::Point;

/// The most points that a grid may have.
pub const MAX_POINTS: usize = 100_000;

/// Inputs, values of constants, engines, reductions and numbers of threads. Each combination is a point.
///
/// Every method adds to its list, and what is given twice counts once.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Grid {
    inputs: Vec<Input>,
    engines: Vec<String>,
    reductions: Vec<String>,
    threads: Vec<usize>,
    flags: Vec<String>,
    /// For each constant, a flag for each of its values.
    constants: Vec<Vec<String>>,
}

impl Grid {
    /// Each path is one input: a design, a folder whose files make one design, or a `.pnml` net.
    pub fn files(mut self, paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        self.inputs.extend(paths.into_iter().map(|path| Input::Path(path.into())));
        self
    }

    /// Each recipe is one input.
    pub fn generated(mut self, recipes: impl IntoIterator<Item = Recipe>) -> Self {
        self.inputs.extend(recipes.into_iter().map(Input::Generated));
        self
    }

    /// Values for a constant of every design. Nets have none.
    pub fn constant(mut self, name: &str, values: impl IntoIterator<Item = impl Into<Literal>>) -> Self {
        let flags =
            values.into_iter().take(MAX_POINTS + 1).map(|value| format!("{}{name}={}", Point::SET, value.into()));
        self.constants.push(distinct(flags));
        self
    }

    /// Values for `--engine`. The default is `auto`. Nets have no runs to walk, so they pass over `stream`.
    pub fn engines(mut self, engines: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.engines.extend(engines.into_iter().map(Into::into));
        self
    }

    /// Values for `--reduce`, each passed on as it is. The default is `all`. Nets take none.
    pub fn reductions(mut self, lists: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.reductions.extend(lists.into_iter().map(Into::into));
        self
    }

    /// Values for `--threads`. The default is the number of cores.
    pub fn threads(mut self, threads: impl IntoIterator<Item = usize>) -> Self {
        self.threads.extend(threads);
        self
    }

    /// Further flags for every `check`. Nets take none.
    pub fn flags(mut self, flags: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.flags.extend(flags.into_iter().map(Into::into));
        self
    }

    /// The arguments that each point gives the program, up to the path of its input.
    ///
    /// # Errors
    ///
    /// If the grid has no point or more than [`MAX_POINTS`], or if a recipe is past a limit.
    pub fn arguments(&self) -> Result<Vec<Vec<String>>, SweepError> {
        let inputs = self.points()?;
        let all = inputs.iter().flat_map(|(input, points)| points.iter().map(|point| input.arguments(point)));
        Ok(distinct(all))
    }

    /// Each input with its points, in the order in which they run.
    pub(super) fn points(&self) -> Result<Vec<(&Input, Vec<Point>)>, SweepError> {
        if self.inputs.is_empty() {
            return Err(SweepError::with_help("nothing to sweep", "name files, or a family and its sizes"));
        }
        let engines = or_default(self.engines.iter().map(String::as_str), "auto");
        let net_engines = or_default(engines.iter().copied().filter(|&engine| engine != "stream"), "auto");
        let reductions = or_default(self.reductions.iter().map(|list| Some(list.as_str())), Some("all"));
        let threads = or_default(self.threads.iter().copied(), pool::cores());

        let (design_flags, net_flags) = (self.flag_lists()?, [Vec::new()]);

        let (mut names, mut inputs, mut total) = (AHashSet::new(), Vec::new(), 0_usize);
        for input in self.inputs.iter().filter(|input| names.insert(input.to_string())) {
            input.within_limits()?;
            let (engines, reductions, flags) = match input.is_net() {
                true => (&net_engines, &[None][..], &net_flags[..]),
                false => (&engines, &reductions[..], &design_flags[..]),
            };
            let sizes = [flags.len(), engines.len(), reductions.len(), threads.len()];
            total = total.saturating_add(sizes.into_iter().fold(1, usize::saturating_mul));
            if total > MAX_POINTS {
                return Err(too_many_points());
            }
            let mut points = Vec::new();
            for (flags, engine) in flags.iter().flat_map(|flags| engines.iter().map(move |engine| (flags, engine))) {
                for &reduce in reductions {
                    points.extend(threads.iter().map(|&threads| input.point(engine, reduce, threads, flags)));
                }
            }
            inputs.push((input, points));
        }
        Ok(inputs)
    }

    /// The further flags, with each combination of the constants' values.
    fn flag_lists(&self) -> Result<Vec<Vec<String>>, SweepError> {
        self.constants.iter().filter(|values| !values.is_empty()).try_fold(vec![self.flags.clone()], |lists, values| {
            if lists.len() * values.len() > MAX_POINTS {
                return Err(too_many_points());
            }
            let longer = |list: &[String], value: &String| [list, std::slice::from_ref(value)].concat();
            Ok(lists.iter().flat_map(|list| values.iter().map(move |value| longer(list, value))).collect())
        })
    }
}

fn too_many_points() -> SweepError {
    SweepError::new(format!("the grid has more than {MAX_POINTS} points"))
}

fn or_default<T: Clone + Eq + Hash>(values: impl Iterator<Item = T>, default: T) -> Vec<T> {
    let values = distinct(values);
    if values.is_empty() { vec![default] } else { values }
}

fn distinct<T: Clone + Eq + Hash>(values: impl Iterator<Item = T>) -> Vec<T> {
    let mut seen = AHashSet::new();
    values.filter(|value| seen.insert(value.clone())).collect()
}
