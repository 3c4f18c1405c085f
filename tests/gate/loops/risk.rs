//! The verifier, and a person's approval.

use serde_json::{Value, json};

use super::project_with;
use crate::sandbox::{Answer, GATE, Sandbox, merged, run};

const APPROVE: &str = "It is sound.\nVERDICT: APPROVE";

fn risky(tier: &str) -> Sandbox {
    let sandbox = project_with(&format!("[loop.risk]\n{tier} = ['a.py']\n"));
    sandbox.begin(&[], &["src/a.py", "src/b.py"]);
    sandbox.mend("src/a.py").exits(2).says("gate:verifier");
    sandbox
}

fn verifier(id: &str) -> Value {
    json!({"agent_id": id, "agent_type": "gate:verifier"})
}

impl Sandbox {
    fn agent_starts(&self, agent: Value) {
        self.hook(&self.event("SubagentStart", agent));
    }

    fn agent_stops(&self, agent: Value, message: &str) -> Answer {
        self.hook(&self.event(
            "SubagentStop",
            merged(agent, json!({"last_assistant_message": message})),
        ))
    }

    fn reviews(&self, id: &str, message: &str) {
        self.agent_starts(verifier(id));
        self.agent_stops(verifier(id), message).is_silent();
    }
}

#[test]
fn an_s2_change_lands_only_with_a_verdict_on_that_exact_diff() {
    let sandbox = risky("s2");
    sandbox.turn_ends().is("block", "gate:verifier");
    sandbox
        .step(&["status", "--diff"])
        .ok()
        .says("-broken\n+mended");
    sandbox.reviews("v1", APPROVE);
    sandbox.write("src/a.py", "something else\n");
    sandbox
        .step(&["commit", "-m", "x"])
        .exits(2)
        .says("needs a verifier");
    sandbox.mend("src/a.py").ok();
    assert!(
        sandbox
            .git(&["log", "-1", "--format=%B"])
            .ends_with("Gate-Verifier: v1")
    );
}

#[test]
fn a_verdict_that_gate_cannot_trust_counts_for_nothing() {
    let sandbox = risky("s2");
    // Claude Code shows no message from inside an agent, so the person is told at the next prompt.
    let voided = |answer: Answer, why: &str| {
        answer.is_silent();
        let told = sandbox.hook(&sandbox.event("UserPromptSubmit", json!({"prompt": "Go on"})));
        assert!(told.0["systemMessage"].as_str().unwrap().contains(why));
    };
    voided(
        sandbox.agent_stops(verifier("unseen"), APPROVE),
        "did not see",
    );

    sandbox.agent_starts(verifier("editor"));
    let edit = sandbox.call("Bash", json!({"command": "echo x >> src/a.py"}));
    sandbox
        .hook(&merged(edit, verifier("editor")))
        .is("deny", "may not edit");
    voided(
        sandbox.agent_stops(verifier("editor"), APPROVE),
        "tried to edit",
    );

    sandbox.agent_starts(verifier("sly"));
    sandbox.write("src/a.py", "changed unseen\n");
    voided(
        sandbox.agent_stops(verifier("sly"), APPROVE),
        "diff changed",
    );

    let other = json!({"agent_id": "friend", "agent_type": "general-purpose"});
    sandbox.agent_starts(other.clone());
    sandbox.agent_stops(other, APPROVE);
    sandbox
        .step(&["commit", "-m", "x"])
        .exits(2)
        .says("needs a verifier")
        .says("because the diff changed");
}

#[test]
fn a_rejection_comes_back_as_errors_and_sticks() {
    let sandbox = risky("s2");
    sandbox.reviews("v1", "a.py:1 hard-codes the answer\nVERDICT: REJECT");
    sandbox.reviews("v2", APPROVE);
    sandbox
        .mend("src/a.py")
        .exits(2)
        .says("hard-codes the answer");
    assert_eq!(sandbox.commits(), 0);
}

#[test]
fn an_s3_change_waits_in_a_snapshot_for_a_person_while_the_loop_goes_on() {
    let sandbox = risky("s3");
    sandbox.reviews("v1", APPROVE);
    let parked = sandbox
        .step(&["commit", "-m", "fix: the risky one", "--json"])
        .exits(2)
        .json();
    assert_eq!(sandbox.read("src/a.py"), "broken\n");
    sandbox.step(&["next"]).ok().says("Target: src/b.py");
    sandbox.mend("src/b.py").ok();
    sandbox
        .step(&["finish"])
        .exits(1)
        .says("blocked (it has 1 target parked)");

    sandbox
        .gate(&["approve", parked["parking"]["approval"].as_str().unwrap()])
        .ok();
    sandbox.step(&["resume"]).ok();
    sandbox.step(&["commit"]).ok().says("fix: the risky one");
    assert!(
        sandbox
            .git(&["log", "-1", "--format=%B"])
            .ends_with("Gate-Verifier: v1\nGate-Approved-By: human")
    );
    assert_eq!(
        (
            sandbox.last_files().as_str(),
            sandbox.read("src/a.py").as_str()
        ),
        ("src/a.py", "mended\n")
    );
}

#[test]
fn a_host_that_cannot_show_a_verifier_parks_the_change_until_that_diff_is_approved() {
    let sandbox = project_with("[loop.risk]\ns2 = ['a.py']\n");
    let step = |args: &[&str]| {
        run(
            sandbox
                .command(GATE)
                .arg("loop")
                .args(args)
                .env("CODEX_SESSION_ID", "s"),
            "",
        )
    };
    for args in [&["start", "Mend it"][..], &["add", "src/a.py"], &["next"]] {
        step(args).ok();
    }
    sandbox.write("src/a.py", "mended\n");
    let parked = step(&["commit", "-m", "x", "--json"]).exits(4).json();
    assert_eq!(parked["parking"]["reason"], "blocked_delegation");
    sandbox
        .gate(&["approve", parked["parking"]["approval"].as_str().unwrap()])
        .ok();
    step(&["next"]).ok();
    assert_eq!(sandbox.read("src/a.py"), "mended\n");
    sandbox.write("src/a.py", "mended, and more\n");
    step(&["commit", "-m", "x"])
        .exits(4)
        .says("blocked_delegation");
    step(&["finish"]).exits(4);
}

#[test]
fn words_in_the_goal_do_not_set_the_tier() {
    let sandbox = project_with("");
    sandbox
        .step(&["start", "Deploy the auth migration to production"])
        .ok();
    sandbox.step(&["add", "docs/security.md"]).ok();
    sandbox.step(&["next"]).ok();
    sandbox
        .mend("docs/security.md")
        .ok()
        .says("docs: Fix it (S0");
}
