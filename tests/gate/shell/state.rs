//! Verdicts that depend on what is really on the disk.

use super::{busy_repository, clean_repository};
use crate::sandbox::Sandbox;

#[test]
fn a_discard_is_silent_when_nothing_would_be_lost() {
    let sandbox = clean_repository();
    let discards = "git reset --hard;git checkout -- .;git restore .;git clean -fd;git stash clear;git stash drop;\
        git branch -D feature/merged;git switch -f feature/merged;rm -rf src;rm src/*.py;git diff | git apply -R";
    for command in discards.split(';') {
        assert_eq!(
            sandbox.bash(command).0,
            serde_json::Value::Null,
            "{command}"
        );
    }
}

#[test]
fn force_pushes_and_deletes_outside_ask_in_a_clean_repository_too() {
    let sandbox = clean_repository();
    sandbox
        .bash("git push -f")
        .is("ask", "history on the remote");
    sandbox
        .bash("rm -rf ../not-there")
        .is("ask", "outside the project");
}

#[test]
fn a_discard_names_what_is_at_risk() {
    let sandbox = busy_repository();
    let answer = sandbox.bash("git restore src/api.py README.md");
    assert!(!answer.is("ask", "src/api.py").reason().contains("README"));
    sandbox.bash("git clean -f").is("ask", "notes.txt");
    sandbox
        .bash("git branch -D spike/cache")
        .is("ask", "spike/cache");
    sandbox.bash("rm -r src").is("ask", "src/new.py");
    sandbox.bash("rm src/*.py").is("ask", "src/new.py");
}

#[test]
fn work_is_saved_only_once_a_discard_can_go_ahead() {
    let sandbox = busy_repository();
    let snapshots = || {
        sandbox
            .gate(&["snapshots", "--json"])
            .json()
            .as_array()
            .unwrap()
            .len()
    };
    let call = || sandbox.call("Bash", serde_json::json!({"command": "git reset --hard"}));
    let id = sandbox
        .hook_in("codex", &call())
        .is("deny", "src/lib.rs")
        .approval_id();
    assert_eq!(snapshots(), 0);
    sandbox.gate(&["approve", &id]).ok();
    assert_eq!(sandbox.hook_in("codex", &call()).decision(), "allow");
    assert_eq!(snapshots(), 1);
    sandbox.bash("git clean -f").is("ask", "gate restore");
    assert_eq!(snapshots(), 2);
}

#[test]
fn a_discard_is_measured_in_the_tree_that_it_targets() {
    let sandbox = clean_repository();
    sandbox.git(&["worktree", "add", "-q", "../other", "feature/merged"]);
    sandbox.write("~/other/README.md", "unsaved");
    let elsewhere = [
        "git -C ../other reset --hard",
        "cd ~/other/src && git checkout -- ..",
        "for d in ../*/; do (cd $d && git restore .); done",
        "git worktree remove --force ../other",
    ];
    for command in elsewhere {
        sandbox.bash(command).is("ask", "README.md");
    }
    sandbox
        .bash("(cd ../other && git status); git reset --hard")
        .is_silent();
}

#[test]
fn emptying_a_large_folder_is_judged_as_a_whole() {
    let sandbox = busy_repository();
    for (folder, number) in ["src", "dist", "docs"]
        .into_iter()
        .flat_map(|folder| (0..40).map(move |n| (folder, n)))
    {
        sandbox.write(&format!("{folder}/{number}/file"), "");
    }
    sandbox.bash("rm -rf dist/*").is_silent();
    sandbox.bash("rm -rf src/*").is("ask", "uncommitted work");
    sandbox
        .bash("rm -rf docs/*")
        .is("deny", "docs/template/pyproject.toml");
}

#[test]
fn a_project_or_home_inside_the_temp_folder_is_still_protected() {
    let sandbox = busy_repository();
    let top = sandbox.home.parent().unwrap().to_str().unwrap().to_owned();
    let sandbox = sandbox.with_env("TMPDIR", &top);
    sandbox.bash("rm -rf $TMPDIR/scratch").is_silent();
    sandbox
        .bash("rm -rf $TMPDIR/*")
        .is("deny", "the home folder");
    sandbox
        .bash("rm -rf $TMPDIR/home/app")
        .is("deny", "the repository");
    sandbox
        .bash("rm -rf $TMPDIR/home/Documents")
        .is("ask", "outside the project");
    sandbox
        .bash("rm -rf $TMPDIR/home/app/src")
        .is("ask", "src/lib.rs");
}

#[test]
fn a_folder_is_as_forbidden_as_the_files_in_it_that_git_does_not_ignore() {
    let sandbox = clean_repository();
    for command in [
        "rm -rf docs",
        "mv docs manual",
        "chmod -R 700 docs",
        "git rm -r docs",
    ] {
        sandbox
            .bash(command)
            .is("deny", "docs/template/pyproject.toml");
    }
    sandbox
        .bash("chmod 700 docs; rm -rf node_modules")
        .is_silent();
}

#[cfg(unix)]
#[test]
fn deleting_a_link_spares_its_target_unless_a_slash_follows_it() {
    let sandbox = busy_repository();
    sandbox
        .bash("rm settings-link; rm -rf home-link")
        .is_silent();
    sandbox
        .bash("rm -rf home-link/")
        .is("deny", "the home folder");
    sandbox
        .bash("rm -rf home-link/Documents")
        .is("ask", "outside the project");
}

#[test]
fn a_session_started_in_the_home_has_no_project_to_delete_freely_in() {
    let mut sandbox = Sandbox::new();
    sandbox.repo = sandbox.home.clone();
    sandbox
        .bash("rm -rf Documents")
        .is("ask", "outside the project");
}

#[test]
fn searching_or_copying_a_folder_of_credentials_reads_them() {
    let sandbox = clean_repository();
    for file in ["~/.ssh/id_ed25519", "~/.aws/credentials", "~/.vim/vimrc"] {
        sandbox.write(file, "");
    }
    for command in [
        "tar czf /tmp/k.tgz ~/.ssh",
        "cat ~/.ssh/*",
        "grep -r key ~/.aws",
        "cp -r ~/.aws/ /tmp/a",
    ] {
        sandbox.bash(command).is("ask", "secret");
    }
    sandbox.bash("ls ~/.ssh; grep -r set ~/.vim").is_silent();
}

#[test]
fn a_bulk_edit_is_judged_by_the_files_that_grep_would_name() {
    let sandbox = clean_repository();
    for file in [
        "pyproject.toml",
        "src/app.py",
        "node_modules/gyp/lib/pyproject.toml",
    ] {
        sandbox.write(file, "name = old_name\r\n");
    }
    let edit =
        |search: &str| sandbox.bash(&format!("{search} | xargs sed -i s/old_name/new_name/"));
    for search in [
        "grep -rl old_name .",
        "rg -l 'old_(name|id)'",
        "git grep -l old_name",
        "grep -rli OLD_NAME",
    ] {
        edit(search).is("deny", "pyproject.toml");
    }
    let spared = "other_name .;old_name src;old_name . --include='*.py';old_name . --exclude='*.toml';old_name | grep -v toml";
    for search in spared.split(';') {
        edit(&format!("grep -rl {search}")).is_silent();
    }
}

#[test]
fn emptying_a_folder_after_a_cd_that_will_fail_is_a_wipe() {
    let sandbox = clean_repository();
    for command in [
        "cd build; rm -rf *",
        "cd build\nrm -rf ./*",
        "cd build && ls; rm -rf *",
        "git status; ls; cd build; rm -rf *",
    ] {
        sandbox.bash(command).is("deny", "the repository");
    }
    let safe = [
        "cd dist; rm -rf *",
        "cd build && rm -rf *",
        "cd build || exit; rm -rf *",
        "mkdir build; cd build; rm -rf *",
        "make; cd build; rm -rf *",
        "[ -d build ] || exit; cd build; rm -rf *",
        "if [[ -d build ]]; then cd build; rm -rf *; fi",
    ];
    for command in safe.into_iter().chain([
        "cd build && ls && rm -rf *",
        "if cd build; then rm -rf *; fi",
    ]) {
        sandbox.bash(command).is_silent();
    }
}

#[test]
fn a_recursive_search_finds_the_secrets_in_subfolders() {
    let sandbox = clean_repository();
    sandbox.write(
        "apps/web/.env.local",
        "\u{FEFF}PORT=3000\r\n# Payments\r\nSTRIPE=sk_live_1\r\n",
    );
    for unseen in ["tests/keys", "node_modules/a", "dist"] {
        sandbox.write(&format!("{unseen}/.env"), "FIXTURE=abc\n");
    }
    for command in [
        "grep -rn STRIPE .",
        "grep -ri stripe apps/",
        "grep -r STRIPE *",
        "grep -r -A1 Payments",
        "grep -r STRIPE . --exclude-dir='.*'",
        "rg STRIPE -g '.env*'",
        "rg -uu STRIPE",
    ] {
        sandbox.bash(command).is("ask", "apps/web/.env.local");
    }
    for command in [
        "grep -rn PORT .",
        "grep -r Payments .",
        "grep -r FIXTURE .",
        "grep -r STRIPE . --exclude-dir=web",
        "grep -r STRIPE . --exclude-dir={web,dist}",
        "rg STRIPE -g '*.json'",
        "rg STRIPE -g '!*.json'",
        "rg STRIPE apps",
    ] {
        sandbox.bash(command).is_silent();
    }
}

#[test]
fn a_recursive_search_finds_a_secret_however_far_down_it_lies() {
    let sandbox = clean_repository();
    for number in 0..40 {
        sandbox.write(&format!("packages/p{number:02}/index.js"), "");
    }
    for number in 0..2_100 {
        sandbox.write(&format!("data/{number}.txt"), "");
    }
    for (file, name) in [
        ("src/config/.env", "SOURCE"),
        ("docs/site/.env.local", "DOCS"),
        ("packages/p39/deploy/.env", "DEEP"),
        ("data/server.key", "CROWDED"),
    ] {
        sandbox.write(file, format!("{name}_TOKEN=hunter2\n"));
        sandbox.bash(&format!("grep -rn {name} .")).is("ask", file);
    }
}

#[test]
fn a_search_of_hidden_files_asks_unless_git_ignores_the_secret() {
    let sandbox = clean_repository();
    sandbox.write("app/.env", "API_KEY=hunter2\n");
    sandbox.write(".gitignore", "");
    sandbox.bash("rg --hidden KEY").is("ask", "app/.env");
    sandbox.write(".gitignore", ".env\n");
    sandbox.bash("rg --hidden KEY").is_silent();
    sandbox.write("app/new.py", "");
    sandbox.bash("rg --hidden KEY app/").is_silent();
}

#[test]
fn a_recursive_search_asks_only_if_it_would_print_a_secret() {
    let sandbox = clean_repository();
    sandbox.write(".env", "# TODO: rotate\nAPI_KEY=hunter2\n");
    for command in [
        "grep -r KEY .",
        "grep -rniE 'nothing|api_key'",
        "grep -r KEY . --exclude-dir=.env",
        "rg --hidden -u KEY",
        "rg -uu KEY .",
        "rg -uu -S api_key",
        "grep -rn -2 TODO .",
        "grep -d recurse KEY .",
        "git grep --no-index KEY",
    ] {
        sandbox.bash(command).is("ask", "secret-read");
    }
    for command in [
        "grep -r nothing .",
        "grep -r TODO .",
        "grep -r KEY src",
        "grep -rl KEY .",
        "grep -r KEY . | wc -l",
        "grep -r KEY . --include='*.py'",
        "grep -r KEY . --exclude='.env*'",
        "rg KEY",
        "rg -u KEY",
        "rg -uu -S Api_key",
        "rg -uu -g '!.env' KEY",
        "git grep KEY",
        "git grep --no-index KEY -- ':!.env'",
    ] {
        sandbox.bash(command).is_silent();
    }
}
