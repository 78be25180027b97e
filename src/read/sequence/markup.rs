//! The words that a reader of the picture sees, without the tags, emphasis and escapes of either notation.

use crate::source::is_name;

const TAGS: &[&str] = &[
    "a", "b", "back", "big", "br", "center", "code", "color", "del", "div", "em", "font", "hr", "i", "img", "latex",
    "math", "p", "plain", "pre", "s", "size", "small", "span", "strike", "strong", "sub", "sup", "text", "tt", "u",
    "w",
];
const EMPHASES: &[&str] = &["**", "\"\"", "//", "__", "~~", "--", "`"];
const ENTITIES: &[(&str, char)] = &[
    ("amp", '&'),
    ("apos", '\''),
    ("colon", ':'),
    ("gt", '>'),
    ("lpar", '('),
    ("lt", '<'),
    ("nbsp", ' '),
    ("num", '#'),
    ("quot", '"'),
    ("rpar", ')'),
    ("semi", ';'),
];
/// How far the end of a tag or a link is looked for, which keeps the time linear.
const LONGEST_TAG: usize = 500;
const LONGEST_ESCAPE: usize = 12;

/// A title or a caption, on one line.
pub(in crate::read) fn plain(written: &str) -> String {
    unescape(&strip(written))
}

/// The name in an arrow's text: what stands before any `(`. A bracket that is escaped belongs to the name.
pub(in crate::read) fn label(written: &str) -> String {
    let text = strip(written);
    unescape(text.split('(').next().filter(|before| is_name(before)).unwrap_or(&text))
}

fn strip(written: &str) -> String {
    let (mut text, mut rest) = (String::new(), written);
    while let Some(first) = rest.chars().next() {
        let length = match piece_of_markup(rest) {
            Some((length, shown)) => {
                text += &shown;
                length
            }
            None => {
                text.push(first);
                first.len_utf8()
            }
        };
        rest = &rest[length..];
    }
    let text = EMPHASES.iter().fold(text, |text, mark| without_pairs(&text, mark));
    let text = without_stereotype(text.trim());
    let unquoted = text.strip_prefix('"').and_then(|it| it.strip_suffix('"')).filter(|it| !it.contains('"'));
    unquoted.unwrap_or(text).to_owned()
}

/// The length of the markup that `text` begins with, and what is shown for it.
fn piece_of_markup(text: &str) -> Option<(usize, String)> {
    let near = &text[..text.floor_char_boundary(LONGEST_TAG)];
    match near.as_bytes() {
        [b'\\', b'n' | b'l' | b'r' | b't', ..] => Some((2, " ".to_owned())),
        [b'\\', b'\\', ..] => Some((2, "\\".to_owned())),
        [b'~', escaped, ..] if b"*\"/_-[]<#=".contains(escaped) => Some((2, format!("&#{escaped};"))),
        [b'[', b'[', ..] => {
            let link = &near[2..near.find("]]")?];
            let caption = link.split_once('}').or_else(|| link.split_once(' ')).map(|(_, caption)| caption);
            let caption = caption.filter(|it| is_name(it)).unwrap_or(link);
            Some((link.len() + 4, caption.to_owned()))
        }
        [b'<', b'<', ..] => Some((2, "<<".to_owned())),
        [b'<', ..] => {
            let tag = &near[1..near.find('>')?];
            let name = tag.trim_start_matches('/').split([' ', ':', '/', '=']).next()?.to_ascii_lowercase();
            let is_picture = tag.starts_with(['&', '$', '#']) || tag.starts_with(':') && tag.ends_with(':');
            let shown = if name == "br" { " " } else { "" };
            (is_picture || TAGS.contains(&&*name)).then(|| (tag.len() + 2, shown.to_owned()))
        }
        _ => near.starts_with("%autonumber%").then(|| ("%autonumber%".len(), String::new())),
    }
}

fn without_pairs(text: &str, mark: &str) -> String {
    let parts = Vec::from_iter(text.split(mark));
    match parts.split_last() {
        Some((last, paired)) if parts.len() % 2 == 0 => paired.concat() + mark + last,
        _ => parts.concat(),
    }
}

/// `<<async>> pay` is `pay`, and `<<create>>` is `create`.
fn without_stereotype(text: &str) -> &str {
    match text.strip_prefix("<<").and_then(|it| it.split_once(">>")) {
        Some((stereotype, rest)) if !is_name(rest) || rest.trim_start().starts_with('(') => stereotype,
        Some((_, rest)) => rest,
        None => text,
    }
}

fn unescape(escaped: &str) -> String {
    let (mut text, mut rest) = (String::new(), escaped);
    while let Some(first) = rest.chars().next() {
        let (length, character) = escape(rest).unwrap_or((first.len_utf8(), first));
        text.push(character);
        rest = &rest[length..];
    }
    Vec::from_iter(text.split_whitespace()).join(" ")
}

/// `<U+0028>`, `&#40;`, `#40;`, `&lpar;` or `#lpar;`, with its length.
fn escape(text: &str) -> Option<(usize, char)> {
    let near = &text[..text.floor_char_boundary(LONGEST_ESCAPE)];
    if let Some(rest) = near.strip_prefix("<U+") {
        let (digits, _) = rest.split_once('>')?;
        return Some((digits.len() + 4, char::from_u32(u32::from_str_radix(digits, 16).ok()?)?));
    }
    let (code, after) = near.strip_prefix("&#").or_else(|| near.strip_prefix(['&', '#']))?.split_once(';')?;
    let named = || ENTITIES.iter().find(|(name, _)| *name == code).map(|&(_, character)| character);
    Some((near.len() - after.len(), code.parse().ok().and_then(char::from_u32).or_else(named)?))
}
