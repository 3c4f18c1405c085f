//! Spends what a decision uses up: a place in the ledger, a grant's use, an approval.
//!
//! `decide` reads these with no lock. If another process got there first, the event is decided again, and from then on
//! under the ledger's lock. So budgets are exact, and a call that spends nothing never waits.

use anyhow::Result;

use super::context::Context;
use crate::rules::decision::{Action, Costs, Decision};
use crate::store::grants;
use crate::sys::lock::Lock;
use crate::sys::trace::debug;

enum LedgerLock {
    NotNeeded,
    Held { _lock: Lock },
    Unavailable,
}

pub fn decide_and_pay(cx: &mut Context<'_>) -> Decision {
    let mut lock = LedgerLock::NotNeeded;
    loop {
        let mut decision = cx.decide();
        let costs = &decision.costs;
        let is_current = claim_call_id(cx, &decision)
            && lock_ledger(cx, costs, &mut lock)
            && spend_exceptions(cx, costs);
        if !is_current {
            debug!("another process got there first, so the event is decided again");
            continue;
        }
        if !save(cx, costs, &lock) {
            // News that cannot be marked as told would hold the session at every stop.
            decision
                .actions
                .retain(|action| !matches!(action, Action::KeepGoing(_)));
        }
        return decision;
    }
}

/// False if another hook took the id that this one picked.
fn claim_call_id(cx: &mut Context<'_>, decision: &Decision) -> bool {
    if !decision.actions.is_empty() {
        cx.known_call();
    }
    if let Some(identity) = cx.identity.get_mut()
        && let Some(mark) = identity.unclaimed.take()
        && !mark.is_first()
    {
        cx.identity.take();
        return false;
    }
    true
}

/// False if what the decision read has changed since.
fn lock_ledger(cx: &mut Context<'_>, costs: &Costs, lock: &mut LedgerLock) -> bool {
    if costs.ledger.is_none() || !matches!(lock, LedgerLock::NotNeeded) {
        return true;
    }
    let session = cx.session();
    match session.lock_ledger() {
        Ok(held) => *lock = LedgerLock::Held { _lock: held },
        Err(error) => {
            // The launch has still been judged, on the counts as they stand.
            cx.warn_about_ledger(&error);
            *lock = LedgerLock::Unavailable;
            return true;
        }
    }
    if session.ledger_text() != cx.ledger_copy().text {
        cx.ledger.take();
        return false;
    }
    match (&costs.placement, &cx.event.agent) {
        (Some((before, _)), Some(agent)) => {
            session.agent(&agent.id).unwrap_or_default().placement == *before
        }
        _ => true,
    }
}

/// False if a grant or an approval that the decision counted on is not to be had.
fn spend_exceptions(cx: &mut Context<'_>, costs: &Costs) -> bool {
    match try_to_spend(cx, costs) {
        Ok(is_spent) => is_spent,
        Err(error) => {
            cx.warn(format!("gate: {error:#}"));
            cx.can_spend = false;
            false
        }
    }
}

fn try_to_spend(cx: &Context<'_>, costs: &Costs) -> Result<bool> {
    // An approval admits the whole call, so a decision never needs both.
    if costs.approval
        && let Some(key) = cx.approval_key()
    {
        return key.spend(cx.call_with_id());
    }
    if costs.grants.is_empty() {
        return Ok(true);
    }
    grants::spend(&costs.grants)
}

/// False if the ledger had to change and could not.
fn save(cx: &Context<'_>, costs: &Costs, lock: &LedgerLock) -> bool {
    let session = cx.session();
    if let Some((_, placement)) = &costs.placement
        && let Some(agent) = &cx.event.agent
    {
        // Without its record, the agent is placed again at its next call.
        let _ = session.update_agent(&agent.id, |record| record.placement = placement.clone());
    }
    let Some(ledger) = &costs.ledger else {
        return true;
    };
    if let LedgerLock::Unavailable = lock {
        return false;
    }
    if *ledger == cx.ledger_copy().ledger {
        return true;
    }
    match session.save_ledger(ledger) {
        Ok(()) => true,
        Err(error) => {
            cx.warn_about_ledger(&error);
            false
        }
    }
}
