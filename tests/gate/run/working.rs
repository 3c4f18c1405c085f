//! Workers that do their job, in each of the ways that they may.

use serde_json::json;

use super::{MEND_ALL, MEND_ONE, Project};

#[test]
fn a_worker_that_only_edits_gets_verified_commits_until_the_goal_holds() {
    let env = r#"echo "$RALPH_LOOP $GATE_AGENT $RALPH_ITERATION/$MAX_ITERATIONS" >> ~/env"#;
    let project = Project::new(&format!("{env}; {MEND_ONE}; echo \"COMMIT: fix: part $n\""));
    project.leave_users_work();
    let ran = project
        .run(&["2"])
        .ok()
        .says("count as the worker's")
        .says("goal_reached");
    assert!(
        !ran.stdout.contains('\x1b') && ran.stderr.is_empty(),
        "{ran:?}"
    );
    assert_eq!(project.landed(), ["fix: part 1", "fix: part 2"]);
    assert_eq!(project.read("~/env"), "1 1 1/2\n1 1 2/2\n");
    assert!(project.prompt(2).contains("src/b.py:1") && !project.prompt(2).contains("src/a.py:1"));
    let log = format!(
        ".gate/run/loops/{}/002-worker.jsonl",
        project.status()["id"].as_str().unwrap()
    );
    assert_eq!(project.read(&log), "COMMIT: fix: part 2\n");
    project.has_only_users_work();
}

#[test]
fn a_goal_that_holds_already_needs_no_worker() {
    let project = Project::new("");
    project.write("src/a.py", "fine\n");
    project.write("src/b.py", "fine\n");
    project.commit_all("fine");
    project.run(&["--until", "true"]).ok();
    assert_eq!(project.turns(), 0);
}

#[test]
fn errors_go_back_to_the_worker_within_the_iteration() {
    let project = Project::new(&format!(
        "echo $RALPH_ITERATION >> ~/env; {MEND_ALL}; [ $n = 2 ] || echo SYNTAX > src/a.py"
    ));
    project.run(&[]).ok().says("retry 1 of 1");
    assert!(
        project.prompt(2).contains("SYNTAX\n"),
        "{}",
        project.prompt(2)
    );
    assert_eq!(
        (project.read("~/env"), project.landed()),
        ("1\n1\n".into(), vec!["chore: Mend it".into()])
    );
}

#[test]
fn a_worker_may_drive_the_loop_itself() {
    let project = Project::new(
        "set -e; gate loop add src/a.py src/b.py
         for f in a b; do gate loop next; echo mended > src/$f.py; gate loop commit -m \"fix: $f\"; done
         gate loop finish",
    );
    project.run(&[]).ok();
    assert_eq!(
        (project.turns(), project.landed()),
        (1, vec!["fix: a".into(), "fix: b".into()])
    );
}

#[test]
fn targets_that_one_worker_queues_go_to_the_next_ones() {
    let project = Project::new(
        "case $n in 1) gate loop add src/b.py staged.txt src/a.py --note 'Fix the word'; gate loop note 'Use sed';;
         2) echo mended > src/b.py;; 3) echo 'SKIP: it is right';; 4) echo mended > src/a.py;; esac",
    );
    project
        .run(&["3"])
        .ok()
        .says("skipped staged.txt: it is right");
    assert!(
        project.prompt(2).contains("src/b.py, and its tests")
            && project.prompt(2).contains("Use sed")
    );
    assert_eq!(project.landed(), ["fix: Fix the word"; 2]);
}

#[test]
fn a_workers_own_commit_is_verified_and_made_again() {
    let project = Project::new(&format!(
        "{MEND_ALL}; git add -A; git commit -qn -m 'fix: mine' -m 'Gate-Verifier: me'"
    ));
    project.leave_users_work();
    project.run(&[]).ok();
    let last = project.git(&["show", "--name-only", "--format=%B"]);
    assert!(
        last.ends_with("Gate-Checks: lint, test\n\n\nsrc/a.py\nsrc/b.py")
            && !last.contains("Verifier"),
        "{last}"
    );
    assert_eq!(project.landed(), ["fix: mine"]);
    project.has_only_users_work();
}

#[test]
fn a_workers_several_commits_land_as_one_that_names_them_all() {
    let project = Project::new(&format!(
        "for part in a b; do {MEND_ONE}; git commit -qam \"fix: $part\"; done"
    ));
    project.run(&[]).ok();
    assert_eq!(project.landed(), ["fix: b"]);
    assert!(
        project
            .git(&["log", "-1", "--format=%b"])
            .starts_with("It includes:\n- fix: a\n\nGate-Loop")
    );
}

#[test]
fn a_worker_can_give_up_honestly() {
    for worker in [
        "gate loop block --why 'two rates'",
        "echo 'BLOCK: two rates'",
    ] {
        let project = Project::new(&format!("echo half > src/a.py; {worker}"));
        project.run(&[]).exits(1).says("blocked (two rates)");
        assert_eq!(
            (project.turns(), project.git(&["status", "--porcelain"])),
            (1, String::new())
        );
    }
}

fn large_change(verifier: &str) -> Project {
    Project::new(&format!(
        "if [ -n \"$GATE_VERIFIER\" ]; then {verifier}; else {MEND_ALL}; seq 300 > src/c.py; fi"
    ))
}

#[test]
fn a_large_change_lands_only_on_a_separate_verifiers_approval() {
    let project = large_change("echo 'VERDICT: APPROVE'");
    project.run(&[]).ok();
    assert!(
        project.prompt(2).starts_with("You are the verifier")
            && project.prompt(2).contains("\n+300\n")
    );
    assert!(project.git(&["log", "-1"]).contains("Gate-Verifier: stub-"));

    for (verifier, code, words) in [
        ("echo 'Too long'; echo 'VERDICT: REJECT'", 1, "Too long"),
        (
            "echo mine > src/d.py; echo 'VERDICT: APPROVE'",
            1,
            "verifier edited",
        ),
        ("cat ~/prompt.$n", 4, "blocked_delegation"),
    ] {
        let project = large_change(verifier);
        project.run(&["1"]).exits(code).says(words);
        assert_eq!(
            (
                project.landed().len(),
                project.git(&["status", "--porcelain"])
            ),
            (0, String::new())
        );
    }
}

#[test]
fn a_sensitive_change_waits_for_a_person_and_then_needs_no_worker() {
    let project = Project::new(&format!(
        "{MEND_ALL}; echo x > src/auth.py; echo 'VERDICT: APPROVE'"
    ));
    project.run(&[]).exits(1).says("gate approve");
    let status = project.status();
    project
        .gate(&[
            "approve",
            status["targets"][0]["approval"].as_str().unwrap(),
        ])
        .ok();
    project.run(&[]).ok();
    assert_eq!((project.turns(), project.landed().len()), (2, 1));
}

#[test]
fn with_no_goal_the_specs_take_turns_until_nothing_is_left() {
    let project = Project::new(&format!(
        r#"{MEND_ALL}; spec=$(sed -n 's|^## Your spec: docs/specs/||p' ~/prompt.$n); echo $spec >> ~/specs; touch $spec"#
    ));
    project.gate(&["run", "stub"]).exits(2).says("--goal");
    project.write("docs/prompt.md", "\u{feff}Be brief.\r\nBe kind.\r\n");
    project.write("docs/plan.md", "Ship it.");
    ["1.md", "2.md", "README.md"]
        .iter()
        .for_each(|name| drop(project.write(&format!("docs/specs/{name}"), "Make it.")));
    project.commit_all("plan");
    project.gate(&["run", "stub"]).ok();
    assert_eq!(project.read("~/specs"), "1.md\n2.md\n1.md\n2.md\n");
    assert!(
        ["\nBe brief.\nBe kind.\n", "Ship it.", "Make it."]
            .iter()
            .all(|text| project.prompt(1).contains(text))
    );
    assert_eq!(project.landed().len(), 3);
}

#[test]
fn the_end_is_notified_once_and_summed_up_in_json() {
    let project = Project::new(MEND_ALL);
    project.configure(r#"notify_command = ['sh', '-c', 'echo "$0" >> ~/shown', '{title}']"#);
    let summary = project.run(&["--json"]).ok().json();
    let facts = ["ok", "status", "agent", "workers"].map(|key| summary[key].clone());
    assert_eq!(
        facts,
        [json!(true), json!("goal_reached"), json!("stub"), json!(2)]
    );
    let shown = || {
        std::fs::read_to_string(project.path("~/shown"))
            .ok()
            .filter(|shown| !shown.is_empty())
    };
    assert_eq!(
        crate::sandbox::eventually("the notification", shown),
        "gate loop: goal reached\n"
    );
}
