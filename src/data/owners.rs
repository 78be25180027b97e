//! Whose events and variables a property speaks of.

use smallvec::SmallVec;

use super::{Choices, Term, Value, Vocabulary};
use crate::model::{Ident, Indexed};
use crate::source::Diagnostic;

/// An agent type, or one of its instances.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Who {
    /// The position of the type.
    pub agent: usize,
    /// From 1.
    pub number: Option<Value>,
}

impl Who {
    /// Whether it is this instance, or its type.
    pub fn includes(self, agent: usize, number: Value) -> bool {
        self.agent == agent && self.number.is_none_or(|own| own == number)
    }
}

impl Vocabulary<'_> {
    /// Reads `Type` or `Type[2]`.
    pub fn who(&self, written: &Indexed) -> Result<Who, Diagnostic> {
        let agent = self.agent(written.name)?;
        let numbers = 1..=self.agents[agent].count as Value;
        let number = written.index.as_ref().map(|it| self.count(it, numbers, "the number of this instance"));
        Ok(Who { agent, number: number.transpose()? })
    }

    /// Whether a condition holds, however an instance is chosen of each type whose variables have no index.
    /// `owners` has one for each slot, and `value` reads a slot at the instance of a number.
    pub fn holds_for_all(
        &self,
        condition: &Term,
        owners: impl Iterator<Item = Who> + Clone,
        value: impl Fn(usize, Value) -> Value,
    ) -> bool {
        let mut choices = Choices::default();
        loop {
            let (mut slots, mut chosen) = (SmallVec::<[Value; 8]>::new(), SmallVec::<[(usize, Value); 4]>::new());
            for (slot, Who { agent, number }) in owners.clone().enumerate() {
                let count = self.agents[agent].count as u64;
                if number.is_none() && count > 1 && chosen.iter().all(|it| it.0 != agent) {
                    chosen.push((agent, 1 + choices.choose(count) as Value));
                }
                slots.push(value(slot, number.or(chosen.iter().find(|it| it.0 == agent).map(|it| it.1)).unwrap_or(1)));
            }
            if condition.evaluate(&slots, &mut choices) != Ok(1) {
                return false;
            }
            if !choices.advance() {
                return true;
            }
        }
    }

    /// Says that `name` fits two variables. `owner` has the first.
    pub fn ambiguous(&self, name: Ident, [one, other]: [Ident; 2], owner: &str) -> Diagnostic {
        let spelling = &self.names[name.name];
        let error = Diagnostic::new(format!("several variables are called `{spelling}`")).at(name.span, "");
        let error = error.at(one.span, "this is one").at(other.span, "this is another");
        error.help(format!("say whose it is, as in `{owner}.{spelling}`"))
    }
}
