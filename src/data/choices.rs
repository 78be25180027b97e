//! Tries every way in which a piece of work can choose, by doing it again and again.

/// The choices of one try. They count up as an odometer does.
#[derive(Clone, Debug, Default)]
pub struct Choices {
    /// Each with the number of its options.
    made: Vec<(u64, u64)>,
    used: usize,
}

impl Choices {
    /// A number below `options`, of which there is at least one.
    pub fn choose(&mut self, options: u64) -> u64 {
        if self.used == self.made.len() {
            self.made.push((0, options));
        }
        self.used += 1;
        self.made[self.used - 1].0
    }

    /// Goes on to the next try, if there is one.
    pub fn advance(&mut self) -> bool {
        self.used = 0;
        while let Some((taken, options)) = self.made.pop() {
            if taken + 1 < options {
                self.made.push((taken + 1, options));
                return true;
            }
        }
        false
    }
}
