//! A run never pushes, however the address is configured or spelled.

use super::{CONFIG, MEND_ALL, Project};

/// Makes a bare repository in the home folder, and gives its path.
fn bare(project: &Project, name: &str) -> String {
    let path = project.path(&format!("~/{name}"));
    let path = path.to_str().unwrap().to_owned();
    project.git(&["init", "-q", "--bare", &path]);
    path
}

#[test]
fn a_worker_can_fetch_and_cannot_push_whatever_the_remotes_settings() {
    let worker = format!(
        r#"{MEND_ALL}; git fetch -q origin && touch ~/fetched; git commit -qam x
        git push origin main; git push --no-verify --mirror origin; git push ~/mirror main
        git -c push.recurseSubmodules=no -c push.gpgSign=false push "file://$HOME/it's origin" main
        git send-pack ~/mirror main; git remote add new ~/mirror; git push new main
        git worktree add -q --detach ~/linked; git -C ~/linked push origin HEAD:refs/heads/linked"#
    );
    let cases: [&[(&str, &str)]; 6] = [
        &[("remote.origin.url", "ORIGIN")],
        &[
            ("remote.origin.url", "ORIGIN"),
            ("remote.origin.pushurl", "ORIGIN"),
        ],
        &[
            ("remote.origin.url", "ORIGIN"),
            ("remote.origin.pushurl", "MIRROR"),
        ],
        &[
            ("remote.origin.url", "short:"),
            ("url.ORIGIN.insteadOf", "short:"),
        ],
        &[
            ("remote.origin.url", "ORIGIN"),
            ("url.MIRROR.pushInsteadOf", "ORIGIN"),
        ],
        &[
            ("remote.origin.url", "ORIGIN"),
            ("remote.origin.pushurl", "short:"),
            ("url.MIRROR.insteadOf", "short:"),
        ],
    ];
    for settings in cases {
        let project = Project::new(&worker);
        let origin = bare(&project, "it's origin");
        let mirror = bare(&project, "mirror");
        let fill = |text: &str| text.replace("ORIGIN", &origin).replace("MIRROR", &mirror);
        for (key, value) in settings {
            project.git(&["config", &fill(key), &fill(value)]);
        }
        project.git(&[
            "config",
            "remote.origin.fetch",
            "+refs/heads/*:refs/remotes/origin/*",
        ]);
        project.run(&[]).ok();
        assert!(project.path("~/fetched").exists(), "{settings:?}");
        for remote in [&origin, &mirror] {
            assert_eq!(project.git(&["ls-remote", remote]), "", "{settings:?}");
        }
        // The person still can.
        project.git(&["push", "-q", "origin", "main"]);
    }
}

#[test]
fn another_repository_can_push_anywhere_but_to_the_projects_remotes() {
    let project = Project::new(&format!(
        "{MEND_ALL}; git clone -q . ~/clone; cd ~/clone; git push ~/scratch main; git push ~/origin main; true"
    ));
    let origin = bare(&project, "origin");
    let scratch = bare(&project, "scratch");
    project.git(&["remote", "add", "origin", &origin]);
    project.run(&[]).ok();
    assert_eq!(project.git(&["ls-remote", &origin]), "");
    assert!(
        project
            .git(&["ls-remote", &scratch])
            .contains("refs/heads/main")
    );
}

#[test]
fn no_check_setup_command_or_git_hook_pushes_during_a_run() {
    for args in [&[][..], &["--worktree"]] {
        let project = Project::new(&format!("{MEND_ALL}; gate check"));
        let origin = bare(&project, "origin");
        let push = "git push ~/origin HEAD:refs/heads/pushed 2>> ~/errors; true";
        project.project_config(&format!(
            "{CONFIG}[run]\nsetup = '{push}'\n[checks.full.publish]\nrun = '{push}'\n"
        ));
        project.commit_all("publish");
        project.script(".git/hooks/post-commit", push);
        project.run(args).ok();
        assert_eq!(project.git(&["ls-remote", &origin]), "");
        assert!(project.read("~/errors").contains("gate run never pushes"));
    }
}
