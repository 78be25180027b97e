//! Guesses from the sizes of the layers how many states are left, so that a table's last growth is a small one.

#[derive(Default)]
pub(super) struct Trend {
    widest: usize,
    rounds_since_widest: usize,
    last: usize,
}

impl Trend {
    pub fn add_layer(&mut self, states: usize) {
        self.rounds_since_widest = if states >= self.widest { 0 } else { self.rounds_since_widest + 1 };
        (self.widest, self.last) = (self.widest.max(states), states);
    }

    /// A little above the tail of a bell curve that has fallen as the layers have. It has no limit until they fall.
    pub fn states_to_come(&self) -> usize {
        let fall = (self.widest as f64 / self.last as f64).ln();
        let tail = self.last as f64 * self.rounds_since_widest as f64 / (2.0 * fall);
        if fall > 0.0 { tail as usize } else { usize::MAX }
    }
}
