//! How many times something happens: a provable floor and a ceiling.

use serde::Serialize;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Count {
    /// What the script provably reaches, taking guards such as `if (!plan) return` as passed.
    pub at_least: u64,
    pub at_most: Bound,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Bound {
    AtMost(u64),
    /// The loop, list or recursion on this line has a size known only at run time.
    Unbounded {
        line: u32,
    },
}

impl Count {
    pub const ZERO: Self = Self::exactly(0);
    pub const ONE: Self = Self::exactly(1);

    pub const fn exactly(n: u64) -> Self {
        Self {
            at_least: n,
            at_most: Bound::AtMost(n),
        }
    }

    pub const fn unbounded(line: u32) -> Self {
        Self {
            at_least: 0,
            at_most: Bound::Unbounded { line },
        }
    }

    pub fn plus(self, other: Self) -> Self {
        Self {
            at_least: self.at_least.saturating_add(other.at_least),
            at_most: self.at_most.combine(other.at_most, u64::saturating_add),
        }
    }

    pub fn times(self, other: Self) -> Self {
        if self == Self::ZERO || other == Self::ZERO {
            return Self::ZERO;
        }
        Self {
            at_least: self.at_least.saturating_mul(other.at_least),
            at_most: self.at_most.combine(other.at_most, u64::saturating_mul),
        }
    }

    /// One of the two happens.
    pub fn or(self, other: Self) -> Self {
        Self {
            at_least: self.at_least.min(other.at_least),
            at_most: self.at_most.combine(other.at_most, u64::max),
        }
    }

    pub(super) fn known(self) -> Option<u64> {
        match self.at_most {
            Bound::AtMost(most) if most == self.at_least => Some(most),
            _ => None,
        }
    }

    pub(super) fn minus(self, n: u64) -> Self {
        Self {
            at_least: self.at_least.saturating_sub(n),
            at_most: self.at_most.combine(Bound::AtMost(n), u64::saturating_sub),
        }
    }

    pub(super) fn capped(self, cap: u64) -> Self {
        let at_most = match self.at_most {
            Bound::AtMost(most) => most.min(cap),
            Bound::Unbounded { .. } => cap,
        };
        Self {
            at_least: self.at_least.min(cap),
            at_most: Bound::AtMost(at_most),
        }
    }
}

impl Bound {
    fn combine(self, other: Self, operation: fn(u64, u64) -> u64) -> Self {
        match (self, other) {
            (Self::AtMost(a), Self::AtMost(b)) => Self::AtMost(operation(a, b)),
            (Self::Unbounded { .. }, _) => self,
            (_, Self::Unbounded { .. }) => other,
        }
    }
}
