//! Brings the meter up to date for an event, and tells the rules what has been spent.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::context::Context;
use crate::domain::event::{Event, Kind};
use crate::domain::time::Time;
use crate::domain::usage::{PlanWindow, Spending};
use crate::hosts::usage::Conversation;
use crate::rules::policy::Policy;
use crate::spend::meter::{Meter, Notes, Transcript};
use crate::store::session::Reported;
use crate::sys::clock;
use crate::sys::trace::debug;

/// Lets the report find the transcripts that the event names.
pub fn remember_transcripts(cx: &Context<'_>) {
    for transcript in transcripts(cx, cx.event.transcript.as_deref()) {
        // Without it the report lacks one transcript, and no cap is affected.
        let _ = transcript.remember();
    }
}

/// What cannot be counted is said, and the caps hold for the rest.
pub fn spending(cx: &Context<'_>) -> Spending {
    let mut meter = Meter::new(&cx.policy.config().user.prices);
    let mut spending = Spending::default();
    if let Err(error) = measure(cx, &mut meter, &mut spending) {
        meter.problems.push(format!("{error:#}"));
    }
    if cx.policy.spending_caps().any() {
        for problem in meter.problems {
            cx.warn(format!(
                "gate cannot count all that is spent, so a cap may not hold: {problem}"
            ));
        }
    }
    debug!(
        "fact: the session has cost {}, and the day {}",
        spending.session, spending.day
    );
    spending
}

fn measure(cx: &Context<'_>, meter: &mut Meter<'_>, spending: &mut Spending) -> Result<()> {
    let event = cx.event;
    let caps = cx.policy.spending_caps();
    let stored = cx.session().reported();
    let mut reported = stored.clone();
    if let Kind::Request(request) = &event.kind {
        reported.cost = request.cost;
        reported.plan.clone_from(&request.plan);
        if reported.transcript.is_none() {
            reported.transcript = find_transcript(cx);
        }
    }

    let mut notes = Notes::default();
    let own = event.transcript.clone().or(reported.transcript.clone());
    for transcript in transcripts(cx, own.as_deref()) {
        match meter.read(&transcript) {
            Ok(more) => {
                notes.plan.extend(more.plan);
                notes.unpriced_models.extend(more.unpriced_models);
            }
            Err(error) => meter.problems.push(format!("{error:#}")),
        }
    }
    // The host's own figures still hold a cap when gate's cannot be kept.
    let total = meter.session_total(&event.session).unwrap_or_else(|error| {
        meter.problems.push(format!("{error:#}"));
        Default::default()
    });
    spending.session = total.strict_dollars();
    spending.session_listed = total.dollars();
    spending.unpriced_models = notes.unpriced_models;
    // The host's own figure is ahead of its transcript, but knows nothing of the user's prices.
    if let Some(cost) = reported.cost
        && cx.policy.config().user.prices.is_empty()
    {
        spending.session = spending.session.max(cost);
    }

    if caps.daily_cost.is_some() || caps.plan_percent.is_some() {
        spending.midnight = clock::midnight();
    }
    if let Some(cap) = caps.plan_percent {
        spending.plan = fullest(notes.plan.iter().chain(&reported.plan));
        note_plan_cap(spending, cap, &mut reported);
    }
    if caps.daily_cost.is_some() {
        if let Err(error) = meter.sweep(matches!(event.kind, Kind::Prompt { .. })) {
            meter.problems.push(format!("{error:#}"));
        }
        spending.day = meter.day_total()?.strict_dollars();
    }
    if reported != stored {
        cx.session().save_reported(&reported)?;
    }
    Ok(())
}

/// Remembers what the session had cost when the plan's cap was reached, since a grant's dollars count from there.
fn note_plan_cap(spending: &mut Spending, cap: f64, reported: &mut Reported) {
    if spending
        .plan
        .as_ref()
        .is_some_and(|window| window.percent >= cap)
    {
        let before = *reported.cost_at_plan_cap.get_or_insert(spending.session);
        spending.past_plan_cap = (spending.session - before).max(0.0);
    } else {
        reported.cost_at_plan_cap = None;
    }
}

/// A stopped session makes no request that would report a new window, so one that has ended must not count.
fn fullest<'a>(windows: impl Iterator<Item = &'a PlanWindow>) -> Option<PlanWindow> {
    let now = clock::now();
    let open = windows.filter(|window| window.resets.is_none_or(|end| end > now));
    open.max_by(|a, b| a.percent.total_cmp(&b.percent)).cloned()
}

/// gate's module knows a session's id and not its transcript.
fn find_transcript(cx: &Context<'_>) -> Option<PathBuf> {
    let folder = cx.host.records_folder();
    cx.host
        .usage
        .transcript(&folder, &cx.event.session, Time::default())
}

/// The session's transcript, and that of an agent that has stopped.
fn transcripts<'a>(cx: &'a Context<'_>, own: Option<&'a Path>) -> Vec<Transcript<'a>> {
    let event = cx.event;
    let mut named = Vec::new();
    if let Some(path) = own {
        named.push(Transcript {
            host: cx.host,
            path,
            owner: session_of(event),
        });
    }
    if let Kind::AgentStop { transcript, .. } = &event.kind
        && let Some(path) = transcript
        && own != Some(path.as_path())
        && let Some(agent) = &event.agent
    {
        let mut owner = session_of(event);
        owner.agent_type = Some(agent.agent_type.clone());
        // As in the journal, the transcript stands in for a missing id.
        owner.agent = Some(match agent.id.as_str() {
            "" => path.to_string_lossy().into_owned(),
            id => id.to_owned(),
        });
        named.push(Transcript {
            host: cx.host,
            path,
            owner,
        });
    }
    named
}

fn session_of(event: &Event) -> Conversation {
    Conversation {
        cwd: Some(event.cwd.clone()),
        ..Conversation::of_session(&event.session)
    }
}
