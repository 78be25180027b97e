//! Words in a picture: how wide they are, where they break, and the elements that show them.

use maud::{Markup, html};
use unicode_width::UnicodeWidthChar;

use crate::picture::{Caption, MOST_STEPS_SHOWN, Tone};
use crate::write::words::printable;

/// The height of a line.
pub(super) const LINE: i32 = 15;

/// The characters in a line of a caption.
const CAPTION_WIDTH: usize = 36;

/// A longer name is cut. Its tooltip has all of it.
const MOST_LINES: usize = 4;

/// The viewer picks the font. Asking for one of fixed width makes this exact for Latin letters. Other scripts come from
/// fonts of any width, so they get more room.
pub(super) fn width_of(line: &str) -> i32 {
    let tenths = |it: char| match it.width().unwrap_or(1) {
        0 => 0,
        _ if it < '\u{250}' => 73,
        1 => 105,
        _ => 150,
    };
    (line.chars().map(tenths).sum::<i32>() + 9) / 10
}

/// Breaks after a semicolon, else before a word, else before a capital or after an underscore, else anywhere.
pub(super) fn wrap(text: &str, most: usize) -> Vec<String> {
    let characters = Vec::from_iter(printable(text).chars());
    let (mut rest, mut lines) = (&characters[..], Vec::new());
    while rest.len() > most {
        let last =
            |from, breaks: &dyn Fn(char, char) -> bool| (from..=most).rev().find(|&at| breaks(rest[at - 1], rest[at]));
        let at = last(most / 3, &|before, next| before == ';' && next == ' ')
            .or_else(|| last(most / 3, &|_, next| next == ' '))
            .or_else(|| last(most / 2, &|before, next| before == '_' || before.is_lowercase() && next.is_uppercase()))
            .or_else(|| last(1, &|_, next| next.width() != Some(0)))
            .unwrap_or(most);
        lines.push(String::from_iter(&rest[..at]));
        rest = rest[at..].strip_prefix(&[' ']).unwrap_or(&rest[at..]);
    }
    lines.extend((!rest.is_empty()).then(|| String::from_iter(rest)));
    lines
}

/// Lines that are ready to be placed.
#[derive(Default)]
pub(super) struct Lettering {
    /// Each with whether it is a note.
    lines: Vec<(String, bool)>,
    /// The words in one piece, if they are broken.
    tooltip: Option<String>,
    pub width: i32,
    pub height: i32,
}

impl Lettering {
    pub fn of(caption: &Caption) -> Self {
        Self::new([(caption.text.as_str(), false), (caption.note.as_str(), true)])
    }

    pub fn plain<'a>(lines: impl IntoIterator<Item = &'a String>) -> Self {
        Self::new(lines.into_iter().map(|line| (line.as_str(), false)))
    }

    fn new<'a>(texts: impl IntoIterator<Item = (&'a str, bool)>) -> Self {
        let texts = Vec::from_iter(texts.into_iter().filter(|(text, _)| !text.is_empty()));
        let mut lines = Vec::new();
        for &(text, is_note) in &texts {
            let mut wrapped = wrap(text, CAPTION_WIDTH);
            if wrapped.len() > MOST_LINES {
                wrapped.truncate(MOST_LINES);
                wrapped[MOST_LINES - 1].push_str("...");
            }
            lines.extend(wrapped.into_iter().map(|line| (line, is_note)));
        }
        let tooltip = (lines.len() > texts.len()).then(|| Vec::from_iter(texts.iter().map(|it| it.0)).join("\n"));
        let width = lines.iter().map(|(line, _)| width_of(line)).max().unwrap_or(0);
        Self { width, height: LINE * lines.len() as i32, lines, tooltip }
    }

    /// The lines, with the middle of their top at this point.
    pub fn at(&self, x: i32, top: i32) -> Markup {
        html! {
            @if let Some(tooltip) = &self.tooltip { title { (tooltip) } }
            @for (row, (line, is_note)) in (1..).zip(&self.lines) {
                text class=[is_note.then_some("note")] x=(x) y=(top + row * LINE - 4) { (line) }
            }
        }
    }

    /// Likewise, on a patch that hides the lines behind them.
    pub fn patched_at(&self, x: i32, top: i32) -> Markup {
        html! {
            @if self.height > 0 {
                rect.paper x=(x - self.width / 2 - 2) y=(top) width=(self.width + 4) height=(self.height) rx="3" {}
            }
            (self.at(x, top))
        }
    }
}

/// The classes by which the style sheets show a caption's tone, and the steps at which it is the current one.
pub(super) fn classes(caption: &Caption) -> Option<String> {
    let tone = match caption.tone {
        Tone::Plain => None,
        Tone::Taken => Some("taken"),
        Tone::Passing => Some("passing"),
        Tone::Doubtful => Some("doubtful"),
        Tone::Expected => Some("expected"),
        Tone::Fault => Some("fault"),
    };
    let steps = caption.steps.iter().map(|&step| step_class(step));
    Some(Vec::from_iter(tone.map(str::to_owned).into_iter().chain(steps)).join(" ")).filter(|it| !it.is_empty())
}

/// No two steps that a report shows of one run share a class, and a fixed number of classes serves any run.
pub(in crate::write) fn step_class(step: usize) -> String {
    format!("s{}", step % MOST_STEPS_SHOWN)
}

#[cfg(test)]
mod tests {
    use super::wrap;

    #[test]
    fn lines_break_between_words_if_they_can() {
        assert_eq!(wrap("send the goods now", 10), ["send the", "goods now"]);
        assert_eq!(wrap("a = 1; b = 2", 10), ["a = 1;", "b = 2"]);
        assert_eq!(wrap("UpdateAccountData", 14), ["UpdateAccount", "Data"]);
        assert_eq!(wrap("update_account", 10), ["update_", "account"]);
        assert_eq!(wrap("aaaae\u{301}a", 5), ["aaaa", "e\u{301}a"]);
    }
}
