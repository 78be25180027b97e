//! The colours, and the style sheet that uses them.

pub(in crate::write) const PICTURE_STYLE: &str = include_str!("picture.css");

/// Each variable of the style sheets, in light and in dark. Text has a contrast of at least 4.5 on its ground.
const COLOURS: [(&str, [&str; 2]); 15] = [
    ("paper", ["#ffffff", "#14181d"]),
    ("panel", ["#f5f7f9", "#1b2128"]),
    ("shade", ["#e1e6ec", "#323c48"]),
    ("rule", ["#c3cbd4", "#46515e"]),
    ("faint", ["#56616d", "#a7b2bf"]),
    ("ink", ["#1c232b", "#e6ebf0"]),
    ("taken", ["#0a5cad", "#7db9f7"]),
    ("taken-ground", ["#e0eefc", "#14304d"]),
    ("good", ["#146c43", "#6fd39b"]),
    ("good-ground", ["#e0f4e8", "#143624"]),
    ("doubt", ["#8a5600", "#e8b959"]),
    ("doubt-ground", ["#fdf1d6", "#3a2d10"]),
    ("bad", ["#b81f24", "#ff9490"]),
    ("bad-ground", ["#fde7e6", "#481c1c"]),
    ("now", ["#7a2fd0", "#d0a8ff"]),
];

/// The declarations of the variables.
pub(in crate::write) fn palette(is_dark: bool) -> String {
    COLOURS.iter().map(|(name, values)| format!("--{name}: {}; ", values[usize::from(is_dark)])).collect()
}

/// The style sheet with no variable left, as many programs that show SVG files know none.
pub(super) fn in_light_colours() -> String {
    let resolve =
        |style: String, (name, [light, _]): &(&str, [&str; 2])| style.replace(&format!("var(--{name})"), light);
    COLOURS.iter().fold(PICTURE_STYLE.to_owned(), resolve)
}
