//! Hostile and oversized input gets an answer, not a crash or a hang.

use crate::analysis::script::{Count, Unreadable, analyse};
use crate::domain::limits::MAX_TEXT;

/// What goes before and after `x` to nest it once more.
const NESTINGS: [(&str, &str); 27] = [
    ("(", ")"),
    ("[", "]"),
    ("{", "}"),
    ("({a:", "})"),
    ("`${", "}`"),
    ("(a=", ")"),
    ("f(", ")"),
    ("(()=>", ")()"),
    ("!", ""),
    ("typeof ", ""),
    ("await ", ""),
    ("new ", ""),
    ("a=>", ""),
    ("a=", ""),
    ("a?b:", ""),
    ("a**", ""),
    ("if(a)", ""),
    ("if(a)b,c;else ", ""),
    ("if(a){}\nelse ", ""),
    ("do ", ";while(0)"),
    ("l:", ""),
    ("", "+1"),
    ("", "\n||a"),
    ("", ".a"),
    ("", "()"),
    ("", "``"),
    ("", "\nin a"),
];

#[test]
fn endless_nesting_is_refused() {
    // Each lead-in would put a careless scanner inside a string or a pattern.
    for lead_in in [
        "",
        "/'/;",
        "if(a)/'/;",
        "function f(){}\n/'/;",
        "a++/2;",
        "//\u{2028}",
        "a.if(b)/2;",
    ] {
        for (before, after) in NESTINGS {
            let source = format!("{lead_in}{}x{}", before.repeat(6000), after.repeat(6000));
            assert!(
                matches!(analyse(&source), Err(Unreadable::TooDeep { .. })),
                "{lead_in}{before}x{after}"
            );
        }
    }
}

#[test]
fn nesting_up_to_the_limits_fits_on_the_stack() {
    for (before, after) in NESTINGS {
        for depth in [10, 50, 150, 199, 1600, 2490, 4990] {
            let answer = analyse(&format!("{}x{}", before.repeat(depth), after.repeat(depth)));
            assert_ne!(
                answer,
                Err(Unreadable::Internal),
                "{before}x{after} at {depth}"
            );
            assert!(
                depth > 50 || answer.is_ok(),
                "{before}x{after} at {depth}: {answer:?}"
            );
        }
    }
}

#[test]
fn a_long_chain_of_calls_is_followed_or_refused() {
    let chain = |length: usize| {
        let links: String = (0..length)
            .map(|n| format!("const f{n} = () => [1].map(f{})\n", n + 1))
            .collect();
        analyse(&format!("{links}const f{length} = () => agent('x')\nf0()"))
            .map(|script| script.count)
    };
    assert_eq!(chain(300), Ok(Count::ONE));
    assert!(matches!(chain(3000), Err(Unreadable::TooDeep { .. })));
}

#[test]
fn exponential_work_is_cut_short() {
    let doubling: String = (0..60)
        .map(|n| format!("const f{n} = () => {{ f{0}(); f{0}() }}\n", n + 1))
        .collect();
    assert_eq!(
        analyse(&format!("{doubling}const f60 = () => agent('x')\nf0()")),
        Err(Unreadable::TooComplex)
    );
    assert_eq!(
        analyse(&format!("let a = [1]\n{}", "a = [...a, ...a]\n".repeat(60))),
        Err(Unreadable::TooComplex)
    );
}

#[test]
fn a_large_flat_script_is_read_in_full() {
    let step = |n| {
        format!(
            "const r{n} = await agent(`Step {n}: ${{args.dir}}`, {{ model: 'haiku' }})\nif (!r{n}) return\n"
        )
    };
    let source: String = (0..6000).map(step).collect();
    assert!(source.len() > 500_000);
    assert_eq!(
        analyse(&source).map(|script| (script.calls.len(), script.count)),
        Ok((6000, Count::exactly(6000)))
    );
}

#[test]
fn size_is_limited() {
    assert!(analyse(&" ".repeat(MAX_TEXT)).is_ok());
    assert_eq!(
        analyse(&" ".repeat(MAX_TEXT + 1)),
        Err(Unreadable::TooLarge)
    );
}

#[test]
fn a_model_past_the_last_property_that_is_told_apart_is_still_seen() {
    let keys: String = (0..5000).map(|number| format!("k{number}: 0, ")).collect();
    let script =
        crate::analysis::script::analyse(&format!("await agent('a', {{ {keys} model: 'opus' }})"))
            .unwrap();
    assert!(format!("{:?}", script.calls).contains("opus"), "{script:?}");
}
