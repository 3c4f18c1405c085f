//! Tells the person and the parent agent, once, that a workflow ended with agents that did not run.

use super::NO_DETOUR;
use crate::domain::text::clipped;
use crate::domain::verdict::Subject;
use crate::rules::decision::Action;
use crate::rules::judge::Judge;

/// Tells the person about each run that has not been reported, and gives the words for the parent agent.
pub fn report(judge: &mut Judge<'_>) -> Option<String> {
    let mut ledger = judge.ledger();
    let mut for_agent = Vec::new();
    for run in &mut ledger.runs {
        if run.reported >= run.refused {
            continue;
        }
        run.reported = run.refused;
        let agents = run.started + run.refused;
        let partial = format!(
            "gate: the result of workflow `{}` is partial: {} of {agents} agents did not run. {}",
            clipped(&run.name, 80),
            run.refused,
            run.cause.as_deref().unwrap_or_default()
        );
        let name = run.name.clone();
        let arguments = Subject::Workflow { name, agents }.grant_arguments();
        judge.act(Action::TellUser(format!(
            "{partial}\nTo permit the whole run: gate grant {arguments}"
        )));
        for_agent.push(format!(
            "{partial}\nTell the user so. {NO_DETOUR} Only they can permit the whole run, with: gate grant {arguments}"
        ));
    }
    if for_agent.is_empty() {
        return None;
    }
    judge.save_ledger(ledger);
    Some(for_agent.join("\n"))
}
