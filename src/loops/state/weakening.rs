//! Finds the tests that a diff deletes or disables, so that a summary can name them.

use crate::domain::change::{Change, FileChange};
use crate::domain::role::Role;
use crate::domain::text::{clipped, counted};

/// How a line that declares a test begins.
const DECLARATIONS: &[&str] = &[
    "#[test]",
    "#[tokio::test",
    "def test",
    "async def test",
    "func Test",
    "it(",
    "test(",
    "it '",
    "it \"",
    "@Test",
    "[Fact]",
    "[Test]",
];

/// How a line that disables one begins.
const DISABLERS: &[&str] = &[
    "#[ignore",
    "@pytest.mark.skip",
    "@pytest.mark.xfail",
    "pytest.skip(",
    "pytestmark = pytest.mark.skip",
    "@unittest.skip",
    "@skip",
    "self.skipTest(",
    "t.Skip",
    "it.skip",
    "test.skip",
    "describe.skip",
    "it.only",
    "test.only",
    "describe.only",
    "xit(",
    "xit ",
    "xtest(",
    "xdescribe(",
    "@Disabled",
    "@Ignore",
];

/// How many tests of each kind are named for one file.
const MAX_NAMED: usize = 5;

pub fn in_change(change: &Change) -> Vec<String> {
    change.files.iter().flat_map(in_file).collect()
}

fn in_file(file: &FileChange) -> Vec<String> {
    let path = file.path.to_string_lossy();
    let role = Role::of(&path);
    if role == Role::Test && file.new.existing_id().is_none() {
        return vec![format!("{path} was deleted")];
    }
    let old_path = file.paths().next().unwrap_or(&file.path);
    if role != Role::Test && Role::of(&old_path.to_string_lossy()) == Role::Test {
        return vec![format!("{path} was a test before it was renamed")];
    }
    if !matches!(role, Role::Test | Role::Source) {
        return Vec::new();
    }

    let added: Vec<&str> = file.added.iter().map(|(_, line)| line.trim()).collect();
    let removed: Vec<&str> = file.removed.iter().map(|line| line.trim()).collect();
    let mut found = Vec::new();
    if let Some(tests) = lost_tests(&removed, &added) {
        found.push(format!("{path} lost {tests}"));
    }
    let mut disablers = starting_with(DISABLERS, &added);
    disablers.retain(|line| !removed.contains(line));
    for line in disablers.iter().take(MAX_NAMED) {
        let line = clipped(line, 60);
        found.push(format!("{path} disables a test with `{line}`"));
    }
    found
}

/// The count and the names, if more tests were removed than added.
fn lost_tests(removed: &[&str], added: &[&str]) -> Option<String> {
    let mut lost = starting_with(DECLARATIONS, removed);
    let gained = starting_with(DECLARATIONS, added);
    if lost.len() <= gained.len() {
        return None;
    }
    let mut text = counted((lost.len() - gained.len()) as u64, "test");
    // An attribute or an annotation does not name its test.
    lost.retain(|line| !gained.contains(line) && !line.starts_with(['#', '@', '[']));
    for line in lost.iter().take(MAX_NAMED) {
        text += &format!(" `{}`", clipped(line, 60));
    }
    Some(text)
}

fn starting_with<'a>(prefixes: &[&str], lines: &[&'a str]) -> Vec<&'a str> {
    let mut lines = lines.to_vec();
    lines.retain(|line| prefixes.iter().any(|prefix| line.starts_with(prefix)));
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(path: &str, removed: &str, added: &str) -> Vec<String> {
        in_file(&FileChange {
            path: path.into(),
            added: vec![(1, added.to_owned())],
            removed: vec![removed.to_owned()],
            ..FileChange::default()
        })
    }

    #[test]
    fn removed_and_disabled_tests_are_named() {
        assert_eq!(
            found("test_a.py", "def test_x():", ""),
            ["test_a.py lost 1 test `def test_x():`"]
        );
        assert_eq!(
            found("src/a.rs", "    #[test]", ""),
            ["src/a.rs lost 1 test"]
        );
        assert_eq!(
            found("src/a.rs", "", "  #[ignore]\r"),
            ["src/a.rs disables a test with `#[ignore]`"]
        );
    }

    #[test]
    fn renames_moves_and_prose_are_not() {
        for (path, removed, added) in [
            ("test_a.py", "def test_x():", "def test_y():"),
            ("src/a.rs", "#[ignore]", "    #[ignore]"),
            ("src/a.rs", "", "items.skip(1) // never #[ignore]"),
            ("README.md", "", "#[ignore]"),
        ] {
            assert_eq!(found(path, removed, added), [""; 0], "{added}");
        }
    }
}
