//! The syntax of arrows, and of the lifelines at their ends.

use super::cursor::Cursor;

/// A lifeline as it is written: `b`, `"Big Buyer"`, `"Big Buyer" as b` or `b as "Big Buyer"`.
#[derive(Clone, Copy)]
pub(super) struct Party<'a> {
    pub alias: &'a str,
    pub caption: Option<&'a str>,
}

pub(super) struct Arrow<'a> {
    /// The sender and the receiver. An end with no lifeline is at the picture's edge.
    pub ends: [Option<Party<'a>>; 2],
    /// The further receivers of `A -> B & C`.
    pub also_to: Vec<&'a str>,
    pub shaft: Shaft,
    /// `++`, `--` and the like, or nothing.
    pub activation: &'a str,
    pub label: &'a str,
}

#[derive(Clone, Copy)]
pub(super) struct Shaft {
    /// At the left and at the right.
    heads: [bool; 2],
    crosses: [bool; 2],
    pub is_dotted: bool,
    /// It only moves other things in the picture.
    pub is_hidden: bool,
}

impl Shaft {
    pub fn has_two_heads(self) -> bool {
        self.heads == [true, true]
    }

    pub fn is_lost(self) -> bool {
        self.crosses.contains(&true)
    }

    fn points_left(self) -> bool {
        self.heads == [true, false] && self.crosses != [true, true]
    }
}

pub(super) fn party<'a>(cursor: &mut Cursor<'a>) -> Option<Party<'a>> {
    if let Some(quoted) = cursor.quoted() {
        let alias = cursor.attempt(|it| it.keyword("as").then(|| it.code())?);
        return Some(Party { alias: alias.unwrap_or(quoted), caption: alias.map(|_| quoted) });
    }
    let alias = cursor.code()?;
    Some(Party { alias, caption: cursor.attempt(|it| it.keyword("as").then(|| it.quoted())?) })
}

pub(super) fn parse(mut cursor: Cursor<'_>) -> Option<Arrow<'_>> {
    anchor(&mut cursor);
    let left = party(&mut cursor);
    if left.is_none() {
        cursor.eat_any(&["[", "]", "?"]);
    }
    anchor(&mut cursor);
    let shaft = shaft(&mut cursor)?;
    cursor.skip_spaces();
    let right = party(&mut cursor);
    if right.is_none() && !cursor.0.starts_with("[[") {
        left?;
        cursor.eat_any(&["]", "[", "?"]);
    }
    let further = |it: &mut Cursor<'_>| (it.skip_spaces() && it.eat("&") && it.skip_spaces()).then_some(());
    let also_to = Vec::from_iter(std::iter::from_fn(|| cursor.attempt(|it| further(it).and_then(|()| it.code()))));
    anchor(&mut cursor);
    let activation = cursor.eat_any(&["--++", "++--", "++", "--", "**", "!!"]).unwrap_or_default();
    decorations(&mut cursor);
    let label = if cursor.0.is_empty() { "" } else { cursor.0.strip_prefix(':')? };
    let ends = if shaft.points_left() { [right, left] } else { [left, right] };
    (left.is_some() || right.is_some()).then_some(Arrow { ends, also_to, shaft, activation, label })
}

/// Passes colours, stereotypes, links and `order`.
pub(super) fn decorations(cursor: &mut Cursor) {
    loop {
        cursor.skip_spaces();
        if cursor.eat("#") || cursor.keyword("order") {
            cursor.take_while(|it| !it.is_whitespace() && !":<[".contains(it));
        } else if cursor.between("<<", ">>").is_some() {
            cursor.take_while(|it| it == '>');
        } else if cursor.between("[[", "]]").is_none() {
            return;
        }
    }
}

/// Passes `{name}` and the spaces round it.
fn anchor(cursor: &mut Cursor) {
    cursor.between("{", "}");
    cursor.skip_spaces();
}

/// Passes `(20)`.
fn slant(cursor: &mut Cursor) {
    cursor.attempt(|it| it.between("(", ")")?.parse::<u32>().ok());
}

fn shaft(cursor: &mut Cursor) -> Option<Shaft> {
    let left_mark = cursor.eat_any(&["o", "x"]);
    slant(cursor);
    let left_head = cursor.eat_any(&["<<_", "<<", "<_", "<", "//", "/", "\\\\", "\\"]);
    let mut dashes = cursor.take_while(|it| it == '-').len();
    let style = cursor.between("[", "]").unwrap_or_default().to_ascii_lowercase();
    dashes += cursor.take_while(|it| it == '-').len();
    let right_head = cursor.eat_any(&["_>>", "_>", ">>", ">", "//", "/", "\\\\", "\\"]);
    // In `A ->x B` the letter is a mark, and in `A ->x : go` a lifeline.
    let right_mark = cursor.attempt(|it| {
        let mark = it.eat_any(&["o", "x"])?;
        (it.0.starts_with([']', '[', '?']) || it.skip_spaces() && party(&mut it.clone()).is_some()).then_some(mark)
    });
    slant(cursor);
    let shaft = Shaft {
        heads: [left_head, right_head].map(|head| head.is_some()),
        crosses: [left_mark, right_mark].map(|mark| mark == Some("x")),
        is_dotted: dashes > 1 || style.contains("dotted") || style.contains("dashed"),
        is_hidden: style.contains("hidden"),
    };
    (dashes > 0 && (shaft.heads.contains(&true) || shaft.is_lost())).then_some(shaft)
}
