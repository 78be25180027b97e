//! The job of drawing a design, and what came of it.

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use rayon::ThreadPool;

use super::checks::Check;
use super::listen::watch;
use super::subjects::Verifier;
use super::{Job, Origin, Update};
use crate::conformance::Checker;
use crate::engine::Supervisor;
use crate::outcome::CheckKind;
use crate::picture::{self, Diagram, Graph, Picture, View};
use crate::read::{self, BadInput, Input, NetInput};
use crate::source::{Diagnostic, Sources};
use crate::write::{self, PictureFormat, Severity, Text};

/// The pictures of one view, with the files that they point into.
#[derive(Debug)]
#[non_exhaustive]
pub struct Drawing {
    /// The text that every span points into.
    pub sources: Sources,
    /// What the readers assumed or skipped.
    pub notes: Vec<Diagnostic>,
    /// Why some pictures are missing.
    pub errors: Vec<Diagnostic>,
    /// The limit on time or memory that ended the job. The checks that it had not finished have no picture.
    pub limit: Option<Diagnostic>,
    /// In the order in which the checks are written. There is at least one, unless a limit came first.
    pub pictures: Vec<Picture>,
}

type Attempt = Result<Picture, Vec<Diagnostic>>;

#[allow(clippy::large_enum_variant, reason = "a job has one")]
enum Model {
    Design(Input),
    Net(NetInput),
}

impl Job {
    /// Reads the design and draws one view of it, as `plancheck draw` does. A single `.pnml` file is read as a net.
    ///
    /// ```
    /// use plancheck::{Job, View};
    ///
    /// let drawing = Job::files(["datasets/netbill.mas"]).draw(View::Plans { reduced: false })?;
    /// assert_eq!(drawing.pictures[0].title, "Plan graph of protocol `NetBill`");
    /// assert!(drawing.svg().contains(">BrowseQuote<"));
    /// # Ok::<(), plancheck::BadInput>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the files make no design, if there is nothing to draw, or if a setting applies to none of the checks that are
    /// drawn. If only some pictures cannot be drawn, the reasons are in [`Drawing::errors`].
    pub fn draw(&self, view: View) -> Result<Drawing, BadInput> {
        self.draw_observed(view, |_| {})
    }

    /// As [`Job::draw`], and tells `observe` how the searches go.
    pub fn draw_observed(&self, view: View, observe: impl FnMut(Update<'_>)) -> Result<Drawing, BadInput> {
        let started = Instant::now();
        let read = |job: &Self| {
            job.read_net().map_or_else(|| job.read_with_models().map(Model::Design), |net| net.map(Model::Net))
        };
        let (pool, input) = self.begin(started, read)?;
        let has_models = matches!(&input, Model::Design(input) if !input.design.models.is_empty());
        let (sources, notes, attempts) = match input {
            Model::Net(NetInput { sources, net, notes }) => {
                let attempts = self.refuse_unheeded("a net", &[]).map(|()| (vec![of_net(&net, view)], None));
                (sources, notes, attempts)
            }
            Model::Design(input) => {
                let input = Arc::new(input);
                let attempts = self.attempts((&pool, started), &input, view, observe);
                let Input { sources, notes, .. } = Arc::unwrap_or_clone(input);
                (sources, notes, attempts)
            }
        };
        let (attempts, limit) = attempts.unwrap_or_else(|errors| (vec![Err(errors)], None));
        let (mut pictures, mut errors) = (Vec::new(), Vec::new());
        for attempt in attempts {
            attempt.map_or_else(|more| errors.extend(more), |picture| pictures.push(picture));
        }
        if pictures.is_empty() && limit.is_none() {
            errors.extend(errors.is_empty().then(|| nothing_to_draw(view, has_models)));
            return Err(BadInput { sources, errors });
        }
        Ok(Drawing { sources, notes, errors, limit, pictures })
    }

    pub(super) fn read_net(&self) -> Option<Result<NetInput, BadInput>> {
        match &self.origin {
            Origin::Files(paths) if paths.len() == 1 && read::is_net(&paths[0]) => Some(read::net(&paths[0])),
            Origin::Text { path, text } if read::is_net(Path::new(path)) => Some(read::net_text(path, text)),
            _ => None,
        }
    }

    /// With the limit that kept the rest from being drawn.
    fn attempts(
        &self,
        (pool, started): (&ThreadPool, Instant),
        input: &Arc<Input>,
        view: View,
        observe: impl FnMut(Update<'_>),
    ) -> Result<(Vec<Attempt>, Option<Diagnostic>), Vec<Diagnostic>> {
        if let Some(attempts) = pool.install(|| self.of_whole_design(input, view)) {
            return attempts.map(|attempts| (attempts, None));
        }
        let checks = self.having(input, view)?;
        let count = checks.len();
        if count > 0 {
            self.ensure_heeded(&input.design, &checks)?;
        }
        let supervisor = self.resources.limits_of_a_search(started).map_err(|error| vec![error])?;
        let (job, input) = (self.clone(), input.clone());
        let work = move |supervisor: &Supervisor, give: &dyn Fn(Vec<Attempt>)| {
            let checks = job.having(&input, view).expect("they have been chosen once");
            let (checker, verifier) =
                (Checker::new(&input.design, &job.settings), Verifier::new(&input, &checks, &job.settings));
            for &check in &checks {
                let attempts = of_check(&input, (&checker, &verifier), check, view, supervisor);
                // A check that is out of time gives no fault, as if it had none.
                supervisor.poll();
                give(attempts);
            }
        };
        let (attempts, limit) = watch((pool, supervisor), count, work, observe);
        Ok((attempts.into_iter().flatten().collect(), limit))
    }

    /// Nothing, if the view is of checks.
    fn of_whole_design(&self, input: &Input, view: View) -> Option<Result<Vec<Attempt>, Vec<Diagnostic>>> {
        let design = &input.design;
        match view {
            _ if !self.only.is_empty() => None,
            View::Goals => {
                let trees = picture::goal_trees(design, design.goals.iter().map(|goal| goal.name.name));
                let attempts = Vec::from_iter((!design.goals.is_empty()).then(|| Ok(titled("Goals", trees))));
                Some(self.refuse_unheeded("the goal trees", &["--include-dir"]).map(|()| attempts))
            }
            View::Plans { .. } | View::Outline
                if design.references.is_empty()
                    && design.models.is_empty()
                    && (view != View::Outline || Check::all(design).is_empty()) =>
            {
                let graph = Checker::new(design, &self.settings).depict_all_plans(&input.sources);
                let heeded = self.refuse_unheeded("a picture of all plans", &["--include-dir", "--set", "--loops"]);
                Some(heeded.map(|()| vec![graph.map(|graph| titled("All plans", graph))]))
            }
            _ => None,
        }
    }

    /// The chosen checks that have this view.
    fn having<'a>(&self, input: &'a Input, view: View) -> Result<Vec<Check<'a>>, Vec<Diagnostic>> {
        let mut checks = self.chosen(input)?;
        let has_scenarios_alone = matches!(view, View::Activity { .. }) && self.only.is_empty();
        checks.retain(|check| check.has_view(view) && (!has_scenarios_alone || check.kind() == CheckKind::Scenario));
        Ok(checks)
    }
}

fn of_check<'a>(
    input: &Input,
    (checker, verifier): (&Checker, &Verifier<'a>),
    check: Check<'a>,
    view: View,
    supervisor: &Supervisor,
) -> Vec<Attempt> {
    let Check::Reference(reference) = check else {
        let pictures = verifier.depict(check, view, supervisor);
        return pictures.map_or_else(|errors| vec![Err(errors)], |all| all.into_iter().map(Ok).collect());
    };
    let name = &input.design.names[reference.name.name];
    let title = |binding: Vec<_>| write::picture_title(view, check.kind(), name, &binding);
    let diagrams = checker.depict(&input.sources, reference, view, supervisor).into_iter();
    diagrams.map(|it| it.map(|(binding, diagram)| Picture { title: title(binding), diagram })).collect()
}

fn of_net(net: &crate::model::PetriNet, view: View) -> Attempt {
    match view {
        View::Net { reduced: true } => Err(vec![Diagnostic::new("`--reduce` does not apply to a net")]),
        View::Net { .. } | View::Outline => Ok(titled(&format!("Net `{}`", net.name), picture::petri_net(net))),
        View::States { most } => Ok(titled(&format!("States of net `{}`", net.name), picture::markings(net, most))),
        _ => Err(vec![Diagnostic::new("a Petri net has only the views `net` and `states`")]),
    }
}

fn titled(title: &str, graph: Graph) -> Picture {
    Picture { title: title.to_owned(), diagram: Diagram::Graph(graph) }
}

fn nothing_to_draw(view: View, has_models: bool) -> Diagnostic {
    let lacking =
        |kind| (format!("none of the chosen checks is a {kind}"), "without `--view`, each is drawn as it is written");
    let (reason, help) = match view {
        View::Outline | View::Run { .. } if has_models => {
            ("no chosen command has such an instance".to_owned(), "`plancheck check` says which have")
        }
        View::Run { fault } => {
            (format!("no check has a fault {} with a run", fault + 1), "`plancheck check` lists the faults")
        }
        View::Goals => ("no goal has children".to_owned(), "declare one, as in `goal Notify = and Mail, Ring`"),
        View::Activity { .. } => ("the files hold no scenario".to_owned(), "`--view sequence` draws a protocol"),
        View::Tasks => lacking("system"),
        View::Steps => lacking("process"),
        View::Automaton | View::Outline => lacking("property"),
        _ => lacking("protocol or scenario"),
    };
    Diagnostic::new(format!("nothing to draw: {reason}")).help(help.to_owned())
}

impl Drawing {
    /// The pictures, one below the other, as an SVG file that needs no other.
    pub fn svg(&self) -> String {
        write::svg(&self.pictures)
    }

    /// The pictures as one graph for Graphviz.
    pub fn dot(&self) -> String {
        write::dot(&self.pictures)
    }

    /// The pictures in either format.
    pub fn render(&self, format: PictureFormat) -> String {
        match format {
            PictureFormat::Svg => self.svg(),
            PictureFormat::Dot => self.dot(),
        }
    }

    /// What the command puts on standard error: the readers' notes, and why any pictures are missing.
    pub fn diagnostics(&self) -> Text {
        let notes = self.notes.iter().map(|note| (Severity::Note, note));
        let errors = self.errors.iter().map(|error| (Severity::Error, error));
        let limit = self.limit.iter().map(|limit| (Severity::Limit, limit));
        write::diagnostics(&self.sources, notes.chain(errors).chain(limit))
    }
}
