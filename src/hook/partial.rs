//! Tells the person and the parent agent, once, that a workflow ended with agents that did not run.

use super::Context;
use crate::domain::ledger::{Ledger, Run};
use crate::domain::text::clipped;
use crate::domain::verdict::{Subject, Verdict};
use crate::rules::launch::NO_DETOUR;
use crate::store::activity::Busy;

/// A finished workflow reaches the model as a prompt, which is the moment to say what it lacks.
pub fn at_prompt(cx: &Context<'_>, prompt: &str) {
    if let Some((_, rest)) = prompt.split_once("<tool-use-id>") {
        Busy::Workflow
            .mark(
                &cx.event.session,
                rest.split('<').next().unwrap_or_default(),
            )
            .clear();
    }
    for words in unreported(cx) {
        cx.tell_agent(words);
    }
}

/// If no prompt has carried the news, the turn goes on once more to hear it.
pub fn at_stop(cx: &Context<'_>) -> Verdict {
    let words = unreported(cx);
    if words.is_empty() {
        Verdict::Pass
    } else {
        Verdict::Deny(words.join("\n"))
    }
}

/// Tells the person about agents that did not run, and gives the words for the parent agent.
fn unreported(cx: &Context<'_>) -> Vec<String> {
    let is_due = |run: &Run| run.refused > run.reported;
    if !cx.session().ledger().runs.iter().any(is_due) {
        return Vec::new();
    }
    let take = |ledger: &mut Ledger| {
        let due: Vec<Run> = ledger
            .runs
            .iter()
            .filter(|run| is_due(run))
            .cloned()
            .collect();
        ledger
            .runs
            .iter_mut()
            .for_each(|run| run.reported = run.refused);
        due
    };
    let words = |run: Run| {
        let (name, all) = (clipped(&run.name, 80), run.started + run.refused);
        let partial = format!(
            "gate: the result of workflow `{name}` is partial: {} of {all} agents did not run. {}",
            run.refused,
            run.cause.as_deref().unwrap_or_default()
        );
        let grant = format!(
            "gate grant {}",
            Subject::Workflow {
                name: run.name,
                agents: all
            }
            .grant_arguments()
        );
        cx.tell_user(format!("{partial}\nTo permit the whole run: {grant}"));
        format!(
            "{partial}\nTell the user so. {NO_DETOUR} Only they can permit the whole run, with: {grant}"
        )
    };
    cx.session()
        .update_ledger(take)
        .unwrap_or_default()
        .into_iter()
        .map(words)
        .collect()
}
