use super::{assert_guarded, sh};
use crate::sandbox::Sandbox;

#[test]
fn earlier_hooks_keep_their_arguments_their_input_and_their_say() {
    let sandbox = Sandbox::new();
    sandbox.script(".git/hooks/pre-commit", "test ! -e ~/veto; exit");
    sandbox.script(
        "scripts/push",
        r#"read -r ref rest; echo "$1 $ref" > ~/pushed"#,
    );
    sh(
        &sandbox,
        "ln -s ../../scripts/push .git/hooks/pre-push; git init -q --bare ~/remote; git remote add origin ~/remote",
    )
    .ok();
    let awk =
        r#"printf '#!/usr/bin/awk -f\nBEGIN { print "Trailer" >> ARGV[1] }\n' > $h; chmod +x $h"#;
    sh(&sandbox, &format!("h=.git/hooks/prepare-commit-msg; {awk}")).ok();
    sandbox.gate(&["init"]).ok();
    assert_guarded(&sandbox);

    sandbox.commit_all("Start");
    assert_eq!(sandbox.git(&["log", "--format=%B"]), "Start\nTrailer");
    sandbox.git(&["push", "-q", "origin", "main"]);
    assert_eq!(sandbox.read("~/pushed"), "origin refs/heads/main\n");
    sh(&sandbox, "touch ~/veto; git commit --allow-empty -m x").exits(1);

    sandbox.gate(&["init", "--remove"]).ok();
    assert!(sandbox.path(".git/hooks/pre-push").is_symlink());
    assert!(
        sandbox
            .read(".git/hooks/prepare-commit-msg")
            .starts_with("#!/usr/bin/awk")
    );
}

#[test]
fn a_hook_that_was_turned_off_stays_off() {
    let sandbox = Sandbox::new();
    sandbox.write(".git/hooks/pre-commit", "#!/bin/sh\nexit 1\n");
    sandbox.gate(&["init"]).ok();
    sandbox.commit_all("Start");
    assert_guarded(&sandbox);
}

#[test]
fn tracked_hooks_hold_no_machine_path_and_are_protected() {
    let sandbox = Sandbox::new();
    sandbox.git(&["config", "core.hooksPath", ".githooks"]);
    sandbox.gate(&["init"]).ok();
    sandbox.commit_all("Start");
    assert_guarded(&sandbox);
    let folder = std::path::Path::new(crate::sandbox::GATE)
        .parent()
        .unwrap()
        .display();
    sh(&sandbox, &format!("git grep -F -e '{folder}' -e \"$HOME\"")).exits(1);
    sandbox
        .as_agent(
            "sh",
            &["-c", "echo >> .githooks/pre-push; git commit -am x"],
        )
        .exits(1)
        .says("is protected");
}

#[test]
fn hooks_that_other_repositories_share_are_left_alone() {
    let sandbox = Sandbox::new();
    sandbox.git(&["config", "--global", "core.hooksPath", "~/hooks"]);
    sandbox
        .gate(&["init"])
        .exits(1)
        .says("other repositories may share");
    assert!(!sandbox.path("~/hooks").exists());
}

#[test]
fn a_hook_finds_gate_off_the_path_and_says_so_when_it_is_gone() {
    let sandbox = Sandbox::new();
    sandbox.gate(&["init"]).ok();
    let commit = r#"PATH=${PATH#*:}; while command -v gate >&2; do PATH=${PATH#*:}; done; git commit --allow-empty -m x"#;
    sandbox
        .as_agent("sh", &["-c", commit])
        .exits(1)
        .says("empty-commit");
    sandbox.git(&["config", "gate.program", "/nowhere/gate"]);
    sh(&sandbox, commit)
        .ok()
        .says("gate: not found, so the pre-commit hook checked nothing");
}
