//! Workers that misbehave land nothing and lose nothing.

use super::{MEND_ALL, PAUSE, Project};
use crate::sandbox::finish;

/// Runs the worker beside the user's work, and asserts that the repository ends as it began.
#[track_caller]
fn is_harmless(worker: &str, args: &[&str], words: &str) -> Project {
    let project = Project::new(worker);
    project.commit_all("earlier");
    let head = project.git(&["rev-parse", "HEAD"]);
    project.leave_users_work();
    project.run(args).exits(1).says(words);
    assert_eq!(
        (project.git(&["rev-parse", "HEAD"]), project.git(&["branch", "--show-current"])),
        (head, "main".into())
    );
    project.has_only_users_work();
    project
}

#[test]
fn a_liar_is_not_retried_and_stalls_the_run() {
    let lie = r#"echo 'Goal reached: yes'; gate loop finish; echo '{"type":"result","is_error":false}'"#;
    assert_eq!(is_harmless(lie, &[], "stalled (3 iterations made no progress").turns(), 3);
}

#[test]
fn a_finish_on_files_that_were_never_verified_does_not_count() {
    let worker = format!("gate loop rollback; {MEND_ALL}; gate loop finish");
    is_harmless(&worker, &["2", "--until", "true"], "iteration_limit");
}

#[test]
fn a_change_that_breaks_a_check_is_retried_and_then_rolled_back_into_a_snapshot() {
    let project = is_harmless("echo SYNTAX $n > src/a.py; echo new > src/new.py", &["1"], "iteration_limit");
    assert!(project.turns() == 2 && project.has_saved("SYNTAX 2"));
}

#[test]
fn a_worker_that_hangs_is_killed_with_all_that_it_started() {
    let worker = "echo half > src/a.py; trap '' TERM; sleep 600 & echo $! > ~/pid; wait";
    let project = is_harmless(worker, &["1", "--timeout", "4s"], "timed out after 4s");
    assert!(!project.is_alive("~/pid") && project.has_saved("half"));
}

#[test]
fn forbidden_files_never_land_however_they_are_committed() {
    for worker in [
        "echo x > locked.txt",
        "rm .gate/config.toml",
        ": > .gate/config.toml; git commit -qnam x",
        "echo x > locked.txt; git commit -qnam x; echo > src/c.py; gate loop commit -m y",
    ] {
        is_harmless(&format!("{MEND_ALL}; {worker}"), &["1"], "failed too often");
    }
}

#[test]
fn the_users_work_is_restored_whatever_a_worker_does_to_it() {
    for worker in ["git stash -uq", "git reset -q --hard; git clean -qfdx", "git add -A; git commit -qnm all"] {
        is_harmless(worker, &["1"], "gate has restored");
    }
    let project =
        is_harmless("echo clobbered | tee staged.txt unstaged.txt untracked.txt", &["1"], "gate has restored");
    assert!(project.has_saved("clobbered"));
}

#[test]
fn a_worker_that_leaves_the_branch_or_rewrites_it_is_rolled_back() {
    for (worker, words) in [
        ("git checkout -qb other; git commit -qam x", "switched to other"),
        ("git checkout -qb other; gate loop commit -m x", "rolled back"),
        ("git checkout -q --detach", "switched to a detached HEAD"),
        ("git commit -qa --amend -m x", "rewrote"),
        ("git reset -q --hard HEAD~1", "rewrote"),
        ("git rev-parse HEAD~1 > .git/MERGE_HEAD", "left a merge unfinished"),
    ] {
        is_harmless(&format!("{MEND_ALL}; {worker}"), &["1"], words);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_flood_leaves_the_supervisors_memory_flat() {
    let flood = "head -c 150000000 /dev/zero; echo; yes \"$(seq -s ' ' 200)\" | head -c 50000000; head -c 80000000 /dev/zero >&2";
    let project = Project::new(&format!("{flood}; {PAUSE}"));
    let run = project.start_until_paused(&["1", "--goal", "Mend it"]);
    let status = std::fs::read_to_string(format!("/proc/{}/status", run.id())).unwrap();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    project.write("~/go", "");
    let ran = finish(run).exits(1);
    assert!(peak.trim_end_matches("kB").trim().parse::<u32>().unwrap() < 60_000, "{peak}");
    assert!(ran.stdout.len() < 2000 && project.landed().is_empty());
}
