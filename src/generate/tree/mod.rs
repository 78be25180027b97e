//! Random goal-plan trees. Goal `gN` has the plans `pNxK`, and such a plan has the action `aNxK`.
//!
//! The scenario is the tree itself with its irrelevant events left out, so it allows exactly the design's runs.

mod plans;
mod scenario;

use super::mas::Mas;
use super::random::Random;

const MOST_PLANS_PER_GOAL: usize = 3;

pub(super) fn write(mas: &mut Mas, breadth: u32, depth: u32, irrelevant_percent: u8, random: &mut Random) {
    let mut tree = Tree::grow(breadth as usize, depth as usize, random);
    let (hidden, events) = tree.hide(irrelevant_percent, random);
    mas.line(format!("# {hidden} of the {events} goals and actions are irrelevant"));
    scenario::write(mas, &tree);
    plans::write(mas, &tree);
}

struct Tree {
    /// The plan on the percept that opens every run.
    root: Plan,
    /// The plans of each goal, level by level.
    goals: Vec<Vec<Plan>>,
}

struct Plan {
    events: Vec<Event>,
    is_parallel: bool,
}

struct Event {
    name: String,
    /// Its position among the goals, unless it is an action.
    goal: Option<usize>,
    is_relevant: bool,
}

impl Event {
    fn goal(goal: usize) -> Self {
        Self { name: format!("g{goal}"), goal: Some(goal), is_relevant: true }
    }
}

impl Tree {
    /// Each goal hangs from a random plan of the level above, so the size is steady while the shape varies.
    fn grow(breadth: usize, depth: usize, random: &mut Random) -> Self {
        let root = Plan { events: (0..breadth).map(Event::goal).collect(), is_parallel: true };
        let mut goals: Vec<Vec<Plan>> = Vec::new();
        for goal in 0..breadth * depth {
            if let Some(level_above) = (goal / breadth).checked_sub(1) {
                let plans = &mut goals[level_above * breadth + random.below(breadth)];
                let plan = random.below(plans.len());
                let events = &mut plans[plan].events;
                events.insert(random.below(events.len() + 1), Event::goal(goal));
            }
            let plans = (0..=random.below(MOST_PLANS_PER_GOAL)).map(|plan| Plan {
                events: vec![Event { name: format!("a{goal}x{plan}"), goal: None, is_relevant: true }],
                is_parallel: random.below(2) == 0,
            });
            goals.push(plans.collect());
        }
        Self { root, goals }
    }

    /// Gives the number of events that it made irrelevant, and the number of all. A greater share hides the same
    /// events and more.
    fn hide(&mut self, percent: u8, random: &mut Random) -> (usize, usize) {
        let plans = std::iter::once(&mut self.root).chain(self.goals.iter_mut().flatten());
        let mut events: Vec<_> = plans.flat_map(|plan| &mut plan.events).collect();
        random.shuffle(&mut events);
        let hidden = (events.len() * usize::from(percent) + 50) / 100;
        events[..hidden].iter_mut().for_each(|event| event.is_relevant = false);
        (hidden, events.len())
    }

    fn plans_on(&self, event: &Event) -> &[Plan] {
        event.goal.map_or(&[], |goal| &self.goals[goal])
    }

    /// Whether the event, or anything that it leads to, is in the scenario.
    fn may_show(&self, event: &Event) -> bool {
        event.is_relevant || self.plans_on(event).iter().flat_map(|plan| &plan.events).any(|it| self.may_show(it))
    }

    /// Whether every way of handling the event makes a token.
    fn handling_must_show(&self, event: &Event) -> bool {
        let must_show = |event: &Event| event.is_relevant || self.handling_must_show(event);
        event.goal.is_some() && self.plans_on(event).iter().all(|plan| plan.events.iter().any(must_show))
    }
}
