//! Several supervisors in one repository.

use super::{MEND_ALL, PAUSE, Project};
use crate::sandbox::finish;

#[test]
fn a_second_supervisor_in_one_worktree_is_refused() {
    let project = Project::new(&format!("{PAUSE}; {MEND_ALL}"));
    let first = project.start_until_paused(&["--goal", "Mend it"]);
    project
        .run(&[])
        .exits(2)
        .says("is at work in this worktree");
    project.write("~/go", "");
    finish(first).ok();
    assert_eq!(project.turns(), 1);
}

#[test]
fn a_run_in_a_worktree_leaves_this_one_alone() {
    let project = Project::new(MEND_ALL);
    project.leave_users_work();
    let summary = project.run(&["--worktree", "--json"]).ok().json();
    let branch = summary["worktree"]["branch"].as_str().unwrap();
    assert_eq!(
        project.git(&["show", &format!("{branch}:src/a.py")]),
        "mended"
    );
    assert_eq!(
        (project.landed().len(), project.read("src/a.py")),
        (0, "broken\n".into())
    );
    project.has_only_users_work();
}

#[test]
fn a_worktree_in_which_no_loop_could_start_is_removed() {
    let project = Project::new("");
    project
        .gate(&["run", "stub", "--worktree", "--goal", " "])
        .exits(2);
    assert_eq!(
        (
            project.git(&["branch"]),
            project.git(&["worktree", "list"]).lines().count()
        ),
        ("* main".into(), 1)
    );
}

#[test]
fn no_two_runs_take_one_spec_until_one_of_them_dies() {
    let project = Project::new(&format!(
        "sed -n 's/^## Your spec: //p' ~/prompt.$n >> ~/specs; [ $n != 1 ] || {{ {PAUSE}; }}"
    ));
    project.write("docs/specs/1.md", "One.");
    project.write("docs/specs/2.md", "Two.");
    project.commit_all("specs");
    let mut first = project.start_until_paused(&["--worktree"]);
    project.gate(&["run", "stub", "1", "--worktree"]).exits(1);
    first.kill().unwrap();
    first.wait().unwrap();
    project.gate(&["run", "stub", "1", "--worktree"]).exits(1);
    assert_eq!(
        project.read("~/specs"),
        "docs/specs/1.md\ndocs/specs/2.md\ndocs/specs/1.md\n"
    );
}

#[test]
fn no_two_runs_take_one_target_even_when_their_workers_lock_it() {
    let project = Project::new(&format!(
        "gate loop add src/a.py src/b.py; f=$(gate loop next | sed -n 's/^Target: //p'); echo $f >> ~/taken
         echo mended > $f; [ $n != 1 ] || {{ {PAUSE}; }}"
    ));
    let first = project.start_until_paused(&["1", "--goal", "Mend it"]);
    project.run(&["1", "--worktree"]).exits(1);
    project.write("~/go", "");
    finish(first).exits(1);
    assert_eq!(project.read("~/taken"), "src/a.py\nsrc/b.py\n");
}

#[test]
fn a_new_worktree_works_from_a_plan_that_is_not_committed() {
    let project = Project::new(super::MEND_ALL);
    project.write("docs/plan.md", "Ship it.");
    project.gate(&["run", "stub", "--worktree"]).ok();
    assert!(project.prompt(1).contains("Ship it."));
}
