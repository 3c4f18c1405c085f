//! Puts back the examples in documentation that Rust's and Python's runners run as tests.

use std::collections::{HashMap, VecDeque};
use std::ops::Range;

/// A doc comment or a docstring, or the place where one would go.
struct Documentation {
    /// The start of the declaration that it belongs to. Empty for the file's own.
    subject: String,
    lines: Range<usize>,
}

/// `new`, with the old documentation wherever an example in it has changed or gone.
pub fn with_old_examples(old: &str, new: &str, is_rust: bool) -> String {
    let find = if is_rust { in_rust } else { in_python };
    let old_lines: Vec<&str> = old.split_inclusive('\n').collect();
    let mut new_lines: Vec<&str> = new.split_inclusive('\n').collect();
    let mut places = HashMap::<String, VecDeque<Range<usize>>>::new();
    for Documentation { subject, lines } in find(&new_lines) {
        places.entry(subject).or_default().push_back(lines);
    }
    let mut replacements = Vec::new();
    for documentation in find(&old_lines) {
        let same_subject = places.entry(documentation.subject).or_default();
        let Some(place) = same_subject.pop_front() else {
            continue;
        };
        let text = &old_lines[documentation.lines];
        let old_examples = examples(text, is_rust);
        if !examples(&new_lines[place.clone()], is_rust).starts_with(&old_examples) {
            replacements.push((place, text));
        }
    }
    replacements.sort_by_key(|(place, _)| place.start);
    for (place, text) in replacements.into_iter().rev() {
        new_lines.splice(place, text.iter().copied());
    }
    new_lines.concat()
}

fn examples<'a>(lines: &[&'a str], is_rust: bool) -> Vec<&'a str> {
    let mut found = Vec::new();
    let mut is_inside = false;
    for line in lines {
        let line = line.trim().trim_start_matches(['/', '!']).trim();
        let is_fence = is_rust && line.starts_with("```");
        if !is_rust {
            let is_end = line.is_empty() || line == "\"\"\"" || line == "'''";
            is_inside = line.starts_with(">>>") || (is_inside && !is_end);
        }
        if is_inside || is_fence {
            found.push(line);
        }
        is_inside ^= is_fence;
    }
    found
}

fn in_rust(lines: &[&str]) -> Vec<Documentation> {
    let end_of_run = |start: usize, prefix: &str| {
        let run = lines[start..].iter();
        start
            + run
                .take_while(|line| line.trim_start().starts_with(prefix))
                .count()
    };
    let mut at = end_of_run(0, "//!");
    let mut found = vec![Documentation {
        subject: String::new(),
        lines: 0..at,
    }];
    while at < lines.len() {
        let end = end_of_run(at, "///");
        let declaration = end_of_run(end, "#[");
        if let Some(line) = lines.get(declaration) {
            found.push(Documentation {
                subject: subject(line),
                lines: at..end,
            });
        }
        at = declaration + 1;
    }
    found
}

fn in_python(lines: &[&str]) -> Vec<Documentation> {
    let mut found = vec![docstring(lines, String::new(), 0)];
    let mut at = found[0].lines.end;
    while let Some(line) = lines.get(at) {
        let keyword = line.split_whitespace().next();
        if matches!(keyword, Some("def" | "async" | "class")) {
            let mut rest = lines[at..].iter();
            let Some(length) = rest.position(|it| it.trim_end().ends_with(':')) else {
                break;
            };
            let documentation = docstring(lines, subject(line), at + length + 1);
            at = documentation.lines.end;
            found.push(documentation);
        } else {
            at += 1;
        }
    }
    found
}

fn docstring(lines: &[&str], subject: String, start: usize) -> Documentation {
    let first = lines.get(start).unwrap_or(&"").trim_start();
    let mut end = start;
    for quotes in ["\"\"\"", "'''"] {
        let mut count = 0;
        while first.trim_start_matches('r').starts_with(quotes) && count < 2 && end < lines.len() {
            count += lines[end].matches(quotes).count();
            end += 1;
        }
    }
    Documentation {
        subject,
        lines: start..end,
    }
}

fn subject(declaration: &str) -> String {
    let name = declaration.split(['(', '{', '<', '=', ':']).next();
    name.unwrap_or_default().trim().to_owned()
}

#[cfg(test)]
mod tests {
    use super::with_old_examples;

    #[test]
    fn a_long_file_with_no_examples_stays_as_it_is() {
        let old = "def a(\n".repeat(100_000);
        let new = "def b(\n".repeat(100_000);
        for is_rust in [true, false] {
            assert!(with_old_examples(&old, &new, is_rust) == new);
        }
    }

    #[test]
    fn a_changed_example_goes_back_and_prose_and_code_do_not() {
        let rust = "/// Adds.\n/// ```\n/// assert!(a());\n/// ```\n#[inline]\npub fn a() { 1 }\n";
        let python =
            "def a():\n    \"\"\"Adds.\n\n    >>> a()\n    180\n    \"\"\"\n    return { 1 }\n";
        for (old, new, is_rust) in [
            (rust, rust.replacen("```", "```ignore", 1), true),
            (rust, "#[inline]\npub fn a() { 1 }\n".to_owned(), true),
            (python, python.replace("180", "190"), false),
            (python, "def a():\n    return { 1 }\n".to_owned(), false),
        ] {
            let fixed = |text: &str| text.replace("{ 1 }", "{ 2 }");
            assert_eq!(with_old_examples(old, &fixed(&new), is_rust), fixed(old));
            let reworded = old.replace("Adds", "Sums");
            assert_eq!(with_old_examples(old, &reworded, is_rust), reworded);
        }
    }
}
