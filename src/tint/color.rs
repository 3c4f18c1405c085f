//! Colours, and the escape sequences that set a background.

use std::fmt;

use crate::domain::text::one_line;
use crate::sys::env;
use crate::sys::terminal::Terminal;

pub const BUILT_IN: [(&str, &str); 10] = [
    ("slate", "#18191B"),
    ("red", "#201314"),
    ("orange", "#1E160F"),
    ("amber", "#1D180F"),
    ("green", "#121B17"),
    ("jade", "#121C18"),
    ("cyan", "#101B20"),
    ("blue", "#111927"),
    ("violet", "#1F152B"),
    ("purple", "#1E1523"),
];

#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
pub struct Color {
    /// As the user wrote it.
    pub name: String,
    /// Always `#` and six digits, so that nothing else can reach the terminal.
    hex: String,
}

impl Color {
    pub fn new(name: &str, hex: &str) -> Option<Self> {
        let digits = hex.strip_prefix('#')?;
        if digits.len() != 6 || !digits.bytes().all(|digit| digit.is_ascii_hexdigit()) {
            return None;
        }
        Some(Self {
            name: name.to_owned(),
            hex: hex.to_owned(),
        })
    }

    pub fn hex(&self) -> &str {
        &self.hex
    }
}

impl fmt::Display for Color {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", one_line(&self.name), self.hex)
    }
}

/// Sets the background, or with no colour gives the terminal its own back.
pub fn paint(terminal: &Terminal, color: Option<&Color>) {
    terminal.write(sequence(color, env::raw("TMUX").is_some()).as_bytes());
}

/// tmux passes the wrapped form on only under `allow-passthrough`. It colours the pane for the plain one regardless.
fn sequence(color: Option<&Color>, in_tmux: bool) -> String {
    let plain = match color {
        Some(color) => format!("\x1b]11;{}\x07", color.hex),
        None => "\x1b]111\x07".to_owned(),
    };
    if in_tmux {
        format!("\x1bPtmux;\x1b{plain}\x1b\\{plain}")
    } else {
        plain
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_six_hex_digits_are_a_colour() {
        assert!(Color::new("x", "#a1B2c3").is_some());
        for hex in [
            "a1b2c3",
            "#abc",
            "#a1b2c3d4",
            "#a1b2cg",
            "#a1b2c\x07",
            "#ééé",
            "",
        ] {
            assert_eq!(Color::new("x", hex), None, "{hex:?}");
        }
    }

    #[test]
    fn tmux_gets_each_sequence_wrapped_and_plain() {
        let color = Color::new("x", "#112233");
        assert_eq!(sequence(color.as_ref(), false), "\x1b]11;#112233\x07");
        assert_eq!(
            sequence(None, true),
            "\x1bPtmux;\x1b\x1b]111\x07\x1b\\\x1b]111\x07"
        );
    }
}
