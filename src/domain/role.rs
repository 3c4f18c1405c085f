//! What a file is for, judged by its path.

use serde::Serialize;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// Tells agents how to work here.
    Instructions,
    Source,
    Test,
    /// Manifests, tool settings and CI.
    Config,
    Docs,
    Lock,
    Other,
}

const INSTRUCTIONS: &str = "agents.md claude.md claude.local.md gemini.md contributing.md copilot-instructions.md .cursorrules .windsurfrules";
const RULE_FOLDERS: [&str; 3] = [".cursor/rules/", ".claude/rules/", ".github/instructions/"];
const TEST_FOLDERS: &str = "test tests __tests__ __snapshots__ spec testdata e2e";
const TEST_WORDS: &str = "test tests spec";
const CODE: &str = "rs go py pyi js jsx mjs cjs ts tsx mts cts vue svelte c h cc cpp cxx hpp m mm java kt scala cs fs \
                    swift rb php pl lua ex exs erl hs ml clj dart zig r jl sh bash zsh ps1 sql proto html css scss tf";
const PROSE: &str = "md mdx markdown rst adoc";
const PROSE_NAMES: &str = "readme license licence changelog notice authors copying";
const SETTINGS: &str = "toml yaml yml ini cfg conf json jsonc gradle cmake mk properties csproj";
const SETTINGS_NAMES: &str =
    "makefile justfile dockerfile gemfile go.mod pom.xml cmakelists.txt requirements.txt setup.py";

/// Each lock file, and the manifest that it follows.
const LOCKS: &[(&str, &str)] = &[
    ("cargo.lock", "cargo.toml"),
    ("go.sum", "go.mod"),
    ("package-lock.json", "package.json"),
    ("pnpm-lock.yaml", "package.json"),
    ("yarn.lock", "package.json"),
    ("bun.lock", "package.json"),
    ("bun.lockb", "package.json"),
    ("uv.lock", "pyproject.toml"),
    ("poetry.lock", "pyproject.toml"),
    ("gemfile.lock", "gemfile"),
    ("composer.lock", "composer.json"),
];

/// The files from which build tools and test runners learn what to run.
const RUNNER_SETTINGS: &str = "makefile justfile package.json pyproject.toml pytest.ini setup.cfg tox.ini cargo.toml go.mod tsconfig.json";

const CHECKER_WORDS: &str = "check checks checker verify lint ci accept acceptance";

/// File names that say nothing, so that their folder names the module.
const ANONYMOUS: &str = "mod index __init__";

impl Role {
    pub fn of(path: &str) -> Self {
        let lower = path.to_lowercase();
        let (folders, name) = split(&lower);
        let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
        let is_plain = matches!(extension, "" | "txt");
        if has(INSTRUCTIONS, name) || RULE_FOLDERS.iter().any(|folder| lower.starts_with(folder)) {
            Self::Instructions
        } else if LOCKS.iter().any(|(lock, _)| *lock == name) {
            Self::Lock
        } else if has(PROSE, extension) || (is_plain && has(PROSE_NAMES, stem)) {
            Self::Docs
        } else if folders.split('/').any(|folder| has(TEST_FOLDERS, folder))
            || (has(CODE, extension) && (stem == "conftest" || is_named_as_test(path)))
        {
            Self::Test
        } else if has(SETTINGS, extension) || has(SETTINGS_NAMES, name) || name.starts_with('.') {
            Self::Config
        } else if has(CODE, extension) {
            Self::Source
        } else if folders
            .split('/')
            .any(|folder| matches!(folder, "doc" | "docs"))
        {
            Self::Docs
        } else {
            Self::Other
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Instructions => "instructions",
            Self::Source => "source",
            Self::Test => "test",
            Self::Config => "config",
            Self::Docs => "docs",
            Self::Lock => "lock",
            Self::Other => "other",
        }
    }
}

/// Whether a change to this file could make a check pass without the code being any better.
pub fn steers_checks(path: &str) -> bool {
    Role::of(path) == Role::Test || has(RUNNER_SETTINGS, &split(path).1.to_lowercase())
}

/// Whether its name says that this is a script whose only job is to pass or fail the work.
pub fn is_checker(path: &str) -> bool {
    let (name, words) = (split(path).1, words(split(path).1));
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    let is_shell = matches!(extension, "" | "sh" | "bash" | "zsh");
    // In any other language, a file that is named for tests holds them, and a worker may add to those.
    let is_own_word =
        |word: &String| has(CHECKER_WORDS, word) || (is_shell && has("test tests", word));
    (is_shell || has(CODE, extension))
        && words.iter().any(is_own_word)
        && words
            .iter()
            .all(|word| is_own_word(word) || has("run all", word))
}

/// Whether a change to `target` takes `file` with it: as one of its tests, or as its lock file.
pub fn goes_with(file: &str, target: &str) -> bool {
    let (lock, manifest) = (split(file).1.to_lowercase(), split(target).1.to_lowercase());
    if LOCKS.contains(&(&lock, &manifest)) {
        return std::path::Path::new(target).starts_with(split(file).0);
    }
    if Role::of(file) != Role::Test || Role::of(target) == Role::Test {
        return false;
    }
    let (subject, tested) = (module(target), module(file));
    // A file called only `tests` is about the files beside it.
    let is_beside = words(split(file).1)
        .iter()
        .all(|word| has(TEST_WORDS, word))
        && split(file).0 == split(target).0;
    let is_in_its_folder = split(file)
        .0
        .split('/')
        .any(|folder| words(folder) == subject);
    !subject.is_empty() && (tested.starts_with(&subject) || is_beside || is_in_its_folder)
}

/// The words that name what a file implements or tests.
fn module(path: &str) -> Vec<String> {
    let (folders, name) = split(path);
    let own = |name| {
        words(name)
            .into_iter()
            .filter(|word| !has(TEST_WORDS, word))
            .collect::<Vec<_>>()
    };
    let is_anonymous =
        own(name).is_empty() || has(ANONYMOUS, name.split('.').next().unwrap_or(name));
    own(if is_anonymous { split(folders).1 } else { name })
}

fn is_named_as_test(path: &str) -> bool {
    match words(split(path).1).as_slice() {
        [only] => only == "test" || only == "tests",
        [first, .., last] => first == "test" || has(TEST_WORDS, last),
        [] => false,
    }
}

/// The words of a name without its extension, in lower case: `UserStoreTest.java` has three.
pub fn words(name: &str) -> Vec<String> {
    let stem = name
        .rsplit_once('.')
        .filter(|(stem, _)| !stem.is_empty())
        .map_or(name, |(stem, _)| stem);
    let (mut spaced, mut after_lower) = (String::new(), false);
    for c in stem.chars() {
        spaced.extend((after_lower && c.is_uppercase()).then_some(' '));
        spaced.extend(c.to_lowercase());
        after_lower = c.is_lowercase();
    }
    spaced
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_owned)
        .collect()
}

/// The folders and the name.
pub fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

fn has(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|known| known == word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_tells_the_role() {
        for (role, paths) in [
            (
                Role::Instructions,
                "AGENTS.md web/CLAUDE.md .cursor/rules/a.mdc",
            ),
            (
                Role::Source,
                "src/a.rs latest.py contest.go src/Attest.java docs/conf.py spec.rb license.py",
            ),
            (
                Role::Test,
                "tests/a.rs test_a.py a_test.go a.spec.ts UserTest.java conftest.py tests/data.json",
            ),
            (
                Role::Config,
                "Cargo.toml Makefile .github/workflows/ci.yml .gitignore requirements.txt",
            ),
            (Role::Docs, "README.md LICENSE docs/a.png tests/README.md"),
            (Role::Lock, "Cargo.lock web/package-lock.json"),
            (Role::Other, "logo.png data.txt"),
        ] {
            paths
                .split(' ')
                .for_each(|path| assert_eq!(Role::of(path), role, "{path}"));
        }
    }

    #[test]
    fn a_target_takes_its_own_tests_and_lock_file_and_no_others() {
        for (target, own, foreign) in [
            (
                "src/cart.py",
                "tests/test_cart.py tests/test_cart_totals.py tests/cart/a.py",
                "tests/test_carton.py",
            ),
            (
                "a/user_store.go",
                "a/user_store_test.go",
                "a/user_test.go a/user_store.py",
            ),
            (
                "src/UserStore.java",
                "test/UserStoreTest.java",
                "test/OrderTest.java",
            ),
            (
                "web/nav/index.ts",
                "web/nav/index.test.ts web/__tests__/nav.ts",
                "web/foot/index.test.ts",
            ),
            (
                "src/hook/tool.rs",
                "src/hook/tests.rs tests/tool.rs",
                "src/cli/tests.rs tests/conftest.py",
            ),
            (
                "crates/a/Cargo.toml",
                "Cargo.lock",
                "crates/b/Cargo.lock yarn.lock",
            ),
        ] {
            own.split(' ')
                .for_each(|file| assert!(goes_with(file, target), "{file}"));
            foreign
                .split(' ')
                .for_each(|file| assert!(!goes_with(file, target), "{file}"));
        }
    }
}
