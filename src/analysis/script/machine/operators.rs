//! Arithmetic, comparison and the joining of strings.

use oxc_ast::ast::{BinaryOperator as Op, UnaryOperator};

use super::Machine;
use crate::analysis::script::memory::{Atom, Value};

const MAX_PAIRS: usize = 256;
/// A longer string is a prompt, not a model, a name or a path. Less is kept of one that is known only in part.
const MAX_JOINED_BYTES: usize = 1024;
const MAX_SKETCH_BYTES: usize = 48;
/// `index % n` and `Math.min(index, n)` are listed in full up to here.
const MAX_LISTED: usize = 16;

/// The whole numbers below `end`.
pub fn naturals_below<'a>(end: usize) -> Value<'a> {
    if end > MAX_LISTED {
        Atom::Natural.into()
    } else {
        (0..end).map(|n| Atom::number(n as f64)).collect()
    }
}

impl<'a> Machine<'a> {
    /// Applies `operation` to every pair of possibilities.
    pub(super) fn pairwise(
        &mut self,
        left: &Value<'a>,
        right: &Value<'a>,
        operation: impl Fn(&Self, Atom<'a>, Atom<'a>) -> Value<'a>,
    ) -> Value<'a> {
        let pairs = left.atoms().len() * right.atoms().len();
        if pairs > MAX_PAIRS {
            return Value::UNKNOWN;
        }
        self.spend(pairs);
        let machine = &*self;
        left.iter()
            .flat_map(|a| right.iter().map(move |b| (a, b)))
            .map(|(a, b)| operation(machine, a, b))
            .collect()
    }

    pub(super) fn binary(
        &mut self,
        operator: Op,
        left: &Value<'a>,
        right: &Value<'a>,
    ) -> Value<'a> {
        let compares = operator.is_compare() || operator.is_equality();
        if compares && left.as_number().is_some() && right.as_number().is_some() {
            self.decided += 1;
        }
        self.pairwise(left, right, |machine, a, b| match operator {
            Op::StrictEquality => Value::boolean(equal(a, b, true)),
            Op::StrictInequality => Value::boolean(equal(a, b, true).map(|equal| !equal)),
            Op::Equality => Value::boolean(equal(a, b, false)),
            Op::Inequality => Value::boolean(equal(a, b, false).map(|equal| !equal)),
            Op::In | Op::Instanceof => Value::boolean(None),
            Op::Addition if a.is_text() || b.is_text() => machine.join(a, b).into(),
            _ => arithmetic(operator, a, b),
        })
    }

    pub(super) fn concatenate(&mut self, left: &Value<'a>, right: &Value<'a>) -> Value<'a> {
        self.pairwise(left, right, |machine, a, b| machine.join(a, b).into())
    }

    fn join(&self, left: Atom<'a>, right: Atom<'a>) -> Atom<'a> {
        match (self.stringify(left), self.stringify(right)) {
            (Atom::Text(""), other) | (other, Atom::Text("")) => other,
            (Atom::Text(a), Atom::Text(b)) if a.len() + b.len() <= MAX_JOINED_BYTES => {
                Atom::Text(self.arena.alloc_concat_strs_array([a, b]))
            }
            // Enough to tell that `claude-opus-${version}` is a pin. Words with spaces are prose.
            (Atom::Text(a) | Atom::Sketch(a), Atom::Text(b) | Atom::Sketch(b))
                if a.len() + b.len() <= MAX_SKETCH_BYTES
                    && !a.contains(' ')
                    && !b.contains(' ') =>
            {
                let b = if a.ends_with('*') {
                    b.trim_start_matches('*')
                } else {
                    b
                };
                Atom::Sketch(self.arena.alloc_concat_strs_array([a, b]))
            }
            _ => Atom::ANY_TEXT,
        }
    }

    pub(super) fn stringify(&self, atom: Atom<'a>) -> Atom<'a> {
        match atom {
            Atom::Text(_) | Atom::Sketch(_) => atom,
            Atom::Undefined => Atom::Text("undefined"),
            Atom::Null => Atom::Text("null"),
            Atom::Bool(value) => Atom::Text(if value { "true" } else { "false" }),
            // Outside this range JavaScript writes an exponent.
            _ => match atom.as_number() {
                Some(number) if number == 0.0 || (1e-6..1e21).contains(&number.abs()) => {
                    Atom::Text(self.arena.alloc_str(&number.to_string()))
                }
                _ => Atom::ANY_TEXT,
            },
        }
    }

    pub(super) fn unary(&self, operator: UnaryOperator, operand: &Value<'a>) -> Value<'a> {
        let apply = |atom: Atom<'a>| match operator {
            UnaryOperator::LogicalNot => {
                let truth = Value::One(atom).truth();
                Value::boolean(truth.map(|truth| !truth))
            }
            UnaryOperator::UnaryNegation => match atom.as_number() {
                Some(number) => Atom::number(-number).into(),
                None => Value::UNKNOWN,
            },
            UnaryOperator::UnaryPlus => atom.as_number().map_or(Atom::Unknown, Atom::number).into(),
            UnaryOperator::Typeof => self.type_of(atom).into(),
            UnaryOperator::Void => Value::UNDEFINED,
            UnaryOperator::BitwiseNot | UnaryOperator::Delete => Value::UNKNOWN,
        };
        operand.iter().map(apply).collect()
    }

    fn type_of(&self, atom: Atom<'a>) -> Atom<'a> {
        Atom::Text(match atom {
            Atom::Missing | Atom::Undefined => "undefined",
            Atom::Bool(_) => "boolean",
            Atom::Number(_) | Atom::Natural => "number",
            Atom::Text(_) | Atom::Sketch(_) => "string",
            Atom::Ref(id) if self.object(id).is_callable() => "function",
            Atom::Null | Atom::Ref(_) => "object",
            Atom::Unknown | Atom::Builtin(_) => return Atom::ANY_TEXT,
        })
    }
}

/// `None` if it can go either way.
pub fn equal<'a>(a: Atom<'a>, b: Atom<'a>, strict: bool) -> Option<bool> {
    let is_number = |atom| matches!(atom, Atom::Number(_) | Atom::Natural);
    let is_object = |atom| matches!(atom, Atom::Ref(_) | Atom::Builtin(_));
    let both = |test: &dyn Fn(Atom<'a>) -> bool| test(a) && test(b);
    let is_bool = |atom| matches!(atom, Atom::Bool(_));
    if a == Atom::Unknown || b == Atom::Unknown {
        return None;
    }
    if both(&Atom::is_nullish) {
        let same = (a == Atom::Null) == (b == Atom::Null);
        return Some(same || !strict);
    }
    if a.is_nullish() || b.is_nullish() {
        return Some(false);
    }
    let same_type = both(&is_number) || both(&Atom::is_text) || both(&is_object) || both(&is_bool);
    if same_type && both(&Atom::is_definite) {
        return Some(a == b);
    }
    if !same_type && strict {
        return Some(false);
    }
    None
}

fn arithmetic<'a>(operator: Op, left: Atom<'a>, right: Atom<'a>) -> Value<'a> {
    let (Some(a), Some(b)) = (left.as_number(), right.as_number()) else {
        return match (operator, right.as_index()) {
            _ if operator.is_compare() => Value::boolean(None),
            (Op::Addition | Op::Multiplication, _) if left.is_natural() && right.is_natural() => {
                Atom::Natural.into()
            }
            // What a script takes the remainder of is an index, a length or a hash.
            (Op::Remainder, Some(divisor @ 1..)) if left.is_natural() || left == Atom::Unknown => {
                naturals_below(divisor)
            }
            _ => Value::UNKNOWN,
        };
    };
    Value::One(match operator {
        Op::LessThan => Atom::Bool(a < b),
        Op::LessEqualThan => Atom::Bool(a <= b),
        Op::GreaterThan => Atom::Bool(a > b),
        Op::GreaterEqualThan => Atom::Bool(a >= b),
        Op::Addition => Atom::number(a + b),
        Op::Subtraction => Atom::number(a - b),
        Op::Multiplication => Atom::number(a * b),
        Op::Division => Atom::number(a / b),
        Op::Remainder => Atom::number(a % b),
        Op::Exponential => Atom::number(a.powf(b)),
        _ => Atom::Unknown,
    })
}
