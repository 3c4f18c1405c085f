//! Droid's payloads have no model and no call id, so both come from its session files.

use serde_json::Value;

use super::models;
use crate::domain::event::Event;
use crate::domain::marker;
use crate::domain::model::{Child, Model};
use crate::hosts::adapter::{Adapter, CallerModel};
use crate::hosts::json::Object;
use crate::hosts::payload::Payload;
use crate::sys::{env, files, tail};

pub struct Droid;

impl Adapter for Droid {
    fn started_plugin(&self) -> bool {
        env::raw("DROID_PLUGIN_ROOT").is_some()
    }

    fn command_succeeded(&self, payload: &Payload<'_>) -> Option<bool> {
        let response = payload.text("tool_response");
        let last_line = response.trim_end().lines().next_back()?;
        let code = last_line.strip_prefix("[Process exited with code ")?;
        Some(code == "0]")
    }

    fn continues_in_background(&self, payload: &Payload<'_>) -> bool {
        payload.fields.object("tool_input").flag("fireAndForget")
    }

    fn recorded_model(&self, event: &Event) -> Option<String> {
        let id = match model_in_session_settings(event) {
            Some(id) => id,
            None => read_last_turn(event, |message| message.name("modelId"))??,
        };
        Some(models::real_model(&event.cwd, id))
    }

    fn child_model(
        &self,
        event: &Event,
        child: Child<'_>,
        caller: CallerModel<'_>,
    ) -> Option<Model> {
        models::of_child(&event.cwd, child, caller)
    }

    /// The newest turn holds the call by the time its hooks run.
    fn recorded_calls(&self, event: &Event, input: &str) -> Vec<String> {
        let Ok(input) = serde_json::from_str::<Value>(input) else {
            return Vec::new();
        };
        read_last_turn(event, |message| calls_with_input(message, &input)).unwrap_or_default()
    }

    /// Droid runs no shell on this file. It takes each line's value as it stands, less one pair of quotes.
    fn shell_setup(&self, event: &Event, missing_from_path: Option<&str>) -> String {
        let mut variables = vec![
            (marker::GATE_AGENT, "1".to_owned()),
            (marker::GATE_SESSION, event.session.clone()),
        ];
        if let Some(folder) = missing_from_path
            && let Some(path) = env::raw("PATH")
            && let Some(path) = path.to_str()
        {
            variables.push(("PATH", format!("{path}:{folder}")));
        }
        let mut script = String::new();
        for (name, value) in variables {
            if !value.contains(['\'', '\n']) {
                script.push_str(&format!("export {name}='{value}'\n"));
            }
        }
        script
    }
}

fn model_in_session_settings(event: &Event) -> Option<String> {
    let file = event.transcript.as_ref()?.with_extension("settings.json");
    Object::parse(&files::read_small(&file)?)?.name("model")
}

fn calls_with_input(message: &Object<'_>, input: &Value) -> Vec<String> {
    let mut ids = Vec::new();
    for block in message.objects("content") {
        if block.get::<Value>("input").as_ref() == Some(input) {
            ids.extend(block.name("id"));
        }
    }
    ids
}

/// Reads the newest message of the model's.
fn read_last_turn<T>(event: &Event, read: impl Fn(&Object<'_>) -> T) -> Option<T> {
    tail::find_last(event.transcript.as_ref()?, &["\"modelId\""], |line| {
        let line = files::decode(line);
        let message = Object::parse(&line)?.object("message");
        message.name("modelId")?;
        Some(read(&message))
    })
}
