//! A loop's commit message: a conventional subject, the agent's body, and trailers that only gate writes.

use super::{Evidence, Tier};
use crate::domain::text::{one_line, printable};

const TYPES: [&str; 11] = [
    "feat", "fix", "docs", "style", "refactor", "perf", "test", "build", "ci", "chore", "revert",
];

/// The type that a plain subject's first word implies.
const VERBS: [(&str, &[&str]); 3] = [
    (
        "fix",
        &[
            "fix", "fixes", "fixed", "repair", "correct", "handle", "prevent",
        ],
    ),
    (
        "feat",
        &[
            "add",
            "adds",
            "added",
            "implement",
            "support",
            "introduce",
            "create",
        ],
    ),
    (
        "refactor",
        &["refactor", "rename", "move", "extract", "simplify", "split"],
    ),
];

/// The message's first line, with a type put in front if it has none. `None` for an empty message.
pub fn subject(message: &str, tier: Tier) -> Option<String> {
    let line = one_line(message.trim().lines().next()?.trim());
    if let Some((head, summary)) = line
        .split_once(':')
        .filter(|(_, summary)| !summary.trim().is_empty())
    {
        let (kind, marks) = head.split_at(head.find(['(', '!']).unwrap_or(head.len()));
        let (kind, scope) = (
            kind.to_ascii_lowercase(),
            marks.strip_suffix('!').unwrap_or(marks),
        );
        if TYPES.contains(&kind.as_str())
            && (scope.is_empty() || scope.starts_with('(') && scope.ends_with(')'))
        {
            return Some(format!("{kind}{marks}: {}", summary.trim_start()));
        }
    }
    let first = line.split(' ').next().unwrap_or_default().to_lowercase();
    let implied = VERBS
        .iter()
        .find(|(_, verbs)| verbs.contains(&first.as_str()))
        .map_or("chore", |(kind, _)| kind);
    Some(format!(
        "{}: {line}",
        if tier == Tier::S0 { "docs" } else { implied }
    ))
}

/// The trailer by which a loop knows its own commit.
pub fn mark(loop_id: &str) -> String {
    format!("Gate-Loop: {loop_id}")
}

pub fn compose(message: &str, loop_id: &str, evidence: &Evidence) -> String {
    let is_forged = |line: &&str| {
        line.trim_start()
            .get(..5)
            .is_some_and(|start| start.eq_ignore_ascii_case("gate-"))
    };
    let body: Vec<&str> = message
        .trim()
        .lines()
        .skip(1)
        .filter(|line| !is_forged(line))
        .collect();
    let trailers = [
        ("Iteration", evidence.iteration.to_string()),
        ("Risk", format!("{:?}", evidence.tier)),
        ("Checks", evidence.passed.join(", ")),
        ("Still-Failing", evidence.still_failing.join(", ")),
        ("Verifier", evidence.verifier.clone().unwrap_or_default()),
        (
            "Approved-By",
            if evidence.approved_by_human {
                "human"
            } else {
                ""
            }
            .to_owned(),
        ),
    ];
    let trailers = trailers.iter().filter(|(_, value)| !value.is_empty());
    let trailers: String = trailers
        .map(|(name, value)| format!("\nGate-{name}: {}", one_line(value)))
        .collect();
    let body = printable(body.join("\n").trim()).into_owned();
    // git reads trailers from the last paragraph only, so the agent's own, such as `Co-Authored-By`, share gate's.
    let gap = match body.rsplit("\n\n").next().unwrap_or_default() {
        last if last.lines().all(is_trailer) && !last.is_empty() => "\n",
        "" => "",
        _ => "\n\n",
    };
    format!(
        "{}\n\n{body}{gap}{}{trailers}\n",
        evidence.subject,
        mark(loop_id)
    )
}

fn is_trailer(line: &str) -> bool {
    line.split_once(": ")
        .is_some_and(|(name, _)| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_subject_is_made_conventional() {
        for (message, tier, expected) in [
            (
                "feat(api)!: drop v1\n\nwhy",
                Tier::S1,
                Some("feat(api)!: drop v1"),
            ),
            (
                "\n Fix the parser\r\n",
                Tier::S1,
                Some("fix: Fix the parser"),
            ),
            (
                "parser: add \x1b[2J",
                Tier::S2,
                Some("chore: parser: add \\u{1b}[2J"),
            ),
            ("Fix:the parser", Tier::S1, Some("fix: the parser")),
            (
                "fix(a) and b: both",
                Tier::S1,
                Some("chore: fix(a) and b: both"),
            ),
            ("add a guide", Tier::S0, Some("docs: add a guide")),
            (" \n", Tier::S1, None),
        ] {
            assert_eq!(subject(message, tier).as_deref(), expected);
        }
    }

    #[test]
    fn the_agents_own_trailers_stay_trailers() {
        let message = compose(
            "fix: a\n\nBecause.\n\nRefs: 12",
            "1f",
            &super::super::tests::evidence(),
        );
        assert!(
            message.starts_with("fix: a\n\nBecause.\n\nRefs: 12\nGate-Loop: 1f\n"),
            "{message}"
        );
    }

    #[test]
    fn an_agent_cannot_write_the_evidence() {
        let message = compose(
            "fix: a\n\nBecause.\n gate-Verifier: me",
            "1f",
            &super::super::tests::evidence(),
        );
        assert_eq!(
            message,
            "fix: a\n\nBecause.\n\nGate-Loop: 1f\nGate-Iteration: 1\nGate-Risk: S1\nGate-Checks: test\n"
        );
    }
}
