//! The model-labelled scripts in `tests/cases`, judged by the smallest policy that their labels need.

use serde::Deserialize;

use crate::analysis::script::{Choice, Text, analyse};

#[derive(Deserialize)]
pub struct Case {
    id: String,
    expect: String,
    session_model: String,
    pub script: String,
}

pub fn all() -> Vec<Case> {
    let files = [
        include_str!("../../../../tests/cases/workflow.jsonl"),
        include_str!("../../../../tests/cases/workflow-more.jsonl"),
    ];
    files
        .iter()
        .flat_map(|file| file.lines())
        .map(|line| serde_json::from_str(line).expect("a case"))
        .collect()
}

fn is_heavy(model: &str) -> bool {
    ["opus", "fable"]
        .iter()
        .any(|name| model.to_lowercase().contains(name))
}

fn offends(choice: &Choice, session_model: &str) -> bool {
    match &choice.model {
        Text::Is(model) if is_heavy(model) => true,
        Text::Is(model) if model.contains("sonnet") || model.contains("haiku") => false,
        _ => is_heavy(session_model),
    }
}

#[test]
fn every_case_gets_its_verdict_and_stays_under_the_cap() {
    let mut wrong = Vec::new();
    for case in all() {
        let analysis = analyse(&case.script);
        let right = analysis.as_ref().is_ok_and(|script| {
            let denied = script
                .calls
                .iter()
                .flat_map(|call| &call.choices)
                .any(|it| offends(it, &case.session_model));
            denied == (case.expect == "deny") && script.count.at_least <= 25
        });
        if !right {
            wrong.push(format!(
                "{} should {}:\n{}\n{analysis:?}",
                case.id, case.expect, case.script
            ));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}

#[test]
fn line_endings_and_a_byte_order_mark_change_nothing() {
    for case in all() {
        let saved_on_windows = format!("\u{feff}{}", case.script.replace('\n', "\r\n"));
        for saved in [saved_on_windows, case.script.replace('\n', "\r")] {
            assert_eq!(analyse(&saved), analyse(&case.script), "{}", case.id);
        }
    }
}
