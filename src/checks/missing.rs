//! Tells a check whose program is not installed from one that failed, also behind `make`, `uv run` or `pnpm run`.

/// A launcher reports a missing program last. Further up, the same words are the check's own output.
const LAST_LINES: usize = 8;

/// What launchers print before the name of a program that they cannot find.
const LAUNCHER_ERRORS: &[&str] = &[
    "error: Failed to spawn: ",
    "Command not found: ",
    "error: no such command: ",
    "error: Script not found ",
    "error Command ",
    "ERR_PNPM_RECURSIVE_EXEC_FIRST_FAIL  Command ",
    "Usage Error: Couldn't find a script named ",
];

/// How launchers end when their shell could not find a program.
const SHELL_FAILURES: &[&str] = &[
    "] Error 127",
    "exit code 127",
    "exit status 127",
    "ELIFECYCLE",
];

/// The program that the output of a failed check says is missing.
pub fn program(output: &str) -> Option<&str> {
    let lines = last_lines(output);
    for line in &lines {
        if let Some(name) = named_by_launcher(line) {
            return Some(name);
        }
    }
    if let [last, ..] = lines[..]
        && let Some((python, module)) = last.split_once(": No module named ")
        && python.contains("python")
        && !python.contains(' ')
    {
        return Some(module);
    }
    for pair in lines.windows(2) {
        if SHELL_FAILURES
            .iter()
            .any(|failure| pair[0].contains(failure))
            && let Some(name) = named_by_shell(pair[1])
        {
            return Some(name);
        }
    }
    None
}

/// For a check that exited as a shell does when it cannot find a program, which need not be its first word.
pub fn program_after_shell_error(output: &str) -> Option<&str> {
    output.lines().rev().find_map(named_by_shell)
}

/// The last first.
fn last_lines(output: &str) -> Vec<&str> {
    let mut lines = Vec::new();
    for line in output.lines().rev() {
        if !line.trim().is_empty() && lines.len() < LAST_LINES {
            lines.push(line.trim());
        }
    }
    lines
}

fn named_by_launcher(line: &str) -> Option<&str> {
    if line.starts_with("error Command failed") {
        return None;
    }
    for error in LAUNCHER_ERRORS {
        if let Some(rest) = line.strip_prefix(error) {
            return Some(rest.split(' ').next()?.trim_matches(['`', '"', '.']));
        }
    }
    None
}

fn named_by_shell(line: &str) -> Option<&str> {
    for ending in [
        ": not found",
        ": command not found",
        ": No such file or directory",
    ] {
        if let Some(before) = line.strip_suffix(ending) {
            return before.rsplit(": ").next();
        }
    }
    None
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_launchers_complaint_is_told_from_a_checks_own_output() {
        for (output, expected) in [
            ("/usr/bin/python3: No module named pytest\n", Some("pytest")),
            (
                "error: Failed to spawn: `ruff`\n  Caused by: No such file or directory (os error 2)\n",
                Some("ruff"),
            ),
            ("Command not found: mypy\n", Some("mypy")),
            (
                "make: flake8: No such file or directory\nmake: *** [Makefile:2: lint] Error 127\n",
                Some("flake8"),
            ),
            (
                "sh: 1: eslint: not found\n ELIFECYCLE  Command failed.\n WARN  node_modules missing\n",
                Some("eslint"),
            ),
            ("E   ModuleNotFoundError: No module named 'calc'\n", None),
            (
                "sh: 1: helper: not found\n1 test failed\n ELIFECYCLE  Test failed.\n",
                None,
            ),
            ("error Command failed with exit code 1.\n", None),
            (
                "cat: data.txt: No such file or directory\nmake: *** [Makefile:2: test] Error 1\n",
                None,
            ),
        ] {
            assert_eq!(super::program(output), expected, "{output}");
        }
    }
}
