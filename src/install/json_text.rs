//! Edits JSON as text, so that every byte outside an edit stays, and removing an appended item gives the old text back.
//!
//! jsonc-parser says where each value is. Its own editor is not used: that drops blank lines and comments beside an edit.

use std::ops::Range;

use anyhow::{Context, Result};
use jsonc_parser::common::Ranged;
use jsonc_parser::tokens::Token;
use jsonc_parser::{CollectOptions, CommentCollectionStrategy, ParseOptions, ParseResult, ast};
use serde::Serialize;
use serde_json::Value;
use serde_json::ser::{PrettyFormatter, Serializer};

const BLANKS: [char; 4] = [' ', '\t', '\r', '\n'];

/// A `path` is the keys and indexes that lead from the root to a value.
pub struct JsonText {
    pub text: String,
}

/// Where a value is in the text.
struct Location {
    value: Range<usize>,
    /// With its key, if it has one.
    item: Range<usize>,
    /// Its own items, if it is an object or an array.
    children: Vec<Range<usize>>,
}

impl JsonText {
    /// `Null` if there is nothing at `path`.
    pub fn get(&self, path: &[String]) -> Result<Value> {
        let parsed = self.parse()?;
        match find(&parsed, path) {
            Some((_, node)) => Ok(node.clone().into()),
            None => Ok(Value::Null),
        }
    }

    /// The value at `path`, as it is written.
    pub fn raw(&self, path: &[String]) -> Option<&str> {
        let location = self.locate(path).ok()?;
        Some(&self.text[location.value])
    }

    pub fn replace_raw(&mut self, path: &[String], raw: &str) -> Result<()> {
        let location = self.locate(path)?;
        self.text.replace_range(location.value, raw);
        Ok(())
    }

    pub fn replace(&mut self, path: &[String], value: &Value) -> Result<()> {
        let old = self.locate(path)?.value;
        let new = if has_line_break(&self.text[old.clone()]) {
            self.pretty(value, self.indent_at(old.start))?
        } else {
            value.to_string()
        };
        self.text.replace_range(old, &new);
        Ok(())
    }

    /// Adds a last item to the array at `path`, or with a `key` to the object there.
    pub fn append(&mut self, path: &[String], key: Option<&str>, value: &Value) -> Result<()> {
        let container = self.locate(path)?;
        let inside = container.value.start + 1..container.value.end - 1;
        let content = self.text[inside.clone()].trim_end_matches(BLANKS);
        let content_end = inside.start + content.len();
        let outer_indent = self.indent_at(container.value.start);
        let line_end = self.line_end();
        let label = match key {
            Some(key) => format!("{}: ", Value::from(key)),
            None => String::new(),
        };

        let is_blank = content.is_empty();
        let item = if is_blank || has_line_break(&self.text[inside.clone()]) {
            let indent = format!("{outer_indent}{}", self.indent_step());
            format!("{line_end}{indent}{label}{}", self.pretty(value, &indent)?)
        } else {
            format!(" {label}{value}")
        };
        if is_blank {
            let filled = format!("{item}{line_end}{outer_indent}");
            self.text.replace_range(inside, &filled);
            return Ok(());
        }
        // The item goes after any comment on the last one, and the comma before it.
        self.text.insert_str(content_end, &item);
        if let Some(last) = container.children.last() {
            self.text.insert(last.end, ',');
        }
        Ok(())
    }

    /// Takes out an item with one comma and the blanks before it. Comments around it stay.
    pub fn remove(&mut self, path: &[String]) -> Result<()> {
        let item = self.locate(path)?.item;
        let tokens = self.parse()?.tokens.unwrap_or_default();
        let before = tokens
            .iter()
            .rfind(|token| token.range.end <= item.start && !is_comment(&token.token));
        let after = tokens
            .iter()
            .find(|token| token.range.start >= item.end && !is_comment(&token.token));
        let comma = [after, before]
            .into_iter()
            .flatten()
            .find(|token| token.token == Token::Comma)
            .map(|token| token.range.start);

        let previous = tokens.iter().rfind(|token| token.range.end <= item.start);
        let blanks_start = self.text[..item.start].trim_end_matches(BLANKS).len();
        let follows_line_comment = previous.is_some_and(|token| {
            matches!(token.token, Token::CommentLine(_)) && blanks_start <= token.range.end
        });
        let rest = self.text[item.end..].trim_start_matches([' ', '\t', ',']);
        // Without its line break, the comment would swallow the rest of this line.
        let start = if follows_line_comment && !rest.starts_with(['\r', '\n']) {
            item.start
        } else {
            blanks_start
        };

        self.text.replace_range(start..item.end, "");
        match comma {
            Some(comma) if comma < start => self.text.remove(comma),
            Some(comma) => self.text.remove(comma - (item.end - start)),
            None => return Ok(()),
        };
        Ok(())
    }

    pub fn line_end(&self) -> &'static str {
        if self.text.contains("\r\n") {
            "\r\n"
        } else {
            "\n"
        }
    }

    fn parse(&self) -> Result<ParseResult<'_>> {
        let collect = CollectOptions {
            comments: CommentCollectionStrategy::AsTokens,
            tokens: true,
        };
        let parsed = jsonc_parser::parse_to_ast(&self.text, &collect, &ParseOptions::default())?;
        Ok(parsed)
    }

    fn locate(&self, path: &[String]) -> Result<Location> {
        let parsed = self.parse()?;
        let (item_start, node) =
            find(&parsed, path).with_context(|| format!("there is no `{}`", path.join(".")))?;
        let children = match node {
            ast::Value::Object(object) => object.properties.iter().map(span).collect(),
            ast::Value::Array(array) => array.elements.iter().map(span).collect(),
            _ => Vec::new(),
        };
        Ok(Location {
            value: span(node),
            item: item_start..node.end(),
            children,
        })
    }

    /// The indentation of the line that holds `offset`.
    fn indent_at(&self, offset: usize) -> &str {
        let line = self.text[..offset].rsplit('\n').next();
        indentation(line.unwrap_or_default())
    }

    /// One level of indentation, as the first indented key has it.
    fn indent_step(&self) -> &str {
        for line in self.text.lines() {
            let indent = indentation(line);
            if !indent.is_empty() && line[indent.len()..].starts_with('"') {
                return indent;
            }
        }
        "  "
    }

    /// `value` over several lines, for a place on a line that has `indent`.
    fn pretty(&self, value: &Value, indent: &str) -> Result<String> {
        let mut bytes = Vec::new();
        let formatter = PrettyFormatter::with_indent(self.indent_step().as_bytes());
        value.serialize(&mut Serializer::with_formatter(&mut bytes, formatter))?;
        let line_start = format!("{}{indent}", self.line_end());
        Ok(String::from_utf8(bytes)?.replace('\n', &line_start))
    }
}

/// Whether this is an object or an array with nothing in it, not even a comment.
pub fn is_blank_container(raw: &str) -> bool {
    matches!(raw.replace(BLANKS, "").as_str(), "{}" | "[]")
}

/// The value at `path`, and where its item starts.
fn find<'p, 'a>(
    parsed: &'p ParseResult<'a>,
    path: &[String],
) -> Option<(usize, &'p ast::Value<'a>)> {
    let mut node = parsed.value.as_ref()?;
    let mut item_start = node.start();
    for step in path {
        match node {
            ast::Value::Object(object) => {
                // Of a key that is given twice, the last counts.
                let property = object
                    .properties
                    .iter()
                    .rfind(|property| property.name.as_str() == step)?;
                item_start = property.start();
                node = &property.value;
            }
            ast::Value::Array(array) => {
                node = array.elements.get(step.parse::<usize>().ok()?)?;
                item_start = node.start();
            }
            _ => return None,
        }
    }
    Some((item_start, node))
}

fn span(node: &impl Ranged) -> Range<usize> {
    node.start()..node.end()
}

fn is_comment(token: &Token<'_>) -> bool {
    matches!(token, Token::CommentLine(_) | Token::CommentBlock(_))
}

fn has_line_break(text: &str) -> bool {
    text.contains(['\r', '\n'])
}

fn indentation(line: &str) -> &str {
    let content = line.trim_start_matches([' ', '\t']);
    &line[..line.len() - content.len()]
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// An array of `items`, with random blanks and comments wherever they may stand.
    fn random_array(random: &mut fastrand::Rng, items: &[&str]) -> String {
        let gaps = [
            "",
            " ",
            "\n",
            "\r\n\t",
            "\n\n  ",
            "/*,*/",
            " // é, \n",
            "//\r\n",
        ];
        let mut gap = || gaps[random.usize(..gaps.len())];
        let mut written = Vec::new();
        for item in items {
            written.push(format!("{}{item}{}{}", gap(), gap(), gap()));
        }
        format!("[{}]", written.join(","))
    }

    #[test]
    fn removing_what_was_appended_gives_back_every_byte() {
        let mut random = fastrand::Rng::with_seed(13);
        for _ in 0..1000 {
            let items = &["1.50", "1e3", "\"\\u00e9\""][..random.usize(1..=3)];
            let before = random_array(&mut random, items);
            let mut json = JsonText {
                text: before.clone(),
            };
            let added = json!({"a": [1]});
            json.append(&[], None, &added).unwrap();
            let last = [items.len().to_string()];
            assert_eq!(json.get(&last).unwrap(), added, "{before:?}");
            json.remove(&last).unwrap();
            assert_eq!(json.text, before);
        }
    }

    #[test]
    fn removing_any_item_keeps_the_others_and_every_comment() {
        let strict = ParseOptions {
            allow_missing_commas: false,
            allow_trailing_commas: false,
            ..ParseOptions::default()
        };
        let mut random = fastrand::Rng::with_seed(14);
        for _ in 0..1000 {
            let before = random_array(&mut random, &["0", "1", "2"]);
            let mut json = JsonText {
                text: before.clone(),
            };
            let index = random.usize(..3);
            json.remove(&[index.to_string()]).unwrap();
            let mut expected = vec![0, 1, 2];
            expected.remove(index);
            let left: Vec<usize> = jsonc_parser::parse_to_serde_value(&json.text, &strict).unwrap();
            assert_eq!(left, expected, "{before:?}");
            assert_eq!(json.text.matches('/').count(), before.matches('/').count());
        }
    }
}
