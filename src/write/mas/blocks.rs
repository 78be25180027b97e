//! Blocks, with the statements of a plan or the steps of a reference in them.

use super::Printer;
use super::expressions::commas;
use crate::model::{Block, Construct, Entry, Expression, Form, Ident, Occurrence, Quantifier, Shape, Statement, Step};
use crate::source::Name;

/// The characters that are put on one line, not counting its indentation.
pub(super) const WIDTH: usize = 96;

/// The names that stand for numbered instances, the innermost last.
type Instances<'a> = [(Name, &'a Expression)];

/// The words of a step that is no block. Steps that differ only in their event can share one list.
pub(super) struct Sentence {
    before: String,
    event: Option<Name>,
    after: String,
}

pub(super) trait Leaf {
    fn sentence(&self, printer: Printer, instances: &Instances) -> Sentence;
}

/// A step as text.
pub(super) struct Text {
    text: String,
    has_blocks: bool,
}

impl Printer<'_> {
    /// `head`, and the steps in braces.
    pub(super) fn headed<L: Leaf>(self, head: &str, body: &[Step<L>]) -> String {
        braced(head, "", &[self.block(body, &[])]).text
    }

    fn block<L: Leaf>(self, steps: &[Step<L>], instances: &Instances) -> Vec<Text> {
        steps.iter().flat_map(|step| self.step(step, instances)).collect()
    }

    fn step<L: Leaf>(self, step: &Step<L>, instances: &Instances) -> Vec<Text> {
        if let Some(text) = self.sentence(step, instances) {
            return vec![Text { text, has_blocks: false }];
        }
        let mut regions = step.shape.regions();
        let (head, joint) = match &step.shape {
            Shape::Leaf(_) => unreachable!("it is a sentence"),
            Shape::Par(_) => ("par".to_owned(), "and"),
            Shape::Alt(_) => ("alt".to_owned(), "or"),
            Shape::Opt(_) => ("opt".to_owned(), ""),
            Shape::Loop(_) => ("loop".to_owned(), ""),
            Shape::Forever(_) => ("forever".to_owned(), ""),
            Shape::Derived(construct, _) => {
                let rest = match &**construct {
                    Construct::Each(quantifier) | Construct::Some(quantifier) => self.quantifier(quantifier),
                    Construct::Times(least, most) => self.range(least, most),
                    Construct::If(condition) => self.expression(condition),
                    Construct::Let(name, instance) => {
                        return self.block(&regions[0], &[instances, &[(name.name, instance)]].concat());
                    }
                };
                regions = &regions[..1 + usize::from(regions.get(1).is_some_and(|otherwise| !otherwise.is_empty()))];
                (format!("{} {rest}", construct.keyword()), "else")
            }
        };
        vec![braced(&head, joint, &Vec::from_iter(regions.iter().map(|region| self.block(region, instances))))]
    }

    /// A leaf, or a `par` that a list can say.
    fn sentence<L: Leaf>(self, step: &Step<L>, instances: &Instances) -> Option<String> {
        let of_region = |region: &Block<L>| match &region[..] {
            [Step { shape: Shape::Leaf(leaf), .. }] => {
                Some(leaf.sentence(self, instances)).filter(|it| it.event.is_some())
            }
            _ => None,
        };
        let parts = match &step.shape {
            Shape::Leaf(leaf) => vec![leaf.sentence(self, instances)],
            Shape::Par(regions) if regions.len() > 1 => regions.iter().map(of_region).collect::<Option<_>>()?,
            _ => return None,
        };
        let Sentence { before, after, .. } = &parts[0];
        let events = parts.iter().filter_map(|part| part.event).map(|event| self.name(event));
        let are_alike = parts.iter().all(|part| (&part.before, &part.after) == (before, after));
        are_alike.then(|| format!("{before}{}{after}", commas(events)))
    }

    fn quantifier(self, Quantifier { name, among, except }: &Quantifier) -> String {
        let among = match among.form {
            Form::All(agent) => format!(": {}", self.name(agent.name)),
            _ => format!(" in {}", self.expression(among)),
        };
        self.name(name.name) + &among + &clause("except", commas(except.iter().map(|it| self.expression(it))))
    }

    fn participant(self, party: Ident, instances: &Instances) -> String {
        let instance = instances.iter().rfind(|(name, _)| *name == party.name);
        instance.map_or_else(|| self.name(party.name), |(_, instance)| self.expression(instance))
    }
}

/// The keyword and the text, each after a space, unless there is no text.
pub(super) fn clause(keyword: &str, text: String) -> String {
    if text.is_empty() { text } else { format!(" {keyword} {text}") }
}

/// Regions with `joint` between them. They share a line if each has one plain step at most, and all fit.
fn braced(head: &str, joint: &str, regions: &[Vec<Text>]) -> Text {
    let laid_out = |gap: &str| {
        let region = |steps: &Vec<Text>| match Vec::from_iter(steps.iter().map(|step| &*step.text)).join(gap) {
            inside if inside.is_empty() => "{}".to_owned(),
            inside => format!("{{{gap}{inside}{gap}}}"),
        };
        format!("{head} {}", Vec::from_iter(regions.iter().map(region)).join(&format!(" {joint} ")))
    };
    let is_plain = regions.iter().all(|steps| matches!(steps[..], [] | [Text { has_blocks: false, .. }]));
    let line = is_plain.then(|| laid_out(" ")).filter(|line| line.chars().count() <= WIDTH && !line.contains('\n'));
    Text { text: line.unwrap_or_else(|| laid_out("\n")), has_blocks: true }
}

impl Sentence {
    fn new(verb: &str, event: Name, after: String) -> Self {
        Self { before: format!("{verb} "), event: Some(event), after }
    }

    fn eventless(text: String) -> Self {
        Self { before: text, event: None, after: String::new() }
    }
}

impl Leaf for Statement {
    fn sentence(&self, printer: Printer, _: &Instances) -> Sentence {
        let plain = |verb, event: &Name| Sentence::new(verb, *event, String::new());
        match self {
            Self::Post(event) => plain("post", event),
            Self::Act(action) => plain("act", action),
            Self::Achieve(goal) => plain("achieve", goal),
            Self::Wait(event) => plain("wait", event),
            Self::Write(belief) => plain("write", belief),
            Self::Send { message, to } => Sentence::new("send", *message, clause("to", printer.list(to))),
            Self::SendTo(message, to) => Sentence::new("send", *message, clause("to", printer.expression(to))),
            Self::WaitFrom(event, from) => Sentence::new("wait", *event, clause("from", printer.expression(from))),
            Self::WaitUntil(condition) => Sentence::eventless(format!("wait until {}", printer.expression(condition))),
            Self::Set(it) => Sentence::eventless(format!(
                "set {} = {}",
                printer.name(it.variable.name),
                printer.expression(&it.value)
            )),
            Self::Fail => Sentence::eventless("fail".to_owned()),
        }
    }
}

impl Leaf for Entry {
    fn sentence(&self, printer: Printer, instances: &Instances) -> Sentence {
        let party = |party| printer.participant(party, instances);
        match *self {
            Self::Arrow { from, to, name } => {
                Sentence::new(&format!("{} -> {}:", party(from), party(to)), name, String::new())
            }
            Self::Occurs { kind, name, by } => {
                let verb = match kind {
                    Occurrence::Percept => "percept",
                    Occurrence::Goal => "goal",
                    Occurrence::Action => "action",
                };
                Sentence::new(verb, name, clause("by", by.map(party).unwrap_or_default()))
            }
            Self::Ref(target) => Sentence::eventless(format!("ref {}", printer.name(target.name))),
            Self::Stop => Sentence::eventless("stop".to_owned()),
        }
    }
}
