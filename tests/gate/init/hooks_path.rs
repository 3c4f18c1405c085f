//! gate and git agree on where `core.hooksPath` has moved the hooks.

use super::assert_guarded;
use crate::sandbox::Sandbox;

const MOVED: &str = "[core]\nhooksPath = moved\n";

/// Compares what gate protects with what git says.
#[track_caller]
fn assert_moved(sandbox: &Sandbox, is_moved: bool, case: &str) {
    let by_git = sandbox.git(&["rev-parse", "--git-path", "hooks"]);
    assert_eq!(by_git.trim() == "moved", is_moved, "{case}");
    let answer = sandbox.edit("moved/pre-commit");
    if is_moved {
        assert_eq!(answer.decision(), "deny", "{case}");
    } else {
        answer.is_silent();
    }
}

#[test]
fn every_config_file_counts_and_the_nearest_wins() {
    for (file, variable) in [
        ("~/.gitconfig", None),
        ("~/.config/git/config", None),
        ("~/global", Some("GIT_CONFIG_GLOBAL")),
        ("~/system", Some("GIT_CONFIG_SYSTEM")),
    ] {
        let mut sandbox = Sandbox::new().with_env("GIT_CONFIG_NOSYSTEM", "0");
        let path = sandbox.write(file, MOVED);
        if let Some(variable) = variable {
            sandbox = sandbox.with_env(variable, path.to_str().unwrap());
        }
        assert_moved(&sandbox, true, file);
        sandbox.git(&["config", "core.hooksPath", "other"]);
        assert_moved(&sandbox, false, file);
        sandbox.git(&["config", "extensions.worktreeConfig", "true"]);
        sandbox.git(&["config", "--worktree", "core.hooksPath", "moved"]);
        assert_moved(&sandbox, true, file);
    }
}

#[test]
fn an_include_counts_only_when_its_condition_holds() {
    for (section, is_moved) in [
        ("include", true),
        ("includeIf \"gitdir:~/app/\"", true),
        ("includeIf \"gitdir/i:~/APP/\"", true),
        ("includeIf \"gitdir:~/work/\"", false),
        ("includeIf \"onbranch:main\"", true),
        ("includeIf \"onbranch:release/**\"", false),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("~/included", MOVED);
        sandbox.write("~/.gitconfig", format!("[{section}]\npath = included\n"));
        assert_moved(&sandbox, is_moved, section);
    }
}

#[test]
fn the_environment_counts() {
    let sandbox = Sandbox::new()
        .with_env("GIT_CONFIG_COUNT", "1")
        .with_env("GIT_CONFIG_KEY_0", "core.hooksPath")
        .with_env("GIT_CONFIG_VALUE_0", "moved");
    assert_moved(&sandbox, true, "GIT_CONFIG_COUNT");
}

#[test]
fn hooks_that_are_turned_off_are_no_folder_to_protect_or_to_install_in() {
    for value in ["", "/dev/null"] {
        let sandbox = Sandbox::new();
        sandbox.git(&["config", "--global", "core.hooksPath", value]);
        sandbox.bash("echo x > /dev/null").is_silent();
        sandbox
            .gate(&["init"])
            .exits(1)
            .says("turns git's hooks off");
        assert!(!sandbox.path("pre-commit").exists());
        sandbox.git(&["config", "core.hooksPath", ".git/hooks"]);
        sandbox.gate(&["init"]).ok();
        assert_guarded(&sandbox);
    }
}

#[test]
fn a_path_that_reaches_the_repository_through_a_link_is_its_own() {
    let sandbox = Sandbox::new();
    std::os::unix::fs::symlink(&sandbox.repo, sandbox.path("~/link")).unwrap();
    sandbox.git(&["config", "core.hooksPath", "~/link/.githooks"]);
    sandbox.gate(&["init"]).ok();
    assert_guarded(&sandbox);
    assert_eq!(sandbox.edit(".githooks/pre-commit").decision(), "deny");
}
