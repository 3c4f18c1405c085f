//! The items of an array, or the arguments of a call.

use super::{Atom, Value, Widening};
use crate::analysis::script::{Bound, Count};

#[derive(Debug, Clone, PartialEq)]
pub enum List<'a> {
    Exact(Vec<Value<'a>>),
    /// What any item can be, in no order.
    Loose {
        item: Value<'a>,
        length: Count,
    },
}

impl Default for List<'_> {
    fn default() -> Self {
        Self::Exact(Vec::new())
    }
}

impl<'a, const N: usize> From<[Value<'a>; N]> for List<'a> {
    fn from(items: [Value<'a>; N]) -> Self {
        Self::Exact(items.into())
    }
}

impl<'a> List<'a> {
    /// Loops and generated lists up to this size are followed item by item.
    pub const MAX_UNROLLED: usize = 128;

    pub fn unknown(line: u32) -> Self {
        Self::Loose {
            item: Value::UNKNOWN,
            length: Count::unbounded(line),
        }
    }

    pub fn repeated(item: Value<'a>, length: Count) -> Self {
        match length.known() {
            Some(n) if n <= Self::MAX_UNROLLED as u64 && item.atoms().len() <= 2 => {
                Self::Exact(vec![item; n as usize])
            }
            _ => Self::Loose { item, length },
        }
    }

    pub fn length(&self) -> Count {
        match self {
            Self::Exact(items) => Count::exactly(items.len() as u64),
            Self::Loose { length, .. } => *length,
        }
    }

    pub fn values(&self) -> &[Value<'a>] {
        match self {
            Self::Exact(items) => items,
            Self::Loose { item, .. } => std::slice::from_ref(item),
        }
    }

    pub fn values_mut(&mut self) -> &mut [Value<'a>] {
        match self {
            Self::Exact(items) => items,
            Self::Loose { item, .. } => std::slice::from_mut(item),
        }
    }

    /// The work of copying it.
    pub fn size(&self) -> usize {
        self.values().iter().map(|value| value.atoms().len()).sum()
    }

    pub fn any(&self) -> Value<'a> {
        self.values().iter().flat_map(Value::iter).collect()
    }

    pub fn at(&self, index: usize) -> Value<'a> {
        match self {
            Self::Exact(items) => items.get(index).cloned().unwrap_or(Value::UNDEFINED),
            Self::Loose { item, length } if (index as u64) < length.at_least => item.clone(),
            Self::Loose { item, .. } => item.with(Atom::Undefined),
        }
    }

    pub fn unordered(&self) -> Self {
        Self::Loose {
            item: self.any(),
            length: self.length(),
        }
    }

    pub fn map(&self, mut change: impl FnMut(&Value<'a>) -> Value<'a>) -> Self {
        match self {
            Self::Exact(items) => Self::Exact(items.iter().map(change).collect()),
            Self::Loose { item, length } => Self::Loose {
                item: change(item),
                length: *length,
            },
        }
    }

    pub fn skip(&self, start: usize) -> Self {
        match self {
            Self::Exact(items) => Self::Exact(items.get(start..).unwrap_or_default().to_vec()),
            Self::Loose { item, length } => Self::Loose {
                item: item.clone(),
                length: length.minus(start as u64),
            },
        }
    }

    pub fn take(&self, most: usize) -> Self {
        match self {
            Self::Exact(items) => Self::Exact(items.iter().take(most).cloned().collect()),
            Self::Loose { item, length } => Self::Loose {
                item: item.clone(),
                length: length.capped(most as u64),
            },
        }
    }

    pub fn append(&mut self, more: Self) {
        match (&mut *self, more) {
            (Self::Exact(items), Self::Exact(more)) => items.extend(more),
            (_, more) => {
                *self = Self::Loose {
                    item: self.any().or(&more.any()),
                    length: self.length().plus(more.length()),
                };
            }
        }
    }

    pub fn concat(parts: Vec<Self>) -> Self {
        let items = parts.iter().flat_map(Self::values).cloned();
        if parts.iter().all(|part| matches!(part, Self::Exact(_))) {
            return Self::Exact(items.collect());
        }
        Self::Loose {
            item: items.collect(),
            length: parts
                .iter()
                .map(Self::length)
                .fold(Count::ZERO, Count::plus),
        }
    }

    /// Drops the items that are `Missing`, and allows for those that may be.
    pub fn compact(&self) -> Self {
        let kept = |item: &Value<'a>, length: Count| match item.without(Atom::Missing) {
            rest if rest.is_empty() => Self::default(),
            rest if item.has(Atom::Missing) => Self::Loose {
                item: rest,
                length: length.or(Count::ZERO),
            },
            rest if length == Count::ONE => [rest].into(),
            rest => Self::Loose { item: rest, length },
        };
        match self {
            Self::Exact(items) => {
                Self::concat(items.iter().map(|item| kept(item, Count::ONE)).collect())
            }
            Self::Loose { item, length } => kept(item, *length),
        }
    }

    pub fn or(&self, other: &Self) -> Self {
        match (self, other) {
            (Self::Exact(ours), Self::Exact(theirs)) if ours.len() == theirs.len() => {
                Self::Exact(ours.iter().zip(theirs).map(|(a, b)| a.or(b)).collect())
            }
            _ => Self::Loose {
                item: self.any().or(&other.any()),
                length: self.length().or(other.length()),
            },
        }
    }

    pub fn widen(&self, before: &Self, widening: Widening) -> Self {
        if let (Self::Exact(now), Self::Exact(before)) = (self, before)
            && now.len() == before.len()
        {
            let items = now.iter().zip(before).map(|(a, b)| a.widen(b, widening));
            return Self::Exact(items.collect());
        }
        let mut length = self.length();
        let was = before.length();
        if length.at_least < was.at_least {
            length.at_least = 0;
        }
        if length.at_most != was.at_most && matches!(length.at_most, Bound::AtMost(_)) {
            length.at_most = Bound::Unbounded {
                line: widening.line,
            };
        }
        Self::Loose {
            item: self.any().widen(&before.any(), widening),
            length,
        }
    }
}
