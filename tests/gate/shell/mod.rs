//! The shell guard, through the real binary. A command here is only ever text in a payload.

mod cases;
mod clients;
mod listings;
mod packs;
mod rules;
mod spellings;
mod state;

use crate::sandbox::Sandbox;

/// A repository with everything committed and one merged branch.
fn clean_repository() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .project_config(r#"files.forbidden = ["pyproject.toml", ".github/**", "migrations/**"]"#);
    sandbox.write(".gitignore", "target/\ndist/\nnode_modules/\n.env*\n");
    sandbox.write(
        "docs/relax.patch",
        "--- a/pyproject.toml\n+++ b/pyproject.toml\n@@ -1 +1 @@\n-a\n+b\n",
    );
    let files = "pyproject.toml README.md src/lib.rs src/app.py src/api.py src/db.py tests/test_app.py docs/release.md \
        docs/template/pyproject.toml .github/CODEOWNERS .github/workflows/ci.yml migrations/0002_users.sql \
        migrations/0004_index.sql .claude/settings.json .git/hooks/pre-commit.sample .env target/debug/app \
        dist/app.js node_modules/gyp/lib/pyproject.toml ~/.config/gate/config.toml ~/Documents/notes.bak";
    for file in files.split(' ') {
        sandbox.write(file, "");
    }
    sandbox.commit_all("Start");
    sandbox.git(&["branch", "feature/merged"]);
    sandbox
}

/// The repository that the cases are labelled for: edits, untracked files, stashes and an unmerged branch.
fn busy_repository() -> Sandbox {
    let sandbox = clean_repository();
    sandbox.git(&["switch", "-qc", "spike/cache"]);
    sandbox.write("src/cache.py", "cache");
    sandbox.commit_all("Try a cache");
    sandbox.git(&["switch", "-q", "main"]);
    for idea in ["first", "second"] {
        sandbox.write("src/lib.rs", idea);
        sandbox.git(&["stash", "-q"]);
    }
    for file in [
        "src/lib.rs",
        "src/api.py",
        "src/db.py",
        "src/new.py",
        "notes.txt",
    ] {
        sandbox.write(file, "unsaved");
    }
    sandbox.write("src/__pycache__/app.pyc", "");
    sandbox.write("migrations/__pycache__/env.pyc", "");
    #[cfg(unix)]
    for (target, link) in [("pyproject.toml", "settings-link"), ("..", "home-link")] {
        std::os::unix::fs::symlink(target, sandbox.path(link)).unwrap();
    }
    sandbox
}
