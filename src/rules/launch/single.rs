//! Launches outside a workflow: an agent tool's, a forked skill's, a resumed agent's and an agent CLI's.

use std::slice;

use super::counting::{self, Admitted, Ruling};
use super::{Launch, resolve};
use crate::domain::grant::Call;
use crate::domain::journal::Outcome;
use crate::domain::model::{Child, Model, Origin};
use crate::domain::tool_call::Request;
use crate::rules::judge::Judge;

pub fn judge_request(judge: &mut Judge<'_>, request: &Request) {
    let launch = match request {
        Request::Agent {
            agent_type,
            model,
            tier,
            ..
        } => {
            let child = Child {
                agent_type: agent_type.as_deref(),
                model: model.as_deref(),
                tier: tier.as_deref(),
                in_workflow: false,
            };
            Some(resolve::child(judge, child))
        }
        Request::Skill(name) => resolve::forked_skill(judge, name),
        Request::Resume(agent) => resolve::resumed(judge, agent),
    };
    if let Some(launch) = launch {
        judge_launches(judge, &[launch], judge.facts.call());
    }
}

/// A skill that a person typed is theirs to run, but its agent still counts.
pub fn count_typed_skill(judge: &mut Judge<'_>, name: &str) {
    let Some(mut launch) = resolve::forked_skill(judge, name) else {
        return;
    };
    launch.allowlisted = true;
    // The event has no id, so hooks that see it at the same moment take it for one launch.
    let call = Call {
        key: format!("typed {name}"),
        seen: Some(judge.facts.now()),
    };
    judge_launches(judge, &[launch], Some(call));
}

/// An agent CLI started from the shell. With no model named it picks its own, whatever the session is on.
pub fn of_cli(judge: &Judge<'_>, program: &str, named: Option<&str>) -> Launch {
    let model = named.map(|name| Model::new(judge.facts.cli_model(program, name), Origin::Call));
    resolve::with_model(judge, program, model)
}

/// Judges the launches of one call. If one is refused the call does not run, so none is counted.
pub fn judge_launches(judge: &mut Judge<'_>, launches: &[Launch], call: Option<Call>) {
    let mut ledger = judge.ledger();
    for (number, launch) in launches.iter().enumerate() {
        let own_call = call.as_ref().map(|call| Call {
            key: format!("{}-{number}", call.key),
            seen: call.seen,
        });
        if let Some(call) = &own_call
            && counting::repeat_if_counted(judge, &ledger, launch, call)
        {
            continue;
        }
        // The first launch is the call itself. Each later one costs a grant one more use.
        let part = if number == 0 { None } else { own_call.as_ref() };
        let totals = counting::totals(judge, &ledger, launch, 0);
        let Some(admitted) = admit(judge, launch, counting::weigh(judge, launch, totals), part)
        else {
            return;
        };
        counting::count(judge, &mut ledger, launch, own_call, admitted);
    }
    judge.save_ledger_if_allowed(ledger);
}

/// `None` if the launch is refused.
fn admit(
    judge: &mut Judge<'_>,
    launch: &Launch,
    ruling: Ruling,
    part: Option<&Call>,
) -> Option<Admitted> {
    let (finding, can_downgrade) = match ruling {
        Ruling::Run => return Some(Admitted::Freely),
        Ruling::Downgrade(finding) => (finding, true),
        Ruling::Refuse(finding) => (finding, false),
    };
    if let Some(admission) = judge.admit(slice::from_ref(&finding), part) {
        return Some(Admitted::Granted(Some(admission.id)));
    }
    if can_downgrade {
        judge.lift(finding);
        return Some(Admitted::Downgraded);
    }
    judge.refuse(vec![finding], counting::record(launch, Outcome::Denied));
    None
}
