//! A launch, from its request to its place in the session's ledger.

use super::{Context, exceptions, refusal};
use crate::domain::event::{Host, Request};
use crate::domain::grant::Call;
use crate::domain::ledger::{Counted, Ledger};
use crate::domain::model::{Model, Origin};
use crate::domain::verdict::{Finding, Verdict};
use crate::hosts::{Child, claude};
use crate::rules::launch::{Decision, Launch, Spent};
use crate::store::journal::{self, Entry, Kind};
use crate::sys::clock;
use crate::sys::desktop::Urgency;

/// What became of a launch.
pub enum Outcome {
    /// Another hook has counted it already.
    Seen {
        downgraded: bool,
    },
    Allowed,
    /// Let through by this grant or approval, or else by one that its workflow run holds.
    Granted(Option<String>),
    Downgraded,
    Refused(Finding),
}

pub fn judge_request(cx: &Context<'_>, request: &Request) -> Verdict {
    let launch = match request {
        Request::Agent {
            agent_type,
            model,
            tier,
            ..
        } => {
            let (agent_type, model, tier) =
                (agent_type.as_deref(), model.as_deref(), tier.as_deref());
            Some(resolve(
                cx,
                Child {
                    agent_type,
                    model,
                    tier,
                    in_workflow: false,
                },
            ))
        }
        Request::Skill(name) => forked_skill(cx, name),
        Request::Resume(agent) => resumed(cx, agent),
    };
    launch.map_or(Verdict::Pass, |launch| judge(cx, &[launch]))
}

/// Judges the launches of one call. If one is refused the call does not run, so none is counted.
pub fn judge(cx: &Context<'_>, launches: &[Launch]) -> Verdict {
    let mut outcomes = with_ledger(cx, |ledger| {
        let before = (launches.len() > 1).then(|| ledger.clone());
        let mut outcomes = Vec::new();
        for (number, launch) in launches.iter().enumerate() {
            let call = cx.call().map(|call| Call {
                key: format!("{}-{number}", call.key),
                ..call.clone()
            });
            let outcome = seen(cx, ledger, launch, call.as_ref()).unwrap_or_else(|| {
                decide(cx, ledger, launch, call.as_ref().filter(|_| number > 0))
            });
            count(cx, ledger, launch, call, &outcome);
            outcomes.push((launch, outcome));
            if let Some((_, Outcome::Refused(_))) = outcomes.last() {
                *ledger = before.unwrap_or_else(|| std::mem::take(ledger));
                return outcomes.split_off(number);
            }
        }
        outcomes
    });
    outcomes
        .drain(..)
        .map(|(launch, outcome)| announce(cx, launch, outcome))
        .last()
        .unwrap_or_default()
}

/// A skill that a person typed is theirs to run, but its agent still counts.
pub fn count_typed_skill(cx: &Context<'_>, name: &str) {
    let Some(launch) = forked_skill(cx, name) else {
        return;
    };
    if cx
        .session()
        .mark(&format!("typed {name}"))
        .is_first_within(Call::MOMENT)
    {
        judge(
            cx,
            &[Launch {
                allowlisted: true,
                ..launch
            }],
        );
    }
}

/// Works out a launch as the host will carry it out.
pub fn resolve(cx: &Context<'_>, child: Child<'_>) -> Launch {
    let (host, policy) = (cx.host(), cx.launch_policy());
    let model_of = |child| host.child_model(cx.event, child, &|| cx.caller_model());
    let lighter = || {
        model_of(Child {
            model: Some(&policy.downgrade_to),
            ..child
        })
    };
    let downgraded = host
        .can_set_model(cx.event, &policy.downgrade_to)
        .then(lighter)
        .flatten();
    let launch = of(
        cx,
        child.agent_type.unwrap_or(host.default_agent_type()),
        model_of(child),
    );
    Launch {
        downgraded,
        in_workflow: child.in_workflow,
        ..launch
    }
}

/// A launch whose model is known and cannot be changed.
pub fn of(cx: &Context<'_>, subject: &str, model: Option<Model>) -> Launch {
    let callers_depth = cx
        .event
        .agent
        .as_ref()
        .map_or(0, |_| cx.host().recorded_depth(cx.event).unwrap_or(1));
    Launch {
        subject: subject.to_owned(),
        model,
        downgraded: None,
        depth: callers_depth.saturating_add(1),
        in_workflow: false,
        allowlisted: cx.launch_policy().allows(subject),
    }
}

/// An agent CLI started from the shell. With no model named it picks its own, whatever the session is on.
pub fn of_cli(cx: &Context<'_>, program: &str, named: Option<&str>) -> Launch {
    let resolved = |name: &str| {
        if program == Host::Claude.name() {
            claude::remapped(name)
        } else {
            name.to_owned()
        }
    };
    of(
        cx,
        program,
        named.map(|name| Model::new(resolved(name), Origin::Call)),
    )
}

fn forked_skill(cx: &Context<'_>, name: &str) -> Option<Launch> {
    let skill = claude::forked_skill(&cx.event.cwd, name)?;
    let child = Child {
        agent_type: skill.agent_type.as_deref(),
        model: skill.model.as_deref(),
        ..Child::default()
    };
    let mut launch = Launch {
        downgraded: None,
        ..resolve(cx, child)
    };
    if let Some(model) = launch
        .model
        .as_mut()
        .filter(|model| model.origin == Origin::Call)
    {
        model.origin = Origin::Definition(skill.file);
    }
    Some(launch)
}

/// A message to a running agent starts nothing. A finished one starts again on the model that it had.
fn resumed(cx: &Context<'_>, agent: &str) -> Option<Launch> {
    let record = cx.session().agent(agent).unwrap_or_default();
    let model = record
        .usage
        .keys()
        .max_by_key(|model| cx.launch_policy().is_heavy(model));
    let agent_type = if record.agent_type.is_empty() {
        cx.host().default_agent_type()
    } else {
        &record.agent_type
    };
    (!record.running).then(|| {
        of(
            cx,
            agent_type,
            model.map(|model| Model::new(model, Origin::Inherited)),
        )
    })
}

/// Changes the ledger under its lock. Where that fails, the launch is still judged, on the counts as they stand.
pub fn with_ledger<T>(cx: &Context<'_>, mut change: impl FnMut(&mut Ledger) -> T) -> T {
    let (session, mut result) = (cx.session(), None);
    if !cx.dry_run
        && let Err(error) = session.update_ledger(|ledger| result = Some(change(ledger)))
    {
        cx.warn(format!(
            "gate cannot count launches, so its budgets do not hold: {}",
            error.root_cause()
        ));
    }
    result.unwrap_or_else(|| change(&mut session.ledger()))
}

pub fn seen(
    cx: &Context<'_>,
    ledger: &Ledger,
    launch: &Launch,
    call: Option<&Call>,
) -> Option<Outcome> {
    let is_module = matches!(cx.event.kind, crate::domain::event::Kind::Spawn(_));
    let model = launch.model.as_ref().map(|model| &model.name);
    let earlier = ledger.launches.iter().rev().find(|earlier| {
        // The module sees the call after a hook may have changed its model.
        let is_alike =
            is_module || (earlier.subject == launch.subject && earlier.model.as_ref() == model);
        is_alike
            && earlier
                .call
                .as_ref()
                .zip(call)
                .is_some_and(|(one, other)| one.is(other))
    })?;
    Some(Outcome::Seen {
        downgraded: earlier.downgraded,
    })
}

pub fn spent(cx: &Context<'_>, ledger: &Ledger, workflow_agents: u64) -> Spent {
    let recent = ledger.within(cx.launch_policy().budget.window.0, clock::now());
    let heavy_agents = recent
        .clone()
        .filter(|launch| launch.inherits_heavy)
        .count() as u64;
    Spent {
        heavy_agents,
        agents: recent.count() as u64,
        workflow_agents,
        tokens: ledger.tokens,
    }
}

/// `part` is set for a call's second launch and on, each of which costs a grant one more use.
fn decide(cx: &Context<'_>, ledger: &Ledger, launch: &Launch, part: Option<&Call>) -> Outcome {
    let granted = |finding: &Finding| {
        let admission = match part {
            Some(part) => exceptions::admit_part(cx, finding, part),
            None => exceptions::admit(cx, std::slice::from_ref(finding)),
        };
        admission.map(|admission| Outcome::Granted(Some(admission.id)))
    };
    match cx.launch_policy().decide(launch, spent(cx, ledger, 0)) {
        Decision::Run => Outcome::Allowed,
        Decision::Downgrade(finding) => granted(&finding).unwrap_or(Outcome::Downgraded),
        Decision::Refuse(finding) => granted(&finding).unwrap_or(Outcome::Refused(finding)),
    }
}

/// Enters a launch that goes ahead. False if it does not, or was entered before.
pub fn count(
    cx: &Context<'_>,
    ledger: &mut Ledger,
    launch: &Launch,
    call: Option<Call>,
    outcome: &Outcome,
) -> bool {
    if matches!(outcome, Outcome::Seen { .. } | Outcome::Refused(_)) {
        return false;
    }
    let (policy, downgraded) = (cx.launch_policy(), matches!(outcome, Outcome::Downgraded));
    let by_default = launch
        .model
        .as_ref()
        .filter(|model| !model.is_pinned() && !launch.in_workflow);
    let counted = Counted {
        time: clock::now(),
        call,
        subject: launch.subject.clone(),
        model: launch.model.as_ref().map(|model| model.name.clone()),
        downgraded,
        inherits_heavy: !downgraded && policy.runs_heavy(by_default),
        permitted: launch.allowlisted || matches!(outcome, Outcome::Granted(_)),
        started: false,
    };
    ledger.count(counted, policy.budget.window.0);
    true
}

pub fn entry(cx: &Context<'_>, launch: &Launch, outcome: journal::Outcome) -> Entry {
    Entry {
        model: launch.model.as_ref().map(|model| model.name.clone()),
        workflow: launch
            .subject
            .strip_prefix("workflow:")
            .filter(|_| launch.in_workflow)
            .map(String::from),
        ..cx.entry(Kind::Launch, outcome, &launch.subject)
    }
}

/// Records the outcome, notifies if it is worth it, and gives the verdict.
pub fn announce(cx: &Context<'_>, launch: &Launch, outcome: Outcome) -> Verdict {
    let (policy, subject) = (cx.launch_policy(), &launch.subject);
    let (light, model) = (
        &policy.downgrade_to,
        launch
            .model
            .as_ref()
            .map(Model::to_string)
            .unwrap_or_default(),
    );
    let record = |entry: Entry| (!cx.dry_run).then(|| entry.record());
    let notify = |urgency, throttle: &str, what: &str| {
        let throttle = format!("{throttle} {subject}");
        let throttle =
            Some(throttle.as_str()).filter(|_| launch.in_workflow || urgency == Urgency::Critical);
        cx.notify(
            urgency,
            throttle,
            &format!("gate: {what}"),
            &format!("{subject} runs on {model}."),
        );
    };
    match outcome {
        Outcome::Seen { downgraded: false } => {}
        Outcome::Seen { downgraded: true } => return Verdict::Downgrade(light.clone()),
        Outcome::Refused(finding) => {
            return refusal::refuse(cx, &[finding], entry(cx, launch, journal::Outcome::Denied));
        }
        Outcome::Downgraded => {
            record(Entry {
                model: Some(light.clone()),
                ..entry(cx, launch, journal::Outcome::Downgraded)
            });
            let words = format!("gate downgraded {subject} to {light}, from {model}.");
            cx.notify(
                Urgency::Normal,
                Some(&format!("downgrade {subject}")),
                "gate: heavy agent downgraded",
                &words,
            );
            cx.tell_agent(words.clone());
            cx.tell_user(words);
            return Verdict::Downgrade(light.clone());
        }
        Outcome::Granted(grant) => {
            if grant.is_some() {
                notify(Urgency::Normal, "grant", "agent granted");
            }
            record(Entry {
                grant,
                ..entry(cx, launch, journal::Outcome::Granted)
            });
        }
        Outcome::Allowed => {
            record(entry(cx, launch, journal::Outcome::Allowed));
            match (launch.allowlisted, policy.runs_heavy(launch.model.as_ref())) {
                (true, _) if launch.in_workflow => {}
                (true, _) => notify(Urgency::Normal, "allow", "allowlisted agent"),
                (false, true) => notify(Urgency::Critical, "start", "heavy agent running"),
                (false, false) => {}
            }
        }
    }
    Verdict::Pass
}
