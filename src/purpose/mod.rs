//! Guided simulation: can the members of an environment be brought to do what a purpose says, and must they?
//!
//! | file | its job |
//! |---|---|
//! | `roster.rs`, `plot/` | an environment's stimuli and actions by number; its behaviours, and what they can do next |
//! | `guide.rs` | the purpose, as a table |
//! | `cast.rs` | the members as black boxes, and the cache of their answers |
//! | `plans.rs`, `program/` | the two kinds of member |
//! | `world.rs`, `commit.rs` | the states of an environment with its members, and what a commit does to them |
//! | `product.rs`, `space.rs` | all of these together, worked out on the fly, and as the engine's space |
//! | `search.rs`, `tell.rs` | the search for a run that decides the relation, and that run in words |

mod cast;
mod commit;
mod guide;
mod numbering;
mod plans;
mod plot;
mod product;
mod program;
mod roster;
mod search;
mod space;
mod tell;
mod world;

use std::time::Instant;

use ahash::AHashSet;

pub(crate) use product::{Product, Spot, Turn, Turns};
pub(crate) use tell::{Evidence, Finish};

use crate::conformance::{Outgrown, Part, Playbill, Settings, Troupe, with_troupes};
use crate::data::Vocabulary;
use crate::engine::Supervisor;
use crate::model::purpose::{Environment, Nature, Purpose};
use crate::outcome::{Outcome, Pursuit, Severities};
use crate::read::{Input, limits};
use crate::source::Diagnostic;
use cast::{Cast, Mind};
use guide::Guide;
use plans::Plans;
use plot::Plot;
use program::{Program, Programs, Script};
use roster::{Roster, Signals};
use search::Setback;
use world::{World, Worlds};

/// What the simulations of one job share.
#[derive(Clone, Copy)]
pub(crate) struct Theatre<'a> {
    pub input: &'a Input,
    pub settings: &'a Settings,
    pub backstage: &'a Backstage,
    pub supervisor: &'a Supervisor,
}

/// What one simulation of a design leaves for the next.
#[derive(Default)]
pub(crate) struct Backstage {
    programs: Programs,
    playbill: Playbill,
}

/// An environment and perhaps a purpose, whose names are right.
struct Play<'d> {
    roster: Roster<'d>,
    plot: Plot,
    guide: Option<Guide<'d>>,
    facts: Signals,
}

/// The error for an environment that has a program, unless the settings allow it to run.
pub(crate) fn ensure_allowed(input: &Input, environment: &Environment, settings: &Settings) -> Result<(), Diagnostic> {
    let Some(member) = environment.first_program().filter(|_| !settings.allow_exec) else { return Ok(()) };
    let name = &input.design.names[member.name.name];
    Err(Diagnostic::new(format!("the member `{name}` is a program, and none is started without `--allow-exec`"))
        .at(member.name.span, "")
        .help("a program can do all that you can, so give the flag only for files that you trust".to_owned()))
}

/// What is wrong with the text of a purpose and its environment. It starts nothing.
pub(crate) fn inspect(input: &Input, purpose: &Purpose) -> Result<(), Vec<Diagnostic>> {
    Play::new(input, input.design.environment_of(purpose), Some(purpose)).map(drop)
}

impl Theatre<'_> {
    /// Checks a purpose, and fills in `blank`. It catches every [`Halt`](crate::engine::Halt) itself.
    pub fn check(self, purpose: &Purpose, blank: Outcome) -> Outcome {
        let (began, environment) = (Instant::now(), self.input.design.environment_of(purpose));
        let pursuit = Some(Pursuit::new(purpose.relation, self.settings.seed.unwrap_or(0)));
        let blank = Outcome { pursuit, ..blank };
        let mut outcome = blank.clone();
        let mut search = |product: &Product| {
            outcome = blank.clone();
            match search::run(product, self.settings, Severities::of(&self.input.design), &mut outcome) {
                Ok(()) => Ok(Ok(())),
                Err(Setback::Failed(error)) => Ok(Err(vec![error])),
                Err(Setback::Outgrown(outgrown)) => Err(outgrown),
            }
        };
        match self.supervisor.guard(|| self.stage(environment, Some(purpose), &mut search).flatten()) {
            Ok(Ok(())) => {}
            Ok(Err(errors)) => outcome = Outcome { errors, ..blank },
            Err(halt) => outcome.limit = Some(Diagnostic::new(halt.to_string()).help(self.supervisor.remedy(&halt))),
        }
        // A limit takes nothing from a run that shows the relation to hold.
        outcome.limit.take_if(|_| outcome.witness.is_some());
        outcome.stats.elapsed = began.elapsed();
        outcome
    }

    /// Gives `work` the product, again and again for as long as it finds that the plans need a larger net.
    pub fn stage<T>(
        self,
        environment: &Environment,
        purpose: Option<&Purpose>,
        work: &mut dyn FnMut(&Product) -> Result<T, Outgrown>,
    ) -> Result<T, Vec<Diagnostic>> {
        ensure_allowed(self.input, environment, self.settings).map_err(|error| vec![error])?;
        let play = Play::new(self.input, environment, purpose)?;
        let (members, parts): (Vec<_>, Vec<_>) = play.parts().unzip();
        let mut on_troupes = |troupes: &[Troupe]| {
            let cast = match self.cast(&play, troupes, &members) {
                Ok(cast) => cast,
                Err(error) => return Ok(Err(vec![error])),
            };
            let (Play { roster, plot, guide, facts }, supervisor) = (&play, self.supervisor);
            let worlds = Worlds::new(&World { scene: plot.opening(), answers: vec![0; cast.minds.len()] });
            work(&Product { roster, facts, guide: guide.as_ref(), cast, plot, troupes, supervisor, worlds }).map(Ok)
        };
        with_troupes(&self.input.design, &self.backstage.playbill, &parts, self.settings, &mut on_troupes).flatten()
    }

    /// `members` has the position of each of the troupes' parts.
    fn cast<'p>(self, play: &'p Play, troupes: &'p [Troupe], members: &[usize]) -> Result<Cast<'p>, Diagnostic>
    where
        Self: 'p,
    {
        let (Play { roster, facts, .. }, Self { input, settings, supervisor, .. }) = (play, self);
        let (mut minds, mut mind_of) = (Vec::<Box<dyn Mind>>::new(), vec![0; roster.environment.members.len()]);
        for troupe in troupes {
            troupe.parts.iter().for_each(|&part| mind_of[members[part]] = minds.len());
            minds.push(Box::new(Plans::new(troupe, supervisor)));
        }
        let (seed, patience) =
            (settings.seed.unwrap_or(0), settings.agent_timeout.unwrap_or(Settings::DEFAULT_AGENT_TIMEOUT));
        for (member, declared) in roster.environment.members.iter().enumerate() {
            let Nature::Program(command) = &declared.nature else { continue };
            let script = Script { roster, facts, member, command, sources: &input.sources, seed, patience, supervisor };
            mind_of[member] = minds.len();
            minds.push(Box::new(Program::new(script, &self.backstage.programs)?));
        }
        Ok(Cast::new(minds, mind_of, patience))
    }
}

impl<'d> Play<'d> {
    fn new(
        input: &'d Input,
        environment: &'d Environment,
        purpose: Option<&'d Purpose>,
    ) -> Result<Self, Vec<Diagnostic>> {
        // The copies in a list have one mistake between them.
        let tidy = |mut errors: Vec<Diagnostic>| {
            let mut seen = AHashSet::new();
            errors.retain(|error| seen.insert(error.span()));
            errors.sort_by_key(Diagnostic::span);
            errors.truncate(limits::ERRORS);
            errors
        };
        let roster = Roster::new(environment, &input.design.names).map_err(tidy)?;
        let (vocabulary, mut facts) =
            (Vocabulary::new(&input.design, [], []).map_err(|it| vec![it])?, Signals::default());
        match (Plot::new(&roster, &vocabulary), purpose.map(|it| Guide::new(it, &roster, &mut facts)).transpose()) {
            (Ok(plot), Ok(guide)) => Ok(Self { roster, plot, guide, facts }),
            (plot, guide) => Err(tidy(plot.err().into_iter().chain(guide.err()).flatten().collect())),
        }
    }

    /// The members that are agents with plans, each with its position.
    fn parts(&self) -> impl Iterator<Item = (usize, Part)> {
        let members = &self.roster.environment.members;
        let by_member = |signals: &Signals| {
            let mut lists = vec![Vec::new(); members.len()];
            (0..).zip(&signals.all).for_each(|(number, &(member, name))| lists[member].push((number, name)));
            lists
        };
        let lists = by_member(&self.roster.stimuli)
            .into_iter()
            .zip(by_member(&self.roster.actions))
            .zip(by_member(&self.facts));
        members.iter().zip(lists).enumerate().filter_map(|(at, (member, ((senses, does), facts)))| {
            Some((at, Part { name: member.name, agent: member.agent()?, senses, does, facts }))
        })
    }
}
