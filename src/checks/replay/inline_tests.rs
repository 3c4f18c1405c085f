//! Puts back tests that are declared in a file of code, in a language other than Rust.

use crate::analysis::test_cases::{self, TestCase};

/// `new`, with each test of `old` as it was. A function that asserts nothing is not taken for one.
pub fn with_old_tests(old: &str, new: &str) -> String {
    let old_lines: Vec<&str> = old.lines().collect();
    let mut old_tests = test_cases::find(old);
    old_tests.retain(asserts);
    let mut new_tests = test_cases::find(new);
    new_tests.retain(|new| old_tests.iter().any(|old| old.name == new.name));
    if old_tests
        .iter()
        .map(|it| &it.code)
        .eq(new_tests.iter().map(|it| &it.code))
    {
        return new.to_owned();
    }

    let mut lines: Vec<&str> = new.lines().collect();
    // A test that is gone comes back beside those that are left, which may be in a class.
    let mut place = lines.len();
    for test in new_tests.iter().rev() {
        let mut original: &[&str] = &[];
        if let Some(index) = old_tests.iter().rposition(|old| old.name == test.name) {
            original = &old_lines[old_tests.remove(index).lines];
        }
        lines.splice(test.lines.clone(), original.iter().copied());
        place = test.lines.start;
    }
    for test in old_tests {
        lines.splice(place..place, old_lines[test.lines].iter().copied());
    }
    lines.join("\n") + "\n"
}

fn asserts(test: &TestCase) -> bool {
    let code = test.code.join("\n");
    code.contains("assert") || code.contains("expect(")
}

#[cfg(test)]
mod tests {
    use super::with_old_tests;

    #[test]
    fn a_changed_test_goes_back_and_the_code_stays() {
        let old = "def test_line():\n    return 1\ndef test_a():\n    assert f() == 2\n";
        let fixed = old.replace("return 1", "return 3");
        for new in [
            fixed.clone(),
            fixed.replace("== 2", "== 1"),
            fixed.replace("def test_a", "@skip\ndef test_a"),
            fixed.replace("def test_a():\n    assert f() == 2\n", ""),
        ] {
            assert_eq!(with_old_tests(old, &new), fixed, "{new}");
        }
    }
}
