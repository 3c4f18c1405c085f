//! How a loop starts, is bounded, and ends.

use serde_json::json;

use super::{in_session, project, project_with};
use crate::sandbox::{GATE, Sandbox, eventually, run};

#[test]
fn a_loop_that_nothing_could_verify_is_refused() {
    let sandbox = Sandbox::new();
    sandbox
        .step(&["start", "Mend it"])
        .exits(2)
        .says("nothing could verify");
    sandbox.project_config("[checks.full]\ntest = 'no-such-tool'\n");
    sandbox
        .step(&["start", "Mend it"])
        .exits(2)
        .says("no-such-tool");
    assert_eq!(sandbox.loop_status()["result"], "no_loop");
}

#[test]
fn checks_are_detected_with_no_init_and_fixed_at_the_start() {
    let sandbox = Sandbox::new();
    sandbox.write("go.mod", "module app\n");
    let started = sandbox
        .step(&["start", "--until", "true", "Mend it", "--json"])
        .ok()
        .json();
    assert!(
        started["checks"].to_string().contains("go test"),
        "{started}"
    );
    sandbox.project_config("[checks.full]\ntest = 'true'\n");
    assert_eq!(sandbox.loop_status()["checks"], started["checks"]);
}

#[test]
fn finish_needs_an_empty_queue_every_check_and_the_acceptance_command() {
    let sandbox = project();
    sandbox.begin(
        &["--until", "test -e ../accepted"],
        &["src/a.py", "src/b.py"],
    );
    sandbox
        .step(&["finish"])
        .exits(2)
        .says("src/a.py is still open");
    sandbox.mend("src/a.py").ok();
    sandbox
        .step(&["finish"])
        .exits(2)
        .says("still holds 1 target");
    sandbox.step(&["skip", "--why", "looks fine"]).ok();
    sandbox
        .step(&["finish"])
        .exits(1)
        .says("src/b.py:1")
        .says("gate loop add");
    sandbox.step(&["add", "src"]).ok();
    sandbox.step(&["next"]).ok();
    sandbox.write("src/b.py", "mended\n");
    sandbox.mend("src/c.py").ok();
    sandbox.step(&["finish"]).exits(1);
    sandbox.write("~/accepted", "");
    sandbox
        .step(&["finish"])
        .ok()
        .says("skipped   src/b.py: looks fine");
}

#[test]
fn doing_nothing_is_not_success_and_deleted_tests_are_named() {
    let sandbox = project();
    sandbox.git(&["rm", "-rq", "src"]);
    sandbox.write("tests/test_a.py", "def test_a(): pass\n");
    sandbox.commit_all("green");
    sandbox.step(&["start", "Mend it"]).ok();
    sandbox.step(&["finish"]).exits(1).says("nothing was done");
    sandbox.begin(&[], &["tests"]);
    sandbox.git(&["rm", "-rq", "tests"]);
    sandbox
        .step(&["commit", "-m", "x"])
        .exits(2)
        .says("needs a verifier");
    sandbox.approve_as_verifier();
    sandbox.step(&["commit", "-m", "x"]).ok();
    sandbox
        .finish_loop(&[])
        .ok()
        .says("`test_a` in tests/test_a.py was removed");
}

#[test]
fn a_model_that_says_done_early_is_sent_back_and_one_that_never_progresses_is_let_go() {
    let sandbox = project();
    let log = sandbox.path("~/notified");
    sandbox.user_config(&format!(
        "notify_command = ['sh', '-c', 'echo \"$0\" >> \"$1\"', '{{title}}', {log:?}]"
    ));
    sandbox.begin(&[], &["src/a.py"]);
    for _ in 0..3 {
        sandbox.turn_ends().is("block", "Next: change src/a.py");
    }
    let released = sandbox.turn_ends();
    assert!(
        released.decision() == "allow"
            && released.0["systemMessage"]
                .as_str()
                .unwrap()
                .contains("stalled")
    );
    sandbox.turn_ends().is_silent();
    assert_eq!(
        eventually("a notification", || std::fs::read_to_string(&log)
            .ok()
            .filter(|s| !s.is_empty())),
        "gate loop: stalled\n"
    );
}

#[test]
fn only_the_owner_is_held_and_not_while_it_waits_for_its_agents() {
    let sandbox = project();
    sandbox.begin(&[], &["src/a.py"]);
    let waiting =
        json!({"background_tasks": [{"id": "1", "type": "subagent", "status": "running"}]});
    for _ in 0..4 {
        sandbox
            .hook(&in_session("other", sandbox.event("Stop", json!({}))))
            .is_silent();
        sandbox
            .hook(&in_session("", sandbox.event("Stop", json!({}))))
            .is_silent();
        sandbox
            .hook(&sandbox.event("Stop", waiting.clone()))
            .is_silent();
    }
    sandbox.turn_ends().is("block", "not finished");
    for verb in [
        &["next"][..],
        &["resume"],
        &["rollback"],
        &["start", "Mine"],
        &["block", "--why", "x"],
    ] {
        sandbox
            .step_in("other", verb)
            .exits(2)
            .says("belongs to another session");
    }
    sandbox
        .step_in("other", &["resume", "--session", "session-1"])
        .exits(2);
}

#[test]
fn a_loop_with_no_session_holds_nobody() {
    let sandbox = project();
    sandbox
        .gate(&["loop", "start", "--session", "", "Mend it"])
        .ok();
    sandbox
        .hook(&in_session("", sandbox.event("Stop", json!({}))))
        .is_silent();
    sandbox.turn_ends().is_silent();
}

#[test]
fn an_agent_cannot_raise_dodge_or_lift_a_limit() {
    let sandbox = project_with("[loop]\niterations = 1\ntime = '9h'\n");
    sandbox
        .step(&["start", "--iterations", "2", "Mend it"])
        .exits(2)
        .says("only a person");
    sandbox
        .step(&["start", "--time", "3h", "Mend it"])
        .exits(2)
        .says("above 2h");
    sandbox
        .step(&["start", "--iterations", "0", "Mend it"])
        .exits(2)
        .says("always bounded");
    sandbox.begin(&[], &["src/a.py", "src/b.py"]);
    sandbox.step(&["stop"]).exits(2).says("only a person");
    sandbox
        .mend("src/a.py")
        .ok()
        .says("ended as iteration_limit");
    for verb in [&["next"][..], &["resume"], &["start", "Again"], &["finish"]] {
        sandbox.step(verb).exits(2);
        sandbox.step_in("other", verb).exits(2);
    }
    assert_eq!(sandbox.turn_ends().decision(), "allow");
    sandbox.gate(&["loop", "resume"]).ok();
    sandbox.turn_ends().is("block", "gate loop next");
    sandbox.step(&["next"]).ok().says("Target: src/b.py");
}

#[test]
fn blocking_and_starting_afresh_buys_no_more_iterations() {
    let sandbox = project_with("[loop]\niterations = 3\n");
    sandbox.begin(&[], &["src/a.py"]);
    sandbox
        .step(&["block", "--why", "no spec"])
        .exits(1)
        .says("blocked (no spec)")
        .says("goal is not reached");
    sandbox
        .step(&["start", "Again"])
        .ok()
        .says("Limits: 2 iterations");
    sandbox.step(&["block", "--why", "no spec"]).exits(1);
    sandbox
        .step(&["start", "And again"])
        .ok()
        .says("Limits: 2 iterations");

    sandbox.types("--iterations 1 Mend it");
    sandbox.begin(&[], &["src/a.py"]);
    sandbox.step(&["block", "--why", "no spec"]).exits(1);
    sandbox
        .step(&["start", "Again"])
        .exits(2)
        .says("used up the limits");
}

#[test]
fn resuming_renews_only_a_limit_that_stands_in_the_way_and_stopping_keeps_the_outcome() {
    let sandbox = project();
    sandbox.begin(&["--iterations", "1"], &["src/a.py", "src/b.py"]);
    sandbox.gate(&["loop", "resume"]).ok();
    sandbox
        .mend("src/a.py")
        .ok()
        .says("ended as iteration_limit");
    sandbox.gate(&["loop", "stop"]).ok().says("iteration_limit");
    sandbox
        .step(&["start", "Again"])
        .exits(2)
        .says("`gate loop start GOAL` in a terminal");
    sandbox.step_in("other", &["start", "Mine"]).ok();
}

#[test]
fn the_report_follows_each_loop_to_its_outcome() {
    let sandbox = project();
    let reported = |key: &str| {
        let report = sandbox.gate(&["report", "--json"]).ok().json();
        report["loops"]
            .as_array()
            .unwrap()
            .iter()
            .map(|run| run[key].clone())
            .collect::<Vec<_>>()
    };
    sandbox.begin(&[], &["src/a.py"]);
    sandbox.mend("src/a.py").ok();
    sandbox.step(&["block", "--why", "no spec"]).exits(1);
    assert_eq!(
        reported("commits"),
        [json!([sandbox.git(&["rev-parse", "HEAD"])])]
    );
    assert_eq!(reported("outcome"), ["blocked"]);
    sandbox.step(&["resume"]).ok();
    assert_eq!(reported("outcome"), [json!(null)]);
    sandbox.types("Something else");
    sandbox.step(&["start"]).ok();
    assert!(reported("outcome").contains(&json!("stopped")));
}

#[test]
fn the_start_shows_what_fails_and_what_cannot_run() {
    let sandbox = project_with("types = 'no-such-tool'\n");
    sandbox
        .step(&["start", "Mend it"])
        .ok()
        .says("src/a.py:1")
        .says("types cannot run here");
}

#[test]
fn a_check_that_has_passed_at_finish_blocks_from_then_on() {
    let sandbox = project_with("ready = 'test -e ../ready'\n");
    sandbox.step(&["start", "Mend it"]).ok();
    sandbox.write("~/ready", "");
    sandbox.step(&["finish"]).exits(1);
    std::fs::remove_file(sandbox.path("~/ready")).unwrap();
    sandbox.step(&["add", "src/a.py"]).ok();
    sandbox.step(&["next"]).ok();
    sandbox.mend("src/a.py").exits(1);
}

#[test]
fn a_session_may_wait_for_a_slow_command_of_the_loops() {
    let sandbox = project();
    sandbox.begin(&[], &["src/a.py"]);
    let turn = std::fs::File::open(sandbox.path(".git/gate/loop-turn.lock")).unwrap();
    turn.lock().unwrap();
    (0..4).for_each(|_| sandbox.turn_ends().is_silent());
    turn.unlock().unwrap();
    sandbox.turn_ends().is("block", "not finished");
}

#[test]
fn the_time_limit_lets_the_session_go() {
    let sandbox = project();
    sandbox.step(&["start", "--time", "1ms", "Mend it"]).ok();
    assert_eq!(sandbox.turn_ends().decision(), "allow");
    assert_eq!(sandbox.loop_status()["status"], "time_limit");
}

#[test]
fn a_person_stops_the_loop_and_the_work_in_hand_stays() {
    let sandbox = project();
    sandbox.begin(&[], &["src/a.py"]);
    sandbox.write("src/a.py", "half\n");
    sandbox.gate(&["loop", "stop"]).ok().says("stopped");
    assert_eq!(
        (
            sandbox.turn_ends().decision(),
            sandbox.read("src/a.py").as_str()
        ),
        ("allow", "half\n")
    );
    sandbox.step(&["resume"]).exits(2);
    sandbox.step(&["start", "Again"]).exits(2);
    sandbox
        .gate(&["loop", "log"])
        .ok()
        .says("locked src/a.py")
        .says("ended as stopped");
}

#[test]
fn notes_outlive_the_loop_and_the_context_keeps_to_its_budget() {
    let sandbox = project();
    for number in 0..4 {
        sandbox
            .step(&["note", &format!("{number}{}", "n".repeat(900))])
            .ok();
    }
    run(
        sandbox
            .command(GATE)
            .args(["loop", "start", "--goal-file", "-"]),
        "é".repeat(20_000),
    )
    .ok();
    sandbox.step(&["add", "src/a.py"]).ok();
    let context = sandbox.step(&["next"]).ok().says("3nnn").stdout;
    assert!(
        context.len() < 6000 && !context.contains("0nnn"),
        "{}",
        context.len()
    );
}
