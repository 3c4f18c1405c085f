//! A small machine made of strings, for tests and fuzzing.

use std::path::{Path, PathBuf};

use super::{Analysis, Kind, World, analyse, analyse_powershell};
use crate::domain::agent_cli::{AgentCli, GATE_PLUGIN, HooksOff};

/// A made-up client that uses every field.
const PILOT: AgentCli = AgentCli {
    name: "pilot",
    programs: "pilot",
    valued_flags: "-c --model --settings --sources --disable",
    info_flags: "-h",
    prompt_flags: "-p",
    housekeeping: "plugin",
    wrappers: "sandbox",
    model_flags: "--model",
    model_variables: "PILOT_MODEL",
    model_setting: "model",
    json_flags: "--settings",
    toml_flags: "-c",
    disable_flag: Some(("--disable", "features")),
    hooks_off: HooksOff {
        loads_env_file: false,
        flags: "--bare",
        list_without: Some(("--sources", "user")),
        switches: "PILOT_BARE",
        locations: "PILOT_HOME",
        settings: &[("features.hooks", false)],
    },
    removals: &[&["plugin", "remove", GATE_PLUGIN]],
};

const FILES: [(&str, &str); 8] = [
    ("/app/.git/HEAD", ""),
    ("/app/.env", "TOKEN=hunter2"),
    ("/app/a.toml", ""),
    ("/app/fix.patch", "--- a/src/a.rs\n+++ b/src/a.rs\n"),
    ("/app/paths.sh", "OUT=/srv/out"),
    ("/app/src/a.rs", ""),
    ("/app/src/b.rs", ""),
    ("/app/src/deep/c.py", ""),
];

struct Machine;

impl World for Machine {
    fn variable(&self, name: &str) -> Option<String> {
        match name {
            "HOME" => Some("/home/dev".into()),
            "API_KEY" => Some("hunter2".into()),
            _ => None,
        }
    }

    fn kind(&self, path: &Path) -> Option<Kind> {
        let (file, _) = FILES
            .iter()
            .find(|(file, _)| Path::new(file).starts_with(path))?;
        Some(if Path::new(file) == path {
            Kind::File
        } else {
            Kind::Folder
        })
    }

    fn entries(&self, folder: &Path, limit: usize) -> Vec<(String, Kind)> {
        let mut entries = Vec::new();
        for (file, _) in FILES {
            if let Ok(below) = Path::new(file).strip_prefix(folder)
                && let Some(name) = below.iter().next()
                && let Some(kind) = self.kind(&folder.join(name))
            {
                entries.push((name.to_string_lossy().into_owned(), kind));
            }
        }
        entries.dedup();
        entries.truncate(limit);
        entries
    }

    fn text(&self, path: &Path, limit: usize) -> Option<String> {
        let (_, text) = FILES.iter().find(|(file, _)| Path::new(file) == path)?;
        Some(text.chars().take(limit).collect())
    }

    fn tracked_files(&self, _: &Path, _: &[String]) -> Option<Vec<PathBuf>> {
        None
    }

    fn agent_clis(&self) -> Vec<&'static AgentCli> {
        vec![&PILOT]
    }

    fn is_marker(&self, variable: &str) -> bool {
        variable == "IN_PILOT"
    }
}

pub fn analysed(command: &str) -> Analysis {
    analyse(command, Path::new("/app"), &Machine)
}

pub fn analysed_powershell(script: &str) -> Analysis {
    analyse_powershell(script, Path::new("/app"), &Machine)
}
