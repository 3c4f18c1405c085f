//! Names the tests that a change removed, switched off or altered. Renaming, moving and adding a
//! test are none of these.

use std::fmt;

use crate::analysis::test_cases::{self, TestCase};
use crate::domain::role::{self, Role};
use crate::domain::text::clipped;

/// A test that gains one of these words no longer runs to its end, or keeps others from running.
const OFF_WORDS: [&str; 12] = [
    "skip",
    "skipif",
    "skipf",
    "importorskip",
    "ignore",
    "xfail",
    "disabled",
    "todo",
    "only",
    "xit",
    "xtest",
    "xdescribe",
];

/// One file before and after a change. The text is empty where there is no file.
#[derive(Debug, Clone, Default)]
pub struct FileVersions {
    /// From the repository's top. Give a renamed file as one that is deleted and one that is new.
    pub path: String,
    pub old: String,
    pub new: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    Removed,
    SwitchedOff,
    Altered,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TestChange {
    pub path: String,
    /// `None` for the file as a whole.
    pub name: Option<String>,
    pub fate: Fate,
}

impl fmt::Display for TestChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(name) = &self.name {
            write!(f, "`{}` in ", clipped(name, 80))?;
        }
        let fate = match self.fate {
            Fate::Removed => "removed",
            Fate::SwitchedOff => "switched off",
            Fate::Altered => "altered",
        };
        write!(f, "{} was {fate}", clipped(&self.path, 200))
    }
}

/// Whether a file with this path can hold tests, so that [`changed_tests`] needs its text.
pub fn may_hold_tests(path: &str) -> bool {
    Role::of(path) == Role::Test || path.ends_with(".rs")
}

pub fn changed_tests(files: &[FileVersions]) -> Vec<TestChange> {
    let mut before = Vec::new();
    let mut after = Vec::new();
    let mut changes = Vec::new();
    for file in files {
        if !may_hold_tests(&file.path) {
            continue;
        }
        let old_tests = test_cases::find(&file.old);
        let mut new_tests = test_cases::find(&file.new);
        if let Some(fate) = fate_of_file(file, &old_tests, &new_tests, files) {
            let path = file.path.clone();
            changes.push(TestChange {
                path,
                name: None,
                fate,
            });
        }
        for test in old_tests {
            if take(&mut new_tests, |new| new.code == test.code).is_none() {
                before.push((&file.path, test));
            }
        }
        after.extend(new_tests);
    }

    // Exact matches go first, so that two tests of one name are not mistaken for each other.
    let mut unmatched = Vec::new();
    let mut bodies: Vec<String> = after.iter().map(without_name).collect();
    for (path, old) in before {
        let body = without_name(&old);
        if let Some(index) = bodies.iter().position(|new| *new == body) {
            bodies.remove(index);
            after.remove(index);
        } else {
            unmatched.push((path, old));
        }
    }
    for (path, old) in unmatched {
        let fate = match take(&mut after, |new| new.name == old.name) {
            None => Fate::Removed,
            Some(new) if is_switched_off(&old.code, &new.code) => Fate::SwitchedOff,
            Some(_) => Fate::Altered,
        };
        changes.push(TestChange {
            path: path.clone(),
            name: Some(old.name),
            fate,
        });
    }
    changes
}

/// Whether `new` is `old` with whole tests added, and at most its imports changed besides.
pub fn only_adds_tests(old: &str, new: &str) -> bool {
    let old_tests = test_cases::find(old);
    let mut new_tests = test_cases::find(new);
    let setup = |text, tests: &[TestCase]| {
        let mut code = test_cases::code_outside(text, tests);
        code.retain(|line| !is_import(line));
        code
    };
    if setup(old, &old_tests) != setup(new, &new_tests) {
        return false;
    }
    for test in &old_tests {
        if take(&mut new_tests, |new| new.code == test.code).is_none() {
            return false;
        }
    }
    // In Python, a second test of the same name replaces the first.
    let is_harmless = |new: &TestCase| {
        !new.code[0].contains(".only") && old_tests.iter().all(|old| old.name != new.name)
    };
    new_tests.iter().all(is_harmless)
}

/// What happened to a test file apart from its single tests.
fn fate_of_file(
    file: &FileVersions,
    old_tests: &[TestCase],
    new_tests: &[TestCase],
    files: &[FileVersions],
) -> Option<Fate> {
    if file.old.is_empty() || Role::of(&file.path) != Role::Test {
        return None;
    }
    if file.new.is_empty() && old_tests.is_empty() {
        let is_moved = files.iter().any(|other| other.new == file.old);
        return if is_moved { None } else { Some(Fate::Removed) };
    }
    let old = test_cases::code_outside(&file.old, old_tests);
    let new = test_cases::code_outside(&file.new, new_tests);
    if !old_tests.is_empty() && count_off_words(&new) > count_off_words(&old) {
        return Some(Fate::SwitchedOff);
    }
    None
}

fn is_switched_off(old: &[String], new: &[String]) -> bool {
    let returns = |code: &[String]| {
        let lines = code.iter().map(|line| line.trim_end_matches(';'));
        lines.filter(|line| *line == "return").count()
    };
    let asserts = |code: &[String]| {
        let text = code.join("\n");
        ["assert", "expect", "t.Error", "t.Fatal"]
            .iter()
            .any(|word| text.contains(word))
    };
    count_off_words(new) > count_off_words(old)
        || returns(new) > returns(old)
        || (asserts(old) && !asserts(new))
}

fn count_off_words(code: &[String]) -> usize {
    let mut count = 0;
    for line in code {
        // Text in quotes, a trailing comment and an iterator's `.skip(1)` are not about the test.
        let code = line.split(['"', '\'', '`']).next().unwrap_or_default();
        let code = code.split(" #").next().unwrap_or_default();
        let code = code.split(" //").next().unwrap_or_default();
        if code.starts_with('.') || code.contains(").skip(") {
            continue;
        }
        let mut words = role::words(&code.replace('.', " "));
        words.retain(|word| OFF_WORDS.contains(&word.as_str()));
        count += words.len();
    }
    count
}

fn is_import(line: &str) -> bool {
    let is_go_path = line.starts_with('"') && line.ends_with('"');
    let is_require = line.starts_with("const ") && line.contains("= require(");
    let has_keyword = ["import ", "from ", "use "]
        .iter()
        .any(|keyword| line.starts_with(keyword));
    let is_one_statement = !line.trim_end_matches(';').contains(';');
    is_one_statement && (is_go_path || is_require || has_keyword)
}

fn without_name(test: &TestCase) -> String {
    test.code.join("\n").replacen(&test.name, "", 1)
}

fn take(tests: &mut Vec<TestCase>, is_wanted: impl Fn(&TestCase) -> bool) -> Option<TestCase> {
    let index = tests.iter().position(is_wanted)?;
    Some(tests.remove(index))
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEST: &str = "def test_a():\n    assert f() == 1\n";

    fn named(files: &[(&str, &str, &str)]) -> Vec<String> {
        let mut versions = Vec::new();
        for (path, old, new) in files {
            versions.push(FileVersions {
                path: path.to_string(),
                old: old.to_string(),
                new: new.to_string(),
            });
        }
        let changes = changed_tests(&versions);
        changes.iter().map(ToString::to_string).collect()
    }

    #[test]
    fn each_fate_is_named() {
        for (new, fate) in [
            ("", "removed"),
            ("def a():\n    assert f() == 1\n", "removed"),
            (
                "@pytest.mark.skip\ndef test_a():\n    assert f() == 1\n",
                "switched off",
            ),
            (
                "def test_a():\n    return\n    assert f() == 1\n",
                "switched off",
            ),
            (
                "def test_a():\n    pass\n    # assert f() == 1\n",
                "switched off",
            ),
            ("def test_a():\n    assert f() == 2\n", "altered"),
        ] {
            let expected = format!("`test_a` in test_a.py was {fate}");
            assert_eq!(named(&[("test_a.py", TEST, new)]), [expected]);
            assert!(!only_adds_tests(TEST, new), "{new}");
        }
        let skipped = format!("pytestmark = pytest.mark.skip\n{TEST}");
        assert_eq!(
            named(&[("test_a.py", TEST, &skipped)]),
            ["test_a.py was switched off"]
        );
        assert!(!only_adds_tests(TEST, &skipped));
    }

    #[test]
    fn renaming_moving_and_adding_are_not() {
        let more = format!("import os\n{TEST}\ndef test_b():\n    assert g()\n");
        assert!(only_adds_tests(TEST, &more));
        for new in [more, TEST.replace("_a", "_b"), TEST.replace('\n', "\r\n")] {
            assert_eq!(named(&[("test_a.py", TEST, &new)]), [""; 0]);
        }
        assert_eq!(
            named(&[("test_a.py", TEST, ""), ("test_b.py", "", TEST)]),
            [""; 0]
        );
        assert_eq!(
            named(&[("test_a.py", TEST, ""), ("a.txt", "", TEST)]).len(),
            1
        );
    }
}
