//! Files that are secret for what they hold, whatever they are called.

use std::path::Path;

use super::facts::Facts;
use crate::domain::role::is_listed;
use crate::domain::secrets::may_be_secret_file;

/// Enough for a chain of certificates with a key after it.
const READ_BYTES: usize = 16 << 10;

/// A registry's settings, which are often just an address.
const REGISTRY_FILES: &str = ".npmrc .yarnrc .yarnrc.yml .bunfig.toml gradle.properties";

pub fn holds_credentials(facts: &dyn Facts, file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    if is_listed(REGISTRY_FILES, &name) {
        let is_users_npmrc = file == facts.real(&facts.expand_home(Path::new("~/.npmrc")));
        return is_users_npmrc
            || facts
                .beginning(file, READ_BYTES)
                .lines()
                .any(sets_credential);
    }
    may_be_secret_file(&name) && is_private_key(&facts.beginning(file, READ_BYTES))
}

fn sets_credential(line: &str) -> bool {
    let line = line.to_lowercase();
    let is_credential = ["authtoken", "_auth", "password", "npmauthident"]
        .iter()
        .any(|key| line.contains(key));
    is_credential && !line.contains('$') && !line.trim_start().starts_with(['#', ';'])
}

fn is_private_key(text: &str) -> bool {
    text.lines().any(|line| {
        let line = line.trim_start_matches('\u{FEFF}').trim();
        line.starts_with("-----BEGIN ") && line.contains("PRIVATE KEY")
            || line.starts_with("PuTTY-User-Key-File-")
            || line.starts_with("AGE-SECRET-KEY-1")
            // A cloud service account.
            || line.contains("\"private_key\":") && line.contains("PRIVATE KEY-----")
    })
}
