//! What pi's extension adds to the common protocol.

use std::path::{Path, PathBuf};

use crate::domain::event::{Event, Kind};
use crate::hosts::adapter::Adapter;
use crate::hosts::payload::Payload;
use crate::hosts::tools;

pub struct Pi;

impl Adapter for Pi {
    fn decode(&self, payload: &Payload<'_>) -> Option<Event> {
        let mut event = payload.event(payload.common_kind()?);
        match &mut event.kind {
            Kind::Tool(_) => event.can_ask = payload.fields.flag("has_ui"),
            Kind::Prompt { text, .. } => {
                if let Some(command) = text.strip_prefix("/skill:") {
                    *text = format!("/{command}");
                }
            }
            _ => {}
        }
        Some(event)
    }

    fn locate(&self, written: &str, cwd: &Path) -> PathBuf {
        match written.strip_prefix("file://") {
            Some(path) => tools::percent_decoded(path.trim_start_matches("localhost")).into(),
            None => tools::locate(written, cwd),
        }
    }
}
