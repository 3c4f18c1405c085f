//! The shell line that a host runs for each event: writing it, and telling gate's from other people's.

use std::path::Path;

use anyhow::{Result, bail};

use super::site::Site;
use crate::domain::text::shell_word;
use crate::hosts::Host;
use crate::sys::{lasting, program};

/// The script that runs in place of a missing binary, in gate's own folder.
pub const STAND_IN: &str = "inactive.sh";

/// The absolute path of a gate binary.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Program(pub String);

impl Program {
    /// This gate, by the path that [`Self::lasting`] gives. Nothing is written.
    pub fn running() -> Result<Self> {
        Self::at(&lasting::path()?)
    }

    /// This gate, by a path that outlives an upgrade and the emptying of a cache.
    pub fn lasting() -> Result<Self> {
        Self::at(&lasting::secure()?)
    }

    fn at(path: &Path) -> Result<Self> {
        let Some(text) = path.to_str() else {
            bail!("{} is not UTF-8; move gate elsewhere", path.display());
        };
        Ok(Self(text.to_owned()))
    }

    /// A line that a user wrote may have a bare name, a `~` or a variable, which only the host's shell can resolve.
    pub fn is_missing(&self) -> bool {
        let path = Path::new(&self.0);
        path.is_absolute() && !program::is_runnable(path)
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Owner {
    Gate(Program),
    /// my-gate, which gate replaces.
    MyGate,
    Other,
}

/// The test is a shell built-in and `exec` saves a fork, so handling a missing binary costs nothing.
pub fn command(program: &Program, site: &Site) -> String {
    let arguments = if site.host == Host::DEFAULT {
        "hook".to_owned()
    } else {
        format!("hook --harness {}", site.host.name)
    };
    if cfg!(windows) {
        return format!("{} {arguments}", windows_word(&program.0));
    }
    let stand_in = site.own_folder().join(STAND_IN);
    let stand_in = stand_in.to_string_lossy();
    let stand_in = shell_word(&stand_in);
    let program = shell_word(&program.0);
    let line = format!("[ -x {program} ] || exec {stand_in}; exec {program} {arguments}");
    if site.project.is_none() && !site.host.install.failure_denies {
        return line;
    }
    // With neither path the hook would fail, as on another machine that has a project's committed file.
    format!("[ -x {program} ] || [ -x {stand_in} ] || exit 0; {line}")
}

/// A path that Git Bash, PowerShell and `cmd` all run. PowerShell takes a line that starts with a quote for a string.
fn windows_word(path: &str) -> String {
    let mut names = Vec::new();
    for name in path.split(['/', '\\']) {
        if name
            .chars()
            .all(|c| c.is_alphanumeric() || ":._-".contains(c))
        {
            names.push(name.to_owned());
        } else {
            names.push(format!("\"{name}\""));
        }
    }
    names.join("/")
}

pub fn owner(command: &str) -> Owner {
    let words = shlex::split(command).unwrap_or_default();
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    if let Some(program) = gate_program(&words) {
        return Owner::Gate(Program(program.to_owned()));
    }
    if is_my_gate(&command.replace('\\', "/")) {
        return Owner::MyGate;
    }
    Owner::Other
}

/// The binary, if these words run `gate hook` and nothing else.
fn gate_program<'a>(words: &[&'a str]) -> Option<&'a str> {
    let words = match words {
        [
            "[",
            "-x",
            _,
            "]",
            "||",
            "[",
            "-x",
            _,
            "]",
            "||",
            "exit",
            "0;",
            rest @ ..,
        ] => rest,
        _ => words,
    };
    let call = match words {
        ["[", "-x", _, "]", "||", "exec", stand_in, "exec", call @ ..]
            if stand_in
                .trim_end_matches(';')
                .ends_with(&format!("/gate/{STAND_IN}")) =>
        {
            call
        }
        [program, ..] if Path::new(program).file_stem() == Some("gate".as_ref()) => words,
        _ => return None,
    };
    match call {
        [program, "hook"] | [program, "hook", "--harness", _] => Some(program),
        [program, "hook", flag] if flag.starts_with("--harness=") => Some(program),
        _ => None,
    }
}

/// Whether this is a Python and my-gate's script, going by whole folder names.
fn is_my_gate(command: &str) -> bool {
    let words = shlex::split(command).unwrap_or_default();
    match words.as_slice() {
        [.., script] if script.ends_with("-packages/gate/hook.py") => true,
        // An editable install can be anywhere, but my-gate always quotes both paths.
        [python, script] if script.ends_with("/gate/hook.py") => {
            command == format!("\"{python}\" \"{script}\"")
        }
        _ => words.iter().any(|word| has_my_gates_first_name(word)),
    }
}

fn has_my_gates_first_name(path: &str) -> bool {
    path.split('/').any(|part| {
        let stem = part.split('.').next();
        matches!(stem, Some("superheavy_gate" | "superheavy-gate"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_belongs_to_gate_only_if_it_runs_gate_and_nothing_else() {
        let gate = |path: &str| Owner::Gate(Program(path.to_owned()));
        let cases = [
            ("gate hook", gate("gate")),
            (
                "'/my tools/gate' hook --harness droid",
                gate("/my tools/gate"),
            ),
            (
                "\"C:/bin/gate.exe\" hook --harness=codex",
                gate("C:/bin/gate.exe"),
            ),
            (
                r#""/v/bin/python" "/v/lib/python3.12/site-packages/gate/hook.py""#,
                Owner::MyGate,
            ),
            (
                r#""C:\v\python.exe" "C:\v\Lib\site-packages\gate\hook.py""#,
                Owner::MyGate,
            ),
            (
                r#""/v/bin/python" "/src/my-gate/src/gate/hook.py""#,
                Owner::MyGate,
            ),
            (
                "python3 /home/dev/.claude/hooks/superheavy_gate.py",
                Owner::MyGate,
            ),
            ("uvx superheavy-gate", Owner::MyGate),
            (
                r#""/usr/bin/python3" "/opt/delegate/hook.py""#,
                Owner::Other,
            ),
            ("python3 /opt/gate/hook.py", Owner::Other),
            ("/opt/not-superheavy-gate/run", Owner::Other),
            ("/usr/bin/delegate hook", Owner::Other),
            ("gate hook && notify-send done", Owner::Other),
            ("gate tint", Owner::Other),
            ("echo gate hook", Owner::Other),
            ("echo 'unclosed", Owner::Other),
        ];
        for (command, expected) in cases {
            assert_eq!(owner(command), expected, "{command}");
        }
    }

    #[test]
    fn a_windows_line_starts_with_no_quote_and_is_recognised() {
        let word = windows_word(r"C:\Users\Ann O'Neil\gate.exe");
        assert_eq!(word, r#"C:/Users/"Ann O'Neil"/gate.exe"#);
        let program = Program("C:/Users/Ann O'Neil/gate.exe".into());
        assert_eq!(owner(&format!("{word} hook")), Owner::Gate(program));
    }

    #[test]
    #[cfg(unix)]
    fn a_written_line_is_recognised_whatever_its_paths_hold() {
        let mut random = fastrand::Rng::with_seed(7);
        let pieces = [
            "a", "/", " ", "'", "\"", "$(x)", "`", ";", "\\", "#", "é", "\n", "*",
        ];
        let mut path = || {
            let mut path = "/".to_owned();
            for _ in 0..6 {
                path.push_str(pieces[random.usize(..pieces.len())]);
            }
            path
        };
        for host in Host::ALL.iter().copied().cycle().take(300) {
            for project in [None, Some(path().into())] {
                let program = Program(path());
                let site = Site {
                    host,
                    folder: path().into(),
                    project,
                };
                assert_eq!(owner(&command(&program, &site)), Owner::Gate(program));
            }
        }
    }
}
