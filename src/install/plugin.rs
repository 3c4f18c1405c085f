//! Finds gate among the plugins that a host has installed.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::domain::limits::MAX_PAYLOAD;
use crate::hosts::Host;
use crate::sys::files;

/// The folder of the installed plugin with this id, such as `gate@gate`, that a session in `cwd` would load.
pub fn folder(host: Host, id: &str, cwd: &Path) -> Option<PathBuf> {
    let plugins = host.user_folder().join("plugins");
    let records = match host {
        Host::Claude => read(&plugins.join("installed_plugins.json"))["plugins"][id]
            .as_array()?
            .clone(),
        Host::Droid => {
            let records =
                files::entries(&plugins.join("installed_plugins")).map(|file| read(&file));
            records
                .filter(|record| record["pluginId"] == id)
                .map(|record| record["entry"].clone())
                .collect()
        }
        Host::Codex => {
            let (name, marketplace) = id.split_once('@')?;
            let versions = files::entries(&plugins.join("cache").join(marketplace).join(name));
            return versions.max_by_key(|version| files::modified(version));
        }
    };
    let applies = |record: &&Value| {
        record["projectPath"]
            .as_str()
            .is_none_or(|project| cwd.starts_with(project))
    };
    records
        .iter()
        .filter(applies)
        .find_map(|record| record["installPath"].as_str().map(PathBuf::from))
}

/// A host's own record that gate cannot read lists no plugin.
fn read(file: &Path) -> Value {
    let text = files::read_text(file, MAX_PAYLOAD).ok().flatten();
    text.and_then(|text| serde_json::from_str(&text).ok())
        .unwrap_or_default()
}
