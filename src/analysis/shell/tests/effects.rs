use std::path::{Path, PathBuf};

use super::{analyse, analysed};
use crate::analysis::shell::{Act, Effect, Kind, Launch, Model, Place, Times, World};
use crate::domain::agent_cli::AgentCli;

/// The file effects of `command`, one short phrase each.
fn files(command: &str) -> String {
    let phrase = |effect: &Effect| {
        let (act, place) = match effect {
            Effect::File(act, place) => (act, place),
            Effect::Copy(Place::Path(path), _) => {
                return format!("copy {}", path.display()).replace("/app/", "");
            }
            _ => return format!("{effect:?}"),
        };
        let place = match place {
            Place::Path(path) => path.display().to_string(),
            Place::Matches { paths, .. } => paths
                .iter()
                .map(|path| path.display().to_string())
                .collect::<Vec<_>>()
                .join("+"),
            Place::Within(folder) => format!("in {}", folder.display()),
            Place::Unknown => "?".into(),
        };
        let act = match act {
            Act::Read => "read",
            Act::Write => "write",
            Act::WriteTree => "tree",
            Act::Mode { .. } => "mode",
            Act::Move => "move",
            Act::Delete { .. } => "delete",
        };
        format!("{act} {}", place.replace("/app/", ""))
    };
    analysed(command)
        .effects
        .iter()
        .map(phrase)
        .collect::<Vec<_>>()
        .join(", ")
}

#[test]
fn words_expand_as_a_shell_expands_them() {
    let cases: [(&str, &[&str]); 14] = [
        (
            r#"x 'a b' "c d" e\ f '' $'\x41\n'"#,
            &["a b", "c d", "e f", "", "A\n"],
        ),
        ("v='a b'; x $v \"$v\"", &["a", "b", "a b"]),
        ("v=; x $v \"$v\"", &[""]),
        (
            "x ~ ~/a '~' a~ of=~/b",
            &["/home/dev", "/home/dev/a", "~", "a~", "of=/home/dev/b"],
        ),
        (
            "x a{b,c}d {1..3} {} '{a,b}' s@{0}",
            &["abd", "acd", "1", "2", "3", "{}", "{a,b}", "s@{0}"],
        ),
        (
            "f=a/b.tar.gz; x ${f%.*} ${f%%.*} ${f##*/} ${f/b/c}",
            &["a/b.tar", "a/b", "b.tar.gz", "a/c.tar.gz"],
        ),
        ("x ${NOPE:-a} $NOPE $$", &["a", "…", "…"]),
        (
            "a=(p 'q r'); a+=(s); x \"${a[@]}\" ${a[0]}",
            &["p", "q r", "s", "p"],
        ),
        ("f() { x \"$2\" \"$@\"; }; f a b", &["b", "a", "b"]),
        (
            "x $(echo a) `echo b` \"$(dirname p/q)\" $(pwd)",
            &["a", "b", "p", "/app"],
        ),
        ("x \"$(cat <<'E'\n1) it's \"\nE\n)\"", &["1) it's \""]),
        ("x $(case a in a) echo b;; esac) c", &["b", "c"]),
        ("v=1; (v=2); v=3 true; x $v", &["1"]),
        ("source .env; x $TOKEN $API_KEY", &["…", "…"]),
    ];
    for (command, expected) in cases {
        assert_eq!(
            analysed(command).commands.last().unwrap().words[1..],
            *expected,
            "{command}"
        );
    }
}

#[test]
fn sources_are_told_from_destinations() {
    let cases = [
        ("cp a.toml src", "copy a.toml, write src/a.toml"),
        ("cp -t src a.toml", "copy a.toml, write src/a.toml"),
        ("mv a.toml b.toml", "move a.toml, write b.toml"),
        ("sed -e s/a/b/ -i.bak a.toml", "write a.toml"),
        ("sed -n 'w out' a.toml", "read a.toml, write out"),
        ("grep -e x a.toml 2>&1", "read a.toml"),
        ("grep -e x a.toml 2>&1 >/dev/null", ""),
        ("awk '$1 > \"m\" { print $2 > \"out\" }'", "write out"),
        (
            "tar czf out.tgz -C src a.rs",
            "write out.tgz, read src/a.rs",
        ),
        ("git apply fix.patch", "write src/a.rs"),
        (
            "cat fix.patch | patch -p1",
            "read fix.patch, write src/a.rs",
        ),
        ("ln -s a.toml l; echo > l", "write l, write a.toml"),
        (
            "cd src; (cd deep; touch x); touch ../y",
            "write src/deep/x, write y",
        ),
    ];
    for (command, expected) in cases {
        assert_eq!(files(command), expected, "{command}");
    }
}

#[test]
fn a_target_is_as_exact_as_the_text_allows() {
    let cases = [
        ("rm src/*.rs", "delete src/a.rs+src/b.rs"),
        ("rm 'src/*.rs'", "delete src/*.rs"),
        ("rm -r $X", "delete ?"),
        ("rm -r src/$X", "delete in src/"),
        ("rm -r $(mktemp -d)", "delete /tmp/tmp.…"),
        ("cd $X; rm -r a", "delete ?"),
        ("if x; then d=a; else d=b; fi; rm $d", "delete ?"),
        (". ./paths.sh; rm -r $OUT", "delete /srv/out"),
        ("find . -name '*.py' -delete", "delete src/deep/c.py"),
        (
            "find src -name deep -prune -o -type f -print0 | xargs -0 rm",
            "delete src/a.rs+src/b.rs",
        ),
        (
            "for f in src/*.rs; do mv $f ${f%.rs}; done",
            "move src/a.rs, write src/a, move src/b.rs, write src/b",
        ),
        (
            "printf '%s\\n' a b | while read -r f; do rm $f; done",
            "delete a, delete b",
        ),
        ("t=a; trap 'rm $t' EXIT; t=b", "delete b"),
    ];
    for (command, expected) in cases {
        assert_eq!(files(command), expected, "{command}");
    }
}

#[test]
fn a_launch_carries_its_model_and_how_often_loops_start_it() {
    let named = |name: &str| Model::Named(name.into());
    let cases = [
        ("pilot -p hi --model opus", named("opus"), Times::Exactly(1)),
        (
            "npx -y @acme/pilot@latest exec -c model='\"o3\"' hi",
            named("o3"),
            Times::Exactly(1),
        ),
        (
            "for i in {1..100}; do pilot exec hi & done",
            Model::Default,
            Times::Exactly(100),
        ),
        (
            "for ((i=0; i<7; i++)); do pilot -p --model=$M; done",
            Model::Unknown,
            Times::Exactly(7),
        ),
        (
            "while true; do PILOT_MODEL=haiku pilot -p hi; done",
            named("haiku"),
            Times::Unknown,
        ),
    ];
    for (command, expected_model, expected_times) in cases {
        let effects = analysed(command).effects;
        let [Effect::Launch(Launch { model, times, .. })] = effects.as_slice() else {
            panic!("{command}: {effects:?}")
        };
        assert_eq!(
            (model, *times),
            (&expected_model, expected_times),
            "{command}"
        );
    }
    assert_eq!(
        analysed("for f in src/*.rs; do pilot -p $f; done")
            .effects
            .len(),
        2
    );
}

#[test]
fn an_ordinary_command_never_looks_at_the_disk() {
    struct Untouchable;
    impl World for Untouchable {
        fn variable(&self, _: &str) -> Option<String> {
            None
        }
        fn kind(&self, path: &Path) -> Option<Kind> {
            panic!("looked at {path:?}")
        }
        fn entries(&self, folder: &Path, _: usize) -> Vec<(String, Kind)> {
            panic!("listed {folder:?}")
        }
        fn text(&self, path: &Path, _: usize) -> Option<String> {
            panic!("read {path:?}")
        }
        fn tracked_files(&self, folder: &Path, _: &[String]) -> Option<Vec<PathBuf>> {
            panic!("ran git in {folder:?}")
        }
        fn agent_clis(&self) -> Vec<&'static AgentCli> {
            Vec::new()
        }
        fn is_marker(&self, _: &str) -> bool {
            false
        }
    }
    for command in [
        "cargo test 2>&1 | tail -5",
        "cd src && ls *.rs",
        "git status",
        "git ls-files | xargs grep -n todo",
        "find . -name '*.rs' | wc -l",
    ] {
        assert_eq!(
            analyse(command, Path::new("/app"), &Untouchable).effects,
            [],
            "{command}"
        );
    }
}

#[test]
fn a_commit_that_does_not_happen_here_is_no_step() {
    for command in [
        "git config alias.ci commit",
        "ssh web1 'cd /app && git commit -m x && git push'",
    ] {
        assert_eq!(analysed(command).git_steps, [], "{command}");
    }
    let steps = analysed("ssh web1 'cd /app && gate check' && git commit -m x").git_steps;
    assert_eq!(steps[0].passed, []);
}
