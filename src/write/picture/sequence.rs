//! A sequence diagram as SVG.

use maud::{Markup, html};

use super::lettering::{LINE, Lettering, classes, width_of};
use super::{Drawn, arrow};
use crate::picture::{Caption, Row, Sequence};

/// The room between two rows, and around the words in a box.
const GAP: i32 = 10;
/// How far a frame lies inside the one around it.
const INSET: i32 = 6;
/// How far an arrow from a lifeline to itself stands out.
const HOOK: i32 = 20;
/// A taller diagram names its lifelines again at the foot.
const TALL: i32 = 700;

pub(super) fn draw(sequence: &Sequence) -> Drawn {
    let heads = Vec::from_iter(sequence.lifelines.iter().map(|it| Lettering::of(&it.caption)));
    let words = Vec::from_iter(sequence.rows.iter().map(|row| match row {
        Row::Arrow { caption, .. } | Row::Within(_, caption) | Row::Banner(caption) => Lettering::of(caption),
        Row::Open(_, caption) | Row::Divide(_, caption) => Lettering::of(caption),
        Row::Close => Lettering::default(),
    }));
    let (columns, width) = columns(sequence, &heads, &words);
    let head_height = heads.iter().map(|head| head.height + GAP).max().unwrap_or(0);
    let mut pen =
        Pen { drawn: Drawn { width, height: head_height + GAP, ..Drawn::default() }, columns, frames: Vec::new() };
    sequence.rows.iter().zip(&words).for_each(|(row, words)| pen.row(row, words));

    let Pen { drawn: rows, columns, .. } = pen;
    let tops = if rows.height > TALL { vec![1, rows.height] } else { vec![1] };
    let mut drawn =
        Drawn { width, height: rows.height.max(tops[tops.len() - 1] + head_height) + 1, ..Drawn::default() };
    for ((lifeline, head), &x) in sequence.lifelines.iter().zip(&heads).zip(&columns) {
        let class = if lifeline.is_outside { "body dashed" } else { "body shaded" };
        drawn.add(html! {
            path.lifeline d={ "M" (x) " " (head_height) "V" (rows.height) } {}
            @for &top in &tops { g.heading { (boxed(head, class, x, top, head_height)) } }
        });
    }
    drawn.elements.push_str(&rows.elements);
    drawn
}

/// Where each lifeline stands, and the width of all. Each stands as far left as the words before it allow.
fn columns(sequence: &Sequence, heads: &[Lettering], words: &[Lettering]) -> (Vec<i32>, i32) {
    // The room that each lifeline needs on its left and its right, and its least distances from earlier ones.
    let mut room = Vec::from_iter(heads.iter().map(|head| [head.width / 2 + 2 * GAP; 2]));
    let mut distances = vec![Vec::new(); heads.len()];
    let (mut depth, mut deepest, mut widest) = (0, 0, 0);
    for (row, words) in sequence.rows.iter().zip(words) {
        match *row {
            Row::Arrow { from, to, .. } if from == to => room[to][1] = room[to][1].max(HOOK + words.width + 2 * GAP),
            Row::Arrow { from, to, .. } => distances[from.max(to)].push((from.min(to), words.width + 3 * GAP)),
            Row::Within(at, _) => room[at] = room[at].map(|side| side.max(words.width / 2 + 2 * GAP)),
            Row::Open(keyword, _) | Row::Divide(keyword, _) => {
                depth += i32::from(matches!(row, Row::Open(..)));
                (deepest, widest) = (deepest.max(depth), widest.max(width_of(keyword) + words.width + 3 * GAP));
            }
            Row::Close => depth -= 1,
            Row::Banner(_) => widest = widest.max(words.width + 3 * GAP),
        }
    }
    let (mut columns, mut edge) = (Vec::<i32>::new(), 0);
    for ([left, right], distances) in room.into_iter().zip(distances) {
        let x = distances.iter().map(|&(other, distance)| columns[other] + distance).fold(edge + left, i32::max);
        columns.push(x);
        edge = x + right;
    }
    let inner = edge.max(widest);
    columns.iter_mut().for_each(|x| *x += deepest * INSET + (inner - edge) / 2);
    (columns, inner + 2 * deepest * INSET)
}

/// Draws rows from the top down.
struct Pen {
    drawn: Drawn,
    columns: Vec<i32>,
    /// The top of each open frame.
    frames: Vec<i32>,
}

impl Pen {
    fn row(&mut self, row: &Row, words: &Lettering) {
        let (top, width) = (self.drawn.height, self.drawn.width);
        let (caption, elements, height) = match row {
            Row::Arrow { from, to, caption } if from == to => {
                let (x, height) = (self.columns[*from], words.height.max(LINE));
                let hook = [(x, top + 2), (x + HOOK, top + 2), (x + HOOK, top + height), (x, top + height)];
                (
                    caption,
                    html! { (words.patched_at(x + HOOK + GAP + words.width / 2, top)) (arrow(&hook, false)) },
                    height + 4,
                )
            }
            Row::Arrow { from, to, caption } => {
                let (from, to, y) = (self.columns[*from], self.columns[*to], top + words.height + 3);
                (
                    caption,
                    html! { (words.patched_at((from + to) / 2, top)) (arrow(&[(from, y), (to, y)], false)) },
                    y - top,
                )
            }
            Row::Within(at, caption) => {
                (caption, boxed(words, "body", self.columns[*at], top, words.height + GAP), words.height + GAP)
            }
            Row::Banner(caption) => {
                (caption, boxed(words, "body", width / 2, top, words.height + GAP), words.height + GAP)
            }
            Row::Open(keyword, caption) | Row::Divide(keyword, caption) => {
                return self.begin_region(keyword, caption, words, matches!(row, Row::Open(..)));
            }
            Row::Close => {
                let (left, start) = (self.left(), self.frames.pop().unwrap_or(top));
                self.drawn
                    .add(html! { rect.frame x=(left) y=(start) width=(width - 2 * left) height=(top - start) {} });
                return self.drawn.height += GAP;
            }
        };
        self.drawn.add(html! { g class=[classes(caption)] { (elements) } });
        self.drawn.height += height + GAP;
    }

    fn begin_region(&mut self, keyword: &str, caption: &Caption, words: &Lettering, is_first: bool) {
        let top = self.drawn.height;
        self.frames.extend(is_first.then_some(top));
        let (left, tab) = (self.left(), width_of(keyword) + GAP);
        self.drawn.add(html! {
            @if !is_first { path.frame.dashed d={ "M" (left) " " (top) "H" (self.drawn.width - left) } {} }
            rect.shaded x=(left) y=(top + 1) width=(tab) height=(LINE + 2) {}
            text.heading x=(left + tab / 2) y=(top + LINE - 2) { (keyword) }
            @if words.height > 0 {
                g class=[classes(caption)] { (words.patched_at(left + tab + GAP / 2 + words.width / 2, top + 2)) }
            }
        });
        self.drawn.height += words.height.max(LINE) + GAP / 2;
    }

    /// The left side of the innermost frame.
    fn left(&self) -> i32 {
        1 + INSET * (self.frames.len() as i32 - 1)
    }
}

fn boxed(words: &Lettering, class: &str, x: i32, top: i32, height: i32) -> Markup {
    html! {
        rect class=(class) x=(x - words.width / 2 - GAP) y=(top) width=(words.width + 2 * GAP) height=(height) rx="4" {}
        (words.at(x, top + (height - words.height) / 2))
    }
}
