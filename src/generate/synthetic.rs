//! The thesis's synthetic plan graphs. Message `eLxI` is the Ith from the left on level L.

use std::ops::Range;

use super::mas::{Mas, Step};

pub(super) fn steps(breadth: u32, depth: u32) -> u64 {
    let tree = Tree { breadth, depth };
    (1..=depth).map(|level| tree.width(level)).sum()
}

pub(super) fn write(mas: &mut Mas, breadth: u32, depth: u32) {
    let tree = Tree { breadth, depth };
    mas.declaration("protocol Synthetic", |mas| mas.par(breadth, |mas, index| tree.steps_from(mas, 1, index)));
    mas.declaration("agent A", |mas| {
        mas.block("plan root on go", |mas| mas.par(breadth, |mas, index| mas.step(tree.send(1, index))));
    });
    mas.declaration("agent B", |mas| tree.plans(mas));
}

struct Tree {
    breadth: u32,
    depth: u32,
}

impl Tree {
    fn width(&self, level: u32) -> u64 {
        1 + u64::from(self.breadth - 1) * u64::from(level)
    }

    /// The messages on the next level, one of which follows the message at `index`.
    fn children(&self, index: u32) -> Range<u32> {
        if index == 0 { 0..self.breadth } else { index + self.breadth - 1..index + self.breadth }
    }

    /// The protocol's steps for one message and all that can follow it.
    fn steps_from(&self, mas: &mut Mas, level: u32, index: u32) {
        let sender = if level == 1 { "A" } else { "B" };
        mas.line(format!("{sender} -> B: e{level}x{index}"));
        if level < self.depth {
            let Range { start, end } = self.children(index);
            mas.alt(end - start, |mas, choice| self.steps_from(mas, level + 1, start + choice));
        }
    }

    fn send(&self, level: u32, index: u32) -> Step {
        let statement = |level, index| format!("send e{level}x{index} to B");
        // A sends the first level, and a later message from A would be no token.
        let later = (level > 1 && level < self.depth).then(|| statement(level + 1, self.children(index).start));
        Step { statement: statement(level, index), is_required: true, later }
    }

    fn plans(&self, mas: &mut Mas) {
        for level in 1..self.depth {
            let next = level + 1;
            for index in 0..self.width(level) as u32 {
                for child in self.children(index) {
                    let head = format!("plan p{next}x{child} on e{level}x{index} {{ ");
                    mas.step_between(&head, self.send(next, child), " }");
                }
            }
        }
    }
}
