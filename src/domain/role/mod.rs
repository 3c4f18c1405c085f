//! What a file is for, judged by its path alone.
//!
//! This is the one home of the lists of tests, docs, lock files, caches, dependencies and build
//! output. A list is separated by spaces and ignores letter case. An entry may start or end in `*`.

use std::path::Path;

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

const INSTRUCTIONS: &str = "agents.md claude.md claude.local.md gemini.md contributing.md \
    copilot-instructions.md .cursorrules .windsurfrules";
const RULE_FOLDERS: &str = ".cursor/rules/* .claude/rules/* .github/instructions/*";
const TEST_FOLDERS: &str = "test tests __tests__ __snapshots__ spec testdata e2e";
const TEST_WORDS: &str = "test tests spec";
const CODE_EXTENSIONS: &str = "rs go py pyi js jsx mjs cjs ts tsx mts cts vue svelte c h cc cpp \
    cxx hpp m mm java kt scala cs fs swift rb php pl lua ex exs erl hs ml clj dart zig r jl sh \
    bash zsh ps1 sql proto html css scss tf";
const DOC_EXTENSIONS: &str = "md mdx markdown rst adoc";
const DOC_NAMES: &str = "readme license licence changelog notice authors copying";
const DOC_FOLDERS: &str = "doc docs";
const CONFIG_EXTENSIONS: &str =
    "toml yaml yml ini cfg conf json jsonc gradle cmake mk properties csproj";
const CONFIG_NAMES: &str = ".* makefile justfile dockerfile gemfile pipfile podfile go.mod \
    pom.xml cmakelists.txt requirements.txt setup.py";

const LOCK_FILES: &str = "*.lock *.lockb *.lockfile *.lock.json .terraform.lock.hcl \
    package-lock.json npm-shrinkwrap.json pnpm-lock.yaml pylock.toml go.sum go.work.sum \
    package.resolved";

/// Manifests, and the lock files that change with each.
const MANIFESTS: [(&str, &str); 16] = [
    ("cargo.toml", "cargo.lock"),
    ("go.mod go.work", "go.sum go.work.sum"),
    (
        "package.json",
        "package-lock.json npm-shrinkwrap.json pnpm-lock.yaml yarn.lock bun.lock bun.lockb",
    ),
    ("deno.json deno.jsonc", "deno.lock"),
    (
        "pyproject.toml",
        "uv.lock poetry.lock pdm.lock pixi.lock pylock.toml",
    ),
    ("pipfile", "pipfile.lock"),
    ("gemfile *.gemspec", "gemfile.lock"),
    ("composer.json", "composer.lock"),
    ("podfile", "podfile.lock"),
    ("package.swift", "package.resolved"),
    ("mix.exs", "mix.lock"),
    ("pubspec.yaml", "pubspec.lock"),
    ("flake.nix", "flake.lock"),
    ("*.gradle *.gradle.kts", "*.lockfile"),
    ("*.csproj", "packages.lock.json"),
    ("*.tf", ".terraform.lock.hcl"),
];

const CHECK_SCRIPT_WORDS: &str = "check checks checker verify lint ci accept acceptance";

/// File names that say nothing, so that their folder names the module.
const ANONYMOUS_STEMS: &str = "mod index __init__";

const CACHES: &str = "__pycache__ .pytest_cache .mypy_cache .ruff_cache .eslintcache .coverage \
    *.pyc .ds_store thumbs.db";

/// Folders that only a package manager fills.
const INSTALLED_DEPENDENCIES: &str = "node_modules .venv .tox .nox *.egg-info";

/// What a package manager installs in a project, if git ignores it.
const DEPENDENCIES: &str = "node_modules .venv venv *.egg-info __pypackages__ vendor pods deps \
    bower_components .pnp.cjs .pnp.loader.mjs .pnp.data.json";

/// Build output and tools' stores that projects do not commit.
const TOOL_FOLDERS: &str = "target _build venv deriveddata htmlcov .cache .next .nuxt .svelte-kit \
    .turbo .parcel-cache .gradle .terraform .pnpm-store";

/// Folders that usually hold dependencies or build output. Some projects commit them.
const BUILD_FOLDERS: &str = "dist build vendor pods .yarn";

/// Names that mean build output only where git ignores them.
const OUTPUT_IF_IGNORED: &str = "out bin obj coverage tmp temp logs deps .gate \
    *.o *.a *.d *.so *.dylib *.dll *.exe *.obj *.class *.jar *.pyo *.whl *.tgz *.wasm *.map \
    *.min.js *.min.css *.log *.tmp *.swp *.bak *.orig *~ *.pid *-lock.json *.out *.test *.prof \
    *.profraw *.tsbuildinfo .coverage.* coverage.* lcov.info";

/// A folder that holds one of these files was made by a tool, whatever its name.
pub const GENERATED_FOLDER_MARKERS: [&str; 2] = ["CACHEDIR.TAG", "pyvenv.cfg"];

impl Role {
    /// `path` is relative to the repository's top, with `/` between its parts.
    pub fn of(path: &str) -> Self {
        let (folder, name) = split(path);
        let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
        let is_plain_text = extension.is_empty() || is_listed("txt", extension);
        let is_code = is_listed(CODE_EXTENSIONS, extension);

        if is_listed(INSTRUCTIONS, name) || is_listed(RULE_FOLDERS, path) {
            Self::Instructions
        } else if is_listed(LOCK_FILES, name) {
            Self::Lock
        } else if is_listed(DOC_EXTENSIONS, extension)
            || (is_plain_text && is_listed(DOC_NAMES, stem))
        {
            Self::Docs
        } else if folder.split('/').any(is_test_folder) || (is_code && is_test_name(name)) {
            Self::Test
        } else if is_listed(CONFIG_EXTENSIONS, extension) || is_listed(CONFIG_NAMES, name) {
            Self::Config
        } else if is_code {
            Self::Source
        } else if folder.split('/').any(|part| is_listed(DOC_FOLDERS, part)) {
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

/// Whether a package manager writes this file, so that nobody reviews its lines.
pub fn is_lock_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    is_listed(LOCK_FILES, &name.to_string_lossy())
}

pub fn is_test_folder(name: &str) -> bool {
    is_listed(TEST_FOLDERS, name)
}

/// Whether tools leave a file or folder of this name anywhere, and make it again unasked.
fn is_cache(name: &str) -> bool {
    is_listed(CACHES, name)
}

/// Whether `path` is a cache, or is inside one.
pub fn is_in_cache(path: &Path) -> bool {
    has_part(path, is_cache)
}

/// Whether `path` is in a cache or in installed dependencies, which holds even if git does not
/// ignore it.
pub fn is_never_work(path: &Path) -> bool {
    has_part(path, |name| {
        is_cache(name) || is_listed(INSTALLED_DEPENDENCIES, name)
    })
}

/// Whether only tools fill a folder of this name, so that none of the project's files are in it.
pub fn is_tool_folder(name: &str) -> bool {
    name == ".git" || is_listed(INSTALLED_DEPENDENCIES, name) || is_listed(TOOL_FOLDERS, name)
}

/// Whether a folder of this name usually holds dependencies or build output.
pub fn is_dependency_or_build_folder(name: &str) -> bool {
    [INSTALLED_DEPENDENCIES, TOOL_FOLDERS, BUILD_FOLDERS]
        .iter()
        .any(|list| is_listed(list, name))
}

/// Whether a project needs this in order to build. Ask only about a path that git ignores.
pub fn is_dependency(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    is_listed(DEPENDENCIES, &name.to_string_lossy()) || has_part(path, |name| name == ".yarn")
}

/// Whether a tool probably made this relative path. Ask only about a path that git ignores.
pub fn looks_generated(path: &Path) -> bool {
    has_part(path, |name| {
        is_cache(name)
            || is_dependency_or_build_folder(name)
            || is_listed(OUTPUT_IF_IGNORED, name)
            || is_listed(LOCK_FILES, name)
    })
}

/// Whether its extension is that of a programming language.
pub fn is_code(path: &str) -> bool {
    let (_, extension) = path.rsplit_once('.').unwrap_or_default();
    is_listed(CODE_EXTENSIONS, extension)
}

/// Whether its name says that this is a script whose only job is to pass or fail the work.
pub fn is_checker(path: &str) -> bool {
    let (_, name) = split(path);
    let (_, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    let is_shell = matches!(extension, "" | "sh" | "bash" | "zsh");
    if !is_shell && !is_listed(CODE_EXTENSIONS, extension) {
        return false;
    }
    let mut has_check_word = false;
    for word in words(name) {
        // In other languages a file named for tests holds them, and a worker may add to those.
        if is_listed(CHECK_SCRIPT_WORDS, &word) || (is_shell && is_listed("test tests", &word)) {
            has_check_word = true;
        } else if !is_listed("run all", &word) {
            return false;
        }
    }
    has_check_word
}

/// Whether a change to `target` takes `file` with it: as one of its tests, or as its lock file.
pub fn goes_with(file: &str, target: &str) -> bool {
    is_lock_file_of(file, target) || is_test_of(file, target)
}

fn is_lock_file_of(file: &str, manifest: &str) -> bool {
    let (lock_folder, lock_name) = split(file);
    let (_, manifest_name) = split(manifest);
    for (manifests, locks) in MANIFESTS {
        if is_listed(manifests, manifest_name) && is_listed(locks, lock_name) {
            return Path::new(manifest).starts_with(lock_folder);
        }
    }
    false
}

fn is_test_of(file: &str, target: &str) -> bool {
    if Role::of(file) != Role::Test || Role::of(target) == Role::Test {
        return false;
    }
    let subject = module_words(target);
    if subject.is_empty() {
        return false;
    }
    if module_words(file).starts_with(&subject) {
        return true;
    }
    let (test_folder, test_name) = split(file);
    let (target_folder, _) = split(target);
    // A file called only `tests` is about the files beside it.
    if test_folder == target_folder && subject_words(test_name).is_empty() {
        return true;
    }
    test_folder.split('/').any(|part| words(part) == subject)
}

/// The words that name what a file implements or tests.
fn module_words(path: &str) -> Vec<String> {
    let (folder, name) = split(path);
    let (stem, _) = name.split_once('.').unwrap_or((name, ""));
    let own = subject_words(name);
    if own.is_empty() || is_listed(ANONYMOUS_STEMS, stem) {
        let (_, folder_name) = split(folder);
        return subject_words(folder_name);
    }
    own
}

/// The words of a name, without those that only mark it as a test.
fn subject_words(name: &str) -> Vec<String> {
    let mut words = words(name);
    words.retain(|word| !is_listed(TEST_WORDS, word));
    words
}

fn is_test_name(name: &str) -> bool {
    match words(name).as_slice() {
        [only] => is_listed("test tests conftest", only),
        [first, .., last] => first == "test" || is_listed(TEST_WORDS, last),
        [] => false,
    }
}

/// The words of a name without its extension, in lower case: `UserStoreTest.java` has three.
pub fn words(name: &str) -> Vec<String> {
    let stem = match name.rsplit_once('.') {
        Some((stem, _)) if !stem.is_empty() => stem,
        _ => name,
    };
    let mut spaced = String::new();
    let mut follows_lowercase = false;
    for c in stem.chars() {
        if !c.is_alphanumeric() || (follows_lowercase && c.is_uppercase()) {
            spaced.push(' ');
        }
        if c.is_alphanumeric() {
            spaced.extend(c.to_lowercase());
        }
        follows_lowercase = c.is_lowercase();
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

/// The folder and the name.
pub fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

fn has_part(path: &Path, accepts: fn(&str) -> bool) -> bool {
    path.iter().any(|part| accepts(&part.to_string_lossy()))
}

/// Whether a list in this module's form has this name.
pub fn is_listed(list: &str, name: &str) -> bool {
    list.split_ascii_whitespace()
        .any(|entry| entry_matches(entry.as_bytes(), name.as_bytes()))
}

fn entry_matches(entry: &[u8], name: &[u8]) -> bool {
    match entry {
        [b'*', suffix @ ..] if name.len() >= suffix.len() => {
            name[name.len() - suffix.len()..].eq_ignore_ascii_case(suffix)
        }
        [prefix @ .., b'*'] if name.len() >= prefix.len() => {
            name[..prefix.len()].eq_ignore_ascii_case(prefix)
        }
        _ => name.eq_ignore_ascii_case(entry),
    }
}

#[cfg(test)]
mod tests;
