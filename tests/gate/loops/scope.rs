//! What the hooks refuse while a loop runs.

use serde_json::json;

use super::{in_session, project};
use crate::sandbox::merged;

#[test]
fn edits_stay_within_the_target_its_tests_and_what_was_added() {
    let sandbox = project();
    sandbox.step(&["start", "Mend it"]).ok();
    sandbox
        .edit("src/a.py")
        .is("deny", "gate loop add src/a.py");
    sandbox.step(&["add", "src/a.py", "src/b.py"]).ok();
    sandbox.step(&["next"]).ok();
    for free in ["src/a.py", "tests/test_a.py", "build/out", "~/notes.txt"] {
        sandbox.edit(free).is_silent();
    }
    sandbox
        .edit("src/../tests/test_b.py")
        .is("deny", "outside the loop's target");
    sandbox
        .edit("src/b.py")
        .is("deny", "gate loop add --now src/b.py");
    sandbox.bash("gate loop add --now src/b.py").is_silent();
    sandbox.step(&["add", "--now", "src/b.py"]).ok();
    sandbox.edit("src/b.py").is_silent();
}

#[test]
fn the_shell_is_bound_too() {
    let sandbox = project();
    sandbox.begin(&[], &["src/a.py"]);
    for (command, why) in [
        ("cd src && sed -i s/a/b/ b.py", "outside the loop's target"),
        ("rm src/*.py", "src/b.py"),
        ("mv src/a.py src/z.py", "src/z.py"),
        ("git add -A && git commit -m x", "gate loop commit"),
        ("sh -c 'git -C . push'", "never pushes"),
    ] {
        sandbox.bash(command).is("deny", why);
    }
    for command in [
        "echo x > src/a.py; cat src/b.py > /dev/null",
        "mkdir -p tests/unit && rm -rf build __pycache__ && rm -f absent",
        "gate loop commit -m 'do not git push'",
    ] {
        sandbox.bash(command).is_silent();
    }
}

#[test]
fn the_users_files_are_refused_even_when_queued_or_inside_the_target() {
    let sandbox = project();
    sandbox.write("src/b.py", "the user's\n");
    sandbox.begin(&[], &["src/b.py", "src"]);
    sandbox.edit("src/a.py").is_silent();
    sandbox
        .edit("src/b.py")
        .is("deny", "gate loop resume --adopt src/b.py");
    sandbox
        .bash("mv src lib")
        .is("deny", "uncommitted changes of the user's");
    sandbox.step(&["add", "--now", "src/b.py"]).exits(2);
    sandbox
        .gate(&["loop", "resume", "--adopt", "src/b.py"])
        .ok();
    sandbox.edit("src/b.py").is_silent();
}

#[test]
fn it_binds_the_owner_and_its_agents_and_nobody_else() {
    let sandbox = project();
    sandbox.begin(&[], &["src/a.py"]);
    let edit = || {
        sandbox.call(
            "Write",
            json!({"file_path": sandbox.path("src/b.py"), "content": ""}),
        )
    };
    sandbox
        .hook(&merged(
            edit(),
            json!({"agent_id": "a1", "agent_type": "Explore"}),
        ))
        .is("deny", "outside");
    sandbox.hook(&in_session("other", edit())).is_silent();
    sandbox
        .hook(&in_session(
            "other",
            sandbox.call("Bash", json!({"command": "git commit -m x"})),
        ))
        .is_silent();

    let elsewhere = merged(edit(), json!({"cwd": sandbox.temp}));
    let root = sandbox.repo.to_str().unwrap().to_owned();
    sandbox
        .with_env("CLAUDE_PROJECT_DIR", &root)
        .hook(&elsewhere)
        .is("deny", "outside");
}

#[test]
fn an_interrupt_or_the_sessions_end_pauses_the_loop_and_lifts_it() {
    let sandbox = project();
    sandbox.begin(&[], &["src/a.py"]);
    sandbox
        .hook(&sandbox.event("Interrupt", json!({})))
        .is_silent();
    sandbox.edit("src/b.py").is_silent();
    sandbox.turn_ends().is_silent();
    sandbox.mend("src/a.py").exits(2).says("paused");
    sandbox.write("src/b.py", "written while paused\n");
    sandbox.step_in("other", &["resume"]).exits(2);
    sandbox.step(&["resume"]).ok().says("Target: src/a.py");
    sandbox.edit("src/b.py").is("deny", "the user's");

    sandbox
        .hook(&sandbox.event("SessionEnd", json!({})))
        .is_silent();
    sandbox.step_in("other", &["resume"]).ok();
    sandbox.turn_ends().is_silent();
    sandbox
        .hook(&in_session("other", sandbox.event("Stop", json!({}))))
        .is("block", "not finished");
}

#[test]
fn git_may_not_stage_stash_or_discard_the_users_work() {
    let sandbox = project();
    sandbox.begin(&[], &["src/a.py"]);
    sandbox
        .bash("git add -A && git stash && git stash pop")
        .is_silent();
    sandbox.leave_users_work();
    sandbox.step(&["resume"]).ok();
    for (command, file) in [
        ("git add -A", "staged.txt"),
        ("git add '*tracked.txt'", "untracked.txt"),
        ("git stash; make; git stash pop", "staged.txt"),
        ("git stash push -m mine -- unstaged.txt", "unstaged.txt"),
        ("git reset HEAD", "staged.txt"),
        ("cd src && git restore --staged ..", "staged.txt"),
        ("git checkout -- .", "staged.txt"),
        ("git clean -fd", "untracked.txt"),
    ] {
        sandbox
            .bash(command)
            .is("deny", &format!("the user's uncommitted changes in {file}"));
    }
    for command in [
        "git add src/a.py; git -C src add .; git add -n .",
        "git stash list; git stash push src/a.py; git stash -- src",
        "git reset HEAD src/a.py; git reset unstaged.txt; git checkout -- src/a.py",
    ] {
        sandbox.bash(command).is_silent();
    }
}
