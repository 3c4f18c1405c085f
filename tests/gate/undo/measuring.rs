use super::{admit, project, sh, snapshots};

#[test]
fn a_discard_that_loses_nothing_is_silent_and_saves_nothing() {
    let sandbox = project();
    for output in [
        "target/debug/app",
        "node_modules/x/.env",
        "dist/app.js",
        "run.log",
        "src/__pycache__/a.pyc",
    ] {
        sandbox.write(output, "made");
    }
    sh(
        &sandbox,
        "git branch merged; git worktree add -q ../clean -b side; mkdir ../plain; rm docs/guide.md",
    );
    sh(
        &sandbox,
        "git update-ref refs/remotes/origin/pushed $(git commit-tree -m more -p HEAD HEAD^{tree})",
    );
    sh(&sandbox, "git branch pushed refs/remotes/origin/pushed");
    for command in [
        "git checkout -- .",
        "git restore docs/guide.md",
        "git -C ../clean reset --hard",
        "git clean -fdx",
        "git stash drop",
        "git stash clear",
        "git branch -D merged pushed absent",
        "git worktree remove --force ../clean",
        "rm -rf target node_modules dist src absent",
        "rm -rf target/debug node_modules/x/.env",
        "cd ../plain && git reset --hard",
    ] {
        assert_eq!(sandbox.bash(command).decision(), "allow", "{command}");
    }
    assert!(snapshots(&sandbox).is_empty());
}

#[test]
fn only_what_the_command_reaches_is_at_risk() {
    let sandbox = project();
    sh(
        &sandbox,
        "echo edit > src/a.rs; echo staged > README.md; git add README.md; echo new > docs/new.md",
    );
    for command in [
        "git checkout -- docs",
        "git restore README.md",
        "cd docs && git checkout .",
        "git clean -f src",
    ] {
        assert_eq!(sandbox.bash(command).decision(), "allow", "{command}");
    }
    for (command, named) in [
        ("git reset --hard", "2 files (README.md, src/a.rs)"),
        (
            "cd docs && git reset --hard",
            "2 files (README.md, src/a.rs)",
        ),
        ("git checkout -- .", "1 file (src/a.rs)"),
        ("git -C src restore '*.rs'", "1 file (src/a.rs)"),
        ("git checkout HEAD -- README.md", "1 file (README.md)"),
        ("cd docs && git clean -f", "1 file (docs/new.md)"),
        ("rm -rf docs", "1 file (docs/new.md)"),
    ] {
        let reason = admit(&sandbox, command);
        assert!(reason.contains(named), "{command}: {reason}");
    }
}

#[test]
fn another_repository_is_measured_when_the_command_goes_there() {
    let sandbox = project();
    sh(
        &sandbox,
        "git clone -q . ../other; echo edit > ../other/src/b.rs",
    );
    sandbox.bash("git reset --hard").is_silent();
    assert!(admit(&sandbox, "git -C ../other reset --hard").contains("src/b.rs"));
    assert!(snapshots(&sandbox).is_empty());
    sh(
        &sandbox,
        "cd ../other; git reset -q --hard; gate restore; grep -q edit src/b.rs",
    );
}

#[test]
fn many_files_are_counted_after_the_first_few() {
    let sandbox = project();
    (0..120).for_each(|number| drop(sandbox.write(&format!("new-{number:03}"), "work")));
    let reason = admit(&sandbox, "git clean -f");
    assert!(
        reason.contains("120 files (new-000, new-001, new-002, new-003, new-004 and 115 more)"),
        "{reason}"
    );
}

#[test]
fn ignored_files_count_when_a_person_wrote_them() {
    let sandbox = project();
    sandbox.write("notes.txt", "ideas");
    sandbox.write("data/rows.csv", "1,2");
    for command in ["git clean -fd", "rm -rf notes.txt data"] {
        assert_eq!(sandbox.bash(command).decision(), "allow", "{command}");
    }
    assert!(admit(&sandbox, "git clean -fdx").contains("1 file (notes.txt)"));
    sandbox.write("src/.env", "KEY=1");
    assert!(admit(&sandbox, "rm -rf src").contains("1 file (src/.env)"));
}

#[test]
fn a_nested_repository_counts_only_with_work_of_its_own() {
    let sandbox = project();
    sh(&sandbox, "git clone -q . third/copy");
    sandbox.bash("rm -rf third").is_silent();
    sandbox.write("third/copy/README.md", "edit");
    let reason = admit(&sandbox, "rm -rf third");
    assert!(
        reason.contains("third/copy/README.md") && reason.contains("a repository with work"),
        "{reason}"
    );
}

#[test]
fn branches_that_hold_only_each_other_are_lost_together() {
    let sandbox = project();
    sh(
        &sandbox,
        "git switch -qc one; git commit -q --allow-empty -m work; git branch two; git switch -q main",
    );
    sandbox.bash("git branch -D one").is_silent();
    assert!(admit(&sandbox, "git branch -D one two").contains("branch one, branch two"));
}
