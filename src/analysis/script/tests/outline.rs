//! Names, lines, agent types and nested workflows.

use crate::analysis::script::{
    Call, Choice, Count, Nested, Script, Source, Text, Unreadable, analyse,
};

#[test]
fn a_script_is_outlined_with_its_true_lines() {
    let source = "// name: 'decoy'
export const meta = {
  name: 'review',
}
const ask = options =>
  agent('Scan.', options)
await ask({ model: 'haiku' })
await ask({ agentType: 'Explore' })
for (const name of ['a', 'b', 'a']) await workflow(name)
await workflow({ scriptPath: './c.js' })
await workflow(args.next)";
    let nested = |line, target, times| Nested {
        line,
        target,
        count: Count::exactly(times),
    };
    let choices = vec![
        Choice {
            model: Text::Absent,
            agent_type: Text::Is("Explore".into()),
        },
        Choice {
            model: Text::Is("haiku".into()),
            agent_type: Text::Absent,
        },
    ];
    let expected = Script {
        name: Some("review".into()),
        calls: vec![Call { line: 6, choices }],
        nested: vec![
            nested(9, Source::Name("a".into()), 2),
            nested(9, Source::Name("b".into()), 1),
            nested(10, Source::Path("./c.js".into()), 1),
            nested(11, Source::Unknown, 1),
        ],
        count: Count::exactly(2),
    };
    assert_eq!(analyse(source), Ok(expected));
}

#[test]
fn a_syntax_error_names_its_line() {
    let error = analyse("const a = 1\n\nconst = 2\n").expect_err("it does not parse");
    assert!(
        matches!(error, Unreadable::Syntax { line: 3, .. }),
        "{error:?}"
    );
    assert!(
        error.to_string().starts_with("syntax error at line 3: "),
        "{error}"
    );
}
