//! What OpenCode's plugin adds to the common protocol, and which model OpenCode gives an agent.

use std::path::PathBuf;

use anyhow::Result;

use super::{TABLE, usage};
use crate::domain::event::Event;
use crate::domain::model::{Child, Model, Origin};
use crate::hosts::adapter::{Adapter, CallerModel};
use crate::hosts::definition::{self, Definition};
use crate::hosts::payload::Payload;

pub struct OpenCode;

impl Adapter for OpenCode {
    fn record(&self, payload: &Payload<'_>) -> Result<()> {
        if payload.event_name != "Usage" {
            return Ok(());
        }
        usage::record(&payload.fields)
    }

    fn records_folder(&self) -> Option<PathBuf> {
        Some(usage::folder())
    }

    fn decode(&self, payload: &Payload<'_>) -> Option<Event> {
        let mut event = payload.event(payload.common_kind()?);
        event.transcript = usage::file(&event.session, None);
        Some(event)
    }

    fn mcp_tool<'a>(&self, name: &'a str) -> Option<(&'a str, &'a str)> {
        name.split_once('_')
    }

    /// Its tool takes no model. In each folder a definition wins over the settings.
    fn child_model(
        &self,
        event: &Event,
        child: Child<'_>,
        caller: CallerModel<'_>,
    ) -> Option<Model> {
        let agent_type = child.agent_type.unwrap_or(TABLE.default_agent_type);
        let folders = definition::host_folders(&TABLE, &event.cwd);
        for folder in &folders {
            for agents in ["agents", "agent"] {
                if let Some(found) = Definition::find(&folder.join(agents), agent_type)
                    && let Some(model) = found.model()
                {
                    return Some(model);
                }
            }
        }
        let mut places: Vec<PathBuf> = event.cwd.ancestors().map(PathBuf::from).collect();
        places.extend(folders);
        for folder in places {
            for name in ["opencode.jsonc", "opencode.json"] {
                let key = ["agent", agent_type, "model"];
                if let Some(model) = definition::model_in_json(&folder.join(name), &key) {
                    return Some(model);
                }
            }
        }
        Some(Model::new(caller()?, Origin::Inherited))
    }

    fn agent_transcript(&self, event: &Event, agent: &str) -> Option<PathBuf> {
        usage::file(&event.session, Some(agent))
    }
}
