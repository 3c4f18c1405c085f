//! Without `--until`, the verifier judges the whole diff against the goal.

use serde_json::json;

use super::{APPROVE, Chat, REJECT, hire, project};
use crate::sandbox::{GATE, run};

#[test]
fn a_rejection_goes_back_to_the_agent_and_sticks_to_that_diff() {
    let sandbox = project("180");
    let chat = Chat::start(&sandbox, "Add a greeting", &[]);
    chat.change(&[("hello", "TODO\n")]).ok();
    chat.change(&[("bye", "bye\n")]).ok();
    chat.run(&["finish"])
        .exits(2)
        .says("the whole diff needs a verifier");
    sandbox
        .hook(&sandbox.event("Stop", json!({})))
        .is("block", "gate:verifier");
    chat.review(REJECT).says("+TODO").says("+bye");
    for _ in 0..2 {
        chat.run(&["finish"])
            .exits(1)
            .says("It is a stub")
            .says("gate loop add");
    }
    chat.change(&[("hello", "hello\n")]).ok();
    chat.run(&["finish"]).exits(2);
    chat.review(APPROVE).says("+hello");
    chat.run(&["finish"])
        .ok()
        .says("the verifier approves the whole diff");
}

#[test]
fn with_no_verdict_the_commits_stay_and_the_loop_is_unverified() {
    let sandbox = project("180");
    let chat = Chat::start(&sandbox, "Add a greeting", &[]);
    chat.change(&[("hello", "TODO\n")]).ok();
    for _ in 0..3 {
        chat.run(&["finish"]).exits(2);
    }
    chat.run(&["finish"])
        .exits(1)
        .says("unverified (the checks pass, but nothing has confirmed the goal");
    assert_eq!(sandbox.git(&["show", "HEAD:hello"]), "TODO");

    chat.run(&["resume"]).ok();
    chat.run(&["finish"]).exits(2);
    chat.review("Which language?\nVERDICT: ESCALATE");
    chat.run(&["finish"])
        .exits(1)
        .says("leaves it to a person: Which language?");
}

#[test]
fn an_acceptance_command_that_the_agent_chose_measures_nothing() {
    let sandbox = project("180");
    let typed = json!({"command_name": "gate:loopgoal", "command_args": "Add a greeting"});
    sandbox.hook(&sandbox.event("UserPromptExpansion", typed));
    let chat = Chat(&sandbox);
    chat.run(&["start", "--until", "true"]).ok();
    chat.change(&[("hello", "TODO\n")]).ok();
    chat.run(&["finish"]).exits(2).says("needs a verifier");
}

#[test]
fn where_no_subagent_can_be_seen_finish_runs_the_hosts_verifier() {
    for (verifier, status, words) in [
        ("echo VERDICT: APPROVE", "goal_reached", "approves"),
        ("echo A stub.; echo VERDICT: REJECT", "running", "A stub."),
        ("echo Hmm", "unverified", "not a verdict"),
        ("exit 3", "unverified", "codex did not finish"),
        (
            "echo x > hello; echo VERDICT: APPROVE",
            "unverified",
            "files changed",
        ),
    ] {
        let sandbox = project("180");
        let script = sandbox.script("~/verifier", &format!("cat > ~/asked\n{verifier}"));
        sandbox.user_config(&format!(
            "[agents.codex]\ncommand = ['{}']\n",
            script.display()
        ));
        let step = |args: &[&str]| {
            let mut command = sandbox.command(GATE);
            run(
                command.arg("loop").args(args).env("CODEX_SESSION_ID", "s"),
                "",
            )
        };
        for args in [
            &["start", "Add a greeting"][..],
            &["add", "hello"],
            &["next"],
        ] {
            step(args).ok();
        }
        sandbox.write("hello", "hello\n");
        step(&["commit", "-m", "Greet"]).ok();
        step(&["finish"]).says(words);
        assert_eq!(step(&["status", "--json"]).json()["status"], status);
        let asked = sandbox.read("~/asked");
        assert!(
            asked.contains("Add a greeting") && asked.contains("+hello"),
            "{asked}"
        );
    }
}

#[test]
fn a_run_with_no_verdict_is_unverified_and_running_it_again_asks_again() {
    let sandbox = project("180");
    hire(&sandbox, "echo hello > hello", "No idea");
    let run = ["run", "stub", "--goal", "Add a greeting"];
    sandbox.gate(&run).exits(1).says("unverified");
    assert_eq!(sandbox.git(&["show", "HEAD:hello"]), "hello");
    hire(&sandbox, "", APPROVE);
    sandbox.gate(&run).ok().says("goal_reached");
}

#[test]
fn the_next_worker_hears_why_the_verifier_rejected_the_goal() {
    let sandbox = project("180");
    hire(&sandbox, "echo TODO > hello", REJECT);
    sandbox
        .gate(&["run", "stub", "2", "--goal", "Add a greeting"])
        .exits(1);
    assert!(sandbox.read("~/prompt").contains("It is a stub."));
    assert_eq!(sandbox.read("~/asked").matches("## Diff").count(), 1);
}
