//! Model names: which are heavy, and how an agent came by its own.

use regex::{Regex, RegexBuilder};
use serde::{Deserialize, Serialize};

/// A regular expression that is searched for in a model's name, ignoring case.
#[derive(Debug, Clone, Deserialize, Serialize)]
#[serde(try_from = "String", into = "String")]
pub struct ModelPattern {
    source: String,
    /// Absent for plain words between bars, since compiling those would cost as much as the rest of a hook.
    regex: Option<Regex>,
}

impl ModelPattern {
    pub fn words(source: &str) -> Self {
        Self {
            source: source.to_owned(),
            regex: None,
        }
    }

    pub fn matches(&self, model: &str) -> bool {
        let model = model.to_lowercase();
        if let Some(regex) = &self.regex {
            return regex.is_match(&model);
        }
        let words = self.source.to_lowercase();
        words.split('|').any(|word| model.contains(word))
    }

    pub fn as_str(&self) -> &str {
        &self.source
    }
}

impl TryFrom<String> for ModelPattern {
    type Error = String;

    fn try_from(source: String) -> Result<Self, String> {
        // No model's name has a space or a comma, so `opus | fable` and `opus, fable` can only be lists.
        let words: Vec<&str> = source.split(['|', ',']).map(str::trim).collect();
        if words.iter().copied().all(is_plain_word) {
            return Ok(Self::words(&words.join("|")));
        }
        let regex = match RegexBuilder::new(&source).case_insensitive(true).build() {
            Ok(regex) => regex,
            Err(error) => {
                // The lines before the last draw the pattern with a pointer under it.
                let error = error.to_string();
                let last_line = error.lines().last().unwrap_or_default();
                let cause = last_line.trim_start_matches("error: ");
                return Err(format!(
                    "`{source}` is not a pattern that gate can use: {cause}"
                ));
            }
        };
        if regex.is_match("") {
            return Err(format!("the pattern `{source}` would match every model"));
        }
        Ok(Self {
            source,
            regex: Some(regex),
        })
    }
}

fn is_plain_word(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'-')
}

impl From<ModelPattern> for String {
    fn from(pattern: ModelPattern) -> Self {
        pattern.source
    }
}

/// The model that an agent will run on.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Model {
    pub name: String,
    pub origin: Origin,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Origin {
    Call,
    /// The agent's or skill's definition, in this file.
    Definition(std::path::PathBuf),
    /// This variable or setting of the user's.
    Setting(&'static str),
    BuiltIn,
    Inherited,
}

impl Model {
    pub fn new(name: impl Into<String>, origin: Origin) -> Self {
        Self {
            name: name.into(),
            origin,
        }
    }

    /// Whether this launch asked for the model, rather than getting it by default.
    pub fn is_pinned(&self) -> bool {
        matches!(self.origin, Origin::Call | Origin::Definition(_))
    }
}

impl std::fmt::Display for Model {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let name = super::text::clipped(&self.name, 80);
        match &self.origin {
            Origin::Call => write!(f, "{name}, pinned in the call"),
            Origin::Definition(file) => write!(f, "{name}, pinned in {}", file.display()),
            Origin::Setting(setting) => write!(f, "{name}, set by {setting}"),
            Origin::BuiltIn => write!(f, "{name}, its built-in model"),
            Origin::Inherited => write!(f, "{name}, inherited from the session"),
        }
    }
}

/// An agent as its caller asks for it.
#[derive(Debug, Clone, Copy, Default)]
pub struct Child<'a> {
    pub agent_type: Option<&'a str>,
    pub model: Option<&'a str>,
    pub tier: Option<&'a str>,
    pub in_workflow: bool,
}

/// A skill that runs as an agent of its own.
#[derive(Debug, Clone)]
pub struct ForkedSkill {
    pub file: std::path::PathBuf,
    pub agent_type: Option<String>,
    pub model: Option<String>,
}

/// A model whose own name may not show its class, and a name of that class, such as `opus`.
#[derive(Debug, Clone)]
pub struct Alias {
    pub model: String,
    pub class: &'static str,
}
