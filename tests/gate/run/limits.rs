//! Every reason for which a run stops short of its goal.

use std::io::BufRead;

use serde_json::json;

use super::{MEND_ALL, MEND_ONE, PAUSE, Project};
use crate::meter::{CLAUDE, CODEX, codex_start, input, jsonl, reply, token_count};
use crate::sandbox::finish;

const BUSY: &str = "echo $n > notes.txt";
const SPENDS: &str = r#"echo '{"type":"result","total_cost_usd":0.4,"modelUsage":{"m":{"inputTokens":90,"outputTokens":10}}}'"#;

#[test]
fn the_iteration_limit_ends_a_busy_run() {
    let project = Project::new(BUSY);
    project.run(&["4"]).exits(1).says("iteration_limit");
    assert_eq!(project.turns(), 4);
}

#[test]
fn commits_that_leave_the_checks_failing_in_the_same_words_stall_the_run() {
    let project = Project::new("echo $n > useless-$n.txt");
    project.project_config("[checks.full]\ntest = 'echo \"1 failed in 0.$$s\"; false'");
    project.commit_all("timed");
    project
        .run(&[])
        .exits(1)
        .says("stalled")
        .says("fail just as they did before");
    assert_eq!(project.turns(), 6);
    assert!(
        project.prompt(2).contains("- [test] 1 failed"),
        "{}",
        project.prompt(2)
    );
}

#[test]
fn commits_that_change_the_errors_are_progress_up_to_the_last_iteration() {
    let project = Project::new(MEND_ONE);
    (1..=6).for_each(|n| drop(project.write(&format!("src/{n}.py"), "broken\n")));
    project.commit_all("more");
    project.run(&["8"]).ok();
}

#[test]
fn the_time_limit_cuts_the_worker_short() {
    Project::new("sleep 600")
        .run(&["--time", "2s"])
        .exits(1)
        .says("time_limit");
}

#[test]
fn tokens_and_cost_are_limited_by_flag_or_configuration_and_reported() {
    for (config, args, words) in [
        ("", ["--tokens", "150"], "token limit of 150"),
        ("", ["--cost", "0.5"], "cost limit of $0.5"),
        ("[run]\ncost = 0.8", ["9", "5"], "cost limit of $0.8"),
        ("[budget]\ncost = 0.8", ["9", "5"], "cost limit of $0.8"),
        ("[budget]\ntokens = 200", ["9", "5"], "token limit of 200"),
    ] {
        let project = Project::new(&format!("{BUSY}; {SPENDS}"));
        project.configure(config);
        project
            .run(&args)
            .exits(1)
            .says(words)
            .says("2 workers, 200 tokens, $0.80");
        assert_eq!(project.landed().len(), 2);
        let report = project.gate(&["report", "--json"]).ok().json();
        assert_eq!(
            (
                &report["by_model"][0]["name"],
                &report["totals"]["total_tokens"]
            ),
            (&"m".into(), &200.into())
        );
    }
}

#[test]
fn a_limit_ends_a_worker_in_mid_run_by_its_hosts_records_or_by_its_output() {
    let mut rollout = codex_start(json!({"id": "t1"}));
    rollout.push(token_count(input(200_000), input(200_000)));
    let by_records = format!(
        r#"echo '{{"type":"thread.started","thread_id":"t1"}}'; mkdir -p {CODEX}; echo '{}' > {CODEX}/rollout-t1.jsonl"#,
        jsonl(&rollout)
    );
    let by_output = format!("echo '{}'", reply("a", input(200_000)));
    for spends in [by_records, by_output] {
        for (limit, words) in [
            (["--cost", "0.5"], "cost limit"),
            (["--tokens", "9"], "token limit"),
        ] {
            let project = Project::new(&format!("echo half > src/a.py; {spends}; sleep 600"));
            let ran = project.run(&limit).exits(1).says(words);
            ran.says("1 worker, 200000 tokens, $1.00");
            assert_eq!(project.read("src/a.py"), "broken\n");
            let report = project.gate(&["report", "--json"]).ok().json();
            assert_eq!(report["totals"]["total_tokens"], 200_000);
            assert_eq!(report["subagents"]["cost"], 1.0);
        }
    }
}

#[test]
fn no_worker_starts_once_the_days_cap_is_reached() {
    let project = Project::new(BUSY);
    project.configure("[budget]\ndaily_cost = 1");
    project.write(
        &format!("{CLAUDE}/s.jsonl"),
        jsonl(&[reply("a", input(200_000))]),
    );
    project
        .run(&[])
        .exits(1)
        .says("`daily_cost` is $1.00")
        .says("0 workers");
}

#[test]
fn a_model_or_login_error_ends_the_run_whatever_the_exit_code() {
    for (worker, words) in [
        (
            r#"echo '{"type":"result","subtype":"success","is_error":true,"result":"API Error: 529"}'"#,
            "529",
        ),
        (
            r#"echo '{"type":"turn.failed","error":{"message":"no such model"}}'; exit 1"#,
            "no such model",
        ),
        (
            r#"echo '{"type":"error","message":"Not logged in"}'; exit 1"#,
            "Not logged in",
        ),
        ("no-such-client", "exited with code 127"),
    ] {
        let project = Project::new(&format!("echo half > src/a.py; {worker}"));
        project.run(&[]).exits(1).says("worker_error").says(words);
        assert_eq!(
            (
                project.turns(),
                project.landed().len(),
                project.read("src/a.py")
            ),
            (1, 0, "broken\n".into())
        );
    }
}

#[test]
fn a_worker_that_merely_fails_is_judged_by_what_it_left() {
    let project = Project::new(&format!(
        "[ $n = 1 ] || {{ {MEND_ALL}; }}; echo FAILED test_model.py; exit 3"
    ));
    project.run(&[]).ok().says("exited with code 3");
}

#[test]
fn a_command_that_keeps_failing_stalls_the_run_and_is_quoted() {
    let project = Project::new("echo 'Not logged in' >&2; exit 1");
    project
        .run(&[])
        .exits(1)
        .says("stalled")
        .says("it exited with code 1: Not logged in");
    assert_eq!(project.turns(), 3);
}

#[test]
fn a_spec_whose_only_turn_came_to_nothing_is_not_a_goal_reached() {
    for (second_turn, code) in [
        ("echo SYNTAX > src/c.py", 1),
        ("exit 3", 1),
        ("touch two", 0),
        ("true", 0),
    ] {
        let project = Project::new(&format!(
            "[ $n = 1 ] && {{ {MEND_ALL}; exit; }}\n{second_turn}"
        ));
        project.write("docs/specs/1.md", "One.");
        project.write("docs/specs/2.md", "Two.");
        project.commit_all("specs");
        project.gate(&["run", "stub", "2"]).exits(code);
    }
}

#[test]
fn a_stop_or_a_first_interrupt_finishes_the_step_in_hand() {
    for is_interrupt in [false, true] {
        let project = Project::new(&format!("{PAUSE}; {MEND_ONE}"));
        let run = project.start_until_paused(&["--goal", "Mend it"]);
        let live = &project.status()["run"];
        assert_eq!(
            (&live["pid"], &live["phase"]),
            (&run.id().into(), &"working".into())
        );
        project.gate(&["loop", "status"]).says("Run: gate run stub");
        if is_interrupt {
            project.signal(&run, "INT");
        } else {
            project.gate(&["loop", "stop"]).ok();
        }
        project.write("~/go", "");
        finish(run).exits(1).says("stopped");
        assert_eq!((project.turns(), project.landed().len()), (1, 1));
        assert!(project.status()["run"].is_null());
        project.gate(&["run", "stub"]).ok();
        assert_eq!(project.landed().len(), 2);
    }
}

#[test]
fn a_run_with_its_output_redirected_outlives_its_terminal() {
    let project = Project::new(&format!("{PAUSE}; {MEND_ONE}"));
    let run = project.start_until_paused(&["--goal", "Mend it"]);
    project.signal(&run, "HUP");
    project.write("~/go", "");
    finish(run).ok();
}

#[test]
fn a_second_interrupt_kills_the_worker_and_rolls_back() {
    let project = Project::new(&format!("{MEND_ALL}; sleep 600 & echo $! > ~/pid; {PAUSE}"));
    let mut run = project.start_until_paused(&["--goal", "Mend it"]);
    project.signal(&run, "INT");
    let mut lines = std::io::BufReader::new(run.stdout.as_mut().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().contains("second Ctrl-C")));
    project.signal(&run, "INT");
    finish(run).exits(1).says("stopped");
    assert!(
        !project.is_alive("~/pid") && project.landed().is_empty() && project.has_saved("mended")
    );
    assert_eq!(project.git(&["status", "--porcelain"]), "");
}

#[test]
#[cfg(unix)]
fn a_terminals_first_interrupt_spares_a_running_git_hook_and_its_second_does_not() {
    use std::os::unix::process::CommandExt;

    use crate::sandbox::{GATE, eventually, run, start};

    for interrupts in [1, 2] {
        let project = Project::new(MEND_ONE);
        project.script(
            ".git/hooks/pre-commit",
            &format!("echo $$ > ~/pid; {PAUSE}"),
        );
        let mut child = start(
            project
                .command(GATE)
                .args(["run", "stub", "--goal", "Mend it"])
                .process_group(0),
        );
        eventually("the hook", || {
            project.path("~/paused").exists().then_some(())
        });
        // A terminal signals the whole group.
        let line = format!("kill -s INT -- -{}", child.id());
        let interrupt = || run(project.command("sh").args(["-c", &line]), "").ok();
        interrupt();
        let mut lines = std::io::BufReader::new(child.stdout.as_mut().unwrap()).lines();
        assert!(lines.any(|line| line.unwrap().contains("second Ctrl-C")));
        if interrupts == 1 {
            project.write("~/go", "");
        } else {
            interrupt();
        }
        finish(child).exits(1).says("stopped");
        assert_eq!(
            (
                project.landed().len(),
                project.git(&["status", "--porcelain"])
            ),
            (2 - interrupts, String::new())
        );
        assert!(!project.is_alive("~/pid"));
    }
}
