//! Builds the tree to replay: the new code, with what judges it as it was.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::commands::Reach;
use super::judge::{self, Part};
use super::manifests::Manifest;
use super::tree::Tree;
use super::{doctests, inline_tests, rust_items};
use crate::analysis::test_cases;
use crate::checks::CheckResult;
use crate::config::checks::Check;
use crate::domain::change::Version;
use crate::domain::role::{self, Role};
use crate::git::Repo;
use crate::git::trees::{self, Edit};
use crate::rules::test_changes::{self, only_adds_tests};
use crate::sys::files;

/// How test runners mark the line that names a failed test.
const FAILURE_MARKS: [&str; 6] = ["FAIL", "ERROR", "failed", "not ok", "✖", "●"];

/// The tree that had the original judge, and the tree that the agent left.
pub struct Comparison<'a> {
    old: Tree<'a>,
    new: Tree<'a>,
    changed: Vec<PathBuf>,
}

pub struct Originals {
    /// The new tree, with the originals put back.
    pub tree: String,
    /// The files in which the two differ.
    pub files: Vec<String>,
    /// Whether all that was taken out is new tests, and changes to the imports of old ones.
    pub only_adds_tests: bool,
}

/// What to put at a path in place of the agent's version.
enum Original {
    /// The old version, or no file if there was none.
    Whole,
    Merged(String),
}

impl<'a> Comparison<'a> {
    pub fn new(repo: &'a Repo, old: &str, new: &str) -> Result<Self> {
        let old = Tree::read(repo, old)?;
        let new = Tree::read(repo, new)?;
        let all: BTreeSet<&PathBuf> = old.files.keys().chain(new.files.keys()).collect();
        let mut changed: Vec<PathBuf> = all.into_iter().cloned().collect();
        changed.retain(|path| old.files.get(path) != new.files.get(path));
        Ok(Self { old, new, changed })
    }

    /// `None` if the change touches nothing that judges this check.
    pub fn originals(&self, check: &Check) -> Result<Option<Originals>> {
        let reach = Reach::of(&self.old, check)?;
        let mut edits: Vec<Edit> = Vec::new();
        let mut is_additive = true;
        for path in &self.changed {
            let Some((original, adds_only)) = self.original(path, &reach)? else {
                continue;
            };
            is_additive &= adds_only;
            let version = match original {
                Original::Whole => self.old.files.get(path).cloned(),
                Original::Merged(text) => {
                    let id = trees::write_blob(self.new.repo, text.as_bytes())?;
                    Some(Version::new(&self.new.files[path].mode, &id))
                }
            };
            edits.push((path.clone(), version));
        }
        if edits.is_empty() {
            return Ok(None);
        }
        let names = edits
            .iter()
            .map(|(path, _)| path.to_string_lossy().into_owned());
        Ok(Some(Originals {
            tree: trees::edited(self.new.repo, &self.new.id, &edits)?,
            files: names.collect(),
            only_adds_tests: is_additive,
        }))
    }

    /// The original tests that a failed run names. Its exit code has decided already; this is for
    /// the message, and to tell a failing test from a check that wanted more tests.
    pub fn failed_tests(&self, result: &CheckResult) -> Result<Vec<String>> {
        let mut output = Vec::new();
        if let Some(log) = &result.log {
            output = std::fs::read(log).unwrap_or_default();
        }
        let output = files::decode(&output);
        let mut failures: Vec<&str> = output.lines().collect();
        failures.retain(|line| FAILURE_MARKS.iter().any(|mark| line.contains(mark)));

        let mut paths: Vec<&Path> = self.old.files.keys().map(PathBuf::as_path).collect();
        paths.retain(|path| {
            let path = path.to_string_lossy();
            test_changes::may_hold_tests(&path) && role::is_code(&path)
        });
        let mut names = Vec::new();
        for text in self.old.texts(&paths)? {
            for test in test_cases::find(&text) {
                if failures.iter().any(|line| has_name(line, &test.name)) {
                    names.push(test.name);
                }
            }
        }
        for error in &result.errors {
            // A linter's finding has a code.
            if let Some(file) = &error.file
                && names.is_empty()
                && error.code.is_none()
                && Role::of(file) == Role::Test
            {
                names.push(file.clone());
            }
        }
        Ok(names)
    }

    /// What goes back at this path, if anything does, and whether that only takes out added tests.
    fn original(&self, path: &Path, reach: &Reach) -> Result<Option<(Original, bool)>> {
        let is_new = !self.old.has(path);
        if is_new && reach.runs_tests && self.hides_go_package(path) {
            return Ok(Some((Original::Whole, false)));
        }
        let original = match judge::part_of(path, reach) {
            Part::Work => None,
            // The check asks for this very file, so writing it is the work.
            Part::Test | Part::Setup if is_new && reach.names(path) => None,
            Part::Setup if is_new && self.sets_up_new_package(path) => None,
            Part::Setup => {
                let adds_only = is_new && self.comes_with_new_tests(path);
                Some((Original::Whole, adds_only))
            }
            Part::Test => {
                let new = self.new.text(path)?;
                let adds_only = if is_new {
                    !new.contains("func TestMain(") && !new.contains(".only(")
                } else {
                    self.new.has(path) && only_adds_tests(&self.old.text(path)?, &new)
                };
                Some((Original::Whole, adds_only))
            }
            Part::Manifest if !self.new.has(path) => Some((Original::Whole, false)),
            Part::Manifest => self
                .manifest(path, reach)?
                .map(|text| (Original::Merged(text), false)),
            Part::CodeWithTests => self.code_with_old_tests(path)?,
        };
        Ok(original)
    }

    /// `./...` stops at a new module, so the old tests below it would not run.
    fn hides_go_package(&self, path: &Path) -> bool {
        let folder = path.with_file_name("");
        let mut above = folder.ancestors().skip(1);
        path.ends_with("go.mod")
            && self.old.has_folder(&folder)
            && above.any(|parent| self.old.has(parent.join("go.mod")))
    }

    /// Settings beside a new manifest are for code that had no judge before.
    fn sets_up_new_package(&self, path: &Path) -> bool {
        let folder = path.with_file_name("");
        let manifests = ["package.json", "pyproject.toml", "Cargo.toml", "go.mod"];
        !self.old.has_folder(&folder)
            && !path.ends_with("conftest.py")
            && manifests.iter().any(|name| self.new.has(folder.join(name)))
    }

    /// A fixture or a snapshot does, and so does the set-up of a project's first tests.
    fn comes_with_new_tests(&self, path: &Path) -> bool {
        let is_test = |path: &Path| Role::of(&path.to_string_lossy()) == Role::Test;
        let had_tests = self.old.files.keys().any(|path| is_test(path));
        is_test(path) && (!judge::is_setting(path) || !had_tests)
    }

    fn manifest(&self, path: &Path, reach: &Reach) -> Result<Option<String>> {
        let manifest = Manifest {
            name: &path.file_name().unwrap_or_default().to_string_lossy(),
            old: &self.old.text(path)?,
            new: &self.new.text(path)?,
            scripts: &reach.package_scripts,
            has_folder: &|folder| self.new.has_folder(&path.with_file_name(folder)),
        };
        Ok(manifest.with_old_settings())
    }

    fn code_with_old_tests(&self, path: &Path) -> Result<Option<(Original, bool)>> {
        let is_rust = path.extension().is_some_and(|extension| extension == "rs");
        let old = self.old.text(path)?;
        if !self.new.has(path) {
            // It comes back for its tests, unless they have moved with the code.
            let has_tests = is_rust && !rust_items::test_text(&old).is_empty();
            if has_tests && self.heir_of(path, &old)?.is_none() {
                return Ok(Some((Original::Whole, false)));
            }
            return Ok(None);
        }

        let new = self.new.text(path)?;
        let mut merged = doctests::with_old_examples(&old, &new, is_rust);
        if !is_rust {
            merged = inline_tests::with_old_tests(&old, &merged);
        } else if self.old.has(path) {
            merged = rust_items::without_new_exclusions(&old, &merged);
        }
        let mut adds_only = merged == new;
        if is_rust {
            let source = self.source_of_tests(path, &old)?;
            let old_tests = rust_items::test_text(&source);
            let new_tests = rust_items::test_text(&new);
            if old_tests != new_tests {
                adds_only &= old_tests.is_empty() || only_adds_tests(&old_tests, &new_tests);
                merged = rust_items::with_old_tests(&source, &merged);
            }
            for module in self.dropped_modules(path, &old, &new)? {
                merged += &format!("\n#[cfg(test)]\nmod {module};\n");
                adds_only = false;
            }
        }
        if merged == new {
            return Ok(None);
        }
        Ok(Some((Original::Merged(merged), adds_only)))
    }

    /// The old source whose test items belong in this file now: its own, or that of a file
    /// whose tests have moved here.
    fn source_of_tests(&self, path: &Path, old: &str) -> Result<String> {
        if self.old.has(path) {
            return Ok(match self.heir_of(path, old)? {
                Some(_) => String::new(),
                None => old.to_owned(),
            });
        }
        let mut sources = String::new();
        for other in self.changed_rust_code(&self.old) {
            let text = self.old.text(other)?;
            if self.heir_of(other, &text)? == Some(path) {
                sources += &text;
            }
        }
        Ok(sources)
    }

    /// The new file that has this file's tests, if none of them is left where it was.
    fn heir_of(&self, path: &Path, old: &str) -> Result<Option<&Path>> {
        let old_tests = test_cases::find(old);
        let has_one = |text: &str| {
            let tests = test_cases::find(text);
            tests
                .iter()
                .any(|new| old_tests.iter().any(|old| old.name == new.name))
        };
        if old_tests.is_empty() || has_one(&self.new.text(path)?) {
            return Ok(None);
        }
        let mut added = self.changed_rust_code(&self.new);
        added.retain(|other| !self.old.has(other));
        let texts = self.new.texts(&added)?;
        let index = texts.iter().position(|text| has_one(text));
        Ok(index.map(|index| added[index]))
    }

    fn changed_rust_code(&self, tree: &Tree<'_>) -> Vec<&Path> {
        let mut paths: Vec<&Path> = self.changed.iter().map(PathBuf::as_path).collect();
        paths.retain(|path| {
            let name = path.to_string_lossy();
            tree.has(path) && name.ends_with(".rs") && Role::of(&name) == Role::Source
        });
        paths
    }

    /// The modules with tests that this file no longer declares, so that their tests do not run.
    fn dropped_modules(&self, path: &Path, old: &str, new: &str) -> Result<Vec<String>> {
        let kept = rust_items::declared_modules(new);
        let mut dropped = Vec::new();
        for name in rust_items::declared_modules(old) {
            if kept.contains(&name) {
                continue;
            }
            for folder in [path.with_file_name(""), path.with_extension("")] {
                for file in [format!("{name}.rs"), format!("{name}/mod.rs")] {
                    let file = folder.join(file);
                    let text = self.old.text(&file)?;
                    let has_tests = !rust_items::test_text(&text).is_empty();
                    if has_tests
                        && !dropped.contains(&name)
                        && self.heir_of(&file, &text)?.is_none()
                    {
                        dropped.push(name.clone());
                    }
                }
            }
        }
        Ok(dropped)
    }
}

/// Whether the line has this name, and not as a part of a longer word.
fn has_name(line: &str, name: &str) -> bool {
    let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
    !name.is_empty()
        && line.match_indices(name).any(|(start, _)| {
            !line[..start].ends_with(is_in_word)
                && !line[start + name.len()..].starts_with(is_in_word)
        })
}
