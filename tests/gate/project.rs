//! The project's own shape: its layers, and the agreement of its help and its docs with the program.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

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
    for page in ["README.md", "CHANGELOG.md"] {
        pages.push(top().join(page));
    }
    pages
}

/// The commands that a help text lists, in its order.
fn listed_commands(help: &str) -> Vec<&str> {
    let mut names = Vec::new();
    for line in help.lines().take_while(|line| *line != "Options:") {
        if let Some(row) = line.strip_prefix("  ")
            && row.starts_with(|c: char| c.is_ascii_lowercase())
            && let Some((name, _)) = row.split_once(' ')
            && name != "help"
        {
            names.push(name);
        }
    }
    names
}

/// The name and help of the command at `path`, and of every command below it.
fn helps(sandbox: &Sandbox, path: &[&str]) -> Vec<(String, String)> {
    let help = sandbox.gate(&[path, &["--help"]].concat()).ok().stdout;
    let command = format!("gate {}", path.join(" "));
    let mut all = vec![(command.trim_end().to_owned(), help.clone())];
    for name in listed_commands(&help) {
        all.extend(helps(sandbox, &[path, &[name]].concat()));
    }
    all
}

/// Everything after this line of a page comes from the binary.
const GENERATED: &str = "<!-- The rest is generated. To rewrite it: GATE_WRITE_DOCS=1 cargo test --test gate project:: -->";

/// Fails unless the generated part of `page` is `expected`. With `GATE_WRITE_DOCS` set, it writes that part instead.
#[expect(
    clippy::disallowed_methods,
    reason = "the switch is for the person who runs the test"
)]
fn keep_current(page: &str, expected: &str) {
    let file = top().join(page);
    let text = fs::read_to_string(&file).unwrap().replace("\r\n", "\n");
    let (introduction, found) = text.split_once(GENERATED).expect(GENERATED);
    if found == expected {
        return;
    }
    assert!(
        std::env::var_os("GATE_WRITE_DOCS").is_some(),
        "{page} is out of date; run `GATE_WRITE_DOCS=1 cargo test --test gate project::`"
    );
    // Another test may be reading the page, so it is replaced in one step.
    let draft = file.with_extension("draft");
    fs::write(&draft, format!("{introduction}{GENERATED}{expected}")).unwrap();
    fs::rename(draft, file).unwrap();
}

/// Text from the binary, as a cell of a Markdown table.
fn cell(value: &Value) -> String {
    let text = value.as_str().unwrap();
    text.replace('|', "\\|").replace('<', "&lt;")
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
fn every_command_has_an_example_in_its_help() {
    for (command, help) in helps(&Sandbox::new(), &[]) {
        let Some((_, example)) = help.split_once("\nExample") else {
            panic!("`{command}` has no example");
        };
        assert!(example.contains(&command), "{help}");
    }
}

#[test]
fn the_help_lists_the_everyday_commands_first() {
    let help = Sandbox::new().gate(&["--help"]).ok().says("\nEvery day:\n");
    let commands = listed_commands(&help.stdout);
    assert_eq!(commands[..2], ["status", "undo"]);
    assert!(commands.contains(&"hook"), "{commands:?}");
}

#[test]
fn the_commands_page_has_the_help_of_every_command() {
    let mut expected = String::from("\n");
    for (command, help) in helps(&Sandbox::new(), &[]) {
        let level = if command.split(' ').count() > 2 {
            "###"
        } else {
            "##"
        };
        expected.push_str(&format!("\n{level} {command}\n\n```text\n"));
        for line in help.trim_end().lines() {
            expected.push_str(line.trim_end());
            expected.push('\n');
        }
        expected.push_str("```\n");
    }
    keep_current("docs/reference/commands.md", &expected);
}

#[test]
fn the_rules_page_has_every_rule() {
    let rules = Sandbox::new().gate(&["rules", "--json"]).ok().json();
    let mut expected = String::from("\n");
    let mut source = String::new();
    for rule in rules.as_array().unwrap() {
        if cell(&rule["source"]) != source {
            source = cell(&rule["source"]);
            expected.push_str(&format!(
                "\n## {source}\n\n| Rule | Verdict | What it stops |\n| --- | --- | --- |\n"
            ));
        }
        expected.push_str(&format!(
            "| `{}` | {} | {} |\n",
            cell(&rule["id"]),
            cell(&rule["verdict"]),
            cell(&rule["summary"])
        ));
    }
    keep_current("docs/reference/rules.md", &expected);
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
