//! `/loopgoal`, as the hosts report it.

use serde_json::json;

use super::{in_session, project};
use crate::sandbox::{GATE, run};

const AWKWARD: &str = "Don't \"quote\" $(touch pwned) `id`\n  and --keep\\ it; \x1b[2J";

#[test]
fn the_goal_is_kept_verbatim_whatever_the_agent_retells() {
    let sandbox = project();
    let told = sandbox.types(&format!("--iterations 30 {AWKWARD}")).0;
    assert!(
        told["hookSpecificOutput"]["additionalContext"]
            .as_str()
            .unwrap()
            .contains("`gate loop start`")
    );
    assert!(
        !sandbox
            .step(&["start", "something easier"])
            .ok()
            .stdout
            .contains('\x1b')
    );
    let status = sandbox.loop_status();
    assert_eq!(
        (&status["goal"], &status["limits"]["iterations"]),
        (&json!(AWKWARD), &json!(30))
    );
    assert!(!sandbox.path("pwned").exists());
}

#[test]
fn codex_gives_the_goal_in_its_prompt_and_other_hosts_in_a_file() {
    let sandbox = project();
    sandbox.hook_in(
        "codex",
        &sandbox.event(
            "UserPromptSubmit",
            json!({"prompt": format!("$loopgoal {AWKWARD}")}),
        ),
    );
    run(
        sandbox
            .command(GATE)
            .args(["loop", "start"])
            .env("CODEX_SESSION_ID", "session-1"),
        "",
    )
    .ok();
    assert_eq!(sandbox.loop_status()["goal"], AWKWARD);

    sandbox.gate(&["loop", "stop"]).ok();
    let file = sandbox.write(
        "~/goal",
        format!("\u{feff}{}\r\n", AWKWARD.replace('\n', "\r\n")),
    );
    sandbox
        .gate(&["loop", "start", "--goal-file", file.to_str().unwrap()])
        .ok();
    assert_eq!(sandbox.loop_status()["goal"], AWKWARD);
}

#[test]
fn status_stop_and_mistakes_are_answered_without_the_model() {
    let sandbox = project();
    sandbox.types("status").is("block", "no loop");
    sandbox
        .types("--iteration 3 fix")
        .is("block", "--iteration is not one of");
    sandbox.begin(&[], &["src/a.py"]);
    sandbox.types("status").is("block", "active    src/a.py");
    sandbox.types("stop").is("block", "stopped");
    assert_eq!(sandbox.loop_status()["status"], "stopped");
}

#[test]
fn a_scheduled_prompt_restarts_nothing_and_adopts_nothing() {
    let sandbox = project();
    let scheduled =
        |prompt: &str| sandbox.hook(&sandbox.event("UserPromptSubmit", json!({"prompt": prompt})));
    scheduled("/loopgoal --adopt src Mend it");
    sandbox.step(&["start"]).exits(2).says("only a person");
    scheduled("/loopgoal --iterations 1 Mend it");
    sandbox.begin(&[], &["src/a.py", "src/b.py"]);
    scheduled("/loopgoal stop");
    sandbox.mend("src/a.py").ok().says("iteration_limit");
    for (prompt, verb) in [("/loopgoal", "resume"), ("/loopgoal Again", "start")] {
        scheduled(prompt);
        sandbox.step(&[verb]).exits(2).says("only a person");
    }

    sandbox.types("");
    sandbox.step(&["resume", "--iterations", "9"]).exits(2);
    sandbox.step(&["resume"]).ok();
    sandbox.step(&["next"]).ok();
    sandbox.step(&["rollback"]).ok().says("iteration_limit");
    sandbox.step(&["resume"]).exits(2);
}

#[test]
fn typing_the_command_moves_the_loop_to_that_session() {
    let sandbox = project();
    sandbox.begin(&[], &["src/a.py"]);
    let typed = sandbox.event(
        "UserPromptExpansion",
        json!({"command_name": "loopgoal", "command_args": ""}),
    );
    sandbox.hook(&in_session("other", typed));
    sandbox.step_in("other", &["resume"]).ok();
    sandbox.step(&["next"]).exits(2).says("another session");
}

#[test]
fn an_acceptance_command_of_the_agents_own_does_not_make_idleness_a_success() {
    let sandbox = crate::sandbox::Sandbox::new();
    sandbox.types("Mend it");
    sandbox.step(&["start", "--until", "true"]).ok();
    sandbox.step(&["finish"]).exits(1).says("nothing was done");
    sandbox.types("--until true Mend it");
    sandbox.step(&["start"]).ok();
    sandbox.step(&["finish"]).ok();
}

#[test]
fn a_new_goal_does_not_end_another_sessions_loop() {
    let sandbox = project();
    sandbox.begin(&[], &["src/a.py"]);
    let typed = sandbox.event(
        "UserPromptExpansion",
        json!({"command_name": "loopgoal", "command_args": "Mine"}),
    );
    sandbox.hook(&in_session("other", typed));
    sandbox
        .step_in("other", &["start"])
        .exits(2)
        .says("`/loopgoal stop` ends it")
        .says("Next: tell the user");
}
