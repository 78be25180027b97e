//! A graph that is laid out, and the last change to it: empty columns are squeezed, and lanes widened for their titles.
//!
//! The layout spreads each lane towards the others, and half of a picture of ten agents was empty. Both changes keep
//! the order of everything from left to right, so neither makes an overlap or a crossing.

/// The widest empty column.
const GAP: i32 = 20;

/// The middle and the size of a box.
#[derive(Clone, Copy)]
pub(super) struct Spot {
    pub x: i32,
    pub y: i32,
    pub width: i32,
    pub height: i32,
}

/// The lists are in the order of the graph's nodes and edges.
pub(super) struct Placed {
    pub width: i32,
    pub height: i32,
    pub nodes: Vec<Spot>,
    pub labels: Vec<Option<Spot>>,
    pub lines: Vec<Vec<(i32, i32)>>,
    /// From left to right, each lane with its right side. The last one ends where the picture does.
    pub lanes: Vec<(usize, i32)>,
}

impl Placed {
    /// Also moves the picture to begin at 0. `least` gives the width that a lane must have.
    pub fn squeeze(&mut self, least: impl Fn(usize) -> i32) {
        let boxes =
            self.nodes.iter().chain(self.labels.iter().flatten()).map(|it| (it.x - it.width / 2, it.x + it.width / 2));
        let mut columns = Vec::from_iter(boxes.chain(self.lines.iter().flatten().map(|&(x, _)| (x, x))));
        columns.sort_unstable();
        // From each of these places on, all moves so far to the right.
        let mut shifts = Vec::new();
        let (mut shift, mut edge) = (GAP - columns.first().map_or(0, |it| it.0), columns.first().map_or(0, |it| it.0));
        let (mut lanes, mut left) = (self.lanes.iter_mut().peekable(), 0);
        let mut inner = lanes.len().saturating_sub(1);
        for (start, end) in columns {
            if start > edge {
                let mut next = edge + shift + GAP.min(start - edge);
                while let Some((lane, right)) = lanes.next_if(|(_, right)| inner > 0 && *right <= start) {
                    *right = (edge + shift + GAP / 2).max(left + least(*lane));
                    (left, next, inner) = (*right, *right + GAP / 2, inner - 1);
                }
                shift = next - start;
            }
            shifts.push((start, shift));
            edge = edge.max(end);
        }
        self.width = edge + shift + GAP;
        for (lane, right) in lanes {
            self.width = self.width.max(left + least(*lane));
            (*right, left) = (self.width, self.width);
        }
        let spots = self.nodes.iter_mut().chain(self.labels.iter_mut().flatten()).map(|it| &mut it.x);
        for x in spots.chain(self.lines.iter_mut().flatten().map(|(x, _)| x)) {
            *x += shifts[shifts.partition_point(|&(start, _)| start <= *x) - 1].1;
        }
    }
}
