use super::analysed;

const READERS: [&str; 18] = [
    "gh pr view 12 --json title | jq . && gh api repos/a/b/pulls",
    "git branch --contains main; git config --get user.name",
    "sed -n '/^fn a/,/^}/p' a.rs | sed -E 's/a/b/g'",
    "find . -name '*.rs' -exec grep -l a {} +",
    "git ls-files -z | xargs -0 wc -l",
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

const OTHERS: [&str; 41] = [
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
    for reader in READERS {
        for other in OTHERS {
            for command in [
                format!("{reader}\n{other}"),
                format!("( {other}\n) | {reader}"),
            ] {
                assert!(!analysed(&command).is_read_only, "{command}");
            }
        }
    }
}
