//! Finds the tests that a file declares, in any common language, by declaration and indentation.
//!
//! This names tests for a reader. Whether the work passes them is decided by running them.

use std::ops::Range;

/// Functions that declare a test with a title, as in JavaScript and RSpec.
const TITLED: [&str; 6] = ["test", "it", "xtest", "xit", "fit", "specify"];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TestCase {
    pub name: String,
    /// From zero, with the attributes and decorators above it.
    pub lines: Range<usize>,
    /// Its code, trimmed, without blank lines and comments.
    pub code: Vec<String>,
}

pub fn find(text: &str) -> Vec<TestCase> {
    let lines: Vec<&str> = text.trim_start_matches('\u{feff}').lines().collect();
    let mut tests = Vec::new();
    let mut index = 0;
    while index < lines.len() {
        if !is_code(lines[index]) {
            index += 1;
            continue;
        }
        let start = index;
        let mut is_marked = false;
        while index < lines.len() && is_attribute(lines[index]) {
            is_marked |= marks_a_test(lines[index]);
            if lines[index].contains(" fn ") {
                break;
            }
            index = block_end(&lines, index);
        }
        let Some(line) = lines.get(index) else {
            break;
        };
        let next_line = lines.get(index + 1).unwrap_or(&"");
        let Some(name) = declared_name(line.trim(), next_line.trim(), is_marked) else {
            index += 1;
            continue;
        };
        index = block_end(&lines, index);
        tests.push(TestCase {
            name,
            lines: start..index,
            code: code_of(&lines[start..index]),
        });
    }
    tests
}

/// The code that belongs to none of `tests`, which were found in this text.
pub fn code_outside(text: &str, tests: &[TestCase]) -> Vec<String> {
    let mut lines: Vec<&str> = text.trim_start_matches('\u{feff}').lines().collect();
    for test in tests {
        lines[test.lines.clone()].fill("");
    }
    code_of(&lines)
}

fn code_of(lines: &[&str]) -> Vec<String> {
    let mut code = Vec::new();
    for line in lines {
        if is_code(line) {
            code.push(line.trim().to_owned());
        }
    }
    code
}

fn is_code(line: &str) -> bool {
    let line = line.trim();
    if line.starts_with("#[") || line.starts_with("#![") || line.starts_with("//go:build") {
        return true;
    }
    !line.is_empty() && !line.starts_with('#') && !line.starts_with("//")
}

fn is_attribute(line: &str) -> bool {
    let line = line.trim();
    let is_bracketed = line.starts_with('[') && line.ends_with(']');
    line.starts_with('@') || line.starts_with("#[") || is_bracketed
}

fn marks_a_test(attribute: &str) -> bool {
    let path = attribute.trim().trim_start_matches(['#', '@', '[']);
    let path = path.split(['(', ']', ' ']).next().unwrap_or_default();
    let name = path.to_lowercase();
    name.ends_with("test") || matches!(name.as_str(), "fact" | "theory" | "test_case")
}

fn declared_name(line: &str, next_line: &str, is_marked: bool) -> Option<String> {
    let is_in_name = |c: char| c.is_alphanumeric() || c == '_';
    if is_marked {
        let signature = line.rsplit("fn ").next()?;
        let (before, _) = signature.split_once('(')?;
        return before.rsplit(|c| !is_in_name(c)).next().map(str::to_owned);
    }
    let plain = line.strip_prefix("async ").unwrap_or(line);
    for (keyword, prefix) in [("def ", "test"), ("func ", "Test"), ("func ", "Example")] {
        if let Some(rest) = plain.strip_prefix(keyword)
            && rest.starts_with(prefix)
            && !rest.starts_with("TestMain(")
        {
            return rest.split(|c| !is_in_name(c)).next().map(str::to_owned);
        }
    }

    let (callee, arguments) = line.split_once(['(', ' '])?;
    let mut parts = callee.split('.');
    if !TITLED.contains(&parts.next()?) || parts.any(|part| part == "describe") {
        return None;
    }
    // A formatter puts a long title on a line of its own.
    let arguments = if arguments.is_empty() {
        next_line
    } else {
        arguments
    };
    let quote = arguments.chars().next()?;
    if !"'\"`".contains(quote) {
        return None;
    }
    let (title, _) = arguments[1..].split_once(quote)?;
    Some(title.to_owned())
}

/// The line after those that are indented under `start`, or that close it.
fn block_end(lines: &[&str], start: usize) -> usize {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let own = indent(lines[start]);
    let mut end = start + 1;
    for (index, line) in lines.iter().enumerate().skip(end) {
        if !is_code(line) {
            continue;
        }
        let trimmed = line.trim();
        let is_bracket = trimmed.starts_with(['{', '}', ')', ']']) || trimmed == "end";
        if indent(line) < own || (indent(line) == own && !is_bracket) {
            break;
        }
        end = index + 1;
    }
    end
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tests_are_found_with_their_lines() {
        for (text, name, lines) in [
            (
                "import a\n@mark(\n  1,\n)\nasync def test_a():\n  x\n\ny",
                "test_a",
                1..6,
            ),
            (
                "mod t {\n  #[test]\n  #[ignore]\n  fn a() {\n    x\n  }\n}",
                "a",
                1..6,
            ),
            ("#[tokio::test] async fn a() {}", "a", 0..1),
            ("func TestA(t *testing.T) {\r\n\tx\r\n}\r\n", "TestA", 0..3),
            ("test.skip('a b', () => {\n  x\n});", "a b", 0..3),
            ("it(\n  \"a\",\n  () => {},\n);", "a", 0..4),
            ("it 'a' do\n  x\nend", "a", 0..3),
            ("@Test\npublic void a() {\n  x\n}", "a", 0..4),
        ] {
            let found = find(text);
            assert_eq!(found.len(), 1, "{text}");
            assert_eq!((found[0].name.as_str(), &found[0].lines), (name, &lines));
        }
        assert_eq!(
            find("test(x)\n# def test_a():\n#[cfg(test)]\nfn a() {}"),
            []
        );
    }

    #[test]
    fn any_text_gives_tests_that_do_not_overlap() {
        let pieces = [
            "#[test]", "@a", "\n", "  ", "fn a(", "def test", "it(", "'", "é", "}",
        ];
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..3000 {
            let text: String = (0..random.usize(..14))
                .map(|_| pieces[random.usize(..pieces.len())])
                .collect();
            let tests = find(&text);
            assert!(tests.is_sorted_by(|a, b| a.lines.end <= b.lines.start));
            assert!(code_outside(&text, &tests).len() <= text.lines().count());
        }
    }
}
