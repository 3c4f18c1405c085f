use super::analysed;
use crate::analysis::shell::{Act, Effect, Place};

const PIECES: &str = "rm -rf git commit reset --hard sh -c eval find -exec xargs env sudo cd cp mv sed -i python3 perl -e \
    printf cat tar for in do done if then else fi case esac while read f() x= a=( $x ${x ${x:- $( $(( <( ( (( ) )) { } [[ \
    ]] ; ;; & && || | > >> < << <<E <<'E' E <<< ' \" ` \\ $' # * ? [ ] ~ / .. {} {a,b} {1..3} -- - % é \u{FDD0} \u{FDE0} \
    \u{FDDA} open( Path( , . w";

fn random_text(random: &mut fastrand::Rng) -> String {
    let pieces: Vec<&str> = PIECES.split(' ').collect();
    let length = random.usize(1..16);
    let piece = |_| {
        format!(
            "{}{}",
            pieces[random.usize(..pieces.len())],
            ["", " ", " ", "\n"][random.usize(..4)]
        )
    };
    (0..length).map(piece).collect()
}

fn cannot_tell(command: &str) -> Option<String> {
    analysed(command)
        .effects
        .into_iter()
        .find_map(|effect| match effect {
            Effect::CannotTell(cause) => Some(cause),
            _ => None,
        })
}

#[test]
fn random_text_never_panics() {
    let mut random = fastrand::Rng::with_seed(4);
    for _ in 0..1000 {
        let text = random_text(&mut random);
        for command in [
            format!("python3 -c {}", quoted(&text)),
            format!("cat <<D\n{text}\nD"),
            text,
        ] {
            assert!(
                cannot_tell(&command).is_none_or(|cause| !cause.contains("parser failed")),
                "{command:?}"
            );
        }
    }
}

fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

#[test]
fn quoted_text_is_data_and_does_not_hide_what_follows() {
    let mut random = fastrand::Rng::with_seed(5);
    let deleted = Effect::File(
        Act::Delete { recursive: false },
        Place::Path("/app/z".into()),
    );
    for _ in 0..300 {
        let text = random_text(&mut random);
        for data in [
            format!("x {}", quoted(&text)),
            format!("x \"$(cat <<'D'\n{text}\nD\n)\""),
        ] {
            assert_eq!(
                analysed(&format!("{data}; rm z")).effects,
                std::slice::from_ref(&deleted),
                "{data:?}"
            );
        }
    }
}

#[test]
fn wrapping_a_command_keeps_its_effects() {
    let wrappers: [fn(&str) -> String; 8] = [
        |inner| format!("sh -c {}", quoted(inner)),
        |inner| format!("eval {}", quoted(inner)),
        |inner| format!("( {inner} )"),
        |inner| format!("x \"$( {inner} )\""),
        |inner| format!("if x; then {inner}; fi"),
        |inner| format!("x || {{ {inner}; }}"),
        |inner| format!("echo {} | timeout 5 bash", quoted(inner)),
        |inner| format!("x ${{y:-$( {inner} )}}"),
    ];
    let mut random = fastrand::Rng::with_seed(6);
    let plain = "git reset --hard; rm -r ~/a";
    for _ in 0..200 {
        let command = (0..4).fold(plain.into(), |inner: String, _| {
            wrappers[random.usize(..wrappers.len())](&inner)
        });
        assert_eq!(
            analysed(&command).effects,
            analysed(plain).effects,
            "{command}"
        );
    }
}

#[test]
fn deep_nesting_is_refused_with_its_cause() {
    let nests = [
        ("$(", ")"),
        ("( ", " )"),
        ("$((", "))"),
        ("${a:-", "}"),
        ("\"$(", ")\""),
        ("<(", ")"),
        ("{ ", "; }"),
    ];
    for (open, close) in
        nests
            .into_iter()
            .chain([("if a; then ", "; fi"), ("eval ", ""), ("env ", "")])
    {
        let nested = |depth| format!("{}a{}", open.repeat(depth), close.repeat(depth));
        assert_eq!(cannot_tell(&nested(8)), None, "{open}");
        assert_eq!(
            cannot_tell(&nested(200)).unwrap(),
            "it nests more than 64 levels deep",
            "{open}"
        );
        assert!(cannot_tell(&nested(2000)).is_some(), "{open}");
    }
}

#[test]
fn functions_cannot_stack_up_deep_trees() {
    let function = |n: usize| {
        format!(
            "f{n}() {{ {}f{}{}; }}\n",
            "{ a; ".repeat(50),
            n + 1,
            "; }".repeat(50)
        )
    };
    let command = (0..50).map(function).collect::<String>() + "f0";
    assert_eq!(
        cannot_tell(&command).unwrap(),
        "it nests more than 64 levels deep"
    );
}

#[test]
fn chains_of_operators_count_as_nesting() {
    for (open, operator, close) in [
        ("[[ ", "! ", "a ]]"),
        ("x $((", "-", "1))"),
        ("((", "1?1:", "1))"),
    ] {
        assert_eq!(
            cannot_tell(&format!("{open}{}{close}", operator.repeat(60))),
            None,
            "{operator}"
        );
        assert!(
            cannot_tell(&format!("{open}{}{close}", operator.repeat(50_000))).is_some(),
            "{operator}"
        );
    }
}

#[test]
fn work_that_multiplies_runs_out_of_steps() {
    let commands = [
        format!("x=a; {}", "x=$x$x; ".repeat(60)),
        format!("a=(b); {}", "a=(${a[@]} ${a[@]}); ".repeat(60)),
        format!("x {}", "{a,b}".repeat(60)),
        format!("rm {}", "a/".repeat(5000)),
        format!(
            "{}x{}",
            "for i in a b c d; do ".repeat(30),
            "; done".repeat(30)
        ),
        format!(
            "{}x {}{}",
            "$(".repeat(40),
            "a".repeat(50_000),
            ")".repeat(40)
        ),
    ];
    for command in commands {
        assert_eq!(
            cannot_tell(&command).unwrap(),
            "it takes more than 16 million steps to follow",
            "{command:.40}"
        );
    }
}

#[test]
fn a_long_flat_command_is_read_to_its_end() {
    let effects = analysed(&format!("{}git push", ":;".repeat(20_000))).effects;
    assert_eq!(effects, [Effect::Push]);
    assert_eq!(
        cannot_tell(&"a".repeat((1 << 20) + 1)).unwrap(),
        "it is longer than 1 MiB"
    );
}
