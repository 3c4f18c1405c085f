//! What passes although it looks like a violation: a line that had its pattern, an approved diff, an allowed path.

use super::{agent, guarded, last_commit, person, refused};
use crate::sandbox::{Ran, Sandbox};

fn approval_id(ran: &Ran) -> String {
    let (_, rest) = ran.stderr.split_once("gate approve ").unwrap();
    rest[..8].to_owned()
}

fn with_remote(sandbox: Sandbox) -> Sandbox {
    let script =
        "git init -q --bare ~/remote; git remote add origin ~/remote; git push -qu origin main";
    person(&sandbox, script).ok();
    sandbox
}

#[test]
fn a_pattern_counts_only_net_of_the_removed_lines() {
    let sandbox = guarded();
    person(
        &sandbox,
        r"printf 'a = 1  # noqa\nb\n' > code.py; git commit -qam old",
    )
    .ok();
    agent(
        &sandbox,
        r"printf 'a = 2  # NOQA\nb\n' > code.py; git commit -am edit",
    )
    .ok();
    let moved =
        "echo b > code.py; echo '    a = 2  # NOQA' > other.py; git add .; git commit -m move";
    agent(&sandbox, moved).ok();

    let one_more =
        r"echo 'a = 3  # noqa' > other.py; printf 'b\nc  # noqa\n' > code.py; git commit -am more";
    let ran = agent(&sandbox, one_more).exits(1).says("code.py:2 adds");
    assert!(!ran.stderr.contains("other.py"), "{}", ran.stderr);
    let copied = "git checkout .; cat other.py >> code.py; git commit -am copy";
    refused(&sandbox, copied, "code.py:2 adds");
}

#[test]
fn a_new_secret_file_is_left_out_and_named() {
    let sandbox = guarded();
    person(
        &sandbox,
        "echo A=1 > .env.test; git add .; git commit -qm fixture",
    )
    .ok();
    let script = "echo two > code.py; echo A=2 > .env.test; echo A= > .env.example
        echo KEY=1 > .env.bak; mkdir keys; echo private > keys/id_rsa; git add .; git commit -m x";
    agent(&sandbox, script)
        .ok()
        .says(".env.bak looks like a secret")
        .says("keys/id_rsa");
    assert_eq!(
        last_commit(&sandbox),
        "A\t.env.example\nM\t.env.test\nM\tcode.py"
    );
    assert_eq!(sandbox.read(".env.bak"), "KEY=1\n");

    sandbox.gate(&["grant", "edit:*"]).ok();
    refused(
        &sandbox,
        "git add .env.bak; git commit -nm x",
        "[secret-file]",
    );
    sandbox.gate(&["grant", "edit:.env.bak"]).ok();
    agent(&sandbox, "git commit -m x").ok();
    person(&sandbox, "git add keys; git commit -m mine").ok();
    assert_eq!(last_commit(&sandbox), "A\tkeys/id_rsa");
}

#[test]
fn a_private_key_is_left_out_whatever_it_is_called() {
    let sandbox = guarded();
    sandbox.write("deploy", "-----BEGIN OPENSSH PRIVATE KEY-----\nabc\n");
    sandbox.write("ca.pem", "-----BEGIN CERTIFICATE-----\nabc\n");
    agent(&sandbox, "git add -A; git commit -m x")
        .ok()
        .says("deploy looks like a secret");
    assert_eq!(last_commit(&sandbox), "A\tca.pem");

    let script = "git add deploy; git commit -qm add; git rm -q deploy; git commit -qm remove";
    person(&sandbox, script).ok();
    person(&sandbox, "gate check --range HEAD~2..HEAD")
        .exits(2)
        .says("deploy looks like a secret")
        .says("name the file with --allow");
}

#[test]
fn an_approval_lifts_size_and_patterns_for_that_diff_up_to_the_push() {
    for content in ["seq 50", "echo 'x  # noqa'"] {
        let sandbox = with_remote(guarded());
        let commit = format!("{content} > code.py; git commit -am x");
        let id = approval_id(&agent(&sandbox, &commit).exits(1));
        assert_ne!(agent(&sandbox, &format!("gate approve {id}")).code, 0);
        sandbox.gate(&["approve"]).ok().says("code.py");
        sandbox.gate(&["approve", &id]).ok();

        refused(
            &sandbox,
            "echo more >> code.py; git commit -am x",
            "gate approve",
        );
        agent(&sandbox, &commit).ok();
        // The push may come long after the approval has run out.
        std::fs::remove_dir_all(sandbox.path("~/.local/state/gate/approvals")).unwrap();
        agent(&sandbox, "git push").ok();
    }
}

#[test]
fn an_approval_lifts_no_failed_check() {
    let sandbox = guarded();
    let commit = "echo 'BROKEN  # noqa' > code.py; git commit -am x";
    let id = approval_id(&agent(&sandbox, commit));
    sandbox.gate(&["approve", &id]).ok();
    refused(&sandbox, commit, "lint failed");
}

#[test]
fn a_commit_that_is_refused_at_the_push_can_be_approved_there() {
    let sandbox = with_remote(guarded());
    let script = "seq 50 > code.py; git -c core.hooksPath=/dev/null commit -qam x; git push";
    let id = approval_id(&agent(&sandbox, script).exits(1));
    sandbox.gate(&["approve", &id]).ok();
    agent(&sandbox, "git push").ok();
    sandbox.gate(&["check", "--range", "HEAD~..HEAD"]).exits(2);
}

#[test]
fn ci_accepts_only_the_paths_that_it_is_told_to_allow() {
    let sandbox = guarded();
    let script = "git tag start; mkdir -p .github/workflows sub; echo x > .github/workflows/ci.yml
        echo x > Makefile; echo x > sub/Makefile; git add .; git commit -qm x";
    person(&sandbox, script).ok();
    let check = |allowed: &str| {
        person(
            &sandbox,
            &format!("gate check --range start..HEAD {allowed}"),
        )
    };
    let ran = check("--allow Makefile --allow ./.github/")
        .exits(2)
        .says("sub/Makefile");
    assert!(!ran.stderr.contains("ci.yml"), "{}", ran.stderr);
    check("--allow Makefile --allow sub/Makefile --allow '.github/**'")
        .ok()
        .says("lint already passed");

    person(&sandbox, "echo '# noqa' > Makefile; git commit -qam x").ok();
    check("--allow '**'").exits(2).says("forbidden pattern");
    sandbox
        .gate(&["check", "--allow", "Makefile"])
        .exits(2)
        .says("--range");
}
