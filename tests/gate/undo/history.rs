use super::{admit, discard, newest_id, picture, project, round_trip, sh};

const FORGET: &str = "git reflog expire --expire=now --all; git gc -q --prune=now";

#[test]
fn dropped_stashes_come_back_in_their_order() {
    let sandbox = project();
    sh(
        &sandbox,
        "echo 1 > src/a.rs; git stash -qm older; echo 2 > new; git stash -qum newer",
    );
    assert!(
        admit(&sandbox, "git stash drop 1").contains(r#"1 stash (stash@{1} "On main: older")"#)
    );
    round_trip(&sandbox, "git stash drop");
    round_trip(&sandbox, "git stash clear");
}

#[test]
fn a_deleted_branch_outlives_garbage_collection() {
    let sandbox = project();
    sh(
        &sandbox,
        "git switch -qc spike; echo work > src/a.rs; git commit -qam work; git switch -q main",
    );
    let tip = sandbox.git(&["rev-parse", "spike"]);
    assert!(discard(&sandbox, "git branch -D spike").contains("1 commit that no other branch"));
    sh(&sandbox, FORGET);
    sandbox
        .gate(&["restore"])
        .ok()
        .says("Restored branch spike");
    assert_eq!(sandbox.git(&["show", "-s", "--format=%H", "spike"]), tip);
    sandbox.git(&["fsck", "--strict"]);
}

#[test]
fn a_branch_whose_name_is_taken_comes_back_under_another() {
    let sandbox = project();
    sh(
        &sandbox,
        "git branch spike $(git commit-tree -m work -p HEAD HEAD^{tree})",
    );
    let tip = sandbox.git(&["rev-parse", "spike"]);
    discard(&sandbox, "git branch -D spike");
    sh(&sandbox, "git branch spike");
    let spare = format!("restored-{}-spike", newest_id(&sandbox));
    sandbox.gate(&["restore"]).ok().says(&spare);
    assert_eq!(sandbox.git(&["rev-parse", &spare]), tip);
    assert_eq!(
        sandbox.git(&["rev-parse", "spike"]),
        sandbox.git(&["rev-parse", "main"])
    );
}

#[test]
fn a_reset_past_commits_that_nothing_else_holds_is_undone() {
    let sandbox = project();
    sh(
        &sandbox,
        "echo two > src/a.rs; echo two > src/b.rs; echo new > new; git add -A; git commit -qm two",
    );
    round_trip(&sandbox, "git reset --hard HEAD~1");
    sandbox.git(&["update-ref", "refs/remotes/origin/main", "HEAD"]);
    sandbox.bash("git reset --hard HEAD~1").is_silent();
    sandbox.write("src/a.rs", "three");
    round_trip(&sandbox, "git reset --hard HEAD~1");
}

#[test]
fn switching_branches_by_force_loses_no_commit() {
    let sandbox = project();
    sh(
        &sandbox,
        "git switch -qc spike; git commit -q --allow-empty -m work",
    );
    sandbox.bash("git checkout -f main").is_silent();
}

#[test]
fn a_reset_is_measured_on_the_branch_that_it_moves() {
    let sandbox = project();
    sh(
        &sandbox,
        "git switch -qc idea && echo one >> README.md && git commit -qam one",
    );
    for command in [
        "git reset --hard main",
        "git reset --hard HEAD~1",
        "git reset --keep HEAD~1",
    ] {
        round_trip(&sandbox, command);
    }
    for command in [
        "git checkout -f HEAD~1",
        "git switch -f main",
        "git checkout main && git reset --hard main",
    ] {
        sandbox.bash(command).is_silent();
    }
    sh(&sandbox, "git switch -q main");
    let before = picture(&sandbox);
    assert!(
        discard(&sandbox, "git checkout -q idea && git reset --hard HEAD~1")
            .contains("branch idea")
    );
    sandbox.gate(&["restore"]).ok().says("branch idea");
    sh(&sandbox, "git switch -q main");
    assert_eq!(picture(&sandbox), before);
}

#[test]
fn expiring_the_reflogs_drops_the_stashes() {
    let sandbox = project();
    sandbox
        .bash("git reflog expire --expire=now --all")
        .is_silent();
    sh(
        &sandbox,
        "for n in 1 2; do echo $n >> README.md; git stash -q; done",
    );
    round_trip(&sandbox, "git reflog expire --expire=now --all");
}
