//! A release's sample on disk: the files of a home in which it was used, that repository's history, and its outputs.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use crate::sandbox::{GATE, Sandbox, files_in, run};

/// What git keeps for itself, which the history brings back, and the copies that `register` makes of bundled text.
const LEFT_OUT: [&str; 3] = ["app/.git/", ".claude/skills/", ".agents/"];
const KEPT: [&str; 2] = ["app/.git/gate/", "app/.git/hooks/"];

pub struct Frozen(PathBuf);

impl Frozen {
    fn shelf() -> PathBuf {
        Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/released")
    }

    pub fn all() -> Vec<Self> {
        fs::read_dir(Self::shelf())
            .unwrap()
            .map(|entry| Self(entry.unwrap().path()))
            .collect()
    }

    pub fn write_if_missing(sandbox: &Sandbox, outputs: &Map<String, Value>) {
        let folder = Self::shelf().join(env!("CARGO_PKG_VERSION"));
        if folder.exists() {
            return;
        }
        let mut stored = Map::new();
        for file in files_in(&sandbox.home) {
            let name = file.strip_prefix(&sandbox.home).unwrap().to_str().unwrap();
            let is_in = |folders: &[&str]| folders.iter().any(|folder| name.starts_with(folder));
            // The checkpoints' stat cache is binary, and holds only for these very files. gate makes it again.
            if name.starts_with(".local/state/gate/undo/") && name.ends_with("/tree") {
                continue;
            }
            if is_in(&KEPT) || !is_in(&LEFT_OUT) {
                stored.insert(name.to_owned(), fs::read_to_string(&file).unwrap().into());
            }
        }
        stored.sort_keys();
        let pretty = |map| serde_json::to_string_pretty(map).unwrap();
        let history = sandbox.git(&["fast-export", "--all"]);
        fs::create_dir_all(&folder).unwrap();
        for (name, text) in [
            ("stored.json", pretty(&stored)),
            ("outputs.json", pretty(outputs)),
            ("history", history),
        ] {
            let portable = places(sandbox)
                .iter()
                .fold(text, |text, (mark, place)| text.replace(place, mark));
            fs::write(folder.join(name), portable + "\n").unwrap();
        }
        panic!("this version had no sample: commit {}", folder.display());
    }

    pub fn thaw(&self) -> Sandbox {
        let sandbox = Sandbox::new();
        run(
            sandbox.command("git").args(["fast-import", "--quiet"]),
            self.read("history", &sandbox),
        )
        .ok();
        sandbox.git(&["reset", "-q"]);
        for (name, text) in
            serde_json::from_str::<Map<String, Value>>(&self.read("stored.json", &sandbox)).unwrap()
        {
            let (name, text) = (format!("~/{name}"), text.as_str().unwrap());
            match text.strip_prefix("#!/bin/sh\n") {
                Some(body) => sandbox.script(&name, body.trim_end()),
                None => sandbox.write(&name, text),
            };
        }
        sandbox
    }

    pub fn outputs(&self, sandbox: &Sandbox) -> Map<String, Value> {
        serde_json::from_str(&self.read("outputs.json", sandbox)).unwrap()
    }

    fn read(&self, name: &str, sandbox: &Sandbox) -> String {
        let text = fs::read_to_string(self.0.join(name)).unwrap();
        places(sandbox)
            .iter()
            .fold(text, |text, (mark, place)| text.replace(mark, place))
    }
}

/// The paths that differ from run to run, and what stands for each in a sample.
fn places(sandbox: &Sandbox) -> [(&'static str, String); 3] {
    // The folder of a project's checkpoints is named after its path.
    let hash = blake3::hash(sandbox.repo.as_os_str().as_encoded_bytes()).to_string();
    [
        ("<checkpoints>", hash[..16].to_owned()),
        ("<gate>", GATE.to_owned()),
        ("<home>", sandbox.home.to_str().unwrap().to_owned()),
    ]
}
