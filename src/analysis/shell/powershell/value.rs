//! What an expression or a pipeline gives. A file or a folder is its path.

use std::sync::Arc;

use super::syntax::Block;
use crate::analysis::shell::value::{DOWNLOADED, Stream, UNKNOWN};

#[derive(Debug, Clone, PartialEq)]
pub enum Value {
    /// Text with the marks of [`crate::analysis::shell::value`].
    Text(String),
    /// Output that has not been read, such as a file's content.
    Unread(Stream),
    Block(Arc<Block>),
    /// A hash table, whose keys are in lower case.
    Table(Vec<(String, Vec<String>)>),
}

pub type Values = Vec<Value>;

impl Value {
    pub fn text(&self) -> &str {
        match self {
            Self::Text(text) => text,
            Self::Unread(stream) => stream.text(),
            Self::Block(block) => &block.source,
            Self::Table(_) => "\u{FDD0}",
        }
    }

    /// The steps that a copy takes.
    pub fn size(&self) -> usize {
        let Self::Table(entries) = self else {
            return self.text().len() + 8;
        };
        let mut size = 8;
        for (key, texts) in entries {
            size += key.len() + 8 + texts.iter().map(|text| text.len() + 8).sum::<usize>();
        }
        size
    }
}

pub fn one(text: impl Into<String>) -> Values {
    vec![Value::Text(text.into())]
}

pub fn many(texts: impl IntoIterator<Item = String>) -> Values {
    texts.into_iter().map(Value::Text).collect()
}

pub fn texts(values: &[Value]) -> Vec<String> {
    values.iter().map(|value| value.text().into()).collect()
}

/// The values as a string shows them.
pub fn joined(values: &[Value]) -> String {
    texts(values).join(" ")
}

/// Something unknown that is made from `values`.
pub fn derived(values: &[Value]) -> Values {
    if values.iter().any(|value| value.text().contains(DOWNLOADED)) {
        return one(DOWNLOADED);
    }
    one(UNKNOWN)
}

pub fn from_stream(stream: Stream) -> Values {
    match stream {
        Stream::Text(_) => many(stream.lines()),
        _ => vec![Value::Unread(stream)],
    }
}

pub fn to_stream(values: &[Value]) -> Stream {
    let mut stream = Stream::EMPTY;
    for value in values {
        match value {
            Value::Unread(unread) => stream.append(unread.clone()),
            _ => stream.append(Stream::line(value.text())),
        }
    }
    stream
}
