//! Follows a check's command through shell scripts, package scripts and makefiles, to learn which
//! files it runs and whether it runs tests.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;

use super::tree::Tree;
use crate::config::checks::Check;
use crate::domain::role::{self, is_listed};
use crate::sys::paths;

/// Programs that run no test and have no settings. What they read is the work.
const READERS: &str = "grep egrep rg test [ [[ cat cmp diff jq echo printf true false : wc ls cd \
    exit set head tail sort tr cut sed awk tee mkdir rm cp touch sleep dirname pwd read fi done \
    for export git";

/// Programs that run no test, and have settings.
const LINTERS: &str = "ruff flake8 black isort mypy pyright pylint eslint biome prettier tsc oxlint \
    stylelint shellcheck gofmt golangci-lint staticcheck rustfmt rubocop";
const LINTING_SUBCOMMANDS: &str = "fmt clippy check build vet";

/// Words that come before the program.
const PREFIXES: &str = "! { } if then else elif do while until env exec time command nice xargs \
    timeout npx bunx cross-env uv poetry pdm pipenv bundle run -*";
const SHELLS: &str = "sh bash zsh dash source .";
const INTERPRETERS: &str = "python* node tsx ts-node deno ruby perl php";
const PACKAGE_MANAGERS: &str = "npm pnpm yarn bun run-s run-p npm-run-all turbo";
const TASK_RUNNERS: &str = "make gmake just";
const TASK_FILES: &str = "makefile gnumakefile justfile .justfile *.mk";

/// Options whose value is a file that sets the program up.
const SETUP_OPTIONS: &str = "-c --config --config-file --rcfile --require --import --project";

/// Where a project keeps the program that the checks try out, and what it calls its entry point.
const PRODUCT_FOLDERS: &str = "src lib app cmd";
const PRODUCT_NAMES: &str = "main app cli index server __main__";

#[derive(Debug, Default)]
pub struct Reach {
    /// The scripts that it runs, and the settings that it names.
    pub files: BTreeSet<PathBuf>,
    /// Every word of every command.
    pub words: BTreeSet<String>,
    /// The names of the `package.json` scripts that it may run.
    pub package_scripts: BTreeSet<String>,
    pub runs_tests: bool,
    pub lints: bool,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Command {
    words: Vec<String>,
    /// Whether another command takes its output, so that its exit code is not the verdict.
    is_output_used: bool,
}

impl Reach {
    pub fn of(tree: &Tree<'_>, check: &Check) -> Result<Self> {
        let mut reach = Self::default();
        let line = check.run.to_string();
        reach.follow(tree, &line, std::slice::from_ref(&check.dir))?;
        Ok(reach)
    }

    /// Whether a command has this file as one of its words.
    pub fn names(&self, file: &Path) -> bool {
        self.words.iter().any(|word| {
            let path = word.split("::").next().unwrap_or_default();
            !path.is_empty() && file.ends_with(path.trim_start_matches("./"))
        })
    }

    /// `folders` are where a relative path may start.
    fn follow(&mut self, tree: &Tree<'_>, script: &str, folders: &[PathBuf]) -> Result<()> {
        let mut folders = folders.to_vec();
        for command in split(script) {
            self.words.extend(command.words.iter().cloned());
            if let [program, folder] = command.words.as_slice()
                && program == "cd"
            {
                folders.insert(0, folders[0].join(folder));
            }
            self.follow_command(tree, &command, &folders)?;
        }
        Ok(())
    }

    fn follow_command(
        &mut self,
        tree: &Tree<'_>,
        command: &Command,
        folders: &[PathBuf],
    ) -> Result<()> {
        let mut words = command.words.as_slice();
        while let [first, rest @ ..] = words
            && is_prefix(first)
        {
            words = rest;
        }
        let [first, arguments @ ..] = words else {
            return Ok(());
        };
        let (_, program) = role::split(first);
        if first.contains('/')
            && let Some(file) = resolve(tree, first, folders)
        {
            return self.follow_script(tree, file, command, folders);
        }
        if is_listed(READERS, program) {
            return Ok(());
        }
        self.note_setup_files(tree, arguments, folders);

        let subcommand = arguments.first().map_or("", String::as_str);
        let is_toolchain = program == "cargo" || program == "go";
        if is_listed(LINTERS, program)
            || (is_toolchain && is_listed(LINTING_SUBCOMMANDS, subcommand))
        {
            self.lints = true;
        } else if is_listed(PACKAGE_MANAGERS, program) {
            self.follow_package_scripts(tree, arguments)?;
        } else if is_listed(TASK_RUNNERS, program) {
            self.follow_task_files(tree)?;
        } else if is_listed(SHELLS, program)
            && subcommand.starts_with('-')
            && subcommand.ends_with('c')
        {
            let line = arguments.get(1).map_or("", String::as_str);
            self.follow(tree, line, folders)?;
        } else if is_listed(INTERPRETERS, program) && subcommand == "-m" {
            let module = arguments.get(1).map_or("", String::as_str);
            if is_listed(LINTERS, module) {
                self.lints = true;
            } else if let Some(file) = resolve(tree, &(module.replace('.', "/") + ".py"), folders) {
                self.follow_script(tree, file, command, folders)?;
            } else {
                self.runs_tests = true;
            }
        } else if (is_listed(SHELLS, program)
            || is_listed(INTERPRETERS, program)
            || subcommand == "run")
            && let Some(word) = arguments.iter().find(|word| !is_prefix(word))
            && let Some(file) = resolve(tree, word, folders)
        {
            self.follow_script(tree, file, command, folders)?;
        } else {
            self.runs_tests = true;
        }
        Ok(())
    }

    fn note_setup_files(&mut self, tree: &Tree<'_>, arguments: &[String], folders: &[PathBuf]) {
        let words: Vec<&str> = arguments.iter().flat_map(|word| word.split('=')).collect();
        for pair in words.windows(2) {
            if is_listed(SETUP_OPTIONS, pair[0]) {
                self.files.extend(resolve(tree, pair[1], folders));
            }
        }
    }

    fn follow_script(
        &mut self,
        tree: &Tree<'_>,
        file: PathBuf,
        command: &Command,
        folders: &[PathBuf],
    ) -> Result<()> {
        let name = file.to_string_lossy();
        if !role::is_checker(&name) && (command.is_output_used || is_product(&name)) {
            self.runs_tests = true;
            return Ok(());
        }
        if !self.files.insert(file.clone()) {
            return Ok(());
        }
        let text = tree.text(&file)?;
        let first_line = text.lines().next().unwrap_or_default();
        let is_shell = if first_line.starts_with("#!") {
            first_line.contains("sh")
        } else {
            file.extension().is_none_or(|it| it == "sh" || it == "bash")
        };
        if !is_shell {
            self.runs_tests = true;
            return Ok(());
        }
        let mut folders = folders.to_vec();
        folders.extend(file.parent().map(Path::to_owned));
        self.follow(tree, &text, &folders)
    }

    /// A workspace runs the script of that name in every package, so all of them are followed.
    fn follow_package_scripts(&mut self, tree: &Tree<'_>, arguments: &[String]) -> Result<()> {
        let manifests = files_named(tree, "package.json");
        let mut is_found = false;
        let mut bodies = Vec::new();
        for (path, text) in manifests.iter().zip(tree.texts(&manifests)?) {
            let json: Value = serde_json::from_str(&text).unwrap_or_default();
            let Some(scripts) = json["scripts"].as_object() else {
                continue;
            };
            for (name, body) in scripts {
                if arguments.iter().any(|word| runs_script(word, name)) {
                    is_found = true;
                    bodies.push((name.clone(), body.clone(), path.with_file_name("")));
                }
            }
        }
        self.runs_tests |= !is_found;
        bodies.retain(|(name, ..)| !self.package_scripts.contains(name));
        self.package_scripts
            .extend(bodies.iter().map(|(name, ..)| name.clone()));
        for (_, body, folder) in bodies {
            self.follow(tree, body.as_str().unwrap_or_default(), &[folder])?;
        }
        Ok(())
    }

    /// Targets depend on each other, so every recipe counts.
    fn follow_task_files(&mut self, tree: &Tree<'_>) -> Result<()> {
        for path in files_named(tree, TASK_FILES) {
            if !self.files.insert(path.to_owned()) {
                continue;
            }
            for line in tree.text(path)?.lines() {
                if line.starts_with(['\t', ' ']) {
                    let recipe = line.trim_start().trim_start_matches(['@', '-']);
                    self.follow(tree, recipe, &[path.with_file_name("")])?;
                }
            }
        }
        Ok(())
    }
}

fn is_prefix(word: &str) -> bool {
    let is_duration = word.starts_with(|c: char| c.is_ascii_digit());
    is_listed(PREFIXES, word) || word.contains('=') || is_duration
}

fn is_product(path: &str) -> bool {
    let (folder, name) = role::split(path);
    let stem = name.split('.').next().unwrap_or_default();
    is_listed(PRODUCT_NAMES, stem) || folder.split('/').any(|it| is_listed(PRODUCT_FOLDERS, it))
}

/// Whether asking a package manager for `word` runs the script `name`.
fn runs_script(word: &str, name: &str) -> bool {
    let word = if word == "t" { "test" } else { word };
    if let Some(prefix) = word.strip_suffix('*') {
        return name.starts_with(prefix);
    }
    matches!(name.strip_suffix(word), Some("" | "pre" | "post"))
}

fn files_named<'a>(tree: &'a Tree<'_>, names: &str) -> Vec<&'a Path> {
    let mut found = Vec::new();
    for path in tree.files.keys() {
        let name = path.file_name().unwrap_or_default();
        if is_listed(names, &name.to_string_lossy()) {
            found.push(path.as_path());
        }
    }
    found
}

/// The file of the tree that a word names. A variable at its start stands for some folder.
fn resolve(tree: &Tree<'_>, word: &str, folders: &[PathBuf]) -> Option<PathBuf> {
    let mut path = Path::new(word);
    if let Ok(inside) = path.strip_prefix(&tree.repo.root) {
        path = inside;
    } else if word.starts_with(['$', '/']) {
        path = Path::new(word.split_once('/')?.1);
    }
    for folder in folders.iter().chain([&PathBuf::new()]) {
        let full = paths::lexical(&tree.repo.root.join(folder).join(path));
        if let Ok(file) = full.strip_prefix(&tree.repo.root)
            && tree.has(file)
        {
            return Some(file.to_owned());
        }
    }
    None
}

/// The simple commands of a script. It expands nothing, and takes a makefile's recipes too.
pub(super) fn split(script: &str) -> Vec<Command> {
    let script = script.replace("\r\n", "\n").replace("\\\n", " ");
    let mut commands = Vec::new();
    let mut command = Command::default();
    let mut word = String::new();
    let mut quote = None;
    // The quote that each open `$(` stands in.
    let mut substitutions = Vec::new();
    let mut chars = script.chars().chain(['\n']).peekable();
    while let Some(c) = chars.next() {
        let mut ends_command = true;
        match c {
            '$' if quote != Some('\'') && chars.peek() == Some(&'(') => {
                chars.next();
                substitutions.push(quote.take());
            }
            _ if quote == Some(c) => {
                quote = None;
                continue;
            }
            '\'' | '"' if quote.is_none() => {
                quote = Some(c);
                continue;
            }
            '#' if quote.is_none() && word.is_empty() => {
                chars.by_ref().find(|c| *c == '\n');
            }
            _ if quote.is_some() || !(c.is_whitespace() || "|&;()<>".contains(c)) => {
                word.push(c);
                continue;
            }
            '|' => command.is_output_used |= chars.next_if_eq(&'|').is_none(),
            ')' => {
                if let Some(outer) = substitutions.pop() {
                    command.is_output_used = true;
                    quote = outer;
                }
            }
            '>' => {
                let is_duplicate = chars.next_if_eq(&'&').is_some();
                let target: String = chars.clone().take(12).collect();
                command.is_output_used |= !is_duplicate && !target.contains("/dev/null");
                ends_command = false;
            }
            '\n' | '&' | ';' | '(' => {}
            _ => ends_command = false,
        }
        if !word.is_empty() {
            command.words.push(std::mem::take(&mut word));
        }
        if ends_command && !command.words.is_empty() {
            commands.push(std::mem::take(&mut command));
        }
    }
    commands
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_script_is_split_into_commands() {
        for (script, expected) in [
            ("a 'b|c' && d # e\nf \\\n g", "a,b|c d f,g"),
            ("a | b || c 2>&1; d > /dev/null", "a> b c,2,1 d,/dev/null"),
            ("test \"$(./app x)\" = 1", "test ./app,x> =,1"),
            ("./app > out", "./app,out>"),
        ] {
            let mut shown = Vec::new();
            for command in super::split(script) {
                let mark = if command.is_output_used { ">" } else { "" };
                shown.push(command.words.join(",") + mark);
            }
            assert_eq!(shown.join(" "), expected);
        }
    }
}
