//! A small machine made of strings, for tests and fuzzing.

use std::path::Path;

use super::{Analysis, Kind, World, analyse};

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
        [("HOME", "/home/dev"), ("API_KEY", "hunter2")]
            .iter()
            .find(|pair| pair.0 == name)
            .map(|pair| pair.1.into())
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
        let names = FILES.iter().filter_map(|(file, _)| {
            Path::new(file)
                .strip_prefix(folder)
                .ok()?
                .iter()
                .next()?
                .to_str()
        });
        let mut entries: Vec<_> = names
            .filter_map(|name| Some((name.into(), self.kind(&folder.join(name))?)))
            .collect();
        entries.dedup();
        entries.truncate(limit);
        entries
    }

    fn text(&self, path: &Path) -> Option<String> {
        FILES
            .iter()
            .find(|(file, _)| Path::new(file) == path)
            .map(|(_, text)| (*text).into())
    }
}

pub fn analysed(command: &str) -> Analysis {
    analyse(command, Path::new("/app"), &Machine)
}
