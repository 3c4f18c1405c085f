//! A value is the set of things that an expression can be.

use super::{Builtin, Id};

/// More different numbers or strings than this are not told apart.
const MAX_NUMBERS: usize = 32;
const MAX_TEXTS: usize = 64;
const MAX_TEXT_BYTES: usize = 4096;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Atom<'a> {
    /// A property that is not there, which a spread treats differently from `undefined`.
    Missing,
    Undefined,
    Null,
    Bool(bool),
    /// The bits of an `f64` that is not NaN.
    Number(u64),
    /// Some whole number from zero up, such as an index.
    Natural,
    Text(&'a str),
    /// A string known only in part; `*` stands for the rest.
    Sketch(&'a str),
    /// Data from outside the script, or anything that has escaped.
    Unknown,
    Builtin(Builtin),
    Ref(Id),
}

impl<'a> Atom<'a> {
    pub const ANY_TEXT: Self = Self::Sketch("*");

    pub fn number(number: f64) -> Self {
        // Adding zero turns -0 into 0.
        if number.is_nan() {
            Self::Unknown
        } else {
            Self::Number((number + 0.0).to_bits())
        }
    }

    pub fn text(text: &'a str) -> Self {
        if text.len() > MAX_TEXT_BYTES {
            Self::ANY_TEXT
        } else {
            Self::Text(text)
        }
    }

    pub fn as_number(self) -> Option<f64> {
        match self {
            Self::Number(bits) => Some(f64::from_bits(bits)),
            _ => None,
        }
    }

    pub fn as_index(self) -> Option<usize> {
        let number = self.as_number()?;
        if number < 0.0 || number.fract() != 0.0 {
            return None;
        }
        Some(number as usize)
    }

    pub fn is_natural(self) -> bool {
        self == Self::Natural || self.as_index().is_some()
    }

    pub fn is_text(self) -> bool {
        matches!(self, Self::Text(_) | Self::Sketch(_))
    }

    pub fn is_nullish(self) -> bool {
        matches!(self, Self::Missing | Self::Undefined | Self::Null)
    }

    /// Whether this stands for exactly one primitive.
    pub fn is_definite(self) -> bool {
        matches!(
            self,
            Self::Undefined | Self::Null | Self::Bool(_) | Self::Number(_) | Self::Text(_)
        )
    }

    pub fn can_be(self, truth: bool) -> bool {
        match self {
            Self::Missing | Self::Undefined | Self::Null => !truth,
            Self::Bool(value) => value == truth,
            Self::Number(bits) => (bits != 0) == truth,
            Self::Text(text) => text.is_empty() != truth,
            Self::Natural | Self::Unknown | Self::Sketch(_) => true,
            Self::Builtin(_) | Self::Ref(_) => truth,
        }
    }

    fn any_number(self) -> Self {
        if self.is_natural() {
            Self::Natural
        } else {
            Self::Unknown
        }
    }
}

/// Sorted and without repeats. The empty set is the value of an expression that throws.
#[derive(Debug, Clone, PartialEq)]
pub enum Value<'a> {
    One(Atom<'a>),
    Several(Vec<Atom<'a>>),
}

/// How far a loop's search for a fixpoint has come. Later passes give up more detail, so the search ends.
#[derive(Clone, Copy)]
pub struct Widening {
    pub pass: usize,
    pub line: u32,
}

impl<'a> Value<'a> {
    pub const NONE: Self = Self::Several(Vec::new());
    pub const UNDEFINED: Self = Self::One(Atom::Undefined);
    pub const UNKNOWN: Self = Self::One(Atom::Unknown);

    pub fn boolean(known: Option<bool>) -> Self {
        match known {
            Some(truth) => Atom::Bool(truth).into(),
            None => Self::Several(vec![Atom::Bool(false), Atom::Bool(true)]),
        }
    }

    pub fn atoms(&self) -> &[Atom<'a>] {
        match self {
            Self::One(atom) => std::slice::from_ref(atom),
            Self::Several(atoms) => atoms,
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = Atom<'a>> + use<'_, 'a> {
        self.atoms().iter().copied()
    }

    pub fn refs(&self) -> impl Iterator<Item = Id> + use<'_, 'a> {
        self.iter().filter_map(|atom| match atom {
            Atom::Ref(id) => Some(id),
            _ => None,
        })
    }

    pub fn only(&self) -> Option<Atom<'a>> {
        match self {
            Self::One(atom) => Some(*atom),
            Self::Several(_) => None,
        }
    }

    pub fn as_number(&self) -> Option<f64> {
        self.only()?.as_number()
    }

    pub fn as_index(&self) -> Option<usize> {
        self.only()?.as_index()
    }

    pub fn is_empty(&self) -> bool {
        self.atoms().is_empty()
    }

    pub fn has(&self, atom: Atom<'a>) -> bool {
        self.atoms().binary_search(&atom).is_ok()
    }

    /// The empty set answers yes both ways, so that a gap in what is modelled never hides a branch.
    pub fn can_be(&self, truth: bool) -> bool {
        self.is_empty() || self.iter().any(|atom| atom.can_be(truth))
    }

    /// How a test of it comes out. `None` if it can go either way.
    pub fn truth(&self) -> Option<bool> {
        if !self.can_be(false) {
            return Some(true);
        }
        if !self.can_be(true) {
            return Some(false);
        }
        None
    }

    pub fn filter(&self, keep: impl Fn(Atom<'a>) -> bool) -> Self {
        self.iter().filter(|&atom| keep(atom)).collect()
    }

    pub fn without(&self, unwanted: Atom<'a>) -> Self {
        self.filter(|atom| atom != unwanted)
    }

    /// Puts `by` in the place of `atom`, if that is there.
    pub fn replace(self, atom: Atom<'a>, by: &Self) -> Self {
        if self.has(atom) {
            self.without(atom).or(by)
        } else {
            self
        }
    }

    /// Puts `by` in the place of each atom that is `unwanted`.
    pub fn replace_all(&self, unwanted: impl Fn(Atom<'a>) -> bool, by: Atom<'a>) -> Self {
        let replace = |atom| if unwanted(atom) { by } else { atom };
        self.iter().map(replace).collect()
    }

    pub fn or(&self, other: &Self) -> Self {
        if self == other {
            self.clone()
        } else {
            self.iter().chain(other.iter()).collect()
        }
    }

    pub fn with(&self, atom: Atom<'a>) -> Self {
        self.or(&atom.into())
    }

    /// Blurs the numbers and strings that are new since `before`.
    pub fn widen(&self, before: &Self, widening: Widening) -> Self {
        let blur = |atom| match atom {
            _ if before.has(atom) => atom,
            Atom::Number(_) if widening.pass >= 1 => atom.any_number(),
            Atom::Text(_) | Atom::Sketch(_) if widening.pass >= 3 => Atom::ANY_TEXT,
            _ => atom,
        };
        self.iter().map(blur).chain(before.iter()).collect()
    }

    fn normalize(mut atoms: Vec<Atom<'a>>) -> Self {
        atoms.sort();
        atoms.dedup();
        let numbers = atoms.iter().filter(|atom| atom.as_number().is_some());
        let many_numbers = numbers.count() > MAX_NUMBERS;
        let any_natural = atoms.contains(&Atom::Natural);
        if many_numbers || any_natural || atoms.len() > MAX_TEXTS {
            let mut texts = 0;
            for atom in &mut atoms {
                if atom.is_text() {
                    texts += 1;
                }
                match *atom {
                    Atom::Number(_) if many_numbers || (any_natural && atom.is_natural()) => {
                        *atom = atom.any_number()
                    }
                    Atom::Text(_) | Atom::Sketch(_) if texts > MAX_TEXTS => *atom = Atom::ANY_TEXT,
                    _ => {}
                }
            }
            atoms.sort();
            atoms.dedup();
        }
        if let [atom] = atoms[..] {
            Self::One(atom)
        } else {
            Self::Several(atoms)
        }
    }
}

impl Default for Value<'_> {
    fn default() -> Self {
        Self::NONE
    }
}

impl<'a> From<Atom<'a>> for Value<'a> {
    fn from(atom: Atom<'a>) -> Self {
        Self::One(atom)
    }
}

impl<'a> From<Vec<Atom<'a>>> for Value<'a> {
    fn from(atoms: Vec<Atom<'a>>) -> Self {
        Self::normalize(atoms)
    }
}

impl<'a> FromIterator<Atom<'a>> for Value<'a> {
    fn from_iter<I: IntoIterator<Item = Atom<'a>>>(atoms: I) -> Self {
        let mut atoms = atoms.into_iter();
        let Some(first) = atoms.next() else {
            return Self::NONE;
        };
        let Some(second) = atoms.next() else {
            return Self::One(first);
        };
        Self::normalize([first, second].into_iter().chain(atoms).collect())
    }
}

/// The union.
impl<'a> FromIterator<Value<'a>> for Value<'a> {
    fn from_iter<I: IntoIterator<Item = Self>>(values: I) -> Self {
        let mut values = values.into_iter();
        let Some(first) = values.next() else {
            return Self::NONE;
        };
        let Some(second) = values.next() else {
            return first;
        };
        let mut atoms = [first.atoms(), second.atoms()].concat();
        for value in values {
            atoms.extend_from_slice(value.atoms());
        }
        Self::normalize(atoms)
    }
}
