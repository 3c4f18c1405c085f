use serde_json::Value;

use crate::sandbox::Sandbox;

fn project(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    for (name, content) in files {
        sandbox.write(name, content);
    }
    sandbox
}

/// `name: command` for each check that gate detects.
fn chosen(files: &[(&str, &str)]) -> Vec<String> {
    let line = |check: &Value| {
        format!(
            "{}: {}",
            check["name"].as_str().unwrap(),
            check["run"].as_str().unwrap()
        )
    };
    project(files).gate(&["info", "--json"]).ok().json()["checks"]
        .as_array()
        .unwrap()
        .iter()
        .map(line)
        .collect()
}

/// `gate check` passes straight after `gate init`, and fails at `place` once `file` is spoilt.
fn works_unedited(sandbox: &Sandbox, file: &str, place: &str) {
    let trial = &sandbox.gate(&["init", "--json"]).ok().json()["trial"];
    assert_eq!(trial["already_failing"], serde_json::json!([]));
    sandbox.gate(&["check"]).ok().says("test passed");
    sandbox.write(file, sandbox.read(file).replace("a + b", "a * b"));
    sandbox.gate(&["check"]).exits(1).says(place);
}

#[test]
fn node_gets_the_scripts_that_exist_from_its_own_manager() {
    let package = (
        "package.json",
        r#"{"scripts": {"lint": "x", "test": "x", "dev": "x"}}"#,
    );
    assert_eq!(chosen(&[package]), ["lint: npm run lint", "test: npm test"]);
    assert_eq!(
        chosen(&[package, ("pnpm-lock.yaml", "")]),
        ["lint: pnpm run lint", "test: pnpm test"]
    );
    assert_eq!(
        chosen(&[package, ("bun.lock", "")]),
        ["lint: bun run lint", "test: bun run test"]
    );
    let typed = r#"{"packageManager": "yarn@4.1.0", "devDependencies": {"typescript": "5"},
        "scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}"#;
    assert_eq!(
        chosen(&[("package.json", typed), ("tsconfig.json", "{}")]),
        ["types: yarn tsc --noEmit"]
    );
}

#[test]
fn python_gets_the_tools_that_are_configured() {
    let pyproject = (
        "pyproject.toml",
        "[tool.ruff.lint]\n[tool.pytest.ini_options]\n",
    );
    assert_eq!(
        chosen(&[pyproject, ("uv.lock", "")]),
        ["ruff: uv run ruff check .", "test: uv run python -m pytest"]
    );
    assert_eq!(
        chosen(&[("pyproject.toml", "[tool.poetry]"), ("mypy.ini", "")]),
        ["mypy: poetry run mypy ."]
    );
    let plain = [
        ("requirements.txt", ""),
        ("tests/test_a.py", "import unittest"),
    ];
    assert_eq!(
        chosen(&plain),
        ["test: python3 -m unittest discover -s tests"]
    );
    let nested = [
        ("src/a.py", ""),
        ("tests/unit/test_a.py", "import unittest"),
    ];
    assert_eq!(
        chosen(&nested),
        ["test: PYTHONPATH=src python3 -m unittest discover -s tests/unit"]
    );
    let extras = "[project.optional-dependencies]\ndev = ['pytest>=8']\n[tool.uv]\n# [tool.mypy]\n[tool.blacken]";
    assert_eq!(
        chosen(&[("pyproject.toml", extras)]),
        ["test: uv run --extra dev python -m pytest"]
    );
    let venv = [("setup.cfg", "[flake8]"), (".venv/bin/python", "")];
    assert_eq!(
        chosen(&venv),
        ["flake8: PATH=\"$PWD/.venv/bin:$PATH\" flake8 --extend-exclude .venv"]
    );
}

#[test]
fn a_manifest_that_does_not_parse_is_named() {
    project(&[("package.json", "{,}")])
        .gate(&["init"])
        .ok()
        .says("package.json does not parse");
}

#[test]
fn a_component_that_rustup_has_not_installed_is_not_chosen() {
    let sandbox = project(&[("Cargo.toml", "[package]")]);
    for name in ["rustup", "cargo-fmt", "cargo-clippy"] {
        sandbox.script(&format!("~/bin/{name}"), "test \"$2\" = cargo-fmt");
    }
    super::sh(&sandbox, "PATH=~/bin:$PATH gate info")
        .ok()
        .says("cargo fmt")
        .says("cargo check");
}

#[test]
fn the_projects_own_tasks_replace_the_guesses() {
    let makefile = ("Makefile", "CC := cc\nlint:\n\tx\ntest: lint\n\tx\n");
    assert_eq!(chosen(&[makefile]), ["lint: make lint", "test: make test"]);
    assert_eq!(
        chosen(&[makefile, ("go.mod", "")]),
        ["lint: make lint", "test: make test"]
    );
    let taskfile = "tasks:\n  test:\n    cmds: [go test -race ./...]\n";
    for (file, text, command) in [
        (
            "justfile",
            "test *args:\r\n  go test {{args}}\r\n",
            "just test",
        ),
        ("Taskfile.yml", taskfile, "task test"),
    ] {
        let test = format!("test: {command}");
        assert_eq!(
            chosen(&[(file, text), ("go.mod", "")]),
            ["vet: go vet ./...", &test]
        );
    }
    let poe =
        "[tool.poetry]\n[tool.black]\n[tool.mypy]\n[tool.poe.tasks]\nlint = 'black --check app'";
    assert_eq!(
        chosen(&[("pyproject.toml", poe)]),
        ["mypy: poetry run mypy .", "lint: poetry run poe lint"]
    );
    let package = ("package.json", r#"{"scripts": {"test": "x"}}"#);
    assert_eq!(
        chosen(&[makefile, package]),
        ["lint: make lint", "test: npm test"]
    );
}

#[test]
fn a_task_or_script_that_rewrites_installs_or_watches_is_passed_over() {
    let makefile = "fmt:\n\tgofmt -w .\nlint: fmt\n\tx\ntest:\n\tgo install x@latest\n";
    assert_eq!(
        chosen(&[("Makefile", makefile), ("go.mod", "")]),
        ["vet: go vet ./...", "test: go test ./..."]
    );
    let package = r#"{"scripts": {"lint": "npm run tidy", "tidy": "eslint --fix .", "lint:ci": "eslint .",
        "test": "jest --watch", "test:ci": "jest"}}"#;
    assert_eq!(
        chosen(&[("package.json", package)]),
        ["lint: npm run lint:ci", "test: npm run test:ci"]
    );
    let top = r#"{"workspaces": ["a"], "scripts": {"lint": "turbo run lint", "test": "x",
        "format:check": "biome format", "format": "biome format --write"}}"#;
    let member = r#"{"scripts": {"lint": "run-s lint:*", "lint:js": "eslint --fix"}}"#;
    assert_eq!(
        chosen(&[("package.json", top), ("a/package.json", member)]),
        ["format: npm run format:check", "test: npm test"]
    );
}

#[test]
fn a_tools_own_settings_and_arguments_stay_in_force() {
    for (files, expected) in [
        (
            &[("pyproject.toml", "[tool.mypy]\nfiles = ['app']")][..],
            "mypy: mypy",
        ),
        (
            &[("setup.cfg", "[mypy]\r\npackages = app\r\n")],
            "mypy: mypy",
        ),
        (
            &[("setup.cfg", "[mypy]\n[options]\npackages = app\n")],
            "mypy: mypy .",
        ),
        (
            &[("tox.ini", "[flake8]\n[testenv]\ncommands = flake8 app")],
            "flake8: flake8 app",
        ),
        (
            &[("pyproject.toml", "[tool.ruff]\nfix = true")],
            "ruff: ruff check --no-fix .",
        ),
        (
            &[(
                "pyproject.toml",
                "[dependency-groups]\ntyping = ['mypy']\n[tool.uv]\n[tool.mypy]",
            )],
            "mypy: uv run --group typing mypy .",
        ),
        (
            &[("api/setup.cfg", "[mypy]"), (".venv/bin/python", "")],
            "api-mypy: PATH=\"$PWD/../.venv/bin:$PATH\" mypy .",
        ),
    ] {
        assert_eq!(chosen(files), [expected]);
    }
}

#[test]
fn a_monorepo_gets_checks_for_each_package_and_none_for_samples() {
    let package = r#"{"scripts": {"test": "x"}}"#;
    let files = [
        ("services/api/go.mod", ""),
        ("web/package.json", package),
        ("web/node_modules/x/package.json", package),
        ("examples/demo/package.json", package),
    ];
    assert_eq!(
        chosen(&files),
        [
            "services-api-vet: go vet ./...",
            "services-api-test: go test ./...",
            "web-test: npm test"
        ]
    );
    let result = project(&files).gate(&["info", "--json"]).json();
    assert_eq!(
        [
            &result["checks"][2]["dir"],
            &result["checks"][2]["paths"][0]
        ],
        ["web", "/web/"]
    );
}

#[test]
fn the_stacks_suppression_comments_are_forbidden_from_the_start() {
    let sandbox = project(&[("requirements.txt", ""), ("a.py", "import os  # noqa")]);
    sandbox.gate(&["init"]).ok();
    sandbox
        .as_agent("sh", &["-c", "git add a.py; git commit -m x"])
        .exits(1)
        .says("a.py:1");
}

#[test]
#[expect(
    clippy::disallowed_methods,
    reason = "the scratch home has no toolchain, so the test's own is put on PATH"
)]
fn a_real_cargo_project_needs_no_editing() {
    let source = "pub fn add(a: u8, b: u8) -> u8 {\n    a + b\n}\n#[test]\nfn adds() { assert_eq!(add(1, 2), 3); }\n";
    let manifest = "[package]\nname = \"app\"\nedition = \"2021\"\n";
    let sandbox = project(&[
        ("Cargo.toml", manifest),
        ("src/lib.rs", source),
        ("benches/speed.rs", "#![feature(test)]\n"),
        (".gitignore", "target"),
    ]);
    let folders = [crate::sandbox::GATE, env!("CARGO")]
        .map(|file| file.rsplit_once('/').unwrap().0)
        .join(":");
    let sandbox = sandbox.with_env(
        "PATH",
        &format!("{folders}:{}", std::env::var("PATH").unwrap()),
    );
    works_unedited(&sandbox, "src/lib.rs", "src/lib.rs:5:");
}

#[test]
#[ignore = "needs ruff and pytest"]
fn a_real_python_project_needs_no_editing() {
    for module in ["calc.py", "src/calc.py"] {
        let sandbox = project(&[
            ("pyproject.toml", "[project]\nname = \"app\"\n[tool.ruff]\n"),
            (module, "def add(a, b):\n    return a + b\n"),
            (
                "tests/test_calc.py",
                "from calc import add\n\n\ndef test_add():\n    assert add(1, 2) == 3\n",
            ),
        ]);
        works_unedited(&sandbox, module, "tests/test_calc.py:5");
    }
}

#[test]
#[ignore = "needs npm"]
fn a_real_node_project_needs_no_editing() {
    let sandbox = project(&[
        (
            "package.json",
            r#"{"scripts": {"lint": "node --check add.js", "test": "node --test"}}"#,
        ),
        (".npmrc", "update-notifier=false"),
        ("add.js", "module.exports = (a, b) => a + b;\n"),
        (
            "add.test.js",
            "require('node:test')('adds', () => require('assert').equal(require('./add')(1, 2), 3));\n",
        ),
    ]);
    works_unedited(&sandbox, "add.js", "add.test.js:1");
}

#[test]
fn a_package_is_checked_at_any_depth_and_whenever_what_it_rests_on_changes() {
    let app = r#"{"scripts": {"test": "x"}, "dependencies": {"@acme/ui": "workspace:*"}}"#;
    let ui = r#"{"name": "@acme/ui", "dependencies": {"core": "file:../core"}}"#;
    let files = [
        ("pnpm-lock.yaml", ""),
        ("a/b/c/app/package.json", app),
        ("libs/ui/package.json", ui),
        ("libs/core/package.json", "{}"),
        ("libs/unused/package.json", r#"{"name": "unused"}"#),
        (
            "svc/api/go.mod",
            "module x.dev/api\nrequire x.dev/db v0.0.0\n",
        ),
        ("svc/db/go.mod", "module x.dev/db\n"),
    ];
    let result = project(&files).gate(&["info", "--json"]).ok().json();
    let paths = |name: &str| {
        let checks = result["checks"].as_array().unwrap();
        checks.iter().find(|check| check["name"] == name).unwrap()["paths"].clone()
    };
    assert_eq!(
        paths("a-b-c-app-test"),
        serde_json::json!(["/a/b/c/app/", "/libs/core/", "/libs/ui/", "/pnpm-lock.yaml"])
    );
    assert_eq!(paths("svc-api-test")[2], "/svc/db/");
    assert_eq!(
        paths("svc-db-test"),
        serde_json::json!(["/svc/db/", "/pnpm-lock.yaml"])
    );
}
