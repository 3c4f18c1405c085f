//! Finds the tests that a diff deletes or disables, so that a summary can name them.

use super::role::Role;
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

/// `patch` is the unified diff of this one file.
pub fn in_file(path: &str, is_deleted: bool, patch: &str) -> Vec<String> {
    match Role::of(path) {
        Role::Test if is_deleted => return vec![format!("{path} was deleted")],
        Role::Test | Role::Source => {}
        _ => return Vec::new(),
    }
    let lines = |sign: char, starts: &[&str]| -> Vec<&str> {
        let changed = patch.lines().filter_map(|line| line.strip_prefix(sign)).map(str::trim);
        changed.filter(|line| starts.iter().any(|start| line.starts_with(start))).collect()
    };
    let (removed, added) = (lines('-', DECLARATIONS), lines('+', DECLARATIONS));
    let mut found = Vec::new();
    if removed.len() > added.len() {
        let gone = removed.iter().filter(|line| !added.contains(line) && !line.starts_with(['#', '@', '[']));
        let names: String = gone.take(5).map(|line| format!(" `{}`", clipped(line, 60))).collect();
        found.push(format!("{path} lost {}{names}", counted((removed.len() - added.len()) as u64, "test")));
    }
    let moved = lines('-', SWITCHES);
    let switches = lines('+', SWITCHES).into_iter().filter(|line| !moved.contains(line));
    found.extend(switches.take(5).map(|line| format!("{path} disables a test with `{}`", clipped(line, 60))));
    found
}

#[cfg(test)]
mod tests {
    use super::in_file;

    #[test]
    fn deleted_and_disabled_tests_are_named() {
        assert_eq!(in_file("tests/a.py", true, ""), ["tests/a.py was deleted"]);
        assert_eq!(in_file("test_a.py", false, "-def test_x():\n"), ["test_a.py lost 1 test `def test_x():`"]);
        assert_eq!(in_file("src/a.rs", false, "-    #[test]\n-    fn x() {}\n"), ["src/a.rs lost 1 test"]);
        assert_eq!(in_file("src/a.rs", false, "+  #[ignore]\r\n"), ["src/a.rs disables a test with `#[ignore]`"]);
    }

    #[test]
    fn renames_moves_and_prose_are_not() {
        for (path, patch) in [
            ("test_a.py", "-def test_x():\n+def test_y():\n"),
            ("src/a.rs", "-#[ignore]\n+    #[ignore]\n"),
            ("src/a.rs", "+// never use #[ignore]\n+items.skip(1)\n"),
            ("README.md", "+#[ignore]\n"),
        ] {
            assert_eq!(in_file(path, false, patch), [""; 0], "{patch}");
        }
    }
}
