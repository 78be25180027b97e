//! Draws the lines that the preprocessor gives.

use super::arrow::{self, Arrow, Party};
use super::cursor::{Cursor, is_word};
use super::kind::Signs;
use super::lines::Line;
use super::preprocess::{depends_on_unknown, without_unknown};
use super::styling;
use crate::read::errors::quote;
use crate::read::sequence::{self, Drawing, Kind, Lifeline};
use crate::source::{Diagnostic, Span, suggest};

const LIFELINES: &[&str] =
    &["participant", "actor", "boundary", "control", "entity", "queue", "database", "collections"];
const FRAGMENTS: &[(&str, Kind)] = &[
    ("alt", Kind::Alt),
    ("opt", Kind::Opt),
    ("loop", Kind::Loop),
    ("par", Kind::Par),
    ("par2", Kind::Par),
    ("break", Kind::Break),
    ("critical", Kind::Group),
    ("group", Kind::Group),
    ("partition", Kind::Group),
];
const OTHER_KEYWORDS: &[&str] = &["else", "end", "note", "title", "return", "activate", "deactivate", "autonumber"];

struct Reader<'a> {
    lines: std::slice::Iter<'a, Line>,
    drawing: &'a mut Drawing,
    /// An include that was not read, and may define macros.
    library: Option<&'a str>,
    signs: Signs,
    /// The ends of the arrow before, unless a fragment has ended since.
    last: Option<[Lifeline; 2]>,
    /// The arrows that began the activations which have not ended. `return` answers the last.
    calls: Vec<[Lifeline; 2]>,
    autoactivates: bool,
}

pub(super) fn draw(lines: &[Line], library: Option<&str>, drawing: &mut Drawing) -> Signs {
    let mut signs = Signs::default();
    signs.add_sequence(library.is_some_and(|it| it.contains("C4_Sequence")));
    let mut reader =
        Reader { lines: lines.iter(), drawing, library, signs, last: None, calls: Vec::new(), autoactivates: false };
    while !reader.drawing.is_hopeless()
        && let Some(line) = reader.lines.next()
    {
        if let Err(error) = reader.line(line) {
            reader.drawing.errors.push(error);
        }
    }
    reader.end_fragments();
    reader.signs
}

impl<'a> Reader<'a> {
    fn line(&mut self, line: &'a Line) -> Result<(), Diagnostic> {
        let mut cursor = Cursor(&line.text);
        self.drawing.fragments.set_beside(cursor.eat("&"));
        cursor.skip_spaces();
        if let Some(arrow) = arrow::parse(cursor) {
            return self.arrow(&arrow, line);
        }
        let statement = cursor;
        let word = cursor.take_while(is_word).to_ascii_lowercase();
        cursor.skip_spaces();
        let (rest, span) = (cursor.0, line.span);
        match &word[..] {
            "end" | "endbox" if word == "endbox" || cursor.keyword("box") => {}
            "end" => self.end(span),
            "else" | "also" => self.drawing.divide(span),
            "title" => self.title(rest, span)?,
            "ref" if cursor.0.starts_with('#') || cursor.keyword("over") => self.refer(rest, line)?,
            "return" => self.answer(rest, line)?,
            "autoactivate" => self.autoactivates = rest.eq_ignore_ascii_case("on"),
            "activate" => self.activate("++"),
            "deactivate" => self.activate("--"),
            "create" => {
                let kind = LIFELINES.iter().find(|kind| cursor.keyword(kind)).unwrap_or(&"");
                self.declare(kind, cursor, line)?;
            }
            kind if LIFELINES.contains(&kind) => self.declare(kind, cursor, line)?,
            _ => match FRAGMENTS.iter().find(|(keyword, _)| *keyword == word) {
                Some(&(_, kind)) => self.drawing.open(kind, rest, span),
                None if statement.0 == "}" && self.drawing.fragments.unclosed().is_some() => self.end(span),
                None => return self.other(statement, line),
            },
        }
        let is_shared = ["", "end", "else", "title", "group", "partition", "break"].contains(&&word[..]);
        self.signs.add_sequence(!is_shared && !LIFELINES[1..].contains(&&word[..]));
        Ok(())
    }

    fn arrow(&mut self, arrow: &Arrow, line: &Line) -> Result<(), Diagnostic> {
        self.signs.arrows = true;
        let [from, to] = arrow.ends.map(|end| match end {
            Some(party) => self.lifeline(party, false, line),
            None => Ok(self.drawing.lifelines.edge(line.span)),
        });
        let [from, to] = [from?, to?];
        let mut ends = match arrow.shaft.has_two_heads() && !arrow.shaft.is_hidden {
            true => self.drawing.both_ways([from, to], line.span),
            false => vec![[from, to]],
        };
        ends.extend(arrow.also_to.iter().map(|alias| [from, self.drawing.lifelines.find(alias, line.place(alias))]));
        if arrow.shaft.is_hidden {
            self.drawing.fragments.add_blank();
        } else {
            self.message(&ends, arrow.label, line)?;
        }
        self.last = Some([from, to]);
        match arrow.activation {
            "" if self.autoactivates && !arrow.shaft.is_lost() => {
                self.activate(if arrow.shaft.is_dotted { "--" } else { "++" });
            }
            marks => self.activate(marks),
        }
        Ok(())
    }

    fn message(&mut self, ends: &[[Lifeline; 2]], label: &str, line: &Line) -> Result<(), Diagnostic> {
        depends_on_unknown(&sequence::label(label), line.span)?;
        self.drawing.arrow(ends, label, line.span);
        Ok(())
    }

    /// Follows each `++` and `--` of `marks`.
    fn activate(&mut self, marks: &str) {
        for mark in marks.bytes().step_by(2) {
            match mark {
                b'+' => self.calls.extend(self.last),
                b'-' => _ = self.calls.pop(),
                _ => {}
            }
        }
    }

    /// `return [#COLOUR] TEXT`
    fn answer(&mut self, text: &str, line: &Line) -> Result<(), Diagnostic> {
        let nowhere = || Diagnostic::new("this `return` answers no message").at(line.span, "");
        let [from, to] = self.calls.pop().or(self.last).ok_or_else(nowhere)?;
        self.last = Some([to, from]);
        let label = text.strip_prefix('#').and_then(|it| it.split_once(' ')).map_or(text, |(_, label)| label);
        self.message(&[[to, from]], label, line)
    }

    fn lifeline(&mut self, party: Party, is_actor: bool, line: &Line) -> Result<Lifeline, Diagnostic> {
        depends_on_unknown(party.alias, line.span)?;
        let caption = party.caption.map(without_unknown);
        Ok(self.drawing.lifelines.declare(party.alias, caption.as_deref(), is_actor, line.place(party.alias)))
    }

    /// What follows `participant` or the like.
    fn declare(&mut self, kind: &str, mut cursor: Cursor<'a>, line: &'a Line) -> Result<(), Diagnostic> {
        let mut party = arrow::party(&mut cursor).ok_or_else(|| self.stranger(line))?;
        if let Some(alias) = cursor.attempt(|it| it.keyword("as").then(|| it.code())?) {
            party = Party { alias, caption: Some(party.alias) };
        }
        arrow::decorations(&mut cursor);
        match cursor.0 {
            "" => {}
            "[" => _ = styling::until(&mut self.lines, |it| it.ends_with(']'), "]", line.span)?,
            _ => return Err(self.stranger(line)),
        }
        self.lifeline(party, kind == "actor", line).map(drop)
    }

    fn title(&mut self, text: &str, span: Span) -> Result<(), Diagnostic> {
        let text = match text {
            "" => {
                styling::text_until_end(&mut self.lines, &["title"], span).inspect_err(|_| self.signs.arrows = true)?
            }
            _ => text.trim_start_matches(':').to_owned(),
        };
        self.drawing.entitle(&without_unknown(&text), span);
        Ok(())
    }

    /// `ref over A, B : NAME`, or with the name on the lines up to `end ref`.
    fn refer(&mut self, rest: &str, line: &Line) -> Result<(), Diagnostic> {
        let text = match styling::after_colon(rest) {
            Some(text) => text.to_owned(),
            None => styling::text_until_end(&mut self.lines, &["ref", ""], line.span)?,
        };
        let mut cursor = Cursor(text.trim());
        cursor.attempt(|it| it.between("[[", "]]").filter(|_| !it.0.is_empty()));
        depends_on_unknown(cursor.0, line.span)?;
        self.drawing.refer(cursor.0, line.span);
        Ok(())
    }

    fn end(&mut self, span: Span) {
        self.last = None;
        self.drawing.close(span);
    }

    /// `A ++`, `A --`, or what only changes the picture.
    fn other(&mut self, mut cursor: Cursor<'a>, line: &'a Line) -> Result<(), Diagnostic> {
        // What has no end hides the arrows after it.
        if styling::pass(cursor, line.span, &mut self.lines, &mut self.signs)
            .inspect_err(|_| self.signs.arrows = true)?
        {
            self.drawing.fragments.add_blank();
            return Ok(());
        }
        let marks = cursor.code().and_then(|_| {
            cursor.skip_spaces();
            cursor.eat_any(&["++", "--"])
        });
        arrow::decorations(&mut cursor);
        let marks = marks.filter(|_| cursor.0.is_empty()).ok_or_else(|| self.stranger(line))?;
        self.activate(marks);
        Ok(())
    }

    fn stranger(&mut self, line: &Line) -> Diagnostic {
        self.signs.add_stranger(&line.text, self.library);
        if let Err(error) = depends_on_unknown(&line.text, line.span) {
            return error;
        }
        let keywords = LIFELINES.iter().chain(OTHER_KEYWORDS).chain(FRAGMENTS.iter().map(|(keyword, _)| keyword));
        let help = match self.library.filter(|_| line.text.contains('(')) {
            Some(library) => Some(format!("if it is a macro of {}, include a local copy of that", quote(library))),
            None => suggest(Cursor(&line.text).take_while(is_word), keywords.copied()),
        };
        Diagnostic::new(format!("{} is no statement of a sequence diagram", quote(&line.text)))
            .at(line.span, "")
            .help(help.unwrap_or_else(|| "a message is written `Buyer -> Seller : Request`".to_owned()))
    }

    /// PlantUML bears a missing `end`. So does this, unless its place would decide which messages may be left out.
    fn end_fragments(&mut self) {
        while !self.drawing.is_hopeless()
            && let Some((kind, span)) = self.drawing.fragments.unclosed()
        {
            match kind {
                Kind::Par | Kind::Group => {
                    self.drawing.assume("a `par` or a `group` with no `end` ends with its diagram", None, span)
                }
                _ => self.drawing.errors.push(sequence::no_end(span)),
            }
            self.drawing.close(span);
        }
    }
}
