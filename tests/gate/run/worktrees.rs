//! `--worktree`: what a new worktree gets, and how to find and finish it afterwards.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::{CONFIG, MEND_ALL, Project};
use crate::sandbox::{GATE, run};

fn worktree_of(summary: &Value) -> PathBuf {
    summary["worktree"]["path"].as_str().unwrap().into()
}

#[test]
#[cfg(unix)]
fn a_worktree_gets_its_own_copy_of_the_dependencies_and_no_secret() {
    use std::os::unix::fs::symlink;

    let project = Project::new(&format!(
        "{MEND_ALL}; echo damaged | tee node_modules/dep/index.js > node_modules/own/linked.txt
         tool > ~/tool-home; echo $VIRTUAL_ENV > ~/active"
    ));
    project.project_config(&format!(
        "{CONFIG}[checks.full.deps]\nrun = 'test -d node_modules/dep -a -f src/node_modules/inner.js'\n"
    ));
    project.write(".gitignore", "node_modules\n.env\ndata/\nlinked.txt\n");
    project.commit_all("dependencies");
    let root = project.git(&["rev-parse", "--show-toplevel"]);
    let originals = [
        "node_modules/dep/index.js",
        "src/node_modules/inner.js",
        ".env",
        "node_modules/.env",
        "data/rows.csv",
    ];
    for file in originals {
        project.write(file, "mine\n");
    }
    symlink(project.path("src"), project.path("node_modules/own")).unwrap();
    // As uv makes it: under any name, and ignored from inside.
    project.write("py/.gitignore", "*\n");
    project.write("py/pyvenv.cfg", "home = /usr/bin\n");
    project.write("py/lib/site-packages/app.pth", format!("{root}/src\n"));
    project.script("py/bin/tool", &format!("echo {root}/py"));

    let line = format!(
        "VIRTUAL_ENV={root}/py PATH={root}/py/bin:$PATH exec \"$0\" run stub --goal x --worktree --json"
    );
    let summary = run(project.command("sh").args(["-c", &line, GATE]), "")
        .ok()
        .json();
    let worktree = worktree_of(&summary);
    for file in originals {
        assert_eq!(project.read(file), "mine\n");
    }
    assert!(!project.path("src/linked.txt").exists() && worktree.join("src/linked.txt").exists());
    for file in [".env", "node_modules/.env", "data"] {
        assert!(!worktree.join(file).exists(), "{file}");
    }
    let pth = std::fs::read_to_string(worktree.join("py/lib/site-packages/app.pth")).unwrap();
    assert_eq!(pth, format!("{}/src\n", worktree.display()));
    for file in ["~/tool-home", "~/active"] {
        assert_eq!(project.read(file), format!("{}/py\n", worktree.display()));
    }
}

#[test]
fn a_python_environment_outside_the_project_is_copied_as_venv() {
    for (file, variables) in [
        ("poetry.lock", "PATH=~/bin:$PATH"),
        ("requirements.txt", "VIRTUAL_ENV=~/env"),
    ] {
        let project = Project::new(&format!("{MEND_ALL}; echo $VIRTUAL_ENV > ~/active"));
        project.write(file, "");
        project.commit_all("python");
        project.write("~/env/pyvenv.cfg", "home = /usr/bin\n");
        project.write(
            "~/env/lib/app.pth",
            format!("{}/src\n", project.repo.display()),
        );
        project.script("~/bin/poetry", "echo ~/env");

        let line = format!("{variables} \"$0\" run stub --goal x --worktree --json");
        let summary = run(project.command("sh").args(["-c", &line, GATE]), "")
            .ok()
            .json();
        let worktree = worktree_of(&summary);
        let pth = std::fs::read_to_string(worktree.join(".venv/lib/app.pth")).unwrap();
        assert_eq!(pth, format!("{}/src\n", worktree.display()));
        assert_eq!(
            project.git(&["-C", worktree.to_str().unwrap(), "status", "--porcelain"]),
            ""
        );
        if file == "requirements.txt" {
            assert_eq!(
                project.read("~/active"),
                format!("{}/.venv\n", worktree.display())
            );
        }
    }
}

#[test]
fn setup_runs_only_in_a_new_worktree_and_what_it_makes_is_not_committed() {
    let project = Project::new(MEND_ALL);
    project.project_config(&format!(
        "{CONFIG}[run]\nsetup = 'cp \"$GATE_ORIGIN/.env\" .; echo project >> ~/ran'\n"
    ));
    project.commit_all("setup");
    // A typo gives the file a second reading, which must not run the command again.
    project.configure("[run]\nsetup = 'echo user >> ~/ran'\ntimeuot = '1h'");
    project.write(".env", "KEY=1\n");
    let summary = project
        .run(&["--worktree", "--json", "--until", "test -f .env"])
        .ok()
        .json();
    let branch = summary["worktree"]["branch"].as_str().unwrap();
    assert_eq!(project.git(&["ls-tree", branch, ".env"]), "");
    project
        .run(&["--worktree", "--dry-run"])
        .ok()
        .says("Setup, not tried here");
    project.run(&[]).ok();
    assert_eq!(project.read("~/ran"), "project\nuser\n");
}

#[test]
fn a_failed_setup_starts_no_worker_and_leaves_no_worktree() {
    let project = Project::new(MEND_ALL);
    project.configure("[run]\nsetup = 'touch half; echo no network; exit 7'");
    project
        .run(&["--worktree"])
        .exits(1)
        .says("exited with code 7")
        .says("run-setup.log");
    assert_eq!(project.read(".git/gate/run-setup.log"), "no network\n");
    assert_eq!(
        (project.turns(), project.git(&["branch"])),
        (0, "* main".into())
    );
}

#[test]
fn the_summarys_last_commands_review_merge_and_remove_the_run() {
    for is_resumed in [false, true] {
        let project = Project::new(if is_resumed { "" } else { MEND_ALL });
        let mut folder = project.path("");
        let ran = if is_resumed {
            folder = worktree_of(&project.run(&["1", "--worktree", "--json"]).exits(1).json());
            project.hire(MEND_ALL);
            run(
                project
                    .command(GATE)
                    .args(["run", "stub"])
                    .current_dir(&folder),
                "",
            )
        } else {
            project.run(&["--worktree"])
        };
        let stdout = ran.ok().stdout;
        let lines: Vec<&str> = stdout.lines().collect();
        let mut printed = String::new();
        for (line, label) in
            lines[lines.len() - 3..]
                .iter()
                .zip(["To review: ", "To merge: ", "To remove: "])
        {
            let command = line.strip_prefix(label).unwrap();
            printed += &run(
                project
                    .command("sh")
                    .args(["-c", command])
                    .current_dir(&folder),
                "",
            )
            .ok()
            .stdout;
        }
        assert!(printed.contains("+mended"));
        assert_eq!(
            (project.read("src/a.py"), project.git(&["branch"])),
            ("mended\n".into(), "* main".into())
        );
    }
    Project::new(MEND_ALL)
        .run(&[])
        .ok()
        .says("To review: git show ");
}

#[test]
fn the_list_has_each_worktrees_loop_with_its_outcome_branch_and_whole_cost() {
    let spends = r#"echo '{"type":"result","total_cost_usd":0.25,"usage":{"input_tokens":100}}'"#;
    let project = Project::new(&format!("[ $n != 1 ] || {{ {MEND_ALL}; }}; {spends}"));
    project.gate(&["loop", "list"]).ok().says("No worktree");
    let summary = project.run(&["--worktree", "--json"]).ok().json();
    project.run(&["1"]).exits(1);
    project.gate(&["run", "stub", "1"]).exits(1);

    let listing = project.gate(&["loop", "list", "--json"]).ok().json();
    let facts = |index: usize| {
        json!(["status", "branch", "tokens", "cost"].map(|key| &listing["loops"][index][key]))
    };
    assert_eq!(facts(0), json!(["iteration_limit", "main", 200, 0.5]));
    assert_eq!(
        facts(1),
        json!(["goal_reached", summary["worktree"]["branch"], 100, 0.25])
    );
    project
        .gate(&["loop", "list"])
        .ok()
        .says("$0.50")
        .says("gate/run-");

    project.write(".git/gate/loop.json", "{");
    project
        .gate(&["loop", "list"])
        .ok()
        .says("loop.json")
        .says("goal_reached");
}
