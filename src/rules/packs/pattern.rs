//! Matches a command, or a statement, against a pattern such as `docker|podman compose down -v|--volumes`.
//!
//! The first word is the program. Each word is a list of globs, joined by `|`.
//!
//! | Word | Matches |
//! | --- | --- |
//! | `down` | The next operand. A word that follows a flag may be passed over, as that flag's value |
//! | `...` | Any number of operands |
//! | `$` | The end of the operands |
//! | `@names` | The next operand, if it is one of the rule's `names` |
//! | `-v`, `--mode=x` | A flag anywhere, with that value if one is given |
//! | `<yes` | The input |
//! | `<<crontab` | A program whose output is in the input |
//! | `$NAME=x` | A variable that the command line exports |
//! | `!word` | Only if no flag or operand matches `word` |

use std::str::SplitAsciiWhitespace;

use crate::analysis::shell::Invocation;

/// Past this length, `-abcde` is a word and no group of one-letter flags.
const MAX_GROUP: usize = 4;

pub struct Subject<'a> {
    program: String,
    words: &'a [String],
    input: &'a str,
    fed_by: &'a [String],
    variables: &'a [String],
}

impl<'a> Subject<'a> {
    pub fn of(command: &'a Invocation) -> Self {
        Self {
            program: program_of(command).unwrap_or_default(),
            words: command.words.get(1..).unwrap_or_default(),
            input: command.input.as_deref().unwrap_or_default(),
            fed_by: &command.fed_by,
            variables: &command.variables,
        }
    }

    pub fn of_statement(words: &'a [String]) -> Self {
        Self {
            program: words.first().cloned().unwrap_or_default(),
            words: words.get(1..).unwrap_or_default(),
            input: "",
            fed_by: &[],
            variables: &[],
        }
    }

    /// A last `-h` cannot be the option that names a host.
    pub fn asks_for_help(&self) -> bool {
        if self.has("--help|-help") {
            return true;
        }
        match self.words.last().map(String::as_str) {
            Some("-h") => true,
            Some("help") => !self.may_be_value(self.words.len() - 1),
            _ => false,
        }
    }

    /// Whether an entry of `unless` holds. One with spaces is a pattern without its program.
    ///
    /// A lone operand must be a name that stands by itself, so `-U ci_test` does not make a test database.
    pub fn has_exception(&self, wanted: &str) -> bool {
        if wanted.contains(' ') {
            return self.fits(wanted.split_ascii_whitespace(), None);
        }
        if wanted.starts_with(['<', '$']) {
            return self.has(wanted);
        }
        wanted.split('|').any(|choice| {
            if choice.starts_with('-') {
                self.has(choice)
            } else {
                self.has_name(choice)
            }
        })
    }

    fn has_name(&self, glob: &str) -> bool {
        for (at, word) in self.words.iter().enumerate() {
            let is_name = !is_flag(word) && !word.contains(' ') && !self.may_be_value(at);
            if is_name && is_glob_match(glob, word) {
                return true;
            }
        }
        false
    }

    /// Whether the word follows a flag that has no value attached, as `-uroot` and `--user=root` have.
    fn may_be_value(&self, at: usize) -> bool {
        let Some(flag) = self.words[..at].last() else {
            return false;
        };
        let is_bare = flag.len() == 2 || flag.starts_with("--") && !flag.contains('=');
        is_flag(flag) && flag != "--" && is_bare
    }

    /// Whether the words of a pattern, after its program, all hold.
    fn fits(&self, words: SplitAsciiWhitespace<'_>, names: Option<&[String]>) -> bool {
        let mut operands = Vec::new();
        for word in words {
            let holds = if let Some(unwanted) = word.strip_prefix('!') {
                !self.has(unwanted)
            } else if word.starts_with(['-', '<', '$']) && word != "$" {
                self.has(word)
            } else {
                operands.push(word);
                true
            };
            if !holds {
                return false;
            }
        }
        self.has_operands(&operands, names)
    }

    /// Whether any flag or operand, or the input, matches the word of a pattern.
    pub fn has(&self, wanted: &str) -> bool {
        if let Some(globs) = wanted.strip_prefix("<<") {
            return any_glob_matches(globs, self.fed_by);
        }
        if let Some(globs) = wanted.strip_prefix('$') {
            return any_glob_matches(globs, self.variables);
        }
        if let Some(globs) = wanted.strip_prefix('<') {
            return globs
                .split('|')
                .any(|glob| is_glob_match(glob, self.input.trim()));
        }
        for choice in wanted.split('|') {
            for (at, word) in self.words.iter().enumerate() {
                let is_match = if choice.starts_with('-') {
                    is_flag_match(choice, word, self.words.get(at + 1))
                } else {
                    !is_flag(word) && is_glob_match(choice, word)
                };
                if is_match {
                    return true;
                }
            }
        }
        false
    }

    /// Follows every reading of the words at once, so the time is their number times that of `wanted`.
    fn has_operands(&self, wanted: &[&str], names: Option<&[String]>) -> bool {
        // Whether the words so far can have matched that many of `wanted`.
        let mut reached = vec![false; wanted.len() + 1];
        reached[0] = true;
        let mut may_be_value = false;
        for word in self.words {
            if is_flag(word) {
                may_be_value = word != "--" && !word.contains('=');
                continue;
            }
            skip_gaps(wanted, &mut reached);
            for at in (0..wanted.len()).rev() {
                if !reached[at] || wanted[at] == "..." {
                    continue;
                }
                reached[at + 1] |= is_operand_match(wanted[at], word, names);
                reached[at] = may_be_value;
            }
            may_be_value = false;
        }
        skip_gaps(wanted, &mut reached);
        reached[wanted.len()] || wanted.last() == Some(&"$") && reached[wanted.len() - 1]
    }
}

fn skip_gaps(wanted: &[&str], reached: &mut [bool]) {
    for (at, word) in wanted.iter().enumerate() {
        if *word == "..." && reached[at] {
            reached[at + 1] = true;
        }
    }
}

/// The program's name in lower case, without its folder, its version or its Windows or Node extension.
pub fn program_name(path: &str) -> String {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    let mut name = name.split('@').next().unwrap_or(name).to_lowercase();
    for extension in [".exe", ".cmd", ".bat", ".js"] {
        name.truncate(name.trim_end_matches(extension).len());
    }
    name
}

pub fn program_of(command: &Invocation) -> Option<String> {
    Some(program_name(command.words.first()?))
}

/// With no `names`, `@names` matches any operand.
pub fn matches(pattern: &str, subject: &Subject, names: Option<&[String]>) -> bool {
    let mut words = pattern.split_ascii_whitespace();
    let programs = words.next().unwrap_or_default();
    if !programs
        .split('|')
        .any(|program| program.eq_ignore_ascii_case(&subject.program))
    {
        return false;
    }
    subject.fits(words, names)
}

fn any_glob_matches(globs: &str, texts: &[String]) -> bool {
    globs
        .split('|')
        .any(|glob| texts.iter().any(|text| is_glob_match(glob, text)))
}

fn is_flag(word: &str) -> bool {
    word.starts_with('-') && word.len() > 1
}

fn is_operand_match(wanted: &str, word: &str, names: Option<&[String]>) -> bool {
    match (wanted, names) {
        ("$", _) => false,
        ("@names", None) => true,
        ("@names", Some(names)) => names.iter().any(|name| is_glob_match(name, word)),
        _ => wanted.split('|').any(|glob| is_glob_match(glob, word)),
    }
}

fn is_flag_match(wanted: &str, word: &str, next: Option<&String>) -> bool {
    let (name, attached) = match word.split_once('=') {
        Some((name, value)) => (name, Some(value)),
        None => (word, None),
    };
    if let Some((wanted, glob)) = wanted.split_once('=') {
        if name == wanted {
            let value = attached.or(next.map(String::as_str));
            return value.is_some_and(|value| is_glob_match(glob, value));
        }
        // As in `-XDELETE`.
        return wanted.len() == 2
            && word
                .strip_prefix(wanted)
                .is_some_and(|value| is_glob_match(glob, value));
    }
    if matches!(attached, Some("false" | "none" | "0")) {
        return false;
    }
    if name == wanted || wanted.contains('*') && is_glob_match(wanted, name) {
        return true;
    }
    let Some(letters) = word.strip_prefix('-') else {
        return false;
    };
    let is_group = letters.len() <= MAX_GROUP && letters.bytes().all(|b| b.is_ascii_alphabetic());
    // As in `-HUP` and `-STOP`.
    let is_signal = letters.len() > 2 && letters.bytes().all(|b| b.is_ascii_uppercase());
    is_group && !is_signal && wanted.len() == 2 && letters.contains(&wanted[1..])
}

pub fn is_glob_match(glob: &str, text: &str) -> bool {
    gix_glob::wildmatch(
        glob.into(),
        text.into(),
        gix_glob::wildmatch::Mode::IGNORE_CASE,
    )
}
