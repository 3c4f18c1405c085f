//! Which colour applies now.

use std::path::Path;

use super::color::Color;
use super::events::Event;
use super::settings::Settings;
use super::state;
use super::triggers::{self, Trigger};
use crate::sys::{env, paths};

const COLOR_VARIABLE: &str = "GATE_TINT_COLOR";

/// What the shell's prompt passes to `gate tint`.
pub struct Prompt<'a> {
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

type Source = fn(&Settings, &Prompt<'_>) -> Option<Choice>;

/// Strongest first.
const SOURCES: [Source; 7] = [
    from_environment,
    from_override,
    from_option,
    from_event,
    from_command,
    from_folder,
    from_base_color,
];

/// A source whose colour is unknown is skipped.
pub fn choose(settings: &Settings, prompt: &Prompt<'_>) -> Option<Choice> {
    SOURCES.iter().find_map(|source| source(settings, prompt))
}

fn choice(settings: &Settings, source: &str, color: &str) -> Option<Choice> {
    Some(Choice {
        color: settings.color(color)?,
        source: source.to_owned(),
    })
}

fn from_environment(settings: &Settings, _: &Prompt<'_>) -> Option<Choice> {
    choice(settings, COLOR_VARIABLE, &env::text(COLOR_VARIABLE)?)
}

fn from_override(settings: &Settings, _: &Prompt<'_>) -> Option<Choice> {
    choice(settings, "override", &state::stored_override()?)
}

fn from_option(settings: &Settings, prompt: &Prompt<'_>) -> Option<Choice> {
    choice(settings, "--color", prompt.color?)
}

fn from_event(settings: &Settings, _: &Prompt<'_>) -> Option<Choice> {
    for event in Event::ALL {
        if let Some(color) = settings.event_color(event.name())
            && let Some(choice) = choice(settings, event.name(), color)
            && event.is_active(settings)
        {
            return Some(choice);
        }
    }
    None
}

fn from_command(settings: &Settings, prompt: &Prompt<'_>) -> Option<Choice> {
    let command = prompt.command?.trim_start();
    first_match(settings, &triggers::for_commands(settings), &[command])
}

fn from_folder(settings: &Settings, prompt: &Prompt<'_>) -> Option<Choice> {
    let triggers = triggers::for_folders(settings);
    if triggers.is_empty() {
        return None;
    }
    let directory = prompt.directory.unwrap_or(Path::new("."));
    let directory = std::path::absolute(env::expand_home(directory.to_owned())).ok()?;
    // The path as the shell has it counts too, so that a key may go through a symbolic link.
    let real = triggers::folder_text(&paths::real(&directory));
    let given = triggers::folder_text(&paths::lexical(&directory));
    let mut spellings = vec![real.as_str(), given.as_str()];
    spellings.dedup();
    first_match(settings, &triggers, &spellings)
}

fn first_match(settings: &Settings, triggers: &[Trigger<'_>], texts: &[&str]) -> Option<Choice> {
    for trigger in triggers {
        if let Some(pattern) = &trigger.pattern
            && texts.iter().any(|text| pattern.matches(text))
            && let Some(color) = trigger.color.as_str()
            && let Some(choice) = choice(settings, &trigger.key, color)
        {
            return Some(choice);
        }
    }
    None
}

/// The base colour starts with the first `cd` out of a folder, and then stays for that terminal.
fn from_base_color(settings: &Settings, prompt: &Prompt<'_>) -> Option<Choice> {
    let directory = prompt.directory?;
    let color = prompt.base_color.unwrap_or(settings.base_color());
    let choice = choice(settings, "base_color", color)?;
    if prompt.terminal.is_some_and(state::has_base_color) {
        return Some(choice);
    }
    if directory.starts_with(env::path("OLDPWD")?) {
        return None;
    }
    if let Some(terminal) = prompt.terminal {
        // A prompt has nobody to tell, and the colour is right for this time in any case.
        let _ = state::keep_base_color(terminal);
    }
    Some(choice)
}
