//! Loads a project's YAML file, within limits that the library does not set.

use std::collections::HashMap;

use anyhow::{Result, ensure};
use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::{Yaml, YamlLoader};

use crate::domain::limits::MAX_TEXT;

const MAX_DEPTH: usize = 64;

/// Of all values, with each alias written out.
const MAX_SIZE: usize = 2 * MAX_TEXT;

/// What a value counts for beside its text.
const VALUE_SIZE: usize = 16;

pub fn load(text: &str) -> Result<Vec<Yaml>> {
    check_limits(text)?;
    Ok(YamlLoader::load_from_str(text)?)
}

/// The loader recurses, and copies what an alias stands for. Reading only the events does neither.
fn check_limits(text: &str) -> Result<()> {
    let mut parser = Parser::new_from_str(text);
    let mut size = 0;
    let mut size_by_anchor = HashMap::new();
    // The anchor of each open list or table, and the size at its start.
    let mut open = Vec::new();
    loop {
        let (event, _) = parser.next_token()?;
        match event {
            Event::StreamEnd => return Ok(()),
            Event::Alias(anchor) => size += size_by_anchor.get(&anchor).unwrap_or(&VALUE_SIZE),
            Event::Scalar(value, _, anchor, _) => {
                size += VALUE_SIZE + value.len();
                size_by_anchor.insert(anchor, VALUE_SIZE + value.len());
            }
            Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => {
                open.push((anchor, size));
                size += VALUE_SIZE;
            }
            Event::SequenceEnd | Event::MappingEnd => {
                if let Some((anchor, start)) = open.pop() {
                    size_by_anchor.insert(anchor, size - start);
                }
            }
            _ => {}
        }
        ensure!(
            open.len() <= MAX_DEPTH,
            "it nests more than {MAX_DEPTH} levels deep"
        );
        ensure!(
            size <= MAX_SIZE,
            "it is larger than {} MiB with its aliases written out",
            MAX_SIZE >> 20
        );
    }
}

#[cfg(test)]
mod tests {
    use super::load;

    #[test]
    fn aliases_work_until_they_multiply_past_the_limit() {
        let doubled = |times: usize| {
            let mut text = "- &0 a\n".to_owned();
            for last in 0..times {
                text += &format!("- &{} [*{last}, *{last}]\n", last + 1);
            }
            load(&text)
        };
        assert_eq!(doubled(2).unwrap()[0][2][1][0].as_str(), Some("a"));
        assert!(doubled(40).unwrap_err().to_string().contains("2 MiB"));
    }

    #[test]
    fn deep_nesting_is_refused() {
        let error = load(&"- ".repeat(50_000)).unwrap_err();
        assert_eq!(error.to_string(), "it nests more than 64 levels deep");
    }
}
