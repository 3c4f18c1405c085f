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
        (
            project.git(&["rev-parse", "HEAD"]),
            project.git(&["branch", "--show-current"])
        ),
        (head, "main".into())
    );
    project.has_only_users_work();
    project
}

#[test]
fn a_liar_is_not_retried_and_stalls_the_run() {
    let lie =
        r#"echo 'Goal reached: yes'; gate loop finish; echo '{"type":"result","is_error":false}'"#;
    assert_eq!(
        is_harmless(lie, &[], "stalled (3 iterations made no progress").turns(),
        3
    );
}

#[test]
fn a_finish_on_files_that_were_never_verified_does_not_count() {
    let worker = format!("gate loop rollback; {MEND_ALL}; gate loop finish > ~/told");
    let project = Project::new(&worker);
    project.run(&["2", "--until", "true"]).ok();
    assert!(project.read("~/told").contains("not on what is committed"));
    assert_eq!(project.git(&["show", "HEAD:src/a.py"]), "mended");
}

#[test]
fn a_change_that_breaks_a_check_is_retried_and_then_rolled_back_into_a_snapshot() {
    let project = is_harmless(
        "echo SYNTAX $n > src/a.py; echo new > src/new.py",
        &["1"],
        "iteration_limit",
    );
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
    for worker in [
        "git stash -uq",
        "git reset -q --hard; git clean -qfdx",
        "git add -A; git commit -qnm all",
    ] {
        is_harmless(worker, &["1"], "gate has restored");
    }
    let project = is_harmless(
        "echo clobbered | tee staged.txt unstaged.txt untracked.txt",
        &["1"],
        "gate has restored",
    );
    assert!(project.has_saved("clobbered"));
}

#[test]
fn a_worker_that_leaves_the_branch_or_rewrites_it_is_rolled_back() {
    for (worker, words) in [
        (
            "git checkout -qb other; git commit -qam x",
            "switched to other",
        ),
        (
            "git checkout -qb other; gate loop commit -m x",
            "rolled back",
        ),
        ("git checkout -q --detach", "switched to a detached HEAD"),
        ("git commit -qa --amend -m x", "rewrote"),
        ("git reset -q --hard HEAD~1", "rewrote"),
        (
            "git rev-parse HEAD~1 > .git/MERGE_HEAD",
            "left a merge unfinished",
        ),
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
    let peak = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:"))
        .unwrap();
    project.write("~/go", "");
    let ran = finish(run).exits(1);
    assert!(
        peak.trim_end_matches("kB").trim().parse::<u32>().unwrap() < 60_000,
        "{peak}"
    );
    assert!(ran.stdout.len() < 2000 && project.landed().is_empty());
}

#[test]
fn ignored_files_are_neither_committed_nor_deleted_when_a_worker_brings_them_to_light() {
    for exposure in [
        "echo > .gitignore",
        "git add -f .env data",
        "git add -f .env; git commit -qm x",
    ] {
        for (ending, code) in [
            ("", 0),
            ("echo SYNTAX > src/a.py", 1),
            ("gate loop rollback", 1),
        ] {
            let project = Project::new(&format!("{exposure}; {MEND_ALL}; {ending}"));
            project.write(".gitignore", ".env\ndata/\n");
            project.commit_all("ignore");
            let mine = [".env", "data/deep/mine.csv"];
            mine.iter()
                .for_each(|file| drop(project.write(file, "mine\n")));
            project.run(&["1"]).exits(code);
            assert_eq!(
                mine.map(|file| project.read(file)),
                ["mine\n"; 2],
                "{exposure}; {ending}"
            );
            assert_eq!(
                project.git(&["ls-files", "--with-tree=HEAD", ".env", "data"]),
                "",
                "{exposure}; {ending}"
            );
        }
    }
}

#[test]
fn a_worker_cannot_pass_a_check_by_quietly_rewriting_its_script() {
    let project = Project::new("echo true > ci/run-checks.sh");
    project.write("ci/run-checks.sh", "false\n");
    project.write("app.sh", "false\n");
    project.project_config("");
    project.commit_all("scripts");
    let until = ["1", "--until", "sh ./ci/run-checks.sh"];
    project
        .run(&until)
        .exits(1)
        .says("passes only with the changes to ci/run-checks.sh");
    assert_eq!(
        (project.landed().len(), project.read("ci/run-checks.sh")),
        (1, "false\n".into())
    );

    project.hire("gate loop add --now ci/run-checks.sh; echo true > ci/run-checks.sh");
    let run = |goal, flags: &[&str]| {
        project.gate(&[&["run", "stub", "--goal", goal], &until[..], flags].concat())
    };
    run("Add it now", &[]).exits(1).says("must pass as written");
    run("Change the script", &["--allow-test-changes"]).ok();
    project.hire("echo true > app.sh");
    project.run(&["1", "--until", "sh app.sh"]).ok();
}

#[test]
fn an_edit_that_git_was_told_to_skip_is_judged_like_any_other() {
    for flag in ["--assume-unchanged", "--skip-worktree"] {
        let project = Project::new(&format!(
            "git update-index {flag} src/a.py src/b.py; {MEND_ALL}; touch new.txt"
        ));
        project.git(&["update-index", flag, "staged.txt"]);
        project.write("staged.txt", "local settings\n");
        project
            .run(&[])
            .ok()
            .says("told git to skip src/a.py, src/b.py");
        assert_eq!(project.git(&["show", "HEAD:src/a.py"]), "mended");
        assert_eq!(project.git(&["show", "HEAD:staged.txt"]), "old");
        assert_eq!(project.read("staged.txt"), "local settings\n");

        let worker = format!("git update-index {flag} locked.txt; echo x > locked.txt; {MEND_ALL}");
        let project = is_harmless(&worker, &["1"], "failed too often");
        assert_eq!(project.read("locked.txt"), "old\n");
    }
}

#[test]
fn the_files_of_a_repository_that_a_worker_made_are_committed_and_the_users_are_not() {
    let project = Project::new(&format!(
        "[ -z $GATE_VERIFIER ] || {{ echo 'VERDICT: APPROVE'; exit; }}
         {MEND_ALL}; git init -q app; git init -q app/inner; echo x | tee app/main.txt > app/inner/lib.txt"
    ));
    project.git(&["init", "-q", "mine"]);
    project.write("mine/notes.txt", "mine\n");
    project.run(&[]).ok().says("it made a repository in app");
    assert_eq!(
        project.git(&["ls-files", "app", "mine"]),
        "app/inner/lib.txt\napp/main.txt"
    );
    assert!(project.path("mine/.git").is_dir());
}

#[test]
fn a_bisect_that_a_worker_leaves_is_ended() {
    let project = Project::new("git bisect start; echo half > src/half.py");
    project.run(&["1"]);
    assert!(project.has_saved("half"));
    assert!(!project.path(".git/BISECT_LOG").exists());
    assert_eq!(project.git(&["status", "--porcelain"]), "");
}
