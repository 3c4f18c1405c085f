//! Edits a parsed TOML document. Every key and value keeps its place in the text, so that a message can give its line.

use std::ops::Range;

use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue};

pub type Key<'i> = Spanned<DeString<'i>>;
pub type Node<'i> = Spanned<DeValue<'i>>;

/// One step down from a table or an array.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Step {
    Key(String),
    Index(usize),
}

impl Step {
    pub fn key(name: &str) -> Self {
        Self::Key(name.to_owned())
    }

    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Key(name) => Some(name),
            Self::Index(_) => None,
        }
    }
}

/// How to read text that can be read in two ways.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    /// Our side of a merge conflict, and the first value of a repeated key.
    Main,
    /// Their side and the last value. A misspelt key is read as its nearest match.
    Alternative,
}

pub fn empty_table() -> Node<'static> {
    Spanned::new(0..0, DeValue::Table(DeTable::new()))
}

pub fn get<'a, 'i>(root: &'a Node<'i>, path: &[Step]) -> Option<&'a Node<'i>> {
    let mut node = root;
    for step in path {
        node = match step {
            Step::Key(name) => node.get_ref().get(name)?,
            Step::Index(index) => node.get_ref().get(*index)?,
        };
    }
    Some(node)
}

pub fn get_mut<'a, 'i>(root: &'a mut Node<'i>, path: &[Step]) -> Option<&'a mut Node<'i>> {
    let mut node = root;
    for step in path {
        node = match (node.get_mut(), step) {
            (DeValue::Table(table), Step::Key(name)) => table.get_mut(name.as_str())?,
            (DeValue::Array(items), Step::Index(index)) => items.get_mut(*index)?,
            _ => return None,
        };
    }
    Some(node)
}

pub fn remove<'i>(root: &mut Node<'i>, path: &[Step]) -> Option<Node<'i>> {
    let (last, parent) = path.split_last()?;
    match (get_mut(root, parent)?.get_mut(), last) {
        (DeValue::Table(table), Step::Key(name)) => table.remove(name.as_str()),
        (DeValue::Array(items), Step::Index(index)) if *index < items.len() => {
            let mut kept = items.to_vec();
            let removed = kept.remove(*index);
            *items = kept.into_iter().collect();
            Some(removed)
        }
        _ => None,
    }
}

/// The path of the deepest value that lies exactly at `span`.
pub fn find(node: &Node<'_>, span: &Range<usize>) -> Option<Vec<Step>> {
    let mut children = Vec::new();
    match node.get_ref() {
        DeValue::Table(table) => {
            for (key, child) in table {
                children.push((Step::key(key.get_ref()), child));
            }
        }
        DeValue::Array(items) => {
            for (index, child) in items.iter().enumerate() {
                children.push((Step::Index(index), child));
            }
        }
        _ => {}
    }
    for (step, child) in children {
        if let Some(mut path) = find(child, span) {
            path.insert(0, step);
            return Some(path);
        }
    }
    if node.span() == *span {
        return Some(Vec::new());
    }
    None
}

/// A table that holds `value` under these keys, one inside the other.
pub fn nested<'i>(keys: &[&'static str], value: Node<'i>) -> Node<'i> {
    let mut node = value;
    for key in keys.iter().rev() {
        let span = node.span();
        let key = Spanned::new(span.clone(), DeString::from(*key));
        node = Spanned::new(span, DeValue::Table(DeTable::from_iter([(key, node)])));
    }
    node
}

/// Joins tables and arrays of tables. Returns the keys to which both sides give some other kind of value.
pub fn merge<'i>(into: &mut Node<'i>, from: Node<'i>, reading: Reading) -> Vec<Key<'i>> {
    let mut repeated = Vec::new();
    let DeValue::Table(table) = into.get_mut() else {
        return repeated;
    };
    let DeValue::Table(more) = from.into_inner() else {
        return repeated;
    };
    for (key, value) in more {
        let Some(existing) = table.get_mut(&key) else {
            table.insert(key, value);
            continue;
        };
        match (existing.get_mut(), value.get_ref()) {
            (DeValue::Table(_), DeValue::Table(_)) => {
                repeated.extend(merge(existing, value, reading));
            }
            (DeValue::Array(items), DeValue::Array(more)) if is_table_array(more) => {
                for item in more {
                    items.push(item.clone());
                }
            }
            _ => {
                if reading == Reading::Alternative {
                    *existing = value;
                }
                repeated.push(key);
            }
        }
    }
    repeated
}

fn is_table_array(items: &[Node<'_>]) -> bool {
    matches!(items.first(), Some(item) if item.get_ref().is_table())
}

/// For a piece that was parsed apart from its file, in which it starts at `offset`.
pub fn shifted(node: Node<'_>, offset: usize) -> Node<'_> {
    let shift = |span: Range<usize>| span.start + offset..span.end + offset;
    let span = shift(node.span());
    let value = match node.into_inner() {
        DeValue::Table(table) => {
            let mut moved = DeTable::new();
            for (key, child) in table {
                let key = Spanned::new(shift(key.span()), key.into_inner());
                moved.insert(key, shifted(child, offset));
            }
            DeValue::Table(moved)
        }
        DeValue::Array(items) => {
            let moved = items.into_iter().map(|item| shifted(item, offset));
            DeValue::Array(moved.collect())
        }
        other => other,
    };
    Spanned::new(span, value)
}
