//! `gate selftest`: runs this very program as a hook, on scratch state, and checks its answers.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::Result;
use serde::Serialize;
use serde_json::{Value, json};

use crate::config::{Config, PROJECT_FILE};
use crate::domain::exit::Exit;
use crate::domain::text::one_line;
use crate::hook;
use crate::sys::{clock, env, files, output, paths};

/// Check that gate decides as it should, without touching your settings or grants
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gate selftest")]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

const HEAVY: &str = "claude-opus-5";
const LIGHT: &str = "claude-sonnet-5";

/// Each case's name, payload and right answer. They run in order, on the same state.
fn cases() -> Vec<(&'static str, Value, &'static str)> {
    let call = |model: &str, tool: &str, input: Value| json!({"hook_event_name": "PreToolUse", "model": model, "tool_name": tool, "tool_input": input});
    let workflow = |model, options: &str| {
        call(
            model,
            "Workflow",
            json!({"script": format!("await agent('go', {options})")}),
        )
    };
    let pinned = |agent_type: &str| {
        call(
            LIGHT,
            "Agent",
            json!({"subagent_type": agent_type, "model": "opus"}),
        )
    };
    let write = |file: &str| call(LIGHT, "Write", json!({"file_path": file, "content": ""}));
    let shell = |command: &str| call(LIGHT, "Bash", json!({"command": command}));
    vec![
        (
            "unpinned workflow, heavy session",
            workflow(HEAVY, "{}"),
            "deny",
        ),
        (
            "all-light workflow",
            workflow(HEAVY, "{ model: 'haiku' }"),
            "allow",
        ),
        (
            "heavy pin, light session",
            workflow(LIGHT, "{ model: 'opus' }"),
            "deny",
        ),
        (
            "unpinned workflow, light session",
            workflow(LIGHT, "{}"),
            "allow",
        ),
        ("heavy agent", pinned("general-purpose"), "deny"),
        ("junk payload", json!("junk"), "allow"),
        ("grant used", pinned("granted"), "allow"),
        ("grant spent", pinned("granted"), "deny"),
        ("grant expired", pinned("expired"), "deny"),
        ("ordinary edit", write("notes.md"), "allow"),
        ("forbidden edit", write("locked.txt"), "deny"),
        (
            "edit to gate's own rules",
            write(".gate/config.toml"),
            "deny",
        ),
        (
            "forbidden edit through the shell",
            shell("sed -i s/a/b/ locked.txt"),
            "deny",
        ),
        (
            "skipped git hooks",
            shell("git commit --no-verify -m wip"),
            "deny",
        ),
        (
            "the same words in a message",
            shell("git commit -m 'explain --no-verify'"),
            "allow",
        ),
        ("force push", shell("git push --force"), "ask"),
    ]
}

#[derive(Serialize)]
struct Tried {
    name: String,
    expected: &'static str,
    got: String,
}

pub fn run(args: &Args) -> Result<Exit> {
    let scratch = tempfile::tempdir()?;
    let home = scratch.path();
    prepare(home)?;
    let mut results = Vec::new();
    for (name, payload, expected) in cases() {
        results.push(Tried {
            name: name.to_owned(),
            expected,
            got: ask_hook(home, &payload)?,
        });
    }
    results.extend(try_examples(home)?);

    let failures = results.iter().filter(|it| it.got != it.expected).count();
    if args.json {
        output::json(&json!({"cases": results, "failures": failures}))?;
    } else {
        results.iter().for_each(show);
        output::line(format!("{failures} failure(s)."));
    }
    if failures > 0 {
        return Ok(Exit::Failed);
    }
    Ok(Exit::Fine)
}

fn prepare(home: &Path) -> Result<()> {
    let now = clock::now().seconds();
    let grants = json!([
        {"pattern": "granted", "remaining": 1, "expires_at": now + 3600.0},
        {"pattern": "expired", "remaining": 1, "expires_at": now - 1.0},
    ]);
    files::write_state(&home.join("grants.json"), grants.to_string().as_bytes())?;
    let config = b"notify = false\n[files]\nforbidden = ['locked.txt']\n";
    files::write_state(&home.join("config.toml"), config)?;
    // Without one of its own, it would be under the rules of a project that holds the temp folder.
    files::write_state(&home.join("project").join(PROJECT_FILE), b"")
}

fn show(
    Tried {
        name,
        expected,
        got,
    }: &Tried,
) {
    if got == expected {
        let tag = output::styled(output::GOOD, "[ok]");
        output::line(format!("{tag} {name}: {got}"));
    } else {
        let tag = output::styled(output::BAD, "[FAIL]");
        output::line(format!("{tag} {name}: {got}, not {expected}"));
    }
}

/// Tries each rule on its own examples, which are only read.
fn try_examples(folder: &Path) -> Result<Vec<Tried>> {
    const RIGHT: &str = "all as stated";
    let mut answers = Vec::new();
    for rule in super::rules::list(&Config::load(&paths::real(&env::cwd()?))) {
        let Some(spec) = rule.definition else {
            continue;
        };
        if spec.stops.is_empty() && spec.passes.is_empty() {
            continue;
        }
        let wrong = spec.wrong_examples(|example| hook::analyse(example, folder).commands);
        let got = if wrong.is_empty() {
            RIGHT.to_owned()
        } else {
            format!("wrong for `{}`", one_line(&wrong.join("`, `")))
        };
        answers.push(Tried {
            name: format!("examples of {}", rule.id),
            expected: RIGHT,
            got,
        });
    }
    Ok(answers)
}

fn ask_hook(home: &Path, payload: &Value) -> Result<String> {
    let mut hook = Command::new(env::this_program()?);
    hook.arg("hook")
        .current_dir(home.join("project"))
        .env_clear()
        .env("HOME", home)
        .env("GATE_STATE", home.join("state"));
    hook.env("GATE_CONFIG", home.join("config.toml"))
        .env("GATE_GRANTS", home.join("grants.json"));
    let mut child = hook.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    if let Some(mut stdin) = child.stdin.take() {
        stdin.write_all(payload.to_string().as_bytes())?;
    }
    let ran = child.wait_with_output()?;
    let reply: Value = serde_json::from_slice(&ran.stdout).unwrap_or_default();
    let answer = match reply["hookSpecificOutput"]["permissionDecision"].as_str() {
        Some(decision) => decision,
        None if ran.status.success() && ran.stdout.is_empty() => "allow",
        None => "no verdict",
    };
    Ok(answer.to_owned())
}
