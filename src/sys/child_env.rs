//! Variables for the jobs and the git commands that this process starts. A process with threads
//! cannot safely change its own environment.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::process::Command;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::env;

/// How git hands `-c` settings to its children. Unlike `GIT_CONFIG_KEY_n`, no host takes it for a
/// secret and drops it.
const GIT_SETTINGS: &str = "GIT_CONFIG_PARAMETERS";

/// A second copy, because a job does not inherit the first.
const KEPT_GIT_SETTINGS: &str = "GATE_GIT_SETTINGS";

static VARIABLES: Mutex<BTreeMap<&str, OsString>> = Mutex::new(BTreeMap::new());

pub fn set(name: &'static str, value: OsString) {
    variables().insert(name, value);
}

/// The value that a child will get.
pub fn get(name: &str) -> Option<OsString> {
    match variables().get(name) {
        Some(value) => Some(value.clone()),
        None => env::raw(name),
    }
}

/// These also reach the jobs of any gate that a child starts.
pub fn set_git_settings(settings: OsString) {
    set(GIT_SETTINGS, settings.clone());
    set(KEPT_GIT_SETTINGS, settings);
}

/// The command's own variables win.
pub fn apply(command: &mut Command) {
    for (name, value) in variables().iter() {
        set_default(command, name, value);
    }
}

pub(super) fn apply_to_job(command: &mut Command) {
    apply(command);
    if let Some(settings) = env::raw(KEPT_GIT_SETTINGS) {
        set_default(command, GIT_SETTINGS, &settings);
    }
}

fn set_default(command: &mut Command, name: &str, value: &OsStr) {
    if !command.get_envs().any(|(given, _)| given == name) {
        command.env(name, value);
    }
}

fn variables() -> MutexGuard<'static, BTreeMap<&'static str, OsString>> {
    VARIABLES.lock().unwrap_or_else(PoisonError::into_inner)
}
