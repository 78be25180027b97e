//! Keeps the translation within its memory, and stops it when that is asked for.

use super::{Effort, Failure};

/// What an operand of a gate costs in the end: in the circuit, in the clauses, and in the solver's lists.
const BYTES_PER_OPERAND: u64 = 100;
/// Nodes are numbered in 31 bits.
const MOST_OPERANDS: u64 = 1 << 30;
const WORK_BETWEEN_LOOKS: usize = 1 << 14;

pub struct Meter<'a> {
    pub effort: &'a Effort<'a>,
    /// In operands.
    size: u64,
    work: usize,
}

impl<'a> Meter<'a> {
    pub fn new(effort: &'a Effort<'a>) -> Self {
        Meter { effort, size: 0, work: 0 }
    }

    pub fn add_gate(&mut self, operands: usize) {
        self.size += operands as u64;
        self.work += operands;
    }

    /// Counts memory that is held beside the circuit.
    pub fn hold(&mut self, bytes: usize) {
        self.size += (bytes as u64).div_ceil(BYTES_PER_OPERAND);
    }

    pub fn bytes(&self) -> u64 {
        self.size * BYTES_PER_OPERAND
    }

    /// Fails if so many more operands would not fit in memory.
    pub fn expect(&self, operands: u64) -> Result<(), Failure> {
        let room = (self.effort.memory / BYTES_PER_OPERAND).min(MOST_OPERANDS);
        if self.size.saturating_add(operands) > room { Err(Failure::TooLarge) } else { Ok(()) }
    }

    /// Every long loop calls this, which now and then looks at the limits.
    pub fn spend(&mut self, work: usize) -> Result<(), Failure> {
        self.work += work + 1;
        if self.work < WORK_BETWEEN_LOOKS {
            return Ok(());
        }
        self.work = 0;
        if (self.effort.should_stop)() { Err(Failure::Stopped) } else { self.expect(0) }
    }
}

/// Tells early that a loop will outgrow the memory, from the least that one of its rounds has added to the circuit.
pub struct Forecast {
    rounds: u64,
    done: u64,
    size: u64,
    least_growth: u64,
}

impl Forecast {
    /// The first rounds also build what later ones share.
    const ROUNDS_TO_SEE: u64 = 3;
    /// Later rounds may be cheaper still.
    const DOUBT: u64 = 2;

    pub fn new(meter: &Meter, rounds: usize) -> Forecast {
        Forecast { rounds: rounds as u64, done: 0, size: meter.size, least_growth: u64::MAX }
    }

    pub fn advance(&mut self, meter: &Meter) -> Result<(), Failure> {
        self.least_growth = self.least_growth.min(meter.size - self.size);
        (self.size, self.done) = (meter.size, self.done + 1);
        if self.done < Self::ROUNDS_TO_SEE {
            return Ok(());
        }
        meter.expect(self.least_growth * (self.rounds - self.done) / Self::DOUBT)
    }
}
