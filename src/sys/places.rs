//! Where gate and the hosts keep their files.

use std::path::PathBuf;

use super::env;

pub fn config_dir() -> PathBuf {
    if let Some(base) = env::path("XDG_CONFIG_HOME") {
        return base.join("gate");
    }
    if cfg!(windows)
        && let Some(base) = env::path("APPDATA")
    {
        return base.join("gate");
    }
    home().join(".config").join("gate")
}

pub fn config_file() -> PathBuf {
    env::path("GATE_CONFIG").unwrap_or_else(|| config_dir().join("config.toml"))
}

pub fn grants_file() -> PathBuf {
    env::path("GATE_GRANTS").unwrap_or_else(|| config_dir().join("grants.json"))
}

pub fn state_dir() -> PathBuf {
    if let Some(dir) = env::path("GATE_STATE") {
        return dir;
    }
    match env::path("XDG_STATE_HOME") {
        Some(base) => base.join("gate"),
        None => home().join(".local").join("state").join("gate"),
    }
}

/// The plugin's launcher works out the same folder.
pub fn data_dir() -> PathBuf {
    match env::path("XDG_DATA_HOME") {
        Some(base) => base.join("gate"),
        None => home().join(".local").join("share").join("gate"),
    }
}

/// The folders whose content is nobody's work.
pub fn temp_dirs() -> Vec<PathBuf> {
    let mut dirs = vec![std::env::temp_dir()];
    if cfg!(unix) {
        dirs.extend(["/tmp", "/var/tmp"].map(PathBuf::from));
    }
    dirs.dedup();
    dirs
}

/// With no home, a place where nothing can be read or written. A shared folder would let others plant grants.
pub fn home() -> PathBuf {
    let nowhere = if cfg!(windows) {
        "C:/<USERPROFILE is not set>"
    } else {
        "/dev/null/HOME is not set"
    };
    env::home().unwrap_or_else(|| nowhere.into())
}
