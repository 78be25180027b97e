//! Reads a line from left to right.

/// What is left of the line. A method that fails takes nothing.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a>(pub &'a str);

const QUOTES: [char; 3] = ['"', '“', '”'];

pub(super) fn is_word(character: char) -> bool {
    character == '_' || character.is_alphanumeric() || unicode_ident::is_xid_continue(character)
}

impl<'a> Cursor<'a> {
    pub fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.0.split_at(length);
        self.0 = rest;
        taken
    }

    pub fn take_while(&mut self, is_wanted: impl Fn(char) -> bool) -> &'a str {
        self.take(self.0.find(|it| !is_wanted(it)).unwrap_or(self.0.len()))
    }

    /// Says whether there were any.
    pub fn skip_spaces(&mut self) -> bool {
        !self.take_while(char::is_whitespace).is_empty()
    }

    /// Takes `wanted` in any letter case.
    pub fn eat(&mut self, wanted: &str) -> bool {
        let is_there = self.0.get(..wanted.len()).is_some_and(|start| start.eq_ignore_ascii_case(wanted));
        self.take(if is_there { wanted.len() } else { 0 });
        is_there
    }

    /// The first of `choices` that is there.
    pub fn eat_any(&mut self, choices: &[&'static str]) -> Option<&'static str> {
        choices.iter().copied().find(|choice| self.eat(choice))
    }

    /// Takes the whole word `wanted`, and the spaces round it.
    pub fn keyword(&mut self, wanted: &str) -> bool {
        let found = self.attempt(|it| {
            it.skip_spaces();
            it.take_while(is_word).eq_ignore_ascii_case(wanted).then(|| it.skip_spaces())
        });
        found.is_some()
    }

    /// What stands between `open` and the next `close`.
    pub fn between(&mut self, open: &str, close: &str) -> Option<&'a str> {
        let (inside, rest) = self.0.strip_prefix(open)?.split_once(close)?;
        self.0 = rest;
        Some(inside)
    }

    pub fn quoted(&mut self) -> Option<&'a str> {
        let (inside, rest) = self.0.strip_prefix(QUOTES)?.split_once(QUOTES)?;
        self.0 = rest;
        Some(inside)
    }

    /// The alias of a lifeline.
    pub fn code(&mut self) -> Option<&'a str> {
        Some(self.take_while(|it| is_word(it) || it == '.' || it == '@')).filter(|code| !code.is_empty())
    }

    pub fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut copy = *self;
        let found = read(&mut copy)?;
        *self = copy;
        Some(found)
    }
}
