//! Reads the user's file, and keeps its last valid copy in gate's state for when it has a mistake.

use std::fs;
use std::path::{Path, PathBuf};

use super::parse::parse;
use super::parsed::{Parsed, ValidCopy};
use super::problem::Problem;
use super::settings::{Owner, Settings};
use crate::domain::limits::MAX_TEXT;
use crate::domain::text::digest;
use crate::sys::{files, places};

/// The usual case costs one small read beyond the file's own.
pub fn read(problems: &mut Vec<Problem>) -> Settings {
    let file = places::config_file();
    let copy_file = copy_of(&file);
    let copy = files::read_small(&copy_file);
    let parsed = match files::read_text(&file, MAX_TEXT) {
        Ok(Some(text)) => {
            let parsed = parse(&text, Owner::User);
            if parsed.is_valid() && copy.as_ref() != Some(&text) {
                // Whatever needs the state folder more than this reports that it cannot be written.
                let _ = files::write_state(&copy_file, text.as_bytes());
            }
            parsed
        }
        Ok(None) if copy.is_none() => return Settings::default(),
        Ok(None) if file.is_symlink() => Parsed::unreadable("it is a link to a missing file"),
        Ok(None) => {
            // Deleting the file is a way to start afresh.
            let _ = fs::remove_file(&copy_file);
            return Settings::default();
        }
        Err(error) => Parsed::unreadable(error.root_cause()),
    };
    let earlier = match copy {
        Some(text) if !parsed.is_valid() => Some(ValidCopy {
            name: "its last valid copy".to_owned(),
            settings: parse(&text, Owner::User).settings,
        }),
        _ => None,
    };
    parsed.finish(&file, earlier, problems)
}

/// `GATE_CONFIG` can name different files for one state folder.
fn copy_of(file: &Path) -> PathBuf {
    let id = digest([file.as_os_str().as_encoded_bytes()]);
    places::state_dir().join(format!("config/{id:.16}.toml"))
}
