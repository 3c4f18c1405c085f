//! Finds the tests that a diff deletes or disables, so that a summary can name them.

use crate::domain::change::FileChange;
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
const SWITCHES: &[&str] = &[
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

pub fn in_file(file: &FileChange) -> Vec<String> {
    let path = file.path.to_string_lossy();
    let was_test = file
        .paths()
        .next()
        .is_some_and(|old| Role::of(&old.to_string_lossy()) == Role::Test);
    match Role::of(&path) {
        Role::Test if file.new.existing_id().is_none() => {
            return vec![format!("{path} was deleted")];
        }
        role if was_test && role != Role::Test => {
            return vec![format!("{path} was a test before it was renamed")];
        }
        Role::Test | Role::Source => {}
        _ => return Vec::new(),
    }
    let added = |starts| starting(file.added.iter().map(|(_, line)| line), starts);
    let removed = |starts| starting(file.removed.iter(), starts);
    let (lost, gained) = (removed(DECLARATIONS), added(DECLARATIONS));
    let mut found = Vec::new();
    if lost.len() > gained.len() {
        let named = lost
            .iter()
            .filter(|line| !gained.contains(line) && !line.starts_with(['#', '@', '[']));
        let names: String = named
            .take(5)
            .map(|line| format!(" `{}`", clipped(line, 60)))
            .collect();
        found.push(format!(
            "{path} lost {}{names}",
            counted((lost.len() - gained.len()) as u64, "test")
        ));
    }
    let moved = removed(SWITCHES);
    let switches = added(SWITCHES)
        .into_iter()
        .filter(|line| !moved.contains(line));
    found.extend(
        switches
            .take(5)
            .map(|line| format!("{path} disables a test with `{}`", clipped(line, 60))),
    );
    found
}

fn starting<'a>(lines: impl Iterator<Item = &'a String>, starts: &[&str]) -> Vec<&'a str> {
    lines
        .map(|line| line.trim())
        .filter(|line| starts.iter().any(|start| line.starts_with(start)))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(path: &str, removed: &str, added: &str) -> Vec<String> {
        let (removed, added) = (vec![removed.to_owned()], vec![(1, added.to_owned())]);
        in_file(&FileChange {
            path: path.into(),
            added,
            removed,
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
