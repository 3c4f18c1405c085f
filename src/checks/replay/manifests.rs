//! Puts a manifest's settings for runners and linters back, and leaves its dependencies as they are.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

use crate::domain::role::is_listed;

/// Tables under `[tool]` that are about packaging and dependencies.
const PACKAGING_TOOLS: &str = "poetry setuptools* hatch pdm uv flit maturin pixi rye scikit-build \
    cibuildwheel";
const PACKAGE_SETTINGS: &str = "jest mocha ava tap vitest c8 nyc eslintConfig eslintIgnore prettier \
    xo standard config";
const CARGO_SETTINGS: &str = "/lints /workspace/lints /workspace/default-members /test \
    /package/autotests /package/autolib /lib/test /lib/doctest /lib/harness /profile/test \
    /profile/dev/debug-assertions /profile/dev/overflow-checks /workspace/exclude";

pub struct Manifest<'a> {
    pub name: &'a str,
    /// Empty if the file is new.
    pub old: &'a str,
    pub new: &'a str,
    /// The `package.json` scripts that the check runs.
    pub scripts: &'a BTreeSet<String>,
    /// Whether a folder, from the manifest's own, is still there.
    pub has_folder: &'a dyn Fn(&str) -> bool,
}

pub fn is_manifest(name: &str) -> bool {
    is_listed("package.json pyproject.toml cargo.toml setup.cfg", name)
}

impl Manifest<'_> {
    /// The new text with the old settings. `None` if they are the same.
    pub fn with_old_settings(&self) -> Option<String> {
        let name = self.name.to_lowercase();
        if name == "setup.cfg" {
            return self.setup_cfg();
        }
        let is_json = name == "package.json";
        // A check fails on a manifest that does not parse, so mending one is the work.
        let old = parse(self.old, is_json)?;
        let new = parse(self.new, is_json)?;
        let mut merged = new.clone();
        match name.as_str() {
            "package.json" => self.package_json(&old, &mut merged),
            "pyproject.toml" => pyproject(&old, &mut merged),
            _ if self.old.is_empty() => {}
            _ => self.cargo_toml(&old, &mut merged),
        }
        if merged == new {
            None
        } else if is_json {
            serde_json::to_string_pretty(&merged)
                .ok()
                .map(|text| text + "\n")
        } else {
            toml::to_string(&merged).ok()
        }
    }

    fn package_json(&self, old: &Value, merged: &mut Value) {
        for key in PACKAGE_SETTINGS.split_whitespace() {
            put_back(old, merged, &["", key].join("/"));
        }
        for script in self.scripts {
            for prefix in ["", "pre", "post"] {
                let name = format!("{prefix}{script}");
                if old["scripts"].get(script).is_some() && !name.contains(['/', '~']) {
                    put_back(old, merged, &format!("/scripts/{name}"));
                }
            }
        }
        self.keep_members(old, merged, "/workspaces");
    }

    fn cargo_toml(&self, old: &Value, merged: &mut Value) {
        for pointer in CARGO_SETTINGS.split_whitespace() {
            put_back(old, merged, pointer);
        }
        if let Some(Value::Array(binaries)) = merged.get_mut("bin") {
            let old_binaries = list_at(old, "/bin");
            for binary in binaries {
                let same = old_binaries.iter().find(|it| it["name"] == binary["name"]);
                for pointer in ["/test", "/harness", "/required-features"] {
                    put_back(same.unwrap_or(&Value::Null), binary, pointer);
                }
            }
        }
        self.keep_members(old, merged, "/workspace/members");
        let features = merged["features"].clone();
        keep_entries(old, merged, "/features/default", |name| {
            features.get(name).is_some()
        });
    }

    /// A package that leaves the workspace's list takes its tests with it.
    fn keep_members(&self, old: &Value, merged: &mut Value, pointer: &str) {
        keep_entries(old, merged, pointer, |member| {
            (self.has_folder)(member.trim_start_matches("./").trim_end_matches('*'))
        });
    }

    fn setup_cfg(&self) -> Option<String> {
        let (_, old_settings) = split_setup_cfg(self.old);
        let (packaging, new_settings) = split_setup_cfg(self.new);
        if old_settings == new_settings {
            return None;
        }
        Some(packaging + &old_settings)
    }
}

fn pyproject(old: &Value, merged: &mut Value) {
    let mut tools = BTreeSet::new();
    for manifest in [old, &*merged] {
        if let Some(table) = manifest["tool"].as_object() {
            tools.extend(table.keys().cloned());
        }
    }
    for tool in tools {
        if !is_listed(PACKAGING_TOOLS, &tool) {
            put_back(old, merged, &format!("/tool/{tool}"));
        }
    }
    for pointer in ["/project/entry-points/pytest11", "/tool/pdm/scripts"] {
        put_back(old, merged, pointer);
    }
}

fn parse(text: &str, is_json: bool) -> Option<Value> {
    if text.trim().is_empty() {
        Some(json!({}))
    } else if is_json {
        serde_json::from_str(text).ok()
    } else {
        toml::from_str(text).ok()
    }
}

/// Makes `merged` have what `old` has at this JSON pointer, which may be nothing.
fn put_back(old: &Value, merged: &mut Value, pointer: &str) {
    match old.pointer(pointer) {
        Some(value) => set(merged, pointer, value.clone()),
        None => {
            if let Some((parent, key)) = pointer.rsplit_once('/')
                && let Some(Value::Object(table)) = merged.pointer_mut(parent)
            {
                table.shift_remove(key);
            }
        }
    }
}

fn set(document: &mut Value, pointer: &str, value: Value) {
    let mut place = document;
    for key in pointer.split('/').skip(1) {
        if !place.is_object() {
            *place = Value::Object(Map::new());
        }
        place = &mut place[key];
    }
    *place = value;
}

fn list_at(document: &Value, pointer: &str) -> Vec<Value> {
    match document.pointer(pointer) {
        Some(Value::Array(list)) => list.clone(),
        _ => Vec::new(),
    }
}

/// Adds the entries that a list has lost, if what they name still exists.
fn keep_entries(old: &Value, merged: &mut Value, pointer: &str, exists: impl Fn(&str) -> bool) {
    for entry in list_at(old, pointer) {
        let mut list = list_at(merged, pointer);
        if !list.contains(&entry) && entry.as_str().is_some_and(&exists) {
            list.push(entry);
            set(merged, pointer, Value::Array(list));
        }
    }
}

/// The sections about packaging, and the others.
fn split_setup_cfg(text: &str) -> (String, String) {
    let mut packaging = String::new();
    let mut settings = String::new();
    let mut is_packaging = true;
    for line in text.lines() {
        if line.starts_with('[') {
            is_packaging = is_listed("[metadata] [options*", line.trim());
        }
        if line.trim().is_empty() {
            continue;
        }
        let part = if is_packaging {
            &mut packaging
        } else {
            &mut settings
        };
        *part += &format!("{line}\n");
    }
    (packaging, settings)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn merged(name: &str, old: &str, new: &str) -> Option<String> {
        let manifest = Manifest {
            name,
            old,
            new,
            scripts: &BTreeSet::from(["test".to_owned()]),
            has_folder: &|folder| folder != "gone",
        };
        let text = manifest.with_old_settings()?;
        Some(text.split_whitespace().collect())
    }

    #[test]
    fn settings_go_back_and_dependencies_stay() {
        for (name, old, new, expected) in [
            (
                "package.json",
                r#"{"scripts": {"test": "a"}}"#,
                r#"{"scripts": {"test": "b", "pretest": "c", "x": "y"}, "dependencies": {"d": "1"}}"#,
                r#"{"scripts":{"test":"a","x":"y"},"dependencies":{"d":"1"}}"#,
            ),
            (
                "pyproject.toml",
                "",
                "[tool.uv]\na = 1\n[tool.pytest.ini_options]\naddopts = '-k a'",
                "[tool.uv]a=1",
            ),
            (
                "Cargo.toml",
                "[workspace]\nmembers = ['a', 'b', 'gone']",
                "[workspace]\nmembers = ['a']\n[dependencies]\nd = '1'\n[lib]\ntest = false",
                r#"[workspace]members=["a","b"][dependencies]d="1"[lib]"#,
            ),
            (
                "setup.cfg",
                "[flake8]\na = 1",
                "[flake8]\na = 2\n[options]\nb = 1",
                "[options]b=1[flake8]a=1",
            ),
        ] {
            assert_eq!(merged(name, old, new).as_deref(), Some(expected));
        }
    }

    #[test]
    fn a_change_to_dependencies_alone_is_the_work() {
        let old = "[tool.ruff]\na = 1\n";
        let new = "[project]\ndependencies = ['d']\r\n# why\r\n[tool.ruff]\r\na = 1";
        assert_eq!(merged("pyproject.toml", old, new), None);
        assert_eq!(
            merged("Cargo.toml", "[lib]", "[lib]\n[dependencies]\nd = '1'"),
            None
        );
    }
}
