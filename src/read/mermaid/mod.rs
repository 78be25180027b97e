//! Mermaid's sequence diagrams.
//!
//! The crate merman has Mermaid's lexer and grammar. Its model has no positions, so the drawing is made from its
//! tokens, and its grammar then says whether they were in order.

mod frame;

use merman_core_sequence::sequence::{SequenceSyntax, SequenceSyntaxDiagnostic, SequenceToken as Token};

use super::builder::Builder;
use super::errors::quote;
use super::includes::Files;
use super::sequence::{self, Drawing, Excerpt, Kind};
use crate::source::{Diagnostic, Span, did_you_mean, nearest};

const HEADER: &str = "sequenceDiagram";
const UNCANCELLED: &str = "nothing else holds the control";

/// Reads one diagram. One of another kind is passed by.
pub(super) fn read(mut excerpt: Excerpt, heading: Option<&str>, files: &mut Files, builder: &mut Builder) {
    let title = frame::strip(&mut excerpt.text);
    let Some((first, range)) = sequence::lines(&excerpt.text).find(|(line, _)| !line.is_empty()) else { return };
    let mut drawing = Drawing::new(excerpt.span(range));
    title.into_iter().for_each(|(title, range)| drawing.entitle(&title, excerpt.span(range)));
    let kind = first.split([' ', '\t', ';', '%']).next().unwrap_or_default();
    if kind == HEADER {
        draw(&excerpt, &mut drawing);
    } else if nearest(kind, [((), HEADER)]).is_some() || first.contains("->>") {
        let error = Diagnostic::new(format!("a sequence diagram begins with `{HEADER}`")).at(drawing.start, "");
        drawing.errors.push(error.help((!first.contains("->>")).then(|| did_you_mean(HEADER))));
    } else {
        return builder.note(sequence::other_kind(drawing.start));
    }
    sequence::declare(drawing, heading, files.sources.path(excerpt.file), builder);
}

fn draw(excerpt: &Excerpt, drawing: &mut Drawing) {
    let control = Default::default();
    let syntax = SequenceSyntax::lex(&excerpt.text, &control).expect(UNCANCELLED);
    let placed = |(start, token, end): &'_ (usize, Token, usize)| {
        (token.clone(), excerpt.span(*start..*start + excerpt.text[*start..*end].trim_end().len()))
    };
    let tokens = Vec::from_iter(syntax.events().iter().map_while(|event| event.as_ref().ok()).map(placed));
    let mut rest = &tokens[..];
    while !rest.is_empty() && !drawing.is_hopeless() {
        rest = &rest[statement(rest, excerpt, drawing)..];
    }
    if !drawing.is_hopeless()
        && let Err(fault) = syntax.into_actions(&control).expect(UNCANCELLED)
    {
        // The tokens after the fault may have been misread.
        drawing.errors = Default::default();
        drawing.errors.push(explain(&fault, excerpt, drawing));
    }
}

/// Draws the statement that `tokens` begin with, and says how many it took.
fn statement(tokens: &[(Token, Span)], excerpt: &Excerpt, drawing: &mut Drawing) -> usize {
    let (first, span) = (&tokens[0].0, tokens[0].1);
    let line = || tokens.split(|(token, _)| matches!(token, Token::Newline)).next().unwrap_or_default();
    let caption = if let Some((Token::RestOfLine(text), _)) = tokens.get(1) { &text[..] } else { "" };
    match first {
        Token::Alt => drawing.open(Kind::Alt, caption, span),
        Token::Opt => drawing.open(Kind::Opt, caption, span),
        Token::Loop => drawing.open(Kind::Loop, caption, span),
        Token::Break => drawing.open(Kind::Break, caption, span),
        Token::Par | Token::ParOver => drawing.open(Kind::Par, caption, span),
        Token::Critical | Token::Rect | Token::Box => drawing.open(Kind::Group, caption, span),
        Token::Else | Token::And | Token::Option => drawing.divide(span),
        Token::End => drawing.close(span),
        Token::Title(title) | Token::CompatTitle(title) => drawing.entitle(&frame::restore(title), span),
        Token::Participant | Token::ActorKw => {
            participant(line(), drawing);
            return line().len();
        }
        Token::Actor(_) => {
            arrow(line(), excerpt, drawing);
            return line().len();
        }
        _ => {}
    }
    1
}

/// `participant|actor ALIAS [@{SETTINGS}] [as CAPTION]`
fn participant(line: &[(Token, Span)], drawing: &mut Drawing) {
    let [(keyword, _), (Token::Actor(alias), span), rest @ ..] = line else { return };
    let (mut caption, mut is_actor) = (None, matches!(keyword, Token::ActorKw));
    for (token, _) in rest {
        match token {
            Token::Config(settings) => {
                caption = frame::setting(settings, "alias");
                is_actor = frame::setting(settings, "type").map_or(is_actor, |kind| kind == "actor");
            }
            Token::RestOfLine(text) => caption = Some(text),
            _ => {}
        }
    }
    drawing.lifelines.declare(&frame::restore(alias), caption.map(frame::restore).as_deref(), is_actor, *span);
}

/// `FROM ARROW TO: TEXT`. The lifelines of a note or a link come here too, but have no arrow.
fn arrow(line: &[(Token, Span)], excerpt: &Excerpt, drawing: &mut Drawing) {
    let parts = Vec::from_iter(line.iter().filter(|it| !matches!(it.0, Token::Plus | Token::Minus | Token::Central)));
    let [
        (Token::Actor(left), start),
        (Token::SignalType(_), shaft),
        (Token::Actor(right), at),
        (Token::Text(text), end),
    ] = parts[..]
    else {
        return;
    };
    let span = start.to(*end);
    let [left, right] = [(left, start), (right, at)].map(|(it, at)| drawing.lifelines.find(&frame::restore(it), *at));
    let ends = match excerpt.text.as_bytes()[shaft.range().start - excerpt.start] {
        b'<' => drawing.both_ways([left, right], span),
        b'/' | b'\\' => vec![[right, left]],
        _ => vec![[left, right]],
    };
    drawing.arrow(&ends, &frame::restore(text), span);
}

fn explain(fault: &SequenceSyntaxDiagnostic, excerpt: &Excerpt, drawing: &Drawing) -> Diagnostic {
    let at = match fault {
        SequenceSyntaxDiagnostic::Lexical(error) => error.span.start,
        SequenceSyntaxDiagnostic::UnexpectedToken { span, .. } => span.start,
        SequenceSyntaxDiagnostic::UnexpectedEof { offset, .. } => match drawing.fragments.unclosed() {
            Some((_, span)) => return sequence::no_end(span),
            None => *offset,
        },
    };
    let lines = sequence::lines(&excerpt.text).filter(|(line, _)| !line.is_empty());
    let (line, range) = lines.take_while(|(_, range)| range.start <= at).last().unwrap_or_default();
    let help = match line.split_whitespace().next().unwrap_or_default() {
        "end" => "no fragment is open here",
        "else" | "and" | "option" => "`else` divides an `alt`, `and` a `par`, and `option` a `critical`",
        _ if line.trim_end_matches(';').contains(';') => "`;` ends a statement; in a text, write `#59;`",
        _ => "a message is written `Buyer->>Seller: Request`",
    };
    let error = Diagnostic::new(format!("Mermaid cannot read {}", quote(&frame::restore(line))));
    error.at(excerpt.span(at.min(range.end)..range.end), "").help(help.to_owned())
}
