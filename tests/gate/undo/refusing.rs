use super::{discard, newest_id, picture, project, sh};

#[test]
fn newer_changes_stay_until_forced_and_are_then_saved() {
    let sandbox = project();
    sh(
        &sandbox,
        "for file in README.md src/a.rs src/b.rs docs/guide.md; do echo old > $file; done",
    );
    discard(&sandbox, "git reset --hard");
    sh(
        &sandbox,
        "echo committed > README.md; git commit -qam since; echo edited > src/a.rs",
    );
    sh(&sandbox, "echo staged > src/b.rs; git add src/b.rs");
    sandbox
        .gate(&["restore"])
        .exits(1)
        .says("1 file (docs/guide.md)")
        .says("3 files (README.md, src/a.rs, src/b.rs)");
    let contents = || ["README.md", "src/a.rs", "src/b.rs"].map(|file| sandbox.read(file));
    assert_eq!(contents(), ["committed\n", "edited\n", "staged\n"]);

    let newer = picture(&sandbox);
    sandbox
        .as_agent("gate", &["restore", "--force"])
        .exits(2)
        .says("for a human");
    let forced = sandbox.gate(&["restore", "--force"]).ok();
    assert_eq!(contents(), ["old\n"; 3]);
    let overwritten = newest_id(&sandbox);
    forced.says(&format!("gate restore {overwritten}"));
    sandbox.gate(&["restore", &overwritten]).ok();
    assert_eq!(picture(&sandbox), newer);
}

#[test]
fn an_agent_restores_only_what_it_could_edit() {
    let sandbox = project();
    sandbox.project_config("[files]\nforbidden = [\"README.md\"]\n");
    sandbox.write(".claude/settings.json", "{}");
    sandbox.commit_all("rules");
    sh(
        &sandbox,
        "for file in README.md .claude/settings.json src/a.rs; do echo mine > $file; done",
    );
    discard(&sandbox, "git reset --hard");
    sandbox
        .as_agent("gate", &["restore"])
        .exits(2)
        .says("README.md is forbidden")
        .says("settings.json is protected");
    assert_eq!(sandbox.git(&["status", "--porcelain"]), " M src/a.rs");
    // Judging a file as an edit opens no checkpoint for it.
    let listed = sandbox.gate(&["snapshots", "--all"]).ok().stdout;
    assert!(!listed.contains("edit src/a.rs"), "{listed}");
    sandbox.gate(&["restore"]).ok();
    assert_eq!(sandbox.read("README.md"), "mine\n");
}

#[test]
fn an_agent_does_not_move_a_branch_over_a_forbidden_file() {
    let sandbox = project();
    sandbox.project_config("[files]\nforbidden = [\"README.md\"]\n");
    sandbox.commit_all("rules");
    sh(&sandbox, "echo chosen > README.md; git commit -qam chosen");
    discard(&sandbox, "git reset --hard HEAD~1");
    sandbox
        .as_agent("gate", &["restore"])
        .ok()
        .says("as the new branch");
    assert_eq!(sandbox.read("README.md"), "README.md\n");
}

#[test]
fn nothing_is_written_through_a_link_that_took_a_folders_place() {
    let sandbox = project();
    sandbox.write("drafts/plan", "work");
    discard(&sandbox, "git clean -fd");
    sh(&sandbox, "mkdir ../outside; ln -s ../outside drafts");
    sandbox
        .gate(&["restore"])
        .exits(1)
        .says("Kept 1 file (drafts)");
    sandbox.gate(&["restore", "--force"]).ok();
    assert_eq!(sandbox.read("drafts/plan"), "work");
    assert!(!sandbox.path("~/outside/plan").exists());
}

#[test]
fn a_locked_index_stops_a_restore_before_it_starts() {
    let sandbox = project();
    sh(&sandbox, "echo staged > src/a.rs; git add -A");
    discard(&sandbox, "git reset --hard");
    sandbox.write(".git/index.lock", "");
    sandbox.gate(&["restore"]).exits(1).says("index.lock");
    assert_eq!(sandbox.read("src/a.rs"), "src/a.rs\n");
}
