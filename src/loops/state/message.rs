//! A loop's commit message: a conventional subject, the agent's body, and trailers that only gate
//! writes.

use super::target::Evidence;
use crate::domain::text::{one_line, printable};
use crate::rules::risk::Tier;

const TYPES: [&str; 11] = [
    "feat", "fix", "docs", "style", "refactor", "perf", "test", "build", "ci", "chore", "revert",
];

/// The message's first line, with a type put in front if it has none. `None` for an empty message.
pub fn subject(message: &str, tier: Tier) -> Option<String> {
    let first_line = message.trim().lines().next()?;
    let line = one_line(first_line.trim());
    if let Some(subject) = as_conventional(&line) {
        return Some(subject);
    }
    let kind = if tier == Tier::S0 {
        "docs"
    } else {
        implied_type(&line)
    };
    Some(format!("{kind}: {line}"))
}

/// The line with its letter case and spacing tidied, if it reads `type(scope)!: summary`.
fn as_conventional(line: &str) -> Option<String> {
    let (prefix, summary) = line.split_once(':')?;
    let summary = summary.trim();
    let type_end = prefix.find(['(', '!']).unwrap_or(prefix.len());
    let (kind, suffix) = prefix.split_at(type_end);
    let kind = kind.to_ascii_lowercase();
    let scope = suffix.strip_suffix('!').unwrap_or(suffix);
    let is_scope_valid = scope.is_empty() || (scope.starts_with('(') && scope.ends_with(')'));
    if summary.is_empty() || !TYPES.contains(&kind.as_str()) || !is_scope_valid {
        return None;
    }
    Some(format!("{kind}{suffix}: {summary}"))
}

fn implied_type(line: &str) -> &'static str {
    let first_word = line.split(' ').next().unwrap_or_default();
    match first_word.to_lowercase().as_str() {
        "fix" | "fixes" | "fixed" | "repair" | "correct" | "handle" | "prevent" => "fix",
        "add" | "adds" | "added" | "implement" | "support" | "introduce" | "create" => "feat",
        "refactor" | "rename" | "move" | "extract" | "simplify" | "split" => "refactor",
        _ => "chore",
    }
}

/// The trailer by which a loop knows its own commit.
pub fn loop_trailer(loop_id: &str) -> String {
    format!("Gate-Loop: {loop_id}")
}

pub fn compose(message: &str, loop_id: &str, evidence: &Evidence) -> String {
    let body = body(message);
    let last_paragraph = body.rsplit("\n\n").next().unwrap_or_default();
    // git reads trailers from the last paragraph only, so the agent's own, such as
    // `Co-Authored-By`, share it with gate's.
    let gap = if body.is_empty() {
        ""
    } else if last_paragraph.lines().all(is_trailer) {
        "\n"
    } else {
        "\n\n"
    };
    let trailers = trailers(loop_id, evidence).join("\n");
    format!("{}\n\n{body}{gap}{trailers}\n", evidence.subject)
}

/// What follows the subject, without any line that could pass for one of gate's trailers.
fn body(message: &str) -> String {
    let mut lines: Vec<&str> = message.trim().lines().skip(1).collect();
    lines.retain(|line| !is_gate_trailer(line));
    printable(lines.join("\n").trim()).into_owned()
}

fn is_gate_trailer(line: &str) -> bool {
    let Some((name, _)) = line.split_once(':') else {
        return false;
    };
    let name = name.trim().to_ascii_lowercase();
    name.starts_with("gate-") && !name.contains(char::is_whitespace)
}

fn trailers(loop_id: &str, evidence: &Evidence) -> Vec<String> {
    let mut trailers = vec![loop_trailer(loop_id)];
    for (name, value) in [
        ("Iteration", evidence.iteration.to_string()),
        ("Risk", format!("{:?}", evidence.tier)),
        ("Checks", evidence.passed.join(", ")),
        ("Still-Failing", evidence.still_failing.join(", ")),
        ("Verifier", evidence.verifier.clone().unwrap_or_default()),
    ] {
        if !value.is_empty() {
            trailers.push(format!("Gate-{name}: {}", one_line(&value)));
        }
    }
    if evidence.approved_by_human {
        trailers.push("Gate-Approved-By: human".to_owned());
    }
    trailers
}

fn is_trailer(line: &str) -> bool {
    let Some((name, _)) = line.split_once(": ") else {
        return false;
    };
    name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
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
    fn a_sentence_that_begins_like_a_trailer_is_kept() {
        let message = "fix: a\n\ngate-hooks was slow: it ran twice.\nGate-Risk : S0";
        assert_eq!(body(message), "gate-hooks was slow: it ran twice.");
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
