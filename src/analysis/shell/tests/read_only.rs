use super::analysed;

const READERS: &[&str] = &[
    "gh pr view 12 --json title | jq . && gh api repos/a/b/pulls",
    "git branch --contains main; git config --get user.name",
    "sed -n '/^fn a/,/^}/p' a.rs | sed -E 's/a/b/g'",
    "find . -name '*.rs' -exec grep -l a {} +",
    "git ls-files -z | xargs -0 wc -l",
    "git branch -a --contains main; git tag --sort=-v:refname; git config --global user.name",
    "git reflog --all; git symbolic-ref --short HEAD; git fsck --full",
    "/usr/bin/grep a b | command cat -v | xxd",
    "ls -l | awk -F: 'NR>=2 || /a/ {print $1}' | sed 's#a/b#c#'",
    "curl -sSL -H 'Accept: a' http://localhost:3000/health",
    "gh api repos/a/b/issues/1/comments -X POST -f body=Done; gh pr comment 1 -b Done",
    "git log --format=%H | while IFS= read -r line; do echo \"$line\"; done",
    "ls | xargs -I{} basename {}",
    "tmux capture-pane -pt a:0 -S -80; docker ps; lsof -i :3000; gofmt -l .",
    "base64 -d a",
    "ls -la src/*.rs",
    "cd src && cat a.rs | head -5",
    "grep -rn \"$x\" . 2>/dev/null || true",
    "git -C src --no-pager log --oneline -5 2>&1",
    "git branch -a; git stash list",
    "find . -name '*.rs' | sort | uniq -c",
    "sed -n '1,20p' a.toml",
    "for f in src/*; do wc -l \"$f\"; done",
    "if [ -f a ]; then echo \"$(pwd)\"; fi",
    "LC_ALL=C rg -n todo src",
    "diff <(ls) <(ls src)",
    "cat <<'E'\n$(rm x)\nE",
];

const OTHERS: &[&str] = &[
    "make",
    "./ls",
    "$X",
    "echo x > a",
    "echo x >! a",
    "ls >&$x",
    "cat <> a",
    "ls | tee a",
    "echo `rm x`",
    "echo ${x:-$(make)}",
    "echo `if`",
    "cat <<E\n$(make)\nE",
    "case x in $(make)) ;; esac",
    "find . -delete",
    "find . $X",
    "sort -uo a a",
    "sort --out=a",
    "sort *",
    "uniq a b",
    "sed -n 'w a' b",
    "sed -n 1p -i a",
    "rg --pre make x",
    "git diff --output=a",
    "git -c core.pager=make log",
    "git branch new",
    "git stash",
    "PATH=. ls",
    "path=.; ls",
    "ls() { make; }; ls",
    "ls *(e:make:)",
    "xargs rm",
    "xargs -I ls rm ls",
    "find . -exec ls {} ';' -exec rm {} +",
    "gh pr checkout 12",
    "gh run download 12",
    "git config user.name A",
    "sed 's/a/b/w out' a",
    "sed 's/a/b/e' a",
    "sed -n '/a/w out' a",
    "sed -n '/[/]/w /p' a",
    "git branch -a -D old",
    "git branch --format --list new",
    "git tag -a v1",
    "git config user.name --list",
    "git config --unset user.name",
    "git config edit",
    "git reflog expire --all",
    "git symbolic-ref HEAD refs/heads/a",
    "git symbolic-ref -d HEAD",
    "git fsck --lost-found",
    "git remote prune origin",
    "/tmp/bin/grep a",
    "command rm a",
    "xxd a b",
    "awk '{print > \"a\"}' b",
    "awk '{print | \"sh\"}'",
    "awk 'BEGIN {system(\"make\")}'",
    "awk -i inplace 1 a",
    "awk -f a.awk",
    "sed 's#a#b#w out' a",
    "curl -sO http://localhost/a",
    "curl -so a http://localhost/a",
    "curl -X POST http://localhost/reset",
    "gh pr merge -d",
    "read PATH; ls",
    "xargs -I cat cat",
    "tmux ls ';' run make",
    "tmux ls -F '#(make)'",
    "docker run a",
    "gofmt -lw .",
    "lsof -Db",
    "echo '",
];

#[test]
fn known_readers_are_proved_read_only_and_nothing_else_is() {
    for command in READERS {
        assert!(analysed(command).is_read_only, "{command}");
    }
    for command in OTHERS {
        assert!(!analysed(command).is_read_only, "{command}");
    }
}

#[test]
fn one_unknown_part_spoils_the_proof() {
    let mut random = fastrand::Rng::with_seed(1);
    for other in OTHERS {
        for reader in random.choose_multiple(READERS.iter(), 3) {
            for command in [
                format!("{reader}\n{other}"),
                format!("( {other}\n) | {reader}"),
            ] {
                assert!(!analysed(&command).is_read_only, "{command}");
            }
        }
    }
}
