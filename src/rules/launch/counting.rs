//! Weighs one launch against the session's ledger, counts it, and says who is told.

use super::{Launch, OnHeavy};
use crate::domain::event::Kind;
use crate::domain::grant::Call;
use crate::domain::journal::{self, Outcome, Record};
use crate::domain::ledger::{Counted, Ledger};
use crate::domain::model::Model;
use crate::domain::verdict::{Finding, Verdict};
use crate::rules::budget::Totals;
use crate::rules::decision::{Action, Notification};
use crate::rules::judge::Judge;

/// What the policy says of a launch, before any exception.
pub enum Ruling {
    Run,
    /// Run it on `downgrade_to`, because of this.
    Downgrade(Finding),
    Refuse(Finding),
}

/// How a launch goes ahead.
pub enum Admitted {
    Freely,
    /// By this grant or approval, or else by one that its workflow run holds.
    Granted(Option<String>),
    Downgraded,
}

/// Where the counts would stand with this launch. `started_in_run` is how many agents its workflow run has had.
pub fn totals(judge: &Judge<'_>, ledger: &Ledger, launch: &Launch, started_in_run: u64) -> Totals {
    let window = judge.policy.launches().budget.window.0;
    let mut totals = Totals {
        heavy_agents: 1,
        agents: 1,
        workflow_agents: 0,
        depth: launch.depth,
        tokens: ledger.tokens.saturating_add(1),
    };
    for earlier in ledger.within(window, judge.facts.now()) {
        totals.agents += 1;
        if earlier.inherits_heavy {
            totals.heavy_agents += 1;
        }
    }
    if launch.in_workflow {
        totals.workflow_agents = started_in_run + 1;
    }
    totals
}

pub fn weigh(judge: &Judge<'_>, launch: &Launch, totals: Totals) -> Ruling {
    if launch.allowlisted {
        return Ruling::Run;
    }
    let policy = judge.policy.launches();
    let other_totals = Totals {
        heavy_agents: 0,
        ..totals
    };
    let too_many = judge.first_that_counts(policy.over_budget(launch, other_totals));
    let too_heavy = too_heavy(judge, launch, totals.heavy_agents);
    let can_downgrade = policy.can_downgrade(launch);
    match (too_heavy, too_many) {
        (None, None) => Ruling::Run,
        (Some(heavy), None) if can_downgrade => Ruling::Downgrade(heavy),
        (Some(heavy), None) => Ruling::Refuse(heavy),
        // A grant for the budget must not admit a heavy pin.
        (Some(heavy), Some(_)) if !heavy.rule.is_budget() && !can_downgrade => {
            Ruling::Refuse(heavy)
        }
        (_, Some(many)) => Ruling::Refuse(many),
    }
}

fn too_heavy(judge: &Judge<'_>, launch: &Launch, heavy_agents: u64) -> Option<Finding> {
    let policy = judge.policy.launches();
    let model = launch.model.as_ref()?;
    if policy.on_heavy == OnHeavy::Notify || !policy.is_heavy(&model.name) {
        return None;
    }
    // Inheriting is budgeted for single launches only: in a fan-out it is the costly mistake itself.
    if model.is_pinned() || launch.in_workflow {
        return judge.first_that_counts([policy.heavy_model(launch, model)]);
    }
    let totals = Totals {
        heavy_agents,
        ..Totals::default()
    };
    judge.first_that_counts(policy.over_budget(launch, totals))
}

/// True if another hook has counted this launch. It then gets the same answer again.
pub fn repeat_if_counted(
    judge: &mut Judge<'_>,
    ledger: &Ledger,
    launch: &Launch,
    call: &Call,
) -> bool {
    // The module sees the call after a hook may have changed its model.
    let is_module = matches!(judge.event.kind, Kind::Spawn(_));
    for earlier in ledger.launches.iter().rev() {
        let is_same_call = earlier.call.as_ref().is_some_and(|own| own.is(call));
        let is_alike =
            earlier.subject == launch.subject && earlier.model.as_ref() == launch.model_name();
        // So does the next hook, in a host that runs them one after another.
        let light_model = &judge.policy.launches().downgrade_to;
        let is_changed = earlier.downgraded && launch.model_name() == Some(light_model);
        if is_same_call && (is_module || is_alike || is_changed) {
            if earlier.downgraded {
                downgrade(judge);
            }
            return true;
        }
    }
    false
}

/// Enters a launch that goes ahead in the ledger and the journal.
pub fn count(
    judge: &mut Judge<'_>,
    ledger: &mut Ledger,
    launch: &Launch,
    call: Option<Call>,
    admitted: Admitted,
) {
    let policy = judge.policy.launches();
    let downgraded = matches!(admitted, Admitted::Downgraded);
    let is_pinned = launch.model.as_ref().is_some_and(Model::is_pinned);
    let inherits = !is_pinned && !launch.in_workflow && !downgraded;
    let counted = Counted {
        time: judge.facts.now(),
        call,
        subject: launch.subject.clone(),
        model: launch.model_name().cloned(),
        downgraded,
        inherits_heavy: inherits && policy.runs_heavy(launch.model.as_ref()),
        permitted: launch.allowlisted || matches!(admitted, Admitted::Granted(_)),
        started: false,
    };
    ledger.count(counted, policy.budget.window.0);
    match admitted {
        Admitted::Freely => announce_free(judge, launch),
        Admitted::Granted(grant) => announce_granted(judge, launch, grant),
        Admitted::Downgraded => announce_downgraded(judge, launch),
    }
}

pub fn record(launch: &Launch, outcome: Outcome) -> Record {
    let mut record = Record::new(journal::Kind::Launch, outcome, &launch.subject);
    record.model = launch.model_name().cloned();
    if launch.in_workflow {
        record.workflow = launch.subject.strip_prefix("workflow:").map(String::from);
    }
    record
}

fn announce_free(judge: &mut Judge<'_>, launch: &Launch) {
    judge.act_if_allowed(Action::Journal(record(launch, Outcome::Allowed)));
    if launch.allowlisted {
        if !launch.in_workflow {
            let notification = Notification::normal("gate: allowlisted agent", runs_on(launch));
            judge.act_if_allowed(Action::Notify(notification));
        }
    } else if judge.policy.launches().runs_heavy(launch.model.as_ref()) {
        let notification = Notification::urgent("gate: heavy agent running", runs_on(launch))
            .throttled(format!("start {}", launch.subject));
        judge.act_if_allowed(Action::Notify(notification));
    }
}

fn announce_granted(judge: &mut Judge<'_>, launch: &Launch, grant: Option<String>) {
    if grant.is_some() {
        let mut notification = Notification::normal("gate: agent granted", runs_on(launch));
        if launch.in_workflow {
            notification = notification.throttled(format!("grant {}", launch.subject));
        }
        judge.act_if_allowed(Action::Notify(notification));
    }
    let mut record = record(launch, Outcome::Granted);
    record.grant = grant;
    judge.act_if_allowed(Action::Journal(record));
}

fn announce_downgraded(judge: &mut Judge<'_>, launch: &Launch) {
    let light = &judge.policy.launches().downgrade_to;
    let subject = &launch.subject;
    let mut record = record(launch, Outcome::Downgraded);
    record.model = Some(light.clone());
    let words = format!(
        "gate downgraded {subject} to {light}, from {}.",
        model_in_words(launch)
    );
    let notification = Notification::normal("gate: heavy agent downgraded", &words)
        .throttled(format!("downgrade {subject}"));
    judge.act_if_allowed(Action::Journal(record));
    judge.act_if_allowed(Action::Notify(notification));
    judge.act_if_allowed(Action::TellAgent(words.clone()));
    judge.act_if_allowed(Action::TellUser(words));
    downgrade(judge);
}

fn downgrade(judge: &mut Judge<'_>) {
    let light = judge.policy.launches().downgrade_to.clone();
    judge.rule(Verdict::Downgrade(light));
}

fn runs_on(launch: &Launch) -> String {
    format!("{} runs on {}.", launch.subject, model_in_words(launch))
}

fn model_in_words(launch: &Launch) -> String {
    match &launch.model {
        Some(model) => model.to_string(),
        None => "its own model".to_owned(),
    }
}
