//! Turns the lines of one protocol into nested blocks.

use super::jumps::Item;
use super::lifelines::Lifelines;
use super::lines::{Directive, Line, Piece, look_up};
use crate::model::{Block, Entry, Ident, Shape, Step};
use crate::read::builder::{Builder, distinct};
use crate::read::errors::{Errors, quote, too_deep};
use crate::read::limits;
use crate::source::{Diagnostic, Span, did_you_mean, suggest};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Alt,
    Opt,
    Par,
    Loop,
    Break,
    /// Means no more than its contents in order.
    Group,
}

const KINDS: &[(&str, Kind)] = &[
    ("alt", Kind::Alt),
    ("alternative", Kind::Alt),
    ("opt", Kind::Opt),
    ("option", Kind::Opt),
    ("par", Kind::Par),
    ("parallel", Kind::Par),
    ("loop", Kind::Loop),
    ("break", Kind::Break),
    ("seq", Kind::Group),
    ("strict", Kind::Group),
    ("weak", Kind::Group),
    ("critical", Kind::Group),
];

/// A box whose `end` is still to come.
struct OpenBox {
    /// There is none if the box was refused. It is still opened, so that its `next` and `end` add no errors.
    kind: Option<Kind>,
    span: Span,
    finished_regions: Vec<Block<Item>>,
    /// The steps before it, in the region that holds it.
    before: Block<Item>,
}

struct Nesting<'a> {
    builder: &'a mut Builder,
    lifelines: Lifelines,
    open: Vec<OpenBox>,
    region: Block<Item>,
    started: bool,
    finish: Option<Span>,
}

/// The protocol's steps and its actors.
pub(super) fn nest(lines: &[Line], builder: &mut Builder) -> Result<(Block<Item>, Vec<Ident>), Vec<Diagnostic>> {
    let mut errors = Errors::default();
    let mut lifelines = Lifelines::default();
    let declarations = lines.iter().filter(|it| matches!(it.directive, Some(Directive::Lifeline | Directive::Actor)));
    errors.extend(declarations.filter_map(|line| lifelines.declare(line, builder).err()));

    let mut nesting = Nesting { builder, lifelines, open: vec![], region: vec![], started: false, finish: None };
    for line in lines {
        let too_deep_already = nesting.open.len() >= limits::BLOCK_DEPTH;
        if too_deep_already || errors.is_full() {
            return Err(errors.into_vec());
        }
        errors.extend(nesting.line(line).err());
    }
    let unclosed = nesting.open.iter().filter(|open| open.kind.is_some());
    errors.extend(unclosed.map(|open| Diagnostic::new("this box has no `end`").at(open.span, "")));
    distinct(&mut nesting.lifelines.actors);
    if errors.is_empty() { Ok((nesting.region, nesting.lifelines.actors)) } else { Err(errors.into_vec()) }
}

impl Nesting<'_> {
    fn line(&mut self, line: &Line) -> Result<(), Diagnostic> {
        let Some(directive) = line.directive else { return Err(self.no_directive(line)) };
        if let Some(finish) = self.finish.take() {
            let error = Diagnostic::new("this line comes after `finish`").at(line.span, "");
            return Err(error.at(finish, "the protocol ends here"));
        }
        match directive {
            Directive::Lifeline | Directive::Actor | Directive::Drawing => {}
            Directive::Start if self.started => {
                return Err(Diagnostic::new("this protocol has a second `start`").at(line.span, ""));
            }
            Directive::Start => self.started = true,
            Directive::Finish => self.finish = Some(line.span),
            Directive::Message | Directive::Action | Directive::Percept => self.arrow(directive, line)?,
            Directive::Box => self.open_box(line)?,
            Directive::Next => self.next_region(line)?,
            Directive::End => self.end_box(line)?,
            Directive::Guard => {
                let note = "AUML guards are not evaluated: a guarded region may always be taken";
                self.builder.note(Diagnostic::new(note).at(line.span, ""));
            }
            Directive::Ref => self.named(line, |protocol| Item::Entry(Entry::Ref(protocol)))?,
            Directive::Label => self.named(line, |label| Item::Label(label.name))?,
            Directive::Goto => self.named(line, |label| Item::Goto(label.name))?,
            Directive::Stop => self.push(Item::Entry(Entry::Stop), line.span),
        }
        Ok(())
    }

    fn push(&mut self, item: Item, span: Span) {
        self.region.push(Step { shape: Shape::Leaf(item), span });
    }

    fn named(&mut self, line: &Line, item: impl FnOnce(Ident) -> Item) -> Result<(), Diagnostic> {
        let [name] = line.arguments(["NAME"])?;
        let name = self.builder.ident(name.text, name.span())?;
        self.push(item(name), line.span);
        Ok(())
    }

    fn arrow(&mut self, directive: Directive, line: &Line) -> Result<(), Diagnostic> {
        let [from, to, name] = line.arguments(["FROM", "TO", "NAME"])?;
        let from = self.lifelines.resolve(from, self.builder)?;
        let to = self.lifelines.resolve(to, self.builder)?;
        let name = self.builder.ident(name.text, name.span())?.name;
        match directive {
            Directive::Action => self.lifelines.actors.push(to),
            Directive::Percept => self.lifelines.actors.push(from),
            _ => {}
        }
        self.push(Item::Entry(Entry::Arrow { from, to, name }), line.span);
        Ok(())
    }

    /// People write `begin loop` or just `loop` for `box loop`.
    fn no_directive(&mut self, line: &Line) -> Diagnostic {
        let words = [line.keyword, line.rest.split_word().0];
        let Some(kind) = words.iter().find(|word| look_up(word.text, KINDS).is_some()) else {
            return line.no_directive();
        };
        self.open(None, line.span);
        line.no_directive().help(did_you_mean(&format!("box {}", kind.text.to_ascii_lowercase())))
    }

    fn open(&mut self, kind: Option<Kind>, span: Span) {
        let before = std::mem::take(&mut self.region);
        self.open.push(OpenBox { kind, span, finished_regions: Vec::new(), before });
    }

    /// `box KIND`, and then any caption.
    fn open_box(&mut self, line: &Line) -> Result<(), Diagnostic> {
        let kind = line.arguments(["KIND"]).and_then(|[arguments]| kind(arguments.split_word().0));
        self.open(kind.as_ref().ok().copied(), line.span);
        if self.open.len() >= limits::BLOCK_DEPTH {
            return Err(too_deep(line.span));
        }
        kind.map(drop)
    }

    fn next_region(&mut self, line: &Line) -> Result<(), Diagnostic> {
        let open = self.open.last_mut().ok_or_else(|| outside_any_box(line))?;
        if matches!(open.kind, Some(Kind::Opt | Kind::Loop | Kind::Break)) {
            let error = Diagnostic::new("`next` stands in a box that has only one region").at(line.span, "");
            return Err(error.at(open.span, "this box").help("only `alt` and `par` have several".to_owned()));
        }
        open.finished_regions.push(std::mem::take(&mut self.region));
        Ok(())
    }

    /// `end [KIND]`
    fn end_box(&mut self, line: &Line) -> Result<(), Diagnostic> {
        let OpenBox { kind, span, finished_regions, before } = self.open.pop().ok_or_else(|| outside_any_box(line))?;
        let mut last = std::mem::replace(&mut self.region, before);
        let Some(kind) = kind else { return Ok(()) };
        let named = line.rest.split_word().0.text;
        if !named.is_empty() && !named.eq_ignore_ascii_case("box") && look_up(named, KINDS) != Some(kind) {
            let error = Diagnostic::new(format!("this ends {}, but another kind of box is open", quote(named)));
            return Err(error.at(line.span, "").at(span, "the open box"));
        }
        let regions = |last| finished_regions.into_iter().chain([last]);
        let shape = match kind {
            Kind::Alt => Shape::Alt(regions(last).collect()),
            Kind::Par => Shape::Par(regions(last).collect()),
            Kind::Opt => Shape::Opt(last),
            Kind::Loop => Shape::Loop(last),
            Kind::Break => {
                last.push(Step { shape: Shape::Leaf(Item::Entry(Entry::Stop)), span });
                Shape::Opt(last)
            }
            Kind::Group => {
                self.region.extend(regions(last).flatten());
                return Ok(());
            }
        };
        self.region.push(Step { shape, span });
        Ok(())
    }
}

fn kind(word: Piece) -> Result<Kind, Diagnostic> {
    look_up(word.text, KINDS).ok_or_else(|| {
        let kinds = || KINDS.iter().map(|&(kind, _)| kind);
        let all = || format!("the kinds are {}", kinds().collect::<Vec<_>>().join(", "));
        Diagnostic::new(format!("a box of kind {} cannot be checked", quote(word.text)))
            .at(word.span(), "")
            .help(suggest(word.text, kinds()).unwrap_or_else(all))
    })
}

fn outside_any_box(line: &Line) -> Diagnostic {
    Diagnostic::new(format!("this `{}` stands outside any box", line.keyword.text)).at(line.span, "")
}
