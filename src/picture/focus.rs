//! Cuts a large diagram down to what lies around its marks, so that a report can show them side by side.

use super::{Caption, Graph, Row, Sequence, Tone};

/// A diagram with no more nodes or rows is shown whole.
const SMALL: usize = 40;

/// So far a graph is followed from a mark: from a plan to an event, and on to the next plan.
const REACH: usize = 2;

impl Graph {
    /// Keeps the marked nodes, and as many around them as a small graph has. With no mark, it keeps the beginning.
    pub(super) fn focus(&mut self) {
        let all = self.nodes.len();
        if all <= SMALL {
            return;
        }
        let mut is_kept = Vec::from_iter(self.nodes.iter().map(|node| node.caption.tone != Tone::Plain));
        let place = if is_kept.contains(&true) { "around the run" } else { "at the beginning" };
        if !is_kept.contains(&true) {
            self.in_flow_order().into_iter().take(SMALL / 2).for_each(|node| is_kept[node] = true);
        }
        for _ in 0..REACH {
            let border = self.edges.iter().filter(|edge| is_kept[edge.from] != is_kept[edge.to]);
            for edge in Vec::from_iter(border.take(SMALL / REACH)) {
                (is_kept[edge.from], is_kept[edge.to]) = (true, true);
            }
        }
        self.retain(&is_kept);
        if self.nodes.len() < all {
            self.remarks.push(format!("Only the {} of {all} nodes {place} are shown.", self.nodes.len()));
        }
    }
}

impl Sequence {
    /// Keeps the marked rows, the steps next to them and the frames around them. The others become counts.
    pub(super) fn focus(&mut self) {
        if self.rows.len() <= SMALL {
            return;
        }
        let is_kept = self.rows_to_keep();
        let mut left_out = 0;
        let count = |steps: usize| {
            (steps > 0).then(|| {
                Row::Banner(
                    Caption::default().noted(format!("{steps} step{} left out", if steps > 1 { "s" } else { "" })),
                )
            })
        };
        for (row, is_kept) in std::mem::take(&mut self.rows).into_iter().zip(is_kept) {
            if is_kept {
                self.rows.extend(count(std::mem::take(&mut left_out)).into_iter().chain([row]));
            } else {
                left_out += usize::from(token(&row).is_some());
            }
        }
        self.rows.extend(count(left_out));
        self.drop_idle_lifelines();
    }

    fn rows_to_keep(&self) -> Vec<bool> {
        let is_marked = |row: &Row| token(row).is_some_and(|caption| caption.tone != Tone::Plain);
        let mut is_kept = vec![false; self.rows.len()];
        // Each open frame's own rows, and whether it holds one that is kept.
        let mut frames: Vec<(Vec<usize>, bool)> = Vec::new();
        for (at, row) in self.rows.iter().enumerate() {
            match row {
                Row::Open(..) => frames.push((vec![at], false)),
                Row::Divide(..) => frames.last_mut().into_iter().for_each(|frame| frame.0.push(at)),
                Row::Close => {
                    let (rows, holds_one) = frames.pop().unwrap_or_default();
                    rows.into_iter().chain([at]).for_each(|at| is_kept[at] = holds_one);
                }
                _ => is_kept[at] = self.rows[at.saturating_sub(1)..self.rows.len().min(at + 2)].iter().any(is_marked),
            }
            frames.last_mut().into_iter().for_each(|frame| frame.1 |= is_kept[at]);
        }
        is_kept
    }

    fn drop_idle_lifelines(&mut self) {
        let mut ends = Vec::from_iter(self.rows.iter_mut().flat_map(|row| match row {
            Row::Arrow { from, to, .. } => vec![from, to],
            Row::Within(at, _) => vec![at],
            _ => Vec::new(),
        }));
        let used = Vec::from_iter(std::collections::BTreeSet::from_iter(ends.iter().map(|end| **end)));
        ends.iter_mut().for_each(|end| **end = used.partition_point(|other| other < end));
        self.lifelines = used.into_iter().map(|at| self.lifelines[at].clone()).collect();
    }
}

fn token(row: &Row) -> Option<&Caption> {
    if let Row::Arrow { caption, .. } | Row::Within(_, caption) = row { Some(caption) } else { None }
}
