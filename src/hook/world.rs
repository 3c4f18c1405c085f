//! The real file system and environment, as the shell analyser sees them.

use std::path::Path;

use crate::analysis::shell::{Kind, World};
use crate::sys::{env, files};

pub struct Machine;

fn kind(is_folder: bool) -> Kind {
    if is_folder { Kind::Folder } else { Kind::File }
}

impl World for Machine {
    fn variable(&self, name: &str) -> Option<String> {
        if name == "HOME" {
            env::home().map(|home| home.to_string_lossy().into_owned())
        } else {
            env::text(name)
        }
    }

    fn kind(&self, path: &Path) -> Option<Kind> {
        path.metadata().ok().map(|metadata| kind(metadata.is_dir()))
    }

    fn entries(&self, folder: &Path, limit: usize) -> Vec<(String, Kind)> {
        let entries = folder
            .read_dir()
            .into_iter()
            .flatten()
            .flatten()
            .take(limit);
        entries
            .filter_map(|entry| {
                Some((
                    entry.file_name().into_string().ok()?,
                    kind(entry.file_type().ok()?.is_dir()),
                ))
            })
            .collect()
    }

    fn text(&self, path: &Path) -> Option<String> {
        files::read_small(path)
    }
}
