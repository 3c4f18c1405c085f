//! Forking and joining paths, and the jumps (`break`, `continue`, `return`, `throw`) that carry one elsewhere.

use super::Machine;
use crate::analysis::script::memory::{Atom, State, Value};

#[derive(Clone, Copy, PartialEq)]
pub enum Jump<'a> {
    Break(Option<&'a str>),
    Continue(Option<&'a str>),
    Return,
    Throw,
}

pub struct Exit<'a> {
    pub jump: Jump<'a>,
    pub state: State<'a>,
    pub value: Value<'a>,
}

impl<'a> Machine<'a> {
    pub(super) fn joined(
        &mut self,
        a: Option<State<'a>>,
        b: Option<State<'a>>,
    ) -> Option<State<'a>> {
        match (a, b) {
            (Some(a), Some(b)) if self.failure.is_none() => {
                let mut work = 0;
                let joined = a.or(&b, &mut work);
                self.spend(work);
                Some(joined)
            }
            (a, b) => a.or(b),
        }
    }

    /// Lets another path flow into the current one.
    pub(super) fn merge(&mut self, other: Option<State<'a>>) {
        let current = self.state.take();
        self.state = self.joined(other, current);
    }

    /// Runs `step` for each atom as an alternative to the others.
    pub(super) fn either(
        &mut self,
        options: &Value<'a>,
        step: &mut dyn FnMut(&mut Self, Atom<'a>) -> Value<'a>,
    ) -> Value<'a> {
        match options.atoms() {
            [] => return Value::NONE,
            [only] => return step(self, *only),
            _ => {}
        }
        let start = self.state.take();
        let mut end = None;
        let mut results = Vec::new();
        for option in options.iter() {
            self.state.clone_from(&start);
            results.push(self.descend(|machine| step(machine, option)));
            self.merge(end);
            end = self.state.take();
        }
        self.state = end;
        results.into_iter().collect()
    }

    /// Runs `step` or does not.
    pub(super) fn maybe(&mut self, step: impl FnOnce(&mut Self) -> Value<'a>) -> Value<'a> {
        let skipped = self.state.clone();
        let result = step(self);
        self.merge(skipped);
        result
    }

    /// Runs `step` for its result and for the launches it shows, and undoes its effects.
    pub(super) fn rehearse<T>(&mut self, step: impl FnOnce(&mut Self) -> T) -> T {
        let state = self.state.clone();
        let exits = self.exits.len();
        let result = step(self);
        self.state = state;
        self.exits.truncate(exits);
        result
    }

    /// Runs `step` and carries on even if it throws.
    pub(super) fn attempt(&mut self, step: impl FnOnce(&mut Self) -> Value<'a>) -> Value<'a> {
        let since = self.exits.len();
        let result = step(self);
        self.arrive(since, |jump| jump == Jump::Throw);
        result
    }

    pub(super) fn jump(&mut self, jump: Jump<'a>, value: Value<'a>) {
        if let Some(state) = self.state.take() {
            self.exits.push(Exit { jump, state, value });
        }
    }

    /// Sends another path on a jump, and stays on the current one.
    pub(super) fn divert(&mut self, other: Option<State<'a>>, jump: Jump<'a>) {
        if let Some(state) = other {
            let value = Value::NONE;
            self.exits.push(Exit { jump, state, value });
        }
    }

    /// Merges in the jumps made since `since` that end here, and returns the values they carry.
    pub(super) fn arrive(
        &mut self,
        since: usize,
        ends_here: impl Fn(Jump<'a>) -> bool,
    ) -> Value<'a> {
        self.spend((self.exits.len() - since) / 8);
        let arrivals: Vec<_> = self
            .exits
            .extract_if(since.., |exit| ends_here(exit.jump))
            .collect();
        let mut arrived = None;
        let mut values = Vec::new();
        for exit in arrivals {
            arrived = self.joined(arrived, Some(exit.state));
            values.push(exit.value);
        }
        self.merge(arrived);
        values.into_iter().collect()
    }

    pub(super) fn set_failing(&mut self, failing: bool) {
        if let Some(state) = &mut self.state {
            state.failing = failing;
        }
    }

    pub(super) fn is_failing(&self) -> bool {
        self.state.as_ref().is_some_and(|state| state.failing)
    }
}
