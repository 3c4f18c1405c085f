//! How much of its input a filter lets through, as far as lines of `NAME=value` go.

use super::filters::line_test;
use super::row::Call;
use crate::analysis::shell::effect::Place;
use crate::analysis::shell::interpret::{Pattern, Shell, Test};
use crate::analysis::shell::limit::{MAX_SETTINGS_FILE, STEPS_PER_LOOKUP};

/// This many characters tell two tokens apart and give neither away.
const HARMLESS_PREFIX: usize = 8;

/// A substitution is tried on lines with these names and this value.
const SAMPLE_NAMES: [&str; 2] = ["SAMPLE_NAME2", "OTHER"];
const SAMPLE_VALUE: &str = "qj7zx4vw9kq2jx8zv5wk3qz6";

pub enum Kept {
    Everything,
    /// A count, a status or a list of keys.
    Nothing,
    Lines(Lines),
    /// What stands before the `=` of each line.
    Names,
    /// The first few characters.
    Prefix,
    /// Each line, after these substitutions.
    Replaced(Vec<(Pattern, String)>),
    Part,
}

pub struct Lines {
    test: Test,
    pub is_inverted: bool,
}

impl Lines {
    /// Whether the line that sets `name` may get through.
    pub fn may_keep(&self, name: &str) -> bool {
        self.test.on_text(&format!("{name}={SAMPLE_VALUE}")) != Some(false)
    }
}

impl Kept {
    /// Whether no value is left of the lines that set `names`. With no names, that is of any line.
    pub fn hides_values(&self, names: &[String]) -> bool {
        let substitutions = match self {
            Self::Nothing | Self::Names => return true,
            Self::Replaced(substitutions) => substitutions,
            _ => return false,
        };
        if names.is_empty() {
            return SAMPLE_NAMES
                .iter()
                .all(|name| hides_value(substitutions, name));
        }
        names.iter().all(|name| hides_value(substitutions, name))
    }
}

fn hides_value(substitutions: &[(Pattern, String)], name: &str) -> bool {
    let mut line = format!("{name}={SAMPLE_VALUE}");
    for (pattern, replacement) in substitutions {
        match pattern.replace(&line, replacement) {
            Some(replaced) if replaced.len() <= MAX_SETTINGS_FILE => line = replaced,
            _ => return false,
        }
    }
    (0..SAMPLE_VALUE.len() - 2).all(|start| !line.contains(&SAMPLE_VALUE[start..start + 3]))
}

pub fn kept(call: &Call) -> Kept {
    match call.name {
        "grep" | "egrep" | "fgrep" | "zgrep" | "rg" | "ag" => search(call),
        "cut" => cut(call),
        "sed" => sed(call),
        "awk" | "mawk" | "nawk" if awk_prints_names(call) => Kept::Names,
        "jq" | "yq" | "tomlq" if prints_only_keys(call.args.operand(0)) => Kept::Nothing,
        "head" | "tail" if is_short(call.args.value("-c --bytes")) => Kept::Prefix,
        "awk" | "mawk" | "nawk" | "jq" | "yq" | "tomlq" => Kept::Part,
        _ => Kept::Everything,
    }
}

fn is_short(count: Option<&str>) -> bool {
    matches!(count.unwrap_or_default().parse(), Ok(0..=HARMLESS_PREFIX))
}

fn search(call: &Call) -> Kept {
    if call
        .args
        .has("-q -c -l --quiet --silent --count --files-with-matches")
    {
        return Kept::Nothing;
    }
    if call
        .args
        .has("-A -B -C -f --after-context --before-context --context --file")
    {
        return Kept::Part;
    }
    let pattern = call
        .args
        .value("-e --regexp")
        .unwrap_or(call.args.operand(0));
    if call.args.has("-o --only-matching")
        && call.args.values("-e --regexp").count() <= 1
        && matches_only_a_name(pattern)
    {
        return Kept::Names;
    }
    Kept::Lines(Lines {
        test: line_test(call),
        is_inverted: call.args.has("-v --invert-match"),
    })
}

/// Whether a regular expression is tied to the start of the line or to the `=`, and cannot reach past that.
fn matches_only_a_name(pattern: &str) -> bool {
    let before_equals = pattern.strip_suffix("(?==)").or(pattern.strip_suffix('='));
    if before_equals.is_none() && !pattern.starts_with('^') {
        return false;
    }
    let mut name = before_equals.unwrap_or(pattern).to_owned();
    for class in ["[^=]", "[^=#]", "[^#=]", "[^= ]", "^[^#]["] {
        name = name.replace(class, "");
    }
    !name.contains(['.', '='])
        && !["[^", "\\S", "\\D", "\\K", "[:graph", "[:print"]
            .iter()
            .any(|any| name.contains(any))
}

fn cut(call: &Call) -> Kept {
    if call.args.value("-d --delimiter") == Some("=")
        && call.args.value("-f --fields") == Some("1")
        && !call.args.has("--complement")
    {
        return Kept::Names;
    }
    match call.args.value("-c -b").unwrap_or_default().split_once('-') {
        Some(("" | "1", last)) if is_short(Some(last)) => Kept::Prefix,
        _ => Kept::Part,
    }
}

fn sed(call: &Call) -> Kept {
    let scripts = call.args.scripts("-e --expression");
    let operators = if call.args.has("-E -r --regexp-extended") {
        ""
    } else {
        "(){}|+?"
    };
    let mut substitutions = Vec::new();
    for command in scripts.iter().flat_map(|script| script.split([';', '\n'])) {
        let command = command.trim();
        if command.is_empty() || command.starts_with('/') && command.ends_with('d') {
            continue;
        }
        let mut characters = command.chars();
        let (Some('s'), Some(delimiter)) = (characters.next(), characters.next()) else {
            return Kept::Part;
        };
        let pieces: Vec<&str> = characters.as_str().split(delimiter).collect();
        let [pattern, replacement, flags] = pieces[..] else {
            return Kept::Part;
        };
        substitutions.push((
            Pattern::new(pattern, operators),
            with_named_groups(replacement),
        ));
        // Whatever follows comes too late for the line that this prints.
        if flags.contains('p') {
            break;
        }
    }
    Kept::Replaced(substitutions)
}

/// sed's `\1` and `&` in the regex library's spelling.
fn with_named_groups(replacement: &str) -> String {
    let mut text = replacement.replace('$', "$$").replace('&', "${0}");
    for group in 0..10 {
        text = text.replace(&format!("\\{group}"), &format!("${{{group}}}"));
    }
    text
}

fn awk_prints_names(call: &Call) -> bool {
    if call.args.value("-F") != Some("=") {
        return false;
    }
    let mut code = call.args.operand(0).replace(' ', "");
    for test in [
        "length($2)",
        "$2==",
        "$2!=",
        "$2?",
        "($2)?",
        "$2~",
        "$0~",
        "$0!~",
    ] {
        code = code.replace(test, "");
    }
    let prints_line = code.contains("print}") || code.contains("print;") || !code.ends_with('}');
    code.contains("print") && !prints_line && !code.replace("$1", "").contains('$')
}

fn prints_only_keys(filter: &str) -> bool {
    let last = filter.rsplit('|').next().unwrap_or(filter).trim();
    let is_summary = matches!(
        last,
        "keys" | "keys[]" | "keys_unsorted" | "length" | "type"
    ) || last.starts_with("has(");
    is_summary && !filter.contains(',')
}

/// Whether every line of the files is `NAME=value`, a comment or a heading. In any other, a mask misses the secret.
pub fn holds_only_settings(shell: &mut Shell, place: &Place) -> bool {
    let paths = place.paths();
    if paths.is_empty() {
        return false;
    }
    for path in paths {
        let are_settings = match shell.world.text(path, MAX_SETTINGS_FILE) {
            Some(text) => {
                shell.spend(text.len() + STEPS_PER_LOOKUP)
                    && text.trim_start_matches('\u{FEFF}').lines().all(is_setting)
            }
            None => path.to_string_lossy().contains(".env"),
        };
        if !are_settings {
            return false;
        }
    }
    true
}

fn is_setting(line: &str) -> bool {
    let line = line.trim();
    match line.split_once('=') {
        _ if line.is_empty() || line.starts_with(['#', ';', '[']) => true,
        Some((name, _)) => !name.contains(['"', '{']),
        None => false,
    }
}
