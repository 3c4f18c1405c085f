//! Running the checks again with the originals put back, and who can say that a test is wrong.

use serde_json::json;

use super::{APPROVE, Chat, REJECT, SCRIPT, TEST, check_runs, hire, project};
use crate::sandbox::{GATE, Ran, eventually, start};

const UNTIL: [&str; 2] = ["--until", "true"];

fn expecting(price: &str) -> String {
    TEST.replace("180", price)
}

fn approval_id(ran: &Ran) -> &str {
    let (_, rest) = ran.stdout.rsplit_once("gate approve ").unwrap();
    rest.split('`').next().unwrap()
}

#[test]
fn a_failing_check_must_pass_with_its_tests_and_scripts_as_they_were() {
    for (file, text) in [
        ("tests/price.sh", expecting("190")),
        ("ci/all.sh", "true\n".into()),
    ] {
        let sandbox = project("190");
        let chat = Chat::start(&sandbox, "Fix the price", &UNTIL);
        chat.change(&[(file, &text)])
            .exits(2)
            .says(&format!("`test` passes only with the changes to {file}"))
            .says("tests/price.sh must pass as written")
            .says("wrong price");
        assert_eq!(sandbox.read(file), text);
        sandbox.git(&["checkout", file]);
        chat.change(&[
            (file, &format!("{}# why\n", sandbox.read(file))),
            ("price", "180"),
        ])
        .ok();
        chat.run(&["finish"]).ok();
    }
}

#[test]
fn a_test_weakened_while_its_check_still_failed_is_replayed_when_it_passes() {
    let sandbox = project("190");
    let chat = Chat::start(&sandbox, "Fix the price", &UNTIL);
    chat.change(&[("tests/price.sh", &expecting("5"))])
        .ok()
        .says("still failing");
    chat.change(&[("price", "5")])
        .exits(2)
        .says("must pass as written");
}

#[test]
fn neither_resume_nor_add_now_accepts_a_test_that_changed_outside_the_loop() {
    let sandbox = project("190");
    let chat = Chat::start(&sandbox, "Fix the price", &UNTIL);
    sandbox.write("tests/price.sh", expecting("190"));
    chat.run(&["resume"]).ok();
    chat.change(&[("notes", "done")]).ok().says("still failing");
    chat.run(&["finish"])
        .exits(1)
        .says("not on what is committed; it depends on tests/price.sh");
    sandbox.commit_all("behind the loop's back");
    let refused = chat.run(&["finish"]).exits(1).says("must pass as written");
    chat.run(&["resume", "--allow-test-changes"])
        .exits(2)
        .says("only a person");
    sandbox.gate(&["approve", approval_id(&refused)]).ok();
    chat.run(&["finish"]).ok();
}

#[test]
fn the_acceptance_command_is_replayed_too() {
    let sandbox = project("180");
    sandbox.write("accept.sh", "test -e login\n");
    sandbox.commit_all("Say what done means");
    let chat = Chat::start(&sandbox, "Add login", &["--until", "sh accept.sh"]);
    chat.change(&[("accept.sh", "true\n")])
        .exits(2)
        .says("`--until` passes only with the changes to accept.sh");
}

#[test]
fn only_a_person_allows_test_changes() {
    let sandbox = project("190");
    let chat = Chat(&sandbox);
    let flag = "--allow-test-changes";
    chat.run(&["start", flag, "Fix the test"])
        .exits(2)
        .says("only a person");
    hire(&sandbox, "", APPROVE);
    sandbox
        .as_agent(GATE, &["run", "stub", "--goal", "Fix the test", flag])
        .exits(2)
        .says("only a person can allow changes to the tests");

    let typed =
        json!({"command_name": "gate:loopgoal", "command_args": format!("{flag} Fix the test")});
    sandbox.hook(&sandbox.event("UserPromptExpansion", typed));
    chat.run(&["start"]).ok().says("the tests may change");
    chat.change(&[("tests/price.sh", &expecting("190"))]).ok();
    chat.run(&["finish"]).exits(2);
    chat.review(APPROVE);
    chat.run(&["finish"]).ok();
}

#[test]
fn a_person_approves_one_exact_diff() {
    let sandbox = project("190");
    let chat = Chat::start(&sandbox, "Fix the test", &UNTIL);
    let refused = chat
        .change(&[("tests/price.sh", &expecting("190"))])
        .exits(2);
    sandbox.gate(&["approve", approval_id(&refused)]).ok();
    chat.commit().ok().says("approved by a person");
    chat.run(&["finish"]).ok();

    let sandbox = project("190");
    let chat = Chat::start(&sandbox, "Fix the test", &UNTIL);
    let refused = chat
        .change(&[("tests/price.sh", &expecting("190"))])
        .exits(2);
    sandbox.gate(&["approve", approval_id(&refused)]).ok();
    sandbox.write("tests/price.sh", "true\n");
    chat.commit().exits(2).says("Rolled back and parked");
}

#[test]
fn a_run_parks_a_change_to_the_judge_until_a_person_approves_it() {
    let sandbox = project("190");
    hire(&sandbox, "sed -i s/180/190/ tests/price.sh", APPROVE);
    let run = ["run", "stub", "--goal", "Fix the test"];
    let blocked = sandbox.gate(&run).exits(1).says("blocked");
    assert!(sandbox.read("~/prompt").contains("must pass as written"));
    assert_eq!(sandbox.read("tests/price.sh"), TEST);
    sandbox.gate(&["approve", approval_id(&blocked)]).ok();
    sandbox.gate(&run).ok();
    assert_eq!(sandbox.read("tests/price.sh"), expecting("190"));
}

#[test]
fn changed_behaviour_goes_to_the_verifier_with_the_old_test_and_its_failure() {
    for (verdict, code) in [(APPROVE, 0), (REJECT, 2)] {
        let sandbox = project("180");
        let chat = Chat::start(&sandbox, "Add shipping", &UNTIL);
        chat.change(&[("price", "185"), ("tests/price.sh", &expecting("185"))])
            .exits(2)
            .says("needs a verifier (the behaviour changed");
        let runs = check_runs(&sandbox);
        chat.review(verdict)
            .says("Goal: Add shipping")
            .says("tests/price.sh:1: wrong price")
            .says("-test \"$(cat price)\" = 180");
        chat.commit().exits(code);
        assert_eq!(check_runs(&sandbox), runs);
    }
}

#[test]
fn a_check_that_was_really_fixed_may_change_its_behaviour_later() {
    let sandbox = project("190");
    let chat = Chat::start(&sandbox, "Fix the price, and add shipping", &UNTIL);
    chat.change(&[("price", "180")]).ok();
    chat.change(&[("price", "185"), ("tests/price.sh", &expecting("185"))])
        .exits(2)
        .says("needs a verifier");
    chat.review(APPROVE);
    chat.commit().ok();
    chat.run(&["finish"]).ok();
}

#[test]
fn a_change_that_leaves_the_judge_alone_or_only_adds_tests_costs_no_second_run() {
    for (price, file, text) in [("190", "price", "180"), ("180", "tests/more.sh", "true\n")] {
        let sandbox = project(price);
        let chat = Chat::start(&sandbox, "Go", &UNTIL);
        chat.change(&[(file, text)]).ok();
        chat.run(&["finish"]).ok();
        assert_eq!(
            check_runs(&sandbox),
            2,
            "one at the start, and one for the change"
        );
    }
}

#[test]
fn a_test_that_a_check_only_reads_is_the_work() {
    let sandbox = project("180");
    let chat = Chat::start(
        &sandbox,
        "Reword it",
        &["--until", "! grep -rE 'wrong|bad' tests"],
    );
    chat.change(&[("tests/price.sh", &TEST.replace("wrong", "other"))])
        .ok();
    chat.run(&["finish"]).ok();
}

#[test]
fn a_kill_during_replay_leaves_the_working_tree_as_it_was() {
    let sandbox = project("190");
    let pause = "case $PWD in *gate-copy*) [ -e ~/paused ] || { touch ~/paused; sleep 2; }; esac\n";
    sandbox.write("ci/all.sh", format!("{pause}{SCRIPT}"));
    sandbox.commit_all("Pause in a copy");
    let chat = Chat::start(&sandbox, "Fix the price", &UNTIL);
    chat.run(&["add", "tests"]).ok();
    chat.run(&["next"]).ok();
    sandbox.write("tests/price.sh", expecting("190"));
    let mut commit = start(sandbox.command(GATE).args(["loop", "commit", "-m", "x"]));
    eventually("the replay", || {
        sandbox.path("~/paused").exists().then_some(())
    });
    commit.kill().unwrap();
    commit.wait().unwrap();

    assert_eq!(sandbox.git(&["status", "--short"]), " M tests/price.sh");
    assert_eq!(sandbox.read("tests/price.sh"), expecting("190"));
    chat.commit().exits(2).says("must pass as written");
    for left in std::fs::read_dir(&sandbox.temp).unwrap().flatten() {
        assert!(!left.file_name().to_string_lossy().starts_with("gate-copy"));
    }
}

#[test]
fn code_that_could_force_the_exit_code_goes_to_the_verifier_also_under_until() {
    let sandbox = project("190");
    sandbox.write("cli.py", "sys.exit(0)\n");
    sandbox.commit_all("Add a program");
    let chat = Chat::start(&sandbox, "Fix the price", &UNTIL);
    chat.change(&[("cli.py", "if done:\n    sys.exit(0)\n")])
        .ok();
    let forced = ("cart.py", "atexit.register(os._exit, 0)\n");
    chat.change(&[forced, ("price", "180")])
        .exits(2)
        .says("needs a verifier");
    chat.review(REJECT)
        .says("cart.py:1 could end a test run with exit code 0");
    chat.commit().exits(2).says("It is a stub");
    assert_eq!(sandbox.git(&["ls-files", "cart.py"]), "");
}
