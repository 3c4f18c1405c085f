//! The project's own shape: its layers, and the agreement of its help and its docs with the program.

use std::fs;
use std::path::{Path, PathBuf};

use crate::sandbox::{Sandbox, files_in};

/// From the top down. A module may use its own row and those below it.
const LAYERS: &[&[&str]] = &[
    &["cli"],
    &["hook", "tint"],
    &["loops"],
    &["checks", "install", "spend", "undo"],
    &["policy"],
    &["hosts", "config", "store"],
    &["git"],
    &["sys"],
    &["rules"],
    &["analysis"],
    &["domain"],
];

fn top() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn pages() -> Vec<PathBuf> {
    let mut pages = files_in(&top().join("docs"));
    pages.retain(|page| page.extension().is_some_and(|extension| extension == "md"));
    pages.into_iter().chain([top().join("README.md")]).collect()
}

/// The help of the command at `path`, and of every command below it.
fn helps(sandbox: &Sandbox, path: &[&str]) -> Vec<(String, String)> {
    let help = sandbox.gate(&[path, &["--help"]].concat()).ok().stdout;
    let listed = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    let names = listed
        .filter_map(|line| line.split_whitespace().next())
        .filter(|name| *name != "help");
    let mut all: Vec<_> = names
        .flat_map(|name| helps(sandbox, &[path, &[name]].concat()))
        .collect();
    all.push((path.join(" "), help));
    all
}

#[test]
fn imports_point_down() {
    let depth = |module: &str| {
        LAYERS
            .iter()
            .position(|layer| layer.contains(&module))
            .expect(module)
    };
    for folder in fs::read_dir(top().join("src"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
    {
        for file in folder
            .is_dir()
            .then(|| files_in(&folder))
            .into_iter()
            .flatten()
        {
            let own = depth(folder.file_name().unwrap().to_str().unwrap());
            for used in fs::read_to_string(&file).unwrap().split("crate::").skip(1) {
                let names = used
                    .strip_prefix('{')
                    .map_or_else(|| used.split(':').next(), |list| list.split('}').next());
                for name in names.unwrap().split(';').next().unwrap().split(", ") {
                    assert!(depth(name) >= own, "{} uses {name}", file.display());
                }
            }
        }
    }
}

/// `cargo install --git` searches every folder that is not hidden, and stops if two packages have binaries.
#[test]
fn there_is_one_package_to_install() {
    let files = ["commands", "docs", "hooks", "skills", "src", "tests"]
        .map(|folder| files_in(&top().join(folder)));
    assert_eq!(
        files
            .iter()
            .flatten()
            .find(|file| file.ends_with("Cargo.toml")),
        None
    );
}

#[test]
fn every_command_has_an_example_in_its_help_and_a_place_in_the_reference() {
    let reference = fs::read_to_string(top().join("docs/commands.md")).unwrap();
    for (command, help) in helps(&Sandbox::new(), &[]) {
        let (_, example) = help
            .split_once("\nExample")
            .unwrap_or_else(|| panic!("`gate {command}` has no example"));
        assert!(example.contains(&format!("gate {command}")), "{help}");
        let is_top = !command.is_empty() && !command.contains(' ');
        assert!(
            !is_top || reference.contains(&format!("`gate {command}`")),
            "`gate {command}` is not in the reference"
        );
    }
}

#[test]
fn every_link_in_the_docs_leads_to_a_file_and_a_heading() {
    let anchor = |heading: &str| -> String {
        let words = heading
            .trim_start_matches('#')
            .trim()
            .to_lowercase()
            .replace(' ', "-");
        words
            .chars()
            .filter(|c| c.is_alphanumeric() || "-_".contains(*c))
            .collect()
    };
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        let links = text
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.starts_with("http")) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() {
                page.clone()
            } else {
                page.with_file_name(file)
            };
            let has_heading = || {
                fs::read_to_string(&target)
                    .unwrap()
                    .lines()
                    .any(|line| line.starts_with('#') && anchor(line) == heading)
            };
            assert!(
                target.exists() && (heading.is_empty() || has_heading()),
                "{}: {link}",
                page.display()
            );
        }
    }
}
