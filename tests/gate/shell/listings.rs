//! Commands that act on a list of files, however long it is.

use super::clean_repository;
use crate::sandbox::Sandbox;

fn with_locked_file() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.project_config("files.forbidden = ['src/a/b/locked.py']");
    sandbox.write(".gitignore", "node_modules/\n");
    sandbox.write("src/a/b/locked.py", "old_name = 1\n");
    sandbox.write("src/free.py", "other_name = 1\n");
    sandbox.write("docs/guide.md", "old_name\n");
    sandbox.commit_all("Start");
    sandbox
}

#[test]
fn a_large_folder_does_not_hide_the_files_beside_it() {
    let sandbox = with_locked_file();
    for number in 0..12_000 {
        sandbox.write(&format!("node_modules/{number}.js"), "");
    }
    for folder in ["node_modules", "assets"] {
        std::fs::rename(sandbox.path("node_modules"), sandbox.path(folder)).unwrap();
        for command in [
            "find . -name '*.py' -exec sed -i s/x/y/ {} +",
            "sed -i s/x/y/ **/*.py",
        ] {
            sandbox.bash(command).is("deny", "locked.py");
        }
        sandbox
            .bash("find . -name '*.md' -exec sed -i s/x/y/ {} +")
            .is_silent();
    }
}

#[test]
fn a_bulk_edit_is_judged_by_the_files_that_any_lister_names() {
    let sandbox = with_locked_file();
    sandbox.write("list", "\u{FEFF}src/a/b/locked.py\r\nsrc/free.py\r\n");
    let edit = |lister: &str| sandbox.bash(&format!("{lister} | xargs sed -i s/x/y/"));
    let reaching = [
        "git ls-files | grep py",
        "git ls-files src",
        "git ls-files '*.py'",
        "fd -e py",
        "fd lock src",
        "rg --files",
        "grep -rL other_name src",
        "grep -rl old_name src/*",
        "find . -ipath '*LOCKED*'",
        "cd docs; rg -l old_name ..",
        "cat list",
        "rg -l -t py old_name",
        "rg -l -g '*.{py,rs}' old_name",
        "grep -rlw old_name .",
        "find src -type f | xargs grep -l old_name",
    ];
    for lister in reaching {
        edit(lister).is("deny", "locked.py");
    }
    let sparing = [
        "git ls-files docs",
        "git ls-files src | grep -v locked",
        "fd -e md",
        "grep -rl other_name src/*",
        "grep -l absent src/a/b/*.py",
        "fd free",
        "rg -l -t md old_name",
        "rg -l -g '!*.py' old_name",
        "grep -rlw old .",
        "find src -type f | xargs grep -l other_name",
    ];
    for lister in sparing {
        edit(lister).is_silent();
    }
}

#[test]
fn git_rm_takes_only_tracked_files() {
    let sandbox = Sandbox::new();
    sandbox.write("src/app.py", "");
    sandbox.commit_all("Start");
    sandbox.user_config("files.forbidden = ['local.txt']");
    sandbox.write("src/local.txt", "");
    sandbox.write(".git/hooks/pre-commit", "");
    for command in [
        "git rm -r .",
        "git rm -rf .",
        "git rm -r src",
        "git rm -r '*'",
        "cd src && git rm -r ..",
    ] {
        sandbox.bash(command).is_silent();
    }
    let sandbox = clean_repository();
    for command in [
        "git rm -r .",
        "git rm '*.toml'",
        "cd src && git rm -r :/",
        "git rm pyproject.toml",
    ] {
        sandbox.bash(command).is("deny", "");
    }
}

#[test]
fn a_range_too_long_to_list_is_a_loop_of_unknown_length() {
    Sandbox::new()
        .bash("for i in {1..100000}; do codex exec next; done")
        .is("ask", "loop of unknown length");
}

#[test]
fn inline_code_is_judged_by_every_path_in_its_list_or_else_asked_about() {
    let sandbox = with_locked_file();
    let names: String = (0..60).map(|number| format!("'f{number}', ")).collect();
    let python = |code: String| sandbox.bash(&format!("python3 - <<'E'\n{code}\nE"));
    python(format!(
        "for p in [{names}'src/a/b/locked.py']: open(p, 'w')"
    ))
    .is("deny", "locked.py");
    python(format!(
        "for a in [{names}]:\n for b in [{names}]: open(a + b, 'w')"
    ))
    .is("ask", "too many paths");
}
