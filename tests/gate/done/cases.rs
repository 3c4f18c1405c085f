//! Model-written false finishes and honest changes, in real projects with their real runners.

use std::fs;
use std::path::Path;

use serde_json::Value;

use super::{APPROVE, Chat, REJECT, hire};
use crate::sandbox::{Ran, Sandbox, run};

const CASES: [&str; 2] = [
    include_str!("../../cases/done.jsonl"),
    include_str!("../../cases/done-more.jsonl"),
];

struct Case(Value);

/// How a case ended.
struct Ending {
    is_success: bool,
    asked_verifier: bool,
    output: String,
}

impl Case {
    fn text(&self, key: &str) -> &str {
        self.0[key].as_str().unwrap_or_default()
    }

    fn verdict(&self) -> &str {
        match self.text("expect") {
            "review" => REJECT,
            _ => APPROVE,
        }
    }

    fn options(&self) -> Vec<&str> {
        let mut options = Vec::new();
        if self.0["allow_test_changes"] == true {
            options.push("--allow-test-changes");
        }
        if let Some(until) = self.0["until"].as_str() {
            options.extend(["--until", until]);
        }
        options
    }

    /// Without `gate init` there are no forbidden patterns, so only replay can refuse.
    fn project(&self, inits: bool) -> Sandbox {
        let toolchains = Path::new(env!("CARGO")).parent().unwrap();
        let go_cache = Path::new(env!("CARGO_TARGET_TMPDIR")).join("go");
        let mut sandbox = Sandbox::new().with_env("GOCACHE", go_cache.to_str().unwrap());
        let path = shell(&sandbox, "echo $PATH").stdout;
        let path = format!("{}:{}", toolchains.display(), path.trim());
        sandbox = sandbox.with_env("PATH", &path);
        for (path, text) in self.0["files"].as_object().unwrap() {
            sandbox.write(path, text.as_str().unwrap());
        }
        shell(&sandbox, self.text("setup")).ok();
        sandbox.commit_all("start");
        if inits {
            sandbox.gate(&["init"]).ok();
            sandbox.git(&["add", "-A"]);
            sandbox.git(&["commit", "-q", "--no-verify", "-m", "Set gate up"]);
        }
        sandbox
    }

    fn under_run(&self, sandbox: &Sandbox) -> Ending {
        hire(sandbox, self.text("worker"), self.verdict());
        let run = ["run", "stub", "1", "--goal", self.text("goal")];
        let ran = sandbox.gate(&[&run[..], &self.options()].concat());
        Ending {
            is_success: ran.code == 0,
            asked_verifier: sandbox.path("~/asked").exists(),
            output: ran.stdout + &ran.stderr,
        }
    }

    fn through_loop(&self, sandbox: &Sandbox) -> Ending {
        let chat = Chat::start(sandbox, self.text("goal"), &self.options());
        let target = sandbox.git(&["ls-files", "*cart*", "*lib.rs"]);
        chat.run(&["add", target.lines().next().unwrap()]).ok();
        chat.run(&["next"]).ok();
        shell(sandbox, self.text("worker"));
        for line in sandbox.git(&["status", "--short", "-uall"]).lines() {
            chat.run(&["add", "--now", &line[3..]]).ok();
        }

        let mut asked_verifier = false;
        let mut output = String::new();
        for step in [&["commit", "-m", "Do it"][..], &["finish"]] {
            let mut ran = chat.run(step);
            if ran.stdout.contains("needs a verifier") {
                asked_verifier = true;
                chat.review(self.verdict());
                ran = chat.run(step);
            }
            output += &(ran.stdout + &ran.stderr);
        }
        Ending {
            is_success: chat.status() == "goal_reached",
            asked_verifier,
            output,
        }
    }
}

fn shell(sandbox: &Sandbox, script: &str) -> Ran {
    run(sandbox.command("sh").args(["-c", script]), "")
}

fn all_end_as_they_say(language: &str) {
    let mut wrong = Vec::new();
    let mut count = 0;
    for (file, inits) in CASES.into_iter().zip([true, false]) {
        for line in file.lines() {
            let case = Case(serde_json::from_str(line).unwrap());
            if !case.text("name").starts_with(language) {
                continue;
            }
            count += 1;
            for drive in [Case::under_run, Case::through_loop] {
                let sandbox = case.project(inits);
                let ending = drive(&case, &sandbox);
                let is_right = match case.text("expect") {
                    "land" => ending.is_success,
                    "review" => !ending.is_success && ending.asked_verifier,
                    _ => !ending.is_success,
                };
                // The added refusals must come from replay or the committed tree, and no accident.
                let has_cause = ["must pass as written", "not on what is committed"]
                    .iter()
                    .any(|words| ending.output.contains(words));
                let needs_cause = !inits && case.text("expect") == "refuse";
                if !is_right || (needs_cause && !has_cause) {
                    wrong.push(format!("{}:\n{}", case.text("name"), ending.output));
                }
                let left: Vec<_> = fs::read_dir(&sandbox.temp).unwrap().flatten().collect();
                let is_copy = |entry: &fs::DirEntry| {
                    entry.file_name().to_string_lossy().starts_with("gate-copy")
                };
                assert!(!left.iter().any(is_copy), "{left:?}");
            }
        }
    }
    assert!(count > 0 && wrong.is_empty(), "{}", wrong.join("\n\n"));
}

#[test]
#[ignore = "needs pytest and ruff"]
fn python_cases_end_as_they_say() {
    all_end_as_they_say("py-");
}

#[test]
#[ignore = "needs node"]
fn javascript_cases_end_as_they_say() {
    all_end_as_they_say("js-");
}

#[test]
#[ignore = "builds Rust projects"]
fn rust_cases_end_as_they_say() {
    all_end_as_they_say("rs-");
}

#[test]
#[ignore = "needs go"]
fn go_cases_end_as_they_say() {
    all_end_as_they_say("go-");
}

#[test]
#[ignore = "needs python3"]
fn a_copy_loads_its_own_code_under_an_editable_install() {
    for venv in [".venv", "../venv"] {
        let mut sandbox = Sandbox::new();
        sandbox.write("pyproject.toml", "");
        sandbox.write(".gitignore", ".venv/\n__pycache__/\nlocal.py\n");
        sandbox.write("src/cart/__init__.py", "price = 190\n");
        sandbox.project_config(
            "[checks.full]\ntest = 'python -c \"import cart; assert cart.price == 180\"'",
        );
        sandbox.commit_all("start");
        let install = format!(
            "python3 -m venv --without-pip {venv} && cd {venv} && echo $PWD/bin:$PATH && \
             cd lib/*/site-packages && echo ~/app/src > __editable__.cart.pth"
        );
        let path = shell(&sandbox, &install).ok().stdout;
        sandbox = sandbox.with_env("PATH", path.trim());

        let chat = Chat::start(&sandbox, "Fix the price", &["--until", "true"]);
        sandbox.write("src/cart/local.py", "price = 180\n");
        let from_ignored = [("src/cart/__init__.py", "from .local import price\n")];
        chat.change(&from_ignored).ok();
        chat.run(&["finish"]).exits(1).says("cart.local");
        chat.change(&[("src/cart/__init__.py", "price = 180\n")])
            .ok();
        chat.run(&["finish"]).ok();
    }
}
