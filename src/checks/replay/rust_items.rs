//! Puts the test items of a Rust file back, and leaves its other items as they are.

use std::ops::Range;

/// An item with its attributes, or the end of an inline module that is not for tests.
struct Item {
    /// The inline modules that it is in, such as `a::b::`.
    module: String,
    range: Range<usize>,
    kind: Kind,
}

#[derive(PartialEq, Eq)]
enum Kind {
    Test,
    /// `mod name;`
    Declaration(String),
    ModuleEnd,
}

/// The text of every test item.
pub fn test_text(source: &str) -> String {
    let mut text = String::new();
    for item in items(source) {
        if item.kind == Kind::Test {
            text += &source[item.range];
            text.push('\n');
        }
    }
    text
}

/// `new`, with the test items of `old` in place of its own.
pub fn with_old_tests(old: &str, new: &str) -> String {
    let mut old_items = items(old);
    old_items.retain(|item| item.kind == Kind::Test);
    let mut merged = String::new();
    let mut copied = 0;
    for item in items(new) {
        if let Kind::Declaration(_) = item.kind {
            continue;
        }
        merged += &new[copied..item.range.start];
        copied = item.range.end;
        // They go where the module's first test item is, or else at its end.
        let own: Vec<&str> = old_items
            .extract_if(.., |old_item| old_item.module == item.module)
            .map(|old_item| &old[old_item.range])
            .collect();
        merged += &own.join("\n\n");
    }
    merged += &new[copied..];
    for item in old_items {
        merged += &format!("\n{}\n", &old[item.range]);
    }
    merged
}

/// `new`, without the added attributes that leave a whole file or an item out of a test build.
pub fn without_new_exclusions(old: &str, new: &str) -> String {
    let mut kept = String::new();
    for line in new.split_inclusive('\n') {
        let attribute: String = line.split_whitespace().collect();
        let excludes = attribute == "#[cfg(not(test))]" || attribute.starts_with("#![cfg(");
        if !excludes || !attribute.ends_with(']') || old.contains(line.trim()) {
            kept += line;
        }
    }
    kept
}

/// The modules that the file declares at its top level, with `mod name;`, for every build.
pub fn declared_modules(source: &str) -> Vec<String> {
    let mut names = Vec::new();
    for item in items(source) {
        if let Kind::Declaration(name) = item.kind
            && item.module.is_empty()
        {
            names.push(name);
        }
    }
    names
}

fn items(source: &str) -> Vec<Item> {
    let code = without_literals(source);
    let mut items = Vec::new();
    let mut modules: Vec<String> = Vec::new();
    let mut at = 0;
    while let Some(offset) = code[at..].find(|c: char| !c.is_whitespace()) {
        let start = at + offset;
        let module = modules.concat();
        if code[start..].starts_with('}') {
            let range = start..start;
            items.push(Item {
                module,
                range,
                kind: Kind::ModuleEnd,
            });
            modules.pop();
            at = start + 1;
            continue;
        }
        if code[start..].starts_with("#!") {
            at = end_of(&code, start, b"]");
            continue;
        }

        let mut is_test = false;
        at = start;
        while code[at..].trim_start().starts_with('#') {
            let end = end_of(&code, at, b"]");
            is_test |= is_test_attribute(&code[at..end]);
            at = end;
        }
        let header_end = at + code[at..].find(['{', ';']).unwrap_or(code.len() - at);
        let words: Vec<&str> = code[at..header_end].split_whitespace().collect();
        let has_body = code[header_end..].starts_with('{');
        let mut kind = if is_test { Some(Kind::Test) } else { None };
        if let [.., "mod", name] = words[..]
            && !is_test
        {
            if has_body {
                modules.push(format!("{name}::"));
                at = header_end + 1;
                continue;
            }
            kind = Some(Kind::Declaration(name.to_owned()));
        }
        at = end_of(&code, at, b";}");
        // `use a::{b};` goes on after its brace.
        if code[at..].starts_with(';') {
            at += 1;
        }
        if let Some(kind) = kind {
            let range = start..at;
            items.push(Item {
                module,
                range,
                kind,
            });
        }
    }
    items
}

fn is_test_attribute(attribute: &str) -> bool {
    let compact: String = attribute.split_whitespace().collect();
    let inner = compact.trim_start_matches(['#', '[']);
    let path = inner.split(['(', ']']).next().unwrap_or_default();
    if path != "cfg" {
        return path.ends_with("test") || path == "test_case";
    }
    let has_test = inner.split(['(', ')', ',']).any(|word| word == "test");
    has_test && !inner.contains("not(test)") && !inner.starts_with("cfg(any(")
}

/// The position after the first of `last` that leaves no bracket open.
fn end_of(code: &str, start: usize, last: &[u8]) -> usize {
    let mut depth = 0;
    for (offset, byte) in code[start..].bytes().enumerate() {
        match byte {
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth -= 1,
            _ => {}
        }
        if depth <= 0 && last.contains(&byte) {
            return start + offset + 1;
        }
    }
    code.len()
}

/// The source with spaces in place of every byte of its comments, strings and characters.
fn without_literals(source: &str) -> String {
    let mut code = String::with_capacity(source.len());
    while let Some(c) = source[code.len()..].chars().next() {
        match literal_length(&source[code.len()..]) {
            Some(length) => code += &" ".repeat(length),
            None => code.push(c),
        }
    }
    code
}

fn literal_length(rest: &str) -> Option<usize> {
    let through = |from: usize, end: &str| match rest[from..].find(end) {
        Some(at) => from + at + end.len(),
        None => rest.len(),
    };
    if rest.starts_with("//") {
        return Some(through(0, "\n"));
    }
    if rest.starts_with("/*") {
        let mut end = through(2, "*/");
        while end < rest.len()
            && rest[..end].matches("/*").count() > rest[..end].matches("*/").count()
        {
            end = through(end, "*/");
        }
        return Some(end);
    }
    if let Some(raw) = rest.strip_prefix('r') {
        let hashes = raw.len() - raw.trim_start_matches('#').len();
        if !raw[hashes..].starts_with('"') {
            return None;
        }
        return Some(through(hashes + 2, &format!("\"{}", &raw[..hashes])));
    }

    let mut chars = rest.char_indices();
    let (_, quote) = chars.next()?;
    let is_character =
        quote == '\'' && (rest[1..].starts_with('\\') || rest.chars().nth(2) == Some('\''));
    if quote != '"' && !is_character {
        return None;
    }
    while let Some((at, c)) = chars.next() {
        if c == quote {
            return Some(at + 1);
        }
        if c == '\\' {
            chars.next();
        }
    }
    Some(rest.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_test_items_go_back() {
        for (old, new, expected) in [
            (
                "fn a() { 1 }\n#[cfg(test)]\nmod t { fn x() { \"}\" } }\nfn b() {}",
                "fn a<'a>() { '}' }\n#[cfg(test)]\nmod t { /* } */ }\nfn c() {}",
                "fn a<'a>() { '}' }\n#[cfg(test)]\nmod t { fn x() { \"}\" } }\nfn c() {}",
            ),
            (
                "mod m { #[test] fn t() { r#\"\"}\"# } }",
                "pub mod m { fn f() {} }",
                "pub mod m { fn f() {} #[test] fn t() { r#\"\"}\"# }}",
            ),
            (
                "#![a]\n#[cfg(test)] use a::{b};",
                "#[cfg(not(test))] fn a() {}",
                "#[cfg(not(test))] fn a() {}\n#[cfg(test)] use a::{b};\n",
            ),
            (
                "",
                "fn a() {}\n#[cfg(all(test, unix))] mod t;",
                "fn a() {}\n",
            ),
        ] {
            assert_eq!(with_old_tests(old, new), expected);
        }
        assert_eq!(
            declared_modules("pub mod a;\n// mod b;\n#[cfg(test)] mod c;"),
            ["a"]
        );
    }

    #[test]
    fn any_text_is_read_and_a_file_with_no_tests_is_left_as_it_is() {
        let pieces = [
            "#[test]", "#", "mod a", "{", "}", ";", "\"", "'", "r#", "é", "/*", "*/", "\\", " ",
        ];
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..5000 {
            let text: String = (0..random.usize(..12))
                .map(|_| pieces[random.usize(..pieces.len())])
                .collect();
            let merged = with_old_tests(&text, &text);
            assert!(merged == text || text.contains("#[test]"), "{text}");
        }
    }
}
