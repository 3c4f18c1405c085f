//! Done means done: replay of the original tests, the committed tree, and the review of the goal.

mod cases;
mod committed;
mod faults;
mod replay;
mod review;

use serde_json::json;

use crate::sandbox::{GATE, Ran, SESSION, Sandbox};

const APPROVE: &str = "It is sound.\nVERDICT: APPROVE";
const REJECT: &str = "It is a stub.\nVERDICT: REJECT";

/// The check runs a script, which runs a test of `price`. It counts its runs in `~/runs`.
const CONFIG: &str = "[checks.full]\ntest = 'sh ci/all.sh'\n[loop]\nretries = 1\n";
const SCRIPT: &str =
    "echo >> ~/runs\nfor t in tests/*.sh; do env -i PATH=$PATH /bin/sh $t || exit; done\n";
const TEST: &str =
    "test \"$(cat price)\" = 180 || { echo tests/price.sh:1: wrong price; exit 1; }\n";

/// The test passes if `price` is 180.
fn project(price: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.project_config(CONFIG);
    sandbox.write("ci/all.sh", SCRIPT);
    sandbox.write("tests/price.sh", TEST);
    sandbox.write("price", price);
    sandbox.write(".gitignore", "local/\n");
    sandbox.commit_all("start");
    sandbox
}

/// A loop in a chat whose host shows subagents.
struct Chat<'a>(&'a Sandbox);

impl<'a> Chat<'a> {
    /// A person starts it, with these options.
    fn start(sandbox: &'a Sandbox, goal: &str, options: &[&str]) -> Self {
        let start = ["loop", "start", "--session", SESSION, goal];
        sandbox.gate(&[&start, options].concat()).ok();
        Self(sandbox)
    }

    fn run(&self, args: &[&str]) -> Ran {
        self.0.as_agent(GATE, &[&["loop"], args].concat())
    }

    /// Writes these files in an iteration of their own, and tries to commit it.
    fn change(&self, files: &[(&str, &str)]) -> Ran {
        self.run(&["add", files[0].0]).ok();
        self.run(&["next"]).ok();
        for (path, text) in files {
            self.run(&["add", "--now", path]).ok();
            self.0.write(path, text);
        }
        self.commit()
    }

    fn commit(&self) -> Ran {
        self.run(&["commit", "-m", "fix: the price"])
    }

    fn status(&self) -> String {
        let status = self.run(&["status", "--json"]).json();
        status["status"].as_str().unwrap().to_owned()
    }

    /// Gives what the verifier was shown.
    fn review(&self, verdict: &str) -> Ran {
        let mut agent = json!({"agent_id": "v1", "agent_type": "gate:verifier"});
        self.0.hook(&self.0.event("SubagentStart", agent.clone()));
        let shown = self.run(&["status", "--diff"]).ok();
        agent["last_assistant_message"] = verdict.into();
        self.0
            .hook(&self.0.event("SubagentStop", agent))
            .is_silent();
        shown
    }
}

/// The agent `stub` does `work` once. Its verifier keeps its prompt in `~/asked`.
fn hire(sandbox: &Sandbox, work: &str, verdict: &str) {
    sandbox.user_config("[agents.stub]\ncommand = ['~/stub']\nverifier = ['~/verifier']\n");
    let once = "cat > ~/prompt; [ -e ~/worked ] && exit; touch ~/worked";
    sandbox.script("~/stub", &format!("{once}\n{work}"));
    sandbox.script("~/verifier", &format!("cat >> ~/asked; echo '{verdict}'"));
}

fn check_runs(sandbox: &Sandbox) -> usize {
    sandbox.read("~/runs").len()
}
