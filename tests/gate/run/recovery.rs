//! `kill -9` of the supervisor, and the run after it.

use super::{MEND_ALL, PAUSE, Project};
use crate::sandbox::eventually;

fn killed_during(project: &Project) {
    let mut run = project.start_until_paused(&["1", "--goal", "Mend it"]);
    run.kill().unwrap();
    run.wait().unwrap();
    project.hire(MEND_ALL);
}

#[test]
fn a_run_that_was_killed_resumes_with_nothing_of_its_worker_left() {
    for resume in [&["run", "stub"][..], &["run", "stub", "--goal", "Mend it"]] {
        let project = Project::new(&format!(
            "echo half > src/half.py; echo clobbered > unstaged.txt; echo '[' > .gate/config.toml; git commit -qnam x
             (trap '' TERM; while [ -d ~ ]; do sleep 0.05; done) & echo $! > ~/pid; {PAUSE}"
        ));
        project.leave_users_work();
        killed_during(&project);
        let id = project.status()["id"].clone();
        assert!(project.status()["run"].is_null());
        project.gate(resume).ok().says("cut short");
        assert!(!project.is_alive("~/pid") && project.has_saved("half"));
        assert_eq!(
            project.git(&["log", "--format=", "--name-only", "HEAD~1.."]),
            "src/a.py\nsrc/b.py"
        );
        assert_eq!((project.landed().len(), &project.status()["id"]), (1, &id));
        project.has_only_users_work();
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_process_that_left_the_workers_group_dies_with_the_supervisor() {
    let edit = "trap \"\" TERM; echo $$ > ~/pid; touch ~/paused; while [ -d ~ ]; do echo x > src/x.py; sleep 0.05; done";
    let project = Project::new(&format!("setsid sh -c '{edit}' & wait"));
    killed_during(&project);
    eventually("the orphan's end", || {
        (!project.is_alive("~/pid")).then_some(())
    });
    project.gate(&["run", "stub"]).ok();
    assert!(!project.path("src/x.py").exists());
}

fn persons_later_commit_and_files_are_kept(project: &Project) {
    killed_during(project);
    let died = eventually("the notice", || {
        project
            .path(".git/gate/run.ended")
            .metadata()
            .ok()?
            .modified()
            .ok()
    });
    eventually("a later time", || {
        (project
            .write("~/now", "x")
            .metadata()
            .ok()?
            .modified()
            .ok()?
            > died)
            .then_some(())
    });
    project.write("locked.txt", "the person's\n");
    project.git(&["commit", "-qm", "mine", "locked.txt"]);
    project.leave_users_work();
    project
        .gate(&["run", "stub", "--goal", "Another"])
        .exits(2)
        .says("gate loop stop");
    project.gate(&["run", "stub"]).ok();
    assert_eq!(project.landed(), ["mine", "chore: Mend it"]);
    project.has_only_users_work();
}

#[test]
fn what_a_person_did_after_the_kill_stays_theirs() {
    let project = Project::new(&format!("echo half > src/half.py; {PAUSE}"));
    persons_later_commit_and_files_are_kept(&project);
}

#[test]
fn what_a_person_did_after_the_kill_stays_theirs_in_a_reftable_repository() {
    let project = Project::new(&format!("echo half > src/half.py; {PAUSE}"));
    std::fs::remove_dir_all(project.path(".git")).unwrap();
    // A git older than 2.45 has no reftables, and ignores the variable.
    let mut init = project.command("git");
    init.arg("init").env("GIT_DEFAULT_REF_FORMAT", "reftable");
    crate::sandbox::run(&mut init, "").ok();
    project.commit_all("start");
    persons_later_commit_and_files_are_kept(&project);
}

#[test]
fn a_finished_change_survives_a_kill_during_its_checks() {
    let project = Project::new(MEND_ALL);
    project.project_config(&format!(
        "[checks.full]\nslow = 'grep -q broken src/a.py || {{ {PAUSE}; }}'"
    ));
    project.commit_all("slow");
    killed_during(&project);
    project.hire("");
    project.write("~/go", "");
    project.gate(&["run", "stub"]).ok();
    assert_eq!(
        (
            project.landed().len(),
            project.git(&["show", "HEAD:src/a.py"])
        ),
        (2, "mended".into())
    );
}

#[test]
fn a_person_who_stops_or_resumes_a_dead_runs_loop_gets_their_work_back() {
    for verb in ["stop", "resume"] {
        let project = Project::new(&format!(
            "echo half | tee src/a.py > unstaged.txt; git commit -qnam x; {PAUSE}"
        ));
        project.leave_users_work();
        killed_during(&project);
        project.gate(&["loop", verb]).ok();
        project.has_only_users_work();
        assert!(project.landed().is_empty() && project.has_saved("half"));
        project.run(&[]).ok();
    }
}
