//! The commit gates use the hook's decision: its `disable` list, and its path policy.

use super::{agent, guarded, last_commit, refused};

#[test]
fn every_commit_rule_can_be_turned_off() {
    let cases = [
        (
            "forbidden-pattern",
            "echo 'x # noqa' > a.py; git add a.py; git commit -qm Add",
            "forbidden-pattern",
        ),
        (
            "diff-size",
            "seq 50 > a.py; git add a.py; git commit -qm Add",
            "diff-size",
        ),
        (
            "empty-commit",
            "git commit -q --allow-empty -m Nothing",
            "empty-commit",
        ),
        (
            "empty-message",
            "echo a > a.py; git add a.py; git commit -q --allow-empty-message -m ''",
            "empty-message",
        ),
        (
            "unchecked-content",
            "echo a > a.py; git add a.py; echo b > a.py; git commit -qm Add",
            "unchecked-content",
        ),
        (
            "failed-check",
            "echo BROKEN > code.py; git commit -qam Break",
            "lint",
        ),
    ];
    for (rule, script, because) in cases {
        let sandbox = guarded();
        refused(&sandbox, script, because);
        sandbox.user_config(&format!("[commands]\ndisable = ['{rule}']"));
        agent(&sandbox, script).ok();
    }
}

#[test]
fn a_nested_project_binds_a_commit_as_it_binds_an_edit() {
    let sandbox = guarded();
    sandbox.write("pkg/.gate/config.toml", "[files]\nforbidden = ['x.txt']");
    sandbox.edit("pkg/x.txt").is("deny", "forbidden");
    let commit =
        "date +%N | tee pkg/x.txt pkg/y.txt; git add pkg/x.txt pkg/y.txt; git commit -qm Change";
    agent(&sandbox, commit).ok().says("pkg/x.txt is forbidden");
    assert_eq!(last_commit(&sandbox), "A\tpkg/y.txt");

    // Once it is committed, taking it off the disk changes nothing.
    sandbox.git(&["add", "pkg/.gate"]);
    sandbox.git(&["commit", "-qm", "Add the package's rules"]);
    agent(&sandbox, &format!("rm -r pkg/.gate; {commit}")).ok();
    assert_eq!(last_commit(&sandbox), "M\tpkg/y.txt");
}
