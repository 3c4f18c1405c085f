//! Caps on what a session and a day may cost, and on the share of a subscription's window.

use super::decision::{Action, Notification};
use super::judge::Judge;
use super::refusal;
use crate::domain::event::{Event, Kind};
use crate::domain::grant::Grant;
use crate::domain::journal::{self, Outcome, Record};
use crate::domain::rule::{self, Rule};
use crate::domain::text::{clipped, dollars, shell_word};
use crate::domain::time::Time;
use crate::domain::usage::{Spending, SpendingCaps};
use crate::domain::verdict::{Exception, Finding, Severity, Verdict};

const WARNING_SHARE: f64 = 0.8;

/// The person hears of this cost, and of each doubling of it.
const FIRST_NOTICE: f64 = 25.0;

/// How many dollars of room the suggested grant gives.
const SUGGESTED_ROOM: f64 = 10.0;

/// One cap, and how much of it is used.
struct Gauge {
    rule: Rule,
    /// Changes with the cap, the day or the window, so that each is announced once.
    key: String,
    used: f64,
    cap: f64,
    /// The amount and the cap, as a sentence.
    words: String,
    /// The dollars that a grant must cover before any are left to spend.
    excess: f64,
}

/// True if a cap is reached. The event is then decided, and no other rule may send the agent on.
pub fn stops(judge: &mut Judge<'_>) -> bool {
    let event = judge.event;
    if !is_metered(event) {
        return false;
    }
    let caps = judge.policy.spending_caps();
    let is_between_turns = matches!(event.kind, Kind::Prompt { .. } | Kind::Stop { .. });
    if !caps.any() && !is_between_turns {
        return false;
    }
    let spending = judge.facts.spending();
    if caps.any() {
        name_unpriced_models(judge, &spending);
    }
    // Grants only add room, so they are not read until a cap is near.
    let mut near = gauges_near_their_caps(judge, caps, &spending, &[]);
    if !near.is_empty() {
        near = gauges_near_their_caps(judge, caps, &spending, &judge.facts.grants());
    }
    let (mut reached, near): (Vec<Gauge>, Vec<Gauge>) =
        near.into_iter().partition(|gauge| gauge.used >= gauge.cap);
    if !reached.is_empty() && can_be_stopped(event) {
        reached.sort_by(|a, b| b.excess.total_cmp(&a.excess));
        stop(judge, &reached);
        return true;
    }
    for gauge in &near {
        warn(judge, gauge);
    }
    announce_cost(judge, &spending);
    false
}

/// The dollars by which the grants made since a time raise a session's caps.
pub fn granted(grants: &[Grant], session: &str, since: Time, now: Time) -> f64 {
    let mut total = 0.0;
    for grant in grants {
        if let Some(cost) = grant.cost
            && grant.is_active(now)
            && grant.is_for(session)
            && grant.created_at >= since.seconds()
        {
            total += cost;
        }
    }
    total
}

fn is_metered(event: &Event) -> bool {
    match &event.kind {
        _ if event.host.is_empty() => false,
        Kind::Tool(_) | Kind::Request(_) | Kind::AgentStop { .. } => true,
        Kind::ToolDone(_) => !event.can.adds_context_before_tools,
        Kind::Stop { .. } => event.transcript.is_some(),
        // The way on is a grant, which a person may type in the chat.
        Kind::Prompt { text, .. } => !text.trim_start().starts_with("/gate:"),
        _ => false,
    }
}

fn can_be_stopped(event: &Event) -> bool {
    !matches!(event.kind, Kind::ToolDone(_) | Kind::AgentStop { .. })
}

fn gauges_near_their_caps(
    judge: &Judge<'_>,
    caps: SpendingCaps,
    spending: &Spending,
    grants: &[Grant],
) -> Vec<Gauge> {
    let now = judge.facts.now();
    let granted_since = |time| granted(grants, &judge.event.session, time, now);
    let mut gauges = Vec::new();
    if let Some(cap) = caps.cost {
        let cap = cap + granted_since(Time::default());
        gauges.extend(in_dollars(
            rule::BUDGET_COST,
            "This session has",
            spending.session,
            cap,
        ));
    }
    if let Some(cap) = caps.daily_cost {
        let cap = cap + granted_since(spending.midnight);
        let gauge = in_dollars(
            rule::BUDGET_DAILY_COST,
            "Today's sessions have",
            spending.day,
            cap,
        );
        if let Some(mut gauge) = gauge {
            gauge.key += &spending.midnight.to_string();
            gauges.push(gauge);
        }
    }
    if let Some(cap) = caps.plan_percent {
        gauges.extend(of_plan(spending, cap, granted_since(Time::default())));
    }
    gauges.retain(|gauge| judge.policy.is_on(gauge.rule));
    gauges
}

fn in_dollars(rule: Rule, subject: &str, used: f64, cap: f64) -> Option<Gauge> {
    if used < cap * WARNING_SHARE {
        return None;
    }
    Some(Gauge {
        rule,
        key: format!("{} {cap}", rule.id),
        used,
        cap,
        words: format!(
            "{subject} cost {} at API prices, and the cap is {}.",
            dollars(used),
            dollars(cap)
        ),
        excess: used - cap,
    })
}

/// Past this cap, a grant's dollars are all that the session may still spend.
fn of_plan(spending: &Spending, cap: f64, granted: f64) -> Option<Gauge> {
    let window = spending.plan.as_ref()?;
    if window.percent < cap * WARNING_SHARE {
        return None;
    }
    let rule = rule::BUDGET_PLAN_PERCENT;
    let words = format!(
        "{:.0}% of the plan's {} window is used, and the cap is {cap}%.",
        window.percent, window.name
    );
    if window.percent >= cap && granted > 0.0 {
        let subject = format!("{words} Since then this session has");
        return in_dollars(rule, &subject, spending.past_plan_cap, granted);
    }
    Some(Gauge {
        rule,
        key: format!("{} {cap} {} {}", rule.id, window.name, spending.midnight),
        used: window.percent,
        cap,
        words,
        excess: spending.past_plan_cap,
    })
}

/// The cap that needs the largest grant comes first.
fn stop(judge: &mut Judge<'_>, reached: &[Gauge]) {
    let event = judge.event;
    let first = &reached[0];
    let way_on = way_on(event, reached);
    let mut findings = Vec::new();
    for gauge in reached {
        let finding = Finding::new(Severity::Deny, gauge.rule, "budget", &gauge.words, &way_on);
        findings.push(finding.with(Exception::None));
    }
    let message = refusal::summary(&findings);
    judge.uphold(findings);
    if !matches!(event.kind, Kind::Prompt { .. }) {
        judge.rule(Verdict::Halt(message.clone()));
    }

    let mut record = Record::new(journal::Kind::Spend, Outcome::Capped, "budget");
    record.rule = Some(first.rule);
    let notification = Notification::urgent("gate stopped the session", &first.words);
    judge.act(Action::OncePerSession {
        key: format!("stop {}", first.key),
        actions: vec![
            Action::Journal(record),
            Action::Notify(notification),
            Action::TellUser(message),
        ],
    });
    judge.act(Action::ShowDenial);
    judge.act(Action::PauseLoop);
    if let Kind::Stop { waiting: false } = event.kind {
        judge.act(Action::CloseAgents);
    }
}

fn way_on(event: &Event, reached: &[Gauge]) -> String {
    let amount = (reached[0].excess + SUGGESTED_ROOM).floor();
    let arguments = format!("budget --cost {amount}");
    let mut text =
        String::from("Stop here, and call no more tools. Only the user can let it go on, ");
    if event.can.chat_commands {
        text += &format!("by typing `/gate:grant {arguments}` in this chat, or ");
    }
    text += &format!("by running this in their own terminal:\n  gate grant {arguments}");
    let is_of_all_sessions = reached
        .iter()
        .all(|gauge| gauge.rule == rule::BUDGET_DAILY_COST);
    if !is_of_all_sessions && !event.session.is_empty() {
        text += &format!(" --session {}", shell_word(&event.session));
    }
    text
}

fn warn(judge: &mut Judge<'_>, gauge: &Gauge) {
    let event = judge.event;
    let line = format!("gate ({}): {}", gauge.rule.id, gauge.words);
    judge.act(Action::OncePerSession {
        key: format!("warn {}", gauge.key),
        actions: vec![
            Action::TellUser(format!("{line} The work stops there.")),
            Action::Notify(Notification::normal(
                "gate: the budget is nearly spent",
                &gauge.words,
            )),
        ],
    });
    let reaches_agent = match event.kind {
        Kind::Tool(_) => event.can.adds_context_before_tools,
        Kind::ToolDone(_) | Kind::Prompt { .. } => true,
        _ => false,
    };
    if !reaches_agent {
        return;
    }
    let advice = "The work stops there, so wrap up: finish the step in hand, start nothing new, and say what is left.";
    let mut key = format!("wrap up {}", gauge.key);
    if let Some(agent) = &event.agent {
        key += &format!(" {}", agent.id);
    }
    let actions = vec![Action::TellAgent(format!("{line} {advice}"))];
    judge.act(Action::OncePerSession { key, actions });
}

fn announce_cost(judge: &mut Judge<'_>, spending: &Spending) {
    if spending.session_listed < FIRST_NOTICE {
        return;
    }
    let doublings = (spending.session_listed / FIRST_NOTICE).log2().floor();
    let passed = FIRST_NOTICE * doublings.exp2();
    let words = format!(
        "This session has passed ${passed}: it has cost {} in API-equivalent dollars.",
        dollars(spending.session_listed)
    );
    let mut line = format!("gate: {words}");
    if judge.policy.spending_caps().cost.is_none() {
        line += " `cost` under [budget] in gate's config sets a cap.";
    }
    judge.act(Action::OncePerSession {
        key: format!("cost {passed}"),
        actions: vec![
            Action::TellUser(line),
            Action::Notify(Notification::normal("gate: a costly session", words)),
        ],
    });
}

fn name_unpriced_models(judge: &mut Judge<'_>, spending: &Spending) {
    for model in &spending.unpriced_models {
        let line = format!(
            "gate has no price for {}, so it counts towards a cap at its maker's highest rate. Add it to [prices].",
            clipped(model, 100)
        );
        judge.act(Action::OncePerSession {
            key: format!("unpriced {model}"),
            actions: vec![Action::TellUser(line)],
        });
    }
}
