//! What zsh and macOS spell in their own way.

use super::clean_repository;

#[test]
fn a_double_star_spans_folders() {
    let sandbox = clean_repository();
    sandbox.project_config("files.forbidden = ['src/a/b/locked.py']");
    sandbox.write("src/a/b/locked.py", "");
    for command in [
        "sed -i s/x/y/ **/*.py",
        "sed -i s/x/y/ src/**/locked.py",
        "sed -i s/x/y/ **/*.py(.)",
        "rm src/**/*",
        "for f in **/*.py; do echo > $f; done",
    ] {
        sandbox.bash(command).is("deny", "locked.py");
    }
    for command in [
        "sed -i s/x/y/ **/*.md",
        "sed -i s/x/y/ tests/**/*.py",
        "wc **/*.py",
    ] {
        sandbox.bash(command).is_silent();
    }
}

#[test]
fn a_redirection_that_forces_an_overwrite_writes_its_file() {
    let sandbox = clean_repository();
    for operator in [">!", ">>!", ">|", ">>|", "&>!", ">&!", "2>!", "&>>!"] {
        for command in [
            format!("echo x {operator} pyproject.toml"),
            format!("{{ echo x; }} {operator}pyproject.toml"),
        ] {
            sandbox.bash(&command).is("deny", "pyproject.toml");
        }
    }
    sandbox
        .bash("echo '>! pyproject.toml' >! notes.txt")
        .is_silent();
}

#[test]
fn the_programs_of_macos_meet_the_rules_of_their_linux_kin() {
    let sandbox = clean_repository();
    let writes = [
        "ditto README.md FILE",
        "gcp README.md FILE",
        "gmv FILE x",
        "grm FILE",
        "=rm FILE",
        "gln -sf x FILE",
        "gtouch FILE",
        "gchmod 600 FILE",
        "gtruncate -s0 FILE",
        "echo | gtee FILE",
        "ginstall README.md FILE",
        "gdd of=FILE",
        "gsed -i s/a/b/ FILE",
        "gtimeout 5 genv rm FILE",
        "sed -I '' s/a/b/ FILE",
        "sed -I .bak s/a/b/ FILE",
        "sed -i '' -e s/a/b/ FILE",
        "base64 -i README.md -o FILE",
        "plutil -replace a -string b FILE",
        "plutil -convert json FILE",
        "plutil -convert json -o FILE README.md",
        "/usr/libexec/PlistBuddy -c 'Set :a b' FILE",
        "xattr -d com.apple.quarantine FILE",
        "chmod -N FILE",
        "echo FILE | xargs -J % rm %",
        "echo README.md | xargs -J % cp % FILE",
        "find -x . -maxdepth 1 -name FILE -delete",
        "arch -arm64 rm FILE",
        "arch -x86_64 rm FILE",
        "caffeinate -t 5 rm FILE",
    ];
    for command in writes {
        sandbox
            .bash(&command.replace("FILE", "pyproject.toml"))
            .is("deny", "pyproject.toml");
        sandbox
            .bash(&command.replace("FILE", "other.toml"))
            .is_silent();
    }
    let reads = [
        "ditto pyproject.toml /tmp/copy",
        "gcp pyproject.toml /tmp/copy",
        "base64 -i pyproject.toml",
        "plutil -lint pyproject.toml",
        "plutil -convert json -o - pyproject.toml",
        "plutil -extract a raw pyproject.toml",
        "PlistBuddy -c 'Print :a' pyproject.toml",
        "xattr -l pyproject.toml",
        "echo pyproject.toml | xargs -J % cp % /tmp/copy",
        "diskutil list disk2",
    ];
    for command in reads {
        sandbox.bash(command).is_silent();
    }
    sandbox
        .bash("ditto docs/template .")
        .is("deny", "pyproject.toml");
    sandbox.bash("base64 -i .env").is("ask", "secret");
    sandbox
        .bash("diskutil eraseDisk APFS New disk2")
        .is("deny", "/dev/disk2");
}

#[test]
fn a_command_that_inline_code_runs_meets_the_same_rules() {
    let sandbox = clean_repository();
    let run = |words: &str| {
        sandbox.bash(&format!(
            "python3 -c \"import subprocess; subprocess.run('{words}', shell=True)\""
        ))
    };
    run("git commit --no-verify").is("deny", "git hooks");
    run("git push --force").is("ask", "history on the remote");
    run("gate grant edit:x").is("deny", "gate grant");
    run("git commit -m x").is_silent();
}
