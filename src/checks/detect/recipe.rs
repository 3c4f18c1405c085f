//! Reads the text of a project's script or task, as words, to tell whether it can serve as a check.

/// Options with which a linter or a formatter writes its corrections.
const WRITING_OPTIONS: &[&str] = &["--fix", "--write", "--apply", "--in-place"];

/// These write only with `-w`, which means something else to most programs.
const WRITE_WITH_W: &[&str] = &["prettier", "gofmt", "gofumpt", "goimports", "shfmt"];

/// These write unless they are told to check.
const FORMATTERS: &[&[&str]] = &[
    &["black"],
    &["isort"],
    &["ruff", "format"],
    &["cargo", "fmt"],
    &["go", "fmt"],
];

const INSTALLERS: &[&str] = &[
    "pip",
    "pip3",
    "go",
    "cargo",
    "pre-commit",
    "apt-get",
    "brew",
];

/// A check must not change the person's files.
pub fn rewrites_files(recipe: &str) -> bool {
    for words in commands(recipe) {
        if words.iter().any(|word| WRITING_OPTIONS.contains(word)) {
            return true;
        }
        if words.contains(&"-w") && words.iter().any(|word| WRITE_WITH_W.contains(word)) {
            return true;
        }
        let only_checks = words
            .iter()
            .any(|word| word.starts_with("--check") || ["--diff", "-c"].contains(word));
        if !only_checks && FORMATTERS.iter().any(|name| has_run(&words, name)) {
            return true;
        }
    }
    false
}

pub fn never_ends(recipe: &str) -> bool {
    for words in commands(recipe) {
        let watches = words.contains(&"--watch") || words.contains(&"--watchAll");
        if watches || has_run(&words, &["vitest", "watch"]) || has_run(&words, &["cargo", "watch"])
        {
            return true;
        }
    }
    false
}

/// Whether it installs something outside the project.
pub fn installs(recipe: &str) -> bool {
    for words in commands(recipe) {
        for installer in INSTALLERS {
            if has_run(&words, &[installer, "install"]) {
                return true;
            }
        }
    }
    false
}

/// Whether one of its commands has these words, one after another.
pub fn runs(recipe: &str, tool: &str) -> bool {
    let tool: Vec<&str> = tool.split(' ').collect();
    commands(recipe).iter().any(|words| has_run(words, &tool))
}

/// The first line that is nothing but a harmless run of `tool`, without what starts its environment.
pub fn own_command(script: &str, tool: &str) -> Option<String> {
    for line in script.lines() {
        let line = expand_variables(line, script).replace("{posargs}", "");
        let line = line.trim().trim_start_matches('@');
        let mut command = line;
        for prefix in [
            "commands",
            "=",
            "uv run",
            "poetry run",
            "python -m",
            "python3 -m",
        ] {
            command = command.strip_prefix(prefix).unwrap_or(command).trim_start();
        }
        // A tool with no arguments may be a line in a list of dependencies.
        let has_arguments = command.starts_with(&format!("{tool} "));
        let is_plain = command
            .chars()
            .all(|c| c.is_alphanumeric() || " -_./=,".contains(c));
        let is_something_else = command.contains(" =") || command.contains("--version");
        if has_arguments
            && is_plain
            && !is_something_else
            && !rewrites_files(command)
            && !never_ends(command)
        {
            return Some(command.to_owned());
        }
    }
    None
}

/// Fills in the variables that `script` sets to plain text, in the shell's or make's syntax.
fn expand_variables(line: &str, script: &str) -> String {
    let mut line = format!("{line} ");
    if !line.contains('$') {
        return line;
    }
    for assignment in script.lines() {
        let Some((name, value)) = assignment.split_once('=') else {
            continue;
        };
        let name = name
            .trim_start_matches("export ")
            .trim_end_matches([' ', ':', '?']);
        let value = value.trim().trim_matches(['"', '\'']);
        line = line.replace(&format!("${{{name}}}"), value);
        line = line.replace(&format!("$({name})"), value);
        line = line.replace(&format!("${name} "), &format!("{value} "));
    }
    line
}

/// The words of each command. A program's folder is left off.
fn commands(recipe: &str) -> Vec<Vec<&str>> {
    let mut commands = Vec::new();
    for line in recipe.lines() {
        if line.trim_start().starts_with('#') {
            continue;
        }
        for command in line.split([';', '&', '|']) {
            let mut words = Vec::new();
            for word in command.split_whitespace() {
                let word = word.trim_matches(['@', '"', '\'', ',', '[', ']']);
                words.push(word.rsplit_once("bin/").map_or(word, |(_, name)| name));
            }
            commands.push(words);
        }
    }
    commands
}

fn has_run(words: &[&str], run: &[&str]) -> bool {
    words.windows(run.len()).any(|window| window == run)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_recipe_that_writes_is_told_from_one_that_checks() {
        for (recipe, writes) in [
            ("eslint . && prettier -w src", true),
            ("eslint --fix .", true),
            ("\t@.venv/bin/black src\n\tflake8", true),
            ("uv run ruff format", true),
            ("eslint --fix-dry-run .", false),
            ("black --check . ; isort --check-only .", false),
            ("cargo fmt --all -- --check", false),
            ("npm test -w web", false),
            ("# black .\nruff check", false),
        ] {
            assert_eq!(rewrites_files(recipe), writes, "{recipe}");
        }
    }

    #[test]
    fn only_a_plain_run_of_the_tool_is_taken() {
        for (script, expected) in [
            ("FILES=\"a b\"\r\nuv run mypy $FILES\r\n", Some("mypy a b")),
            (
                "src := a\nx:\n\t@mypy --strict $(src)",
                Some("mypy --strict a"),
            ),
            (
                "deps =\n  mypy\ncommands = mypy src {posargs}",
                Some("mypy src"),
            ),
            ("deps =\n  mypy == 1.2", None),
            ("mypy --version", None),
            ("mypy $UNSET", None),
            ("mypy a; rm b", None),
        ] {
            assert_eq!(own_command(script, "mypy").as_deref(), expected, "{script}");
        }
    }
}
