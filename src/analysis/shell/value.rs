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

/// Glob characters that were not quoted.
const WILDCARDS: [(char, char); 3] = [('*', STAR), ('?', '\u{FDD4}'), ('[', '\u{FDD5}')];
pub const STAR: char = '\u{FDD3}';

/// Each of these stands for the paths that one `find` selects, which are listed only if something changes them.
const SEARCHES: std::ops::RangeInclusive<char> = '\u{FDE0}'..='\u{FDEF}';

/// How a part that is not known appears to people, and in a path.
pub const PLACEHOLDER: char = '…';

pub fn search_mark(index: usize) -> Option<char> {
    SEARCHES.clone().nth(index)
}

pub fn search_index(mark: char) -> Option<usize> {
    SEARCHES
        .contains(&mark)
        .then(|| mark as usize - *SEARCHES.start() as usize)
}

/// Whether `c` may stand for nothing, for several words or for a path with slashes.
pub fn is_open(c: char) -> bool {
    c == UNKNOWN || c == DOWNLOADED || SEARCHES.contains(&c)
}

pub fn is_wildcard(c: char) -> bool {
    WILDCARDS.iter().any(|&(_, mark)| mark == c)
}

/// Whether every character is known. A glob is: its matches can be looked up.
pub fn is_known(text: &str) -> bool {
    !text.contains(|c| is_open(c) || c == NAME)
}

/// `text` with its glob characters switched on.
pub fn globbing(text: &str) -> String {
    let has_class = text.contains(']');
    let mark = |c| {
        WILDCARDS
            .iter()
            .find(|&&(plain, _)| plain == c && (c != '[' || has_class))
            .map_or(c, |pair| pair.1)
    };
    text.chars().map(mark).collect()
}

/// `text` as a person would write it.
pub fn shown(text: &str) -> String {
    let plain = |c| match WILDCARDS.iter().find(|&&(_, mark)| mark == c) {
        Some(&(plain, _)) => plain,
        None if is_open(c) || c == NAME => PLACEHOLDER,
        None => c,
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

pub fn is_identifier(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit())
        && text.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_')
}

/// Decodes the backslash escapes of `$'…'` and `printf`.
pub fn unescape(text: &str) -> String {
    let mut decoded = String::with_capacity(text.len());
    let mut rest = text;
    while let Some((before, escape)) = rest.split_once('\\') {
        decoded.push_str(before);
        let numeric = |skip: usize, radix: u32, most: usize| {
            let digits = escape[skip..]
                .chars()
                .take(most)
                .take_while(|c| c.is_digit(radix))
                .count();
            let code = u32::from_str_radix(&escape[skip..skip + digits], radix)
                .ok()
                .and_then(char::from_u32);
            (code.unwrap_or('\\'), skip + digits)
        };
        let (character, length) = match escape.chars().next() {
            Some('n') => ('\n', 1),
            Some('t') => ('\t', 1),
            Some('r') => ('\r', 1),
            Some('x') => numeric(1, 16, 2),
            Some('u') => numeric(1, 16, 4),
            Some('0'..='7') => numeric(0, 8, 3),
            Some(c @ ('\\' | '\'' | '"')) => (c, 1),
            _ => ('\\', 0),
        };
        decoded.push(character);
        rest = &escape[length..];
    }
    decoded + rest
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
        Self::of(if self.text().contains(DOWNLOADED) {
            DOWNLOADED
        } else {
            UNKNOWN
        })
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
