//! Text that is only partly known before the command runs.
//!
//! A value is a plain string in which a few Unicode noncharacters stand for what cannot be spelled out. They travel
//! through concatenation, variables, pipes and a nested `sh -c` like any other character, so none of those needs a
//! case for them.

/// Any text at all.
pub const UNKNOWN: char = '\u{FDD0}';
/// Any text at all, from the network.
pub const DOWNLOADED: char = '\u{FDD1}';
/// An unknown piece of one name, never empty and without a slash: a process id, a date, a counter.
pub const NAME: char = '\u{FDD2}';

/// The name of the branch that is checked out, which may be any text.
pub const CURRENT_BRANCH: char = '\u{FDD6}';

/// Glob characters that were not quoted.
pub const STAR: char = '\u{FDD3}';
const QUESTION_MARK: char = '\u{FDD4}';
const BRACKET: char = '\u{FDD5}';

/// Each of these stands for the paths that one `find` selects, which are listed only if something changes them.
/// There are too few noncharacters for them, so they come from the end of the last private-use plane.
const SEARCHES: std::ops::RangeInclusive<char> = '\u{10F000}'..='\u{10FFFD}';

/// How a part that is not known appears to people, and in a path.
pub const PLACEHOLDER: char = '…';

pub fn search_mark(index: usize) -> Option<char> {
    SEARCHES.clone().nth(index)
}

pub fn search_index(mark: char) -> Option<usize> {
    if !is_search(mark) {
        return None;
    }
    Some(mark as usize - *SEARCHES.start() as usize)
}

pub fn is_search(c: char) -> bool {
    SEARCHES.contains(&c)
}

/// Whether `c` may stand for nothing, for several words or for a path with slashes.
pub fn is_open(c: char) -> bool {
    c == UNKNOWN || c == DOWNLOADED || c == CURRENT_BRANCH || SEARCHES.contains(&c)
}

pub fn is_wildcard(c: char) -> bool {
    matches!(c, STAR | QUESTION_MARK | BRACKET)
}

/// Whether every character is known. A glob is: its matches can be looked up.
pub fn is_known(text: &str) -> bool {
    !text.contains(|c| is_open(c) || c == NAME)
}

/// `text` with its glob characters switched on.
pub fn globbing(text: &str) -> String {
    let has_class = text.contains(']');
    let mark = |c| match c {
        '*' => STAR,
        '?' => QUESTION_MARK,
        '[' if has_class => BRACKET,
        _ => c,
    };
    text.chars().map(mark).collect()
}

/// `text` as a person would write it.
pub fn shown(text: &str) -> String {
    let plain = |c| match c {
        STAR => '*',
        QUESTION_MARK => '?',
        BRACKET => '[',
        _ if is_open(c) || c == NAME => PLACEHOLDER,
        _ => c,
    };
    text.chars().map(plain).collect()
}

/// Whether the glob `pattern` matches all of `text`. A star also matches slashes.
pub fn matches(pattern: &str, text: &str) -> bool {
    gix_glob::wildmatch(
        pattern.into(),
        text.into(),
        gix_glob::wildmatch::Mode::empty(),
    )
}

pub fn base_name(path: &str) -> &str {
    path.trim_end_matches('/')
        .rsplit('/')
        .next()
        .unwrap_or(path)
}

/// `path` as seen from `folder`, if one is given.
pub fn inside(folder: Option<&str>, path: &str) -> String {
    match folder {
        Some(folder) if !std::path::Path::new(path).has_root() => format!("{folder}/{path}"),
        _ => path.into(),
    }
}

/// Stands for any one entry of `folder`.
pub fn entry_of(folder: &str) -> String {
    format!("{folder}/{NAME}")
}

pub fn is_identifier(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit())
        && text.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_')
}

/// The name and the unquoted value of a line such as `export NAME="value"`.
pub fn setting(line: &str) -> Option<(&str, &str)> {
    let line = line.trim_start_matches('\u{FEFF}').trim();
    let (name, value) = line.trim_start_matches("export ").split_once('=')?;
    if !is_identifier(name) {
        return None;
    }
    Some((name, value.trim_matches(['"', '\''])))
}

/// Decodes the backslash escapes of `$'…'` and `printf`.
pub fn unescape(text: &str) -> String {
    let mut decoded = String::with_capacity(text.len());
    let mut rest = text;
    while let Some((before, escape)) = rest.split_once('\\') {
        decoded.push_str(before);

        let (character, length) = match escape.chars().next() {
            Some('n') => ('\n', 1),
            Some('t') => ('\t', 1),
            Some('r') => ('\r', 1),
            Some('x') => numeric_escape(escape, 1, 16, 2),
            Some('u') => numeric_escape(escape, 1, 16, 4),
            Some('0'..='7') => numeric_escape(escape, 0, 8, 3),
            Some(c @ ('\\' | '\'' | '"')) => (c, 1),
            _ => ('\\', 0),
        };
        decoded.push(character);
        rest = &escape[length..];
    }
    decoded + rest
}

/// The character that up to `max_digits` digits at `start` spell, and where they end.
fn numeric_escape(escape: &str, start: usize, radix: u32, max_digits: usize) -> (char, usize) {
    let candidates = escape[start..].chars().take(max_digits);
    let end = start + candidates.take_while(|c| c.is_digit(radix)).count();
    match u32::from_str_radix(&escape[start..end], radix) {
        Ok(code) => (char::from_u32(code).unwrap_or('\\'), end),
        Err(_) => ('\\', end),
    }
}

/// What flows through a pipe or a redirection.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Stream {
    Text(String),
    /// The content of the file at this absolute path, which is read only if it matters.
    File(String),
    /// What a commit holds for the file at this absolute path.
    Committed(String),
    /// A patch of the uncommitted edits in these pathspecs.
    Edits {
        paths: Vec<String>,
        is_reversed: bool,
    },
}

impl Stream {
    pub const EMPTY: Self = Self::Text(String::new());

    pub fn of(mark: char) -> Self {
        Self::Text(mark.to_string())
    }

    pub fn line(text: &str) -> Self {
        Self::Text(format!("{text}\n"))
    }

    /// The text as far as it is known without opening a file.
    pub fn text(&self) -> &str {
        match self {
            Self::Text(text) => text,
            Self::File(_) | Self::Committed(_) | Self::Edits { .. } => "\u{FDD0}",
        }
    }

    /// What a program that gate knows nothing about makes of this input.
    pub fn transformed(&self) -> Self {
        if self.text().contains(DOWNLOADED) {
            Self::of(DOWNLOADED)
        } else {
            Self::of(UNKNOWN)
        }
    }

    pub fn lines(&self) -> Vec<String> {
        self.text().lines().map(String::from).collect()
    }

    pub fn append(&mut self, next: Self) {
        match self {
            _ if next.text().is_empty() => {}
            Self::Text(text) if text.is_empty() => *self = next,
            Self::Text(text) => text.push_str(next.text()),
            _ => *self = Self::Text(format!("{UNKNOWN}\n{}", next.text())),
        }
    }
}
