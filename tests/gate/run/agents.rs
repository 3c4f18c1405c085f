//! Which command runs, with what, and on whose word.

use super::{CONFIG, MEND_ALL, Project};
use crate::sandbox::{GATE, run};

const GOAL: &str =
    "- Don't \"run\" $(touch pwned) `touch pwned` {log_path} {model} \x1b[2J\nor this; 100% \\";

#[test]
fn the_goal_stays_text_in_an_argument_a_commit_and_the_terminal() {
    let project = Project::new(&format!(
        r#"printf %s "$1" > ~/argument; echo "$2 $3" > ~/rest; {MEND_ALL}"#
    ));
    project.user_config("[agents.stub]\ncommand = ['~/stub', '{prompt}']");
    let ran = project
        .gate(&[
            "run", "stub", "--goal", GOAL, "--model", "big", "--until", "true",
        ])
        .ok();
    assert!(project.read("~/argument").contains(GOAL) && project.prompt(1).is_empty());
    assert_eq!(
        (project.read("~/rest"), &project.status()["goal"]),
        ("--model big\n".into(), &GOAL.into())
    );
    assert!(!project.path("pwned").exists() && !ran.stdout.contains('\x1b'));
    assert!(project.landed()[0].contains("$(touch pwned)"));
}

#[test]
fn a_command_that_cannot_work_is_refused_before_a_loop_starts() {
    let project = Project::new("");
    project
        .gate(&["run", "nobody", "--goal", "x"])
        .exits(2)
        .says("agy, claude, codex, copilot, droid, gemini, opencode, pi, qwen");
    for (command, code, words) in [
        ("[]", 2, "is empty"),
        ("['sh', '-c', 'echo {prompt}']", 2, "would run the goal"),
        ("['sh', '{model}']", 2, "needs --model"),
        ("['no-such-agent']", 4, "`no-such-agent` was not found"),
    ] {
        project.user_config(&format!("[agents.stub]\ncommand = {command}"));
        project.run(&[]).exits(code).says(words);
        project.run(&["--dry-run"]).exits(code).says(words);
    }
    project.configure("");
    for args in [
        &["0"][..],
        &["1", "0"],
        &["--timeout", "soon"],
        &["--cost", "0"],
    ] {
        project.run(args).exits(2);
    }
    assert_eq!(project.status()["result"], "no_loop");
}

#[test]
fn a_project_may_add_an_agent_but_not_replace_one_of_the_users() {
    let project = Project::new(MEND_ALL);
    project.project_config(&format!(
        "{CONFIG}[agents.stub]\ncommand = ['false']\n[agents.codex]\ncommand = ['true']"
    ));
    let info = project.gate(&["info", "--json"]).ok().json();
    let agent = |name: &str| {
        info["agents"]
            .as_array()
            .unwrap()
            .iter()
            .find(|agent| agent["name"] == name)
            .unwrap()
    };
    assert_eq!(
        [&agent("codex")["from"], &agent("claude")["from"]],
        [".gate/config.toml", "built in"]
    );
    project
        .gate(&["run", "codex", "--goal", "x", "--dry-run"])
        .ok()
        .says("Worker (.gate/config.toml): true");
    project.run(&[]).ok().says("Worker (your configuration)");
}

#[test]
fn a_dry_run_prints_the_prompt_and_starts_nothing() {
    let project = Project::new("");
    project.leave_users_work();
    let prompt = project.run(&["1", "--dry-run", "--json"]).ok().json()["prompt"].clone();
    project
        .run(&["--dry-run", "--worktree"])
        .ok()
        .says("test failed")
        .says("## Goal\n\nMend it");
    assert_eq!(
        (project.turns(), &project.status()["result"]),
        (0, &"no_loop".into())
    );
    assert_eq!(project.git(&["branch"]), "* main");
    project.run(&["1"]).exits(1);
    assert_eq!(prompt, project.prompt(1));

    project.project_config("[checks.full]\na = 'true'\nb = 'no-such-tool'");
    project
        .run(&["--dry-run"])
        .exits(1)
        .says("`no-such-tool` was not found");
    project.project_config("");
    project
        .run(&["--dry-run"])
        .exits(2)
        .says("nothing could verify");
    project.write("~/.gitconfig", "[user]\nuseConfigOnly = true\n");
    project.run(&["--dry-run"]).exits(1).says("user.email");
}

#[test]
fn an_agent_cannot_loosen_a_limit_by_starting_a_run() {
    let project = Project::new("");
    let as_agent = |args: &[&str]| {
        project.as_agent(
            GATE,
            &[&["run", "stub", "--goal", "Mend it"], args].concat(),
        )
    };
    as_agent(&["21"]).exits(2).says("raise a limit");
    run(
        project
            .command(GATE)
            .args(["run", "stub", "--goal", "x", "--worktree"])
            .env("RALPH_LOOP", "1")
            .env("GATE_RUN", "outer"),
        "",
    )
    .exits(2);
    as_agent(&["1"]).exits(1);
    as_agent(&["1"]).exits(2).says("only a person");
}

#[test]
fn a_preset_is_narrowed_and_is_told_only_of_commands_that_it_may_run() {
    for (name, permission, can_drive) in [
        ("opencode", r#"{"bash":{"*":"deny","gate *":"allow"}"#, true),
        (
            "copilot",
            "--allow-tool write --allow-tool shell(gate:*)",
            true,
        ),
        (
            "gemini",
            "--approval-mode auto_edit --allowed-tools=run_shell_command(gate)",
            true,
        ),
        ("agy", "--mode accept-edits", false),
    ] {
        let project = Project::new("");
        let record = r#"{ printf '%s\n' "$* $OPENCODE_PERMISSION"; cat; } > ~/given"#;
        project.script(&format!("~/stubs/{name}"), &format!("{record}; {MEND_ALL}"));
        let line = format!("PATH=~/stubs:$PATH exec \"$0\" run {name} --goal x --until ': && :'");
        run(project.command("sh").args(["-c", &line, GATE]), "").ok();
        let given = project.read("~/given");
        assert!(
            given.contains(permission) && given.contains("`gate check`") == can_drive,
            "{given}"
        );
    }
}
