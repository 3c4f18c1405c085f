//! A person's uncommitted work outlives a run, however much of it there is.

use super::{MEND_ALL, PAUSE, Project};
use crate::sandbox::{eventually, run};

fn clobbering() -> Project {
    let project = Project::new(&format!("git checkout -- unstaged.txt; {MEND_ALL}"));
    project.write("unstaged.txt", "the person's\n");
    project
}

#[test]
fn an_edit_among_ten_thousand_untracked_files_comes_back() {
    let project = clobbering();
    for number in 0..10_001 {
        project.write(&format!("pile/{number}"), "");
    }
    project.run(&[]).ok();
    assert_eq!(project.read("unstaged.txt"), "the person's\n");
}

#[test]
fn an_edit_to_a_large_file_comes_back() {
    let project = clobbering();
    let content = "the person's\n".repeat(1_600_000);
    project.write("unstaged.txt", &content);
    project.run(&[]).ok();
    assert!(project.read("unstaged.txt") == content);
}

#[test]
fn a_run_that_cannot_save_the_persons_work_does_not_start() {
    let project = clobbering();
    project.configure("[undo]\nkeep = '1MB'");
    project.write("large.bin", vec![0; 2_000_000]);
    let refused = project.run(&[]).says("large.bin");
    assert_ne!(refused.code, 0);
    assert_eq!(project.turns(), 0);
    assert_eq!(project.read("unstaged.txt"), "the person's\n");
    std::fs::remove_file(project.path("large.bin")).unwrap();
    project.run(&[]).ok();
}

#[test]
fn files_that_a_person_renames_after_a_kill_stay() {
    let project = Project::new(&format!("echo half > src/half.py; {PAUSE}"));
    for file in ["draft.txt", "ideas/one.txt", "ideas/deep/two.txt"] {
        project.write(file, file);
    }
    let mut supervisor = project.start_until_paused(&["1", "--goal", "Mend it"]);
    supervisor.kill().unwrap();
    supervisor.wait().unwrap();
    let ended = project.path(".git/gate/run.ended");
    eventually("the run's end", || ended.metadata().ok());
    let renames =
        "sleep 0.1; mv draft.txt final.txt; mv ideas plans; git mv staged.txt renamed.txt";
    run(project.command("sh").args(["-ec", renames]), "").ok();

    project.hire(MEND_ALL);
    project.gate(&["run", "stub"]).ok();
    assert_eq!(project.read("final.txt"), "draft.txt");
    assert_eq!(project.read("plans/one.txt"), "ideas/one.txt");
    assert_eq!(project.read("plans/deep/two.txt"), "ideas/deep/two.txt");
    assert_eq!(project.read("renamed.txt"), "old\n");
    assert!(!project.path("src/half.py").exists());
    assert!(!project.path("draft.txt").exists() && !project.path("staged.txt").exists());
}
