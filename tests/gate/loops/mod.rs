//! `gate loop` and its hooks, against real git.

mod chat;
mod commits;
mod ending;
mod external;
mod git_operations;
mod kills;
mod recovery;
mod risk;
mod scope;

use serde_json::{Value, json};

use crate::sandbox::{Answer, GATE, Ran, Sandbox, merged, run};

/// `lint` passes at the start. `test` fails while any file under `src` says `broken`.
const CHECKS: &str = r#"
[checks.preflight]
lint = "! grep -rn SYNTAX src"
[checks.full]
test = "! grep -rn broken src"
"#;

/// Three broken files, and two of the user's.
fn project_with(config: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.project_config(&format!("{CHECKS}{config}"));
    for file in ["src/a.py", "src/b.py", "src/c.py"] {
        sandbox.write(file, "broken\n");
    }
    sandbox.write("staged.txt", "old\n");
    sandbox.write("unstaged.txt", "old\n");
    sandbox.write(".gitignore", "build/\n");
    sandbox.commit_all("start");
    sandbox
}

fn project() -> Sandbox {
    project_with("")
}

impl Sandbox {
    /// `gate loop`, as the owning session's agent runs it.
    fn step(&self, args: &[&str]) -> Ran {
        self.as_agent(GATE, &[&["loop"], args].concat())
    }

    fn step_in(&self, session: &str, args: &[&str]) -> Ran {
        run(
            self.command(GATE)
                .arg("loop")
                .args(args)
                .env("CLAUDE_CODE_SESSION_ID", session),
            "",
        )
    }

    /// Starts a loop with these options, queues the paths and locks the first.
    fn begin(&self, options: &[&str], paths: &[&str]) {
        self.step(&[&["start", "Mend it"], options].concat()).ok();
        self.step(&[&["add"], paths].concat()).ok();
        self.step(&["next"]).ok();
    }

    fn mend(&self, path: &str) -> Ran {
        self.write(path, "mended\n");
        self.step(&["commit", "-m", "Fix it"])
    }

    fn loop_status(&self) -> Value {
        self.gate(&["loop", "status", "--json"]).ok().json()
    }

    fn commits(&self) -> usize {
        self.git(&["rev-list", "--count", "HEAD"])
            .parse::<usize>()
            .unwrap()
            - 1
    }

    fn last_files(&self) -> String {
        self.git(&["show", "--format=", "--name-only", "--no-renames"])
    }

    pub fn leave_users_work(&self) {
        self.write("staged.txt", "staged\n");
        self.git(&["add", "staged.txt"]);
        self.write("staged.txt", "staged, and edited again\n");
        self.write("unstaged.txt", "unstaged\r\n");
        self.write("untracked.txt", "untracked\n");
    }

    #[track_caller]
    pub fn has_only_users_work(&self) {
        assert_eq!(
            self.git(&["status", "--porcelain"]),
            "MM staged.txt\n M unstaged.txt\n?? untracked.txt"
        );
        assert_eq!(self.git(&["show", ":staged.txt"]), "staged");
        let texts = ["staged.txt", "unstaged.txt", "untracked.txt"].map(|file| self.read(file));
        assert_eq!(
            texts,
            ["staged, and edited again\n", "unstaged\r\n", "untracked\n"]
        );
    }

    fn turn_ends(&self) -> Answer {
        self.hook(&self.event("Stop", json!({})))
    }

    /// What Claude Code reports when a person types the command.
    fn types(&self, words: &str) -> Answer {
        self.hook(&self.event(
            "UserPromptSubmit",
            json!({"prompt": format!("/loopgoal {words}")}),
        ))
        .is_silent();
        self.hook(&self.event(
            "UserPromptExpansion",
            json!({"command_name": "gate:loopgoal", "command_args": words}),
        ))
    }
}

fn in_session(session: &str, payload: Value) -> Value {
    merged(payload, json!({"session_id": session}))
}
