//! Which colour applies now.

use std::path::Path;

use super::color::Color;
use super::settings::{Settings, Trigger};
use super::{events, memory};
use crate::sys::{env, paths};

/// What the prompt says about itself.
pub struct Situation<'a> {
    pub directory: Option<&'a Path>,
    pub command: Option<&'a str>,
    pub color: Option<&'a str>,
    pub base_color: Option<&'a str>,
    /// The terminal's session, if there is a terminal.
    pub terminal: Option<u32>,
}

#[derive(Debug, serde::Serialize)]
pub struct Choice {
    #[serde(flatten)]
    pub color: Color,
    /// What asked for it.
    pub source: String,
}

/// Goes through the sources from the strongest, and passes over one whose colour is unknown.
pub fn choose(settings: &Settings, situation: &Situation<'_>) -> Option<Choice> {
    let from = |source: &str, name: &str| {
        Some(Choice {
            color: settings.color(name)?,
            source: source.to_owned(),
        })
    };
    let by_trigger = |triggers: Vec<Trigger<'_>>, texts: &[String]| {
        triggers.iter().find_map(
            |Trigger {
                 key,
                 color,
                 pattern,
             }| {
                let pattern = pattern.as_ref()?;
                texts
                    .iter()
                    .any(|text| pattern.matches(text))
                    .then(|| from(key, color.as_str()?))?
            },
        )
    };
    let by_event = |event: &events::Event| {
        from(event.name, settings.event_color(event.name)?).filter(|_| (event.is_on)(settings))
    };
    let by_folder = || {
        let triggers = Some(settings.folder_triggers()).filter(|triggers| !triggers.is_empty())?;
        by_trigger(
            triggers,
            &spellings(situation.directory.unwrap_or(Path::new(".")))?,
        )
    };
    env::text("GATE_TINT_COLOR")
        .and_then(|name| from("GATE_TINT_COLOR", &name))
        .or_else(|| from("override", &memory::stored_override()?))
        .or_else(|| from("--color", situation.color?))
        .or_else(|| events::ALL.iter().find_map(by_event))
        .or_else(|| {
            by_trigger(
                settings.command_triggers(),
                &[situation.command?.trim_start().to_owned()],
            )
        })
        .or_else(by_folder)
        .or_else(|| {
            from(
                "base_color",
                situation.base_color.unwrap_or(settings.base_color()),
            )
            .filter(|_| has_moved(situation))
        })
}

/// The real path, and the path as the shell has it, so that a key may go through a symbolic link.
fn spellings(directory: &Path) -> Option<Vec<String>> {
    let given = std::path::absolute(env::expand_home(directory.to_owned())).ok()?;
    let mut spellings = vec![
        folder_text(&paths::real(&given)),
        folder_text(&paths::lexical(&given)),
    ];
    spellings.dedup();
    Some(spellings)
}

pub fn folder_text(folder: &Path) -> String {
    folder
        .to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/")
}

/// The base colour starts with the first `cd` out of a folder, and then stays for that terminal.
fn has_moved(situation: &Situation<'_>) -> bool {
    let Some(directory) = situation.directory else {
        return false;
    };
    let has_just_left =
        env::path("OLDPWD").is_some_and(|previous| !directory.starts_with(previous));
    situation.terminal.map_or(has_just_left, |terminal| {
        memory::has_base_color(terminal, has_just_left)
    })
}
