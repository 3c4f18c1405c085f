//! A place in a source file, as tools print it.

#[derive(Debug, Clone, Copy)]
pub struct Location<'a> {
    pub file: &'a str,
    pub line: u32,
    pub col: Option<u32>,
}

impl<'a> Location<'a> {
    /// `file:line`, `file:line:col` or `file(line,col)` at the start of the text, and what follows it.
    pub fn split_off(text: &'a str) -> Option<(Self, &'a str)> {
        text.match_indices([':', '('])
            .find_map(|(end, _)| Self::with_file(&text[..end], &text[end..]))
    }

    /// As [`Self::split_off`], where what follows does not matter.
    pub fn parse(text: &'a str) -> Option<Self> {
        let (location, _) = Self::split_off(text)?;
        Some(location)
    }

    /// `numbers` starts with `:` or `(`.
    fn with_file(file: &'a str, numbers: &'a str) -> Option<(Self, &'a str)> {
        let in_parentheses = numbers.starts_with('(');
        let separator = if in_parentheses { ',' } else { ':' };
        let (line, mut rest) = split_number(&numbers[1..])?;
        let mut col = None;
        if let Some(after_separator) = rest.strip_prefix(separator)
            && let Some((number, after_col)) = split_number(after_separator)
        {
            col = Some(number);
            rest = after_col;
        }
        if in_parentheses {
            rest = rest.strip_prefix(')')?;
        }
        if !is_file_name(file) {
            return None;
        }
        Some((Self { file, line, col }, rest))
    }
}

/// The number at the start of the text, and what follows it.
pub fn split_number(text: &str) -> Option<(u32, &str)> {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let digits = &text[..text.len() - rest.len()];
    Some((digits.parse().ok()?, rest))
}

/// Tells a path from a time of day, an address, a stack frame or a line of quoted source.
fn is_file_name(text: &str) -> bool {
    const NOT_IN_PATHS: [&str; 5] = [": ", "://", "|", "\"", " from "];
    if text.starts_with("at ") || NOT_IN_PATHS.iter().any(|mark| text.contains(mark)) {
        return false;
    }
    let name = text.rsplit(['/', '\\']).next().unwrap_or(text);
    match name.rsplit_once('.') {
        Some((_, extension)) => {
            extension.starts_with(char::is_alphabetic)
                && extension.chars().all(char::is_alphanumeric)
        }
        // Such as `Makefile`.
        None => name.ends_with("file"),
    }
}
