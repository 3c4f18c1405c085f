//! Files that are secret for what they hold, whatever they are called.

use std::path::Path;

use super::facts::Facts;

/// Enough for a chain of certificates with a key after it.
const READ_BYTES: usize = 16 << 10;

/// Source code and prose only quote keys. They are most of what is read, so they are not opened.
const QUOTING: &str = "rs go py js jsx mjs cjs ts tsx java kt c h cc cpp hpp cs rb php swift sh md html css sql lock toml";

/// A registry's settings, which are often just an address.
const REGISTRY_FILES: &str = ".npmrc .yarnrc .yarnrc.yml .bunfig.toml gradle.properties";

pub fn holds_credentials(facts: &dyn Facts, file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default();
    if REGISTRY_FILES.split(' ').any(|listed| name == listed) {
        let is_users_npmrc = file == facts.real(&facts.expand_home(Path::new("~/.npmrc")));
        return is_users_npmrc
            || facts
                .beginning(file, READ_BYTES)
                .lines()
                .any(sets_credential);
    }
    let extension = file.extension().unwrap_or_default();
    if QUOTING.split(' ').any(|listed| extension == listed) {
        return false;
    }
    is_private_key(&facts.beginning(file, READ_BYTES))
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
