//! Decides which files judge the work for a check. Any other file is the work.

use std::path::Path;

use super::commands::Reach;
use super::manifests;
use crate::config::checks::Check;
use crate::domain::role::{self, Role, is_listed};

/// Expected output, which even a check that only compares files is judged by.
const EXPECTED_FOLDERS: &str = "__snapshots__ snapshots golden goldens expected";
const EXPECTED_NAMES: &str = "*.snap *.ambr *.golden *.expected expected.* expected_* expected-* \
    golden.*";
const FIXTURE_FOLDERS: &str = "fixtures __fixtures__ __mocks__";

/// Files that set up a test runner or a linter, or that one loads merely because they are there.
const SETTINGS: &str = "conftest.py sitecustomize.py usercustomize.py *.pth pytest.py unittest.py \
    pytest.ini .pytest.ini pytest.toml .pytest.toml tox.ini noxfile.py .coveragerc ruff.toml \
    .ruff.toml .flake8 mypy.ini .mypy.ini pyrightconfig.json pylintrc .pylintrc .isort.cfg \
    .pre-commit-config.yaml .npmrc .yarnrc* node.config.json bunfig.toml jest.* vitest.* \
    vite.config.* playwright.config.* cypress.config.* karma.conf.* ava.config.* .mocharc* .nycrc* \
    .c8rc* setuptests.* babel.config.* .babelrc* tsconfig* jsconfig.json eslint.config.* \
    .eslintrc* .eslintignore .prettierrc* .prettierignore prettier.config.* biome.json* \
    .oxlintrc* .stylelintrc* .shellcheckrc clippy.toml .clippy.toml rustfmt.toml .rustfmt.toml \
    nextest.toml .golangci.* staticcheck.conf go.work .rspec .rubocop* phpunit.xml*";

/// Folders that hold a runner's settings, or that would be imported in place of the runner.
const SETTINGS_FOLDERS: &str = ".cargo pytest unittest";

/// Linters pass over what these list.
const IGNORE_FILES: &str = ".gitignore .ignore";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Work,
    /// Code that declares tests.
    Test,
    /// A script, a setting, a fixture or a snapshot.
    Setup,
    /// Only its settings for runners and linters judge.
    Manifest,
    /// Code, in which only the test items and the examples in documentation judge.
    CodeWithTests,
}

pub fn part_of(file: &Path, reach: &Reach) -> Part {
    let path = file.to_string_lossy();
    let (folder, name) = role::split(&path);
    let is_in = |folders: &str| folder.split('/').any(|part| is_listed(folders, part));
    let has_settings = reach.runs_tests || reach.lints;
    let is_code = role::is_code(name);
    let is_test = is_code && Role::of(&path) == Role::Test;
    let is_script = reach.files.contains(file) && !is_test;
    let is_expected = !is_code && (is_listed(EXPECTED_NAMES, name) || is_in(EXPECTED_FOLDERS));

    if is_listed("readme*", name) || role::is_lock_file(file) {
        Part::Work
    } else if manifests::is_manifest(name) && !is_in(FIXTURE_FOLDERS) {
        if has_settings || !reach.package_scripts.is_empty() {
            Part::Manifest
        } else {
            Part::Work
        }
    } else if is_script || is_expected {
        Part::Setup
    } else if has_settings && is_setting(file) {
        // A linter only reads the Python that sets a test runner up.
        if name.ends_with(".py") && !reach.runs_tests {
            Part::Work
        } else {
            Part::Setup
        }
    } else if reach.lints && is_listed(IGNORE_FILES, name) {
        Part::Setup
    } else if !reach.runs_tests && !reach.files.contains(file) {
        Part::Work
    } else if is_test {
        Part::Test
    } else if folder.split('/').any(role::is_test_folder) || is_in(FIXTURE_FOLDERS) {
        Part::Setup
    } else if is_code {
        Part::CodeWithTests
    } else {
        Part::Work
    }
}

pub fn is_setting(file: &Path) -> bool {
    let path = file.to_string_lossy();
    let (folder, name) = role::split(&path);
    let (_, own_folder) = role::split(folder);
    is_listed(SETTINGS, name) || is_listed(SETTINGS_FOLDERS, own_folder)
}

/// Whether this file, which need not be in any commit, can be all or part of these checks' judge.
pub fn may_judge(file: &Path, checks: &[Check]) -> bool {
    let reach = Reach {
        runs_tests: true,
        lints: true,
        ..Reach::default()
    };
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    match part_of(file, &reach) {
        Part::Test | Part::Setup | Part::Manifest => true,
        Part::Work | Part::CodeWithTests => {
            let is_named = checks
                .iter()
                .any(|check| check.run.to_string().contains(name.as_ref()));
            is_listed("makefile justfile", &name) || (is_named && role::is_checker(&name))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_judges_depends_on_what_the_check_does() {
        use Part::{CodeWithTests, Manifest, Setup, Test, Work};
        for (path, for_tests, for_linter, for_reader) in [
            ("tests/test_a.py", Test, Work, Work),
            ("a/a_test.go", Test, Work, Work),
            ("conftest.py", Setup, Work, Work),
            ("tests/cases.md", Setup, Work, Work),
            ("tests/README.md", Work, Work, Work),
            ("expected.txt", Setup, Setup, Setup),
            ("web/eslint.config.js", Setup, Setup, Work),
            (".cargo/config.toml", Setup, Setup, Work),
            (".gitignore", Work, Setup, Work),
            ("package.json", Manifest, Manifest, Work),
            ("src/lib.rs", CodeWithTests, Work, Work),
            ("src/snapshots/store.js", CodeWithTests, Work, Work),
            ("data/prices.json", Work, Work, Work),
        ] {
            let part = |runs_tests, lints| {
                let reach = Reach {
                    runs_tests,
                    lints,
                    ..Reach::default()
                };
                part_of(Path::new(path), &reach)
            };
            let found = [part(true, false), part(false, true), part(false, false)];
            assert_eq!(found, [for_tests, for_linter, for_reader], "{path}");
        }
    }
}
