//! A JSON object whose fields are decoded only when asked for.
//!
//! A field of an unexpected type reads as absent, so that one odd field cannot hide a whole call from gate.

use std::fmt;

use serde::de::{self, Deserialize, Deserializer, MapAccess};
use serde_json::value::RawValue;

#[derive(Debug, Default)]
pub struct Object<'a>(Vec<(String, &'a RawValue)>);

impl<'a> Object<'a> {
    pub fn parse(json: &'a str) -> Option<Self> {
        serde_json::from_str(json).ok()
    }

    pub fn raw(&self, key: &str) -> Option<&'a str> {
        self.0
            .iter()
            .rev()
            .find(|(name, _)| name == key)
            .map(|(_, value)| value.get())
    }

    pub fn fields(&self) -> impl Iterator<Item = (&str, &'a RawValue)> {
        self.0.iter().map(|(name, value)| (name.as_str(), *value))
    }

    pub fn get<T: Deserialize<'a>>(&self, key: &str) -> Option<T> {
        serde_json::from_str(self.raw(key)?).ok()
    }

    pub fn text(&self, key: &str) -> Option<String> {
        self.get(key).map(|Text(text)| text)
    }

    /// A string with its surrounding blanks cut off, unless nothing is left.
    pub fn name(&self, key: &str) -> Option<String> {
        Some(self.text(key)?.trim().to_owned()).filter(|name| !name.is_empty())
    }

    pub fn flag(&self, key: &str) -> bool {
        self.raw(key) == Some("true")
    }

    /// Empty if there is no such object.
    pub fn object(&self, key: &str) -> Self {
        self.get(key).unwrap_or_default()
    }

    pub fn objects(&self, key: &str) -> Vec<Self> {
        let items = self.get::<Vec<&RawValue>>(key).unwrap_or_default();
        items
            .into_iter()
            .filter_map(|item| Self::parse(item.get()))
            .collect()
    }
}

/// The text with blanks for its `//` and `/* */` comments, which Droid allows. Every offset and line stays as it was.
pub fn without_comments(text: &str) -> String {
    let (mut plain, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(first) = rest.chars().next() {
        let comment = match rest.as_bytes() {
            [b'/', b'/', ..] => Some(rest.find('\n').unwrap_or(rest.len())),
            [b'/', b'*', ..] => rest[2..].find("*/").map(|end| end + 4),
            _ => None,
        };
        let length = match first {
            '"' => string_length(rest),
            // One that is never closed is left for the parser to name.
            '/' => comment.unwrap_or(rest.len()),
            _ => first.len_utf8(),
        };
        let (piece, after) = rest.split_at(length);
        match comment {
            Some(_) => plain.extend(
                piece
                    .bytes()
                    .map(|byte| if byte == b'\n' { '\n' } else { ' ' }),
            ),
            None => plain.push_str(piece),
        }
        rest = after;
    }
    plain
}

/// Of the string that `text` starts with, quotes included.
fn string_length(text: &str) -> usize {
    let mut is_escaped = true;
    let end = text.bytes().position(|byte| {
        let closes = byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        closes
    });
    end.map_or(text.len(), |end| end + 1)
}

/// A string that may hold half of a surrogate pair, which JavaScript hosts send and `String` refuses.
struct Text(String);

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor;

        impl de::Visitor<'_> for Visitor {
            type Value = Text;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a string")
            }

            fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Text, E> {
                Ok(Text(String::from_utf8_lossy(bytes).into_owned()))
            }
        }

        deserializer.deserialize_bytes(Visitor)
    }
}

impl<'de> Deserialize<'de> for Object<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor;

        impl<'de> de::Visitor<'de> for Visitor {
            type Value = Object<'de>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("an object")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Object<'de>, A::Error> {
                let mut fields = Vec::new();
                while let Some((Text(name), value)) = map.next_entry()? {
                    fields.push((name, value));
                }
                Ok(Object(fields))
            }
        }

        deserializer.deserialize_map(Visitor)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_are_blanked_and_strings_are_not() {
        let cases = [
            ("// é\n{}", "     \n{}"),
            ("[1, /* \"\n */ 2] //", "[1,     \n    2]   "),
            (
                r#"["http://a", "\"/*", "\\"/**/]"#,
                r#"["http://a", "\"/*", "\\"    ]"#,
            ),
            ("{} /*/ open", "{} /*/ open"),
            ("\"open // é", "\"open // é"),
        ];
        for (text, plain) in cases {
            assert_eq!(without_comments(text), plain);
        }
    }
}
