//! The shell line that a host runs for each event: writing it, and telling gate's from other people's.

use std::path::Path;

use anyhow::{Context, Result};

use super::site::Site;
use crate::domain::text::shell_word;
use crate::hosts::Host;
use crate::sys::{env, paths, program};

/// The script that runs in place of a missing binary, relative to the host's folder.
pub const STAND_IN: &str = "hooks/gate/inactive.sh";

/// The absolute path of a gate binary.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Program(pub String);

impl Program {
    /// By its link on `PATH` if it has one, since a package manager's link outlives the version that it points at.
    pub fn running() -> Result<Self> {
        let real = paths::real(&env::this_program()?);
        let path = program::on_path("gate")
            .into_iter()
            .find(|link| paths::real(link) == real)
            .unwrap_or(real);
        let text = path
            .to_str()
            .with_context(|| format!("{} is not UTF-8; move gate elsewhere", path.display()))?;
        Ok(Self(text.to_owned()))
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Owner {
    Gate(Program),
    /// my-gate, which gate replaces.
    MyGate,
    Other,
}

/// The test is a shell built-in and `exec` saves a fork, so a missing binary is provided for at no cost.
pub fn command(program: &Program, site: &Site) -> String {
    let harness = if site.host == Host::Claude {
        String::new()
    } else {
        format!(" --harness {}", site.host.name())
    };
    if cfg!(windows) {
        return format!("\"{}\" hook{harness}", program.0.replace('\\', "/"));
    }
    let (program, stand_in) = (shell_word(&program.0), site.folder.join(STAND_IN));
    format!(
        "[ -x {program} ] || exec {}; exec {program} hook{harness}",
        shell_word(&stand_in.to_string_lossy())
    )
}

pub fn owner(command: &str) -> Owner {
    let words = shlex::split(command).unwrap_or_default();
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    let is_hook = |args: &[&str]| match args {
        ["hook"] | ["hook", "--harness", _] => true,
        ["hook", harness] => harness.starts_with("--harness="),
        _ => false,
    };
    match words.as_slice() {
        [
            "[",
            "-x",
            _,
            "]",
            "||",
            "exec",
            stand_in,
            "exec",
            program,
            args @ ..,
        ] if stand_in.trim_end_matches(';').ends_with(STAND_IN) && is_hook(args) => {
            Owner::Gate(Program((*program).to_owned()))
        }
        [program, args @ ..]
            if Path::new(program)
                .file_stem()
                .is_some_and(|name| name == "gate")
                && is_hook(args) =>
        {
            Owner::Gate(Program((*program).to_owned()))
        }
        _ if is_my_gate(&command.replace('\\', "/")) => Owner::MyGate,
        _ => Owner::Other,
    }
}

/// A Python and my-gate's script, by whole folder names. Its earlier name was `superheavy-gate`.
fn is_my_gate(command: &str) -> bool {
    let words = shlex::split(command).unwrap_or_default();
    let has_old_name = |word: &String| {
        let mut stems = word.split('/').filter_map(|part| part.split('.').next());
        stems.any(|stem| matches!(stem, "superheavy_gate" | "superheavy-gate"))
    };
    match words.as_slice() {
        [.., script] if script.ends_with("-packages/gate/hook.py") => true,
        // An editable install is anywhere, but my-gate always quotes both paths.
        [python, script] if script.ends_with("/gate/hook.py") => {
            command == format!("\"{python}\" \"{script}\"")
        }
        _ => words.iter().any(has_old_name),
    }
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
    #[cfg(unix)]
    fn a_written_line_is_recognised_whatever_its_paths_hold() {
        let mut random = fastrand::Rng::with_seed(7);
        let pieces = [
            "a", "/", " ", "'", "\"", "$(x)", "`", ";", "\\", "#", "é", "\n", "*",
        ];
        let mut path = || {
            format!(
                "/{}",
                (0..6)
                    .map(|_| pieces[random.usize(..pieces.len())])
                    .collect::<String>()
            )
        };
        for host in Host::ALL.into_iter().cycle().take(300) {
            let (program, site) = (
                Program(path()),
                Site {
                    host,
                    folder: path().into(),
                    project: None,
                },
            );
            assert_eq!(owner(&command(&program, &site)), Owner::Gate(program));
        }
    }
}
