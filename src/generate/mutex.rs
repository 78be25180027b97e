//! Workers that take turns at one lock. The protocol allows the turns in any order, but never two at once.
//!
//! Whenever two tokens are possible, each rules the other out, in the design and in the protocol. So every
//! combination of the workers' numbers of turns is a state that a search must visit.

use super::mas::{Mas, Step};

pub(super) fn steps(workers: u32, turns: u32) -> u64 {
    (u64::from(workers) * u64::from(turns)).saturating_mul(2)
}

pub(super) fn write(mas: &mut Mas, workers: u32, turns: u32) {
    mas.line("actor World");
    mas.declaration("protocol Mutex", |mas| {
        mas.block("loop", |mas| {
            mas.alt(workers * turns, |mas, index| {
                let (worker, turn) = (index / turns, index % turns);
                mas.line(format!("Workshop -> World: enter{worker}x{turn}"));
                mas.line(format!("Workshop -> World: leave{worker}x{turn}"));
            });
        });
    });
    // Only the threads of one agent can compete for a delivery.
    mas.declaration("agent Workshop", |mas| {
        mas.line("start { post Free }");
        for worker in 0..workers {
            mas.block("start", |mas| (0..turns).for_each(|turn| take_turn(mas, worker, turn)));
        }
    });
}

fn take_turn(mas: &mut Mas, worker: u32, turn: u32) {
    let [enter, leave] = ["enter", "leave"].map(|action| format!("act {action}{worker}x{turn}"));
    mas.line("wait Free");
    // The protocol does not miss a whole turn, so only one of its tokens counts as required.
    mas.step(Step { statement: enter, is_required: false, later: Some(leave.clone()) });
    mas.step(Step { statement: leave, is_required: true, later: None });
    mas.line("post Free");
}
