//! The tools that gate replaces, installed once into the build folder and only ever run under a scratch home.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::measure::cache;

fn output(command: &mut Command) -> Option<String> {
    let output = command
        .output()
        .ok()
        .filter(|output| output.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

/// my-gate's hook line, as its `register` writes it. `None` if it cannot be installed.
pub fn my_gate() -> Option<Vec<OsString>> {
    let (venv, python) = (cache().join("my-gate"), cache().join("my-gate/bin/python"));
    let script = || {
        let packages = output(Command::new(&python).args([
            "-c",
            "import sysconfig; print(sysconfig.get_path('purelib'))",
        ]))?;
        Some(Path::new(&packages).join("gate/hook.py")).filter(|script| script.exists())
    };
    if script().is_none() {
        output(Command::new("python3").args(["-m", "venv"]).arg(&venv))?;
        output(Command::new(&python).args(["-m", "pip", "install", "-q", "my-gate==0.5.0"]))?;
    }
    Some(vec![python.clone().into(), script()?.into()])
}

pub fn safety_net() -> Option<Vec<OsString>> {
    let program = from_npm("cc-safety-net", "2.4.5")?.join(".bin/cc-safety-net");
    let node = output(Command::new("node").args(["-p", "process.execPath"]))?;
    Some(vec![
        node.into(),
        program.into(),
        "hook".into(),
        "--claude-code".into(),
    ])
}

/// The native binary, without its Node launcher.
pub fn ccusage() -> Option<Vec<OsString>> {
    // npm installs only this platform's package.
    let platforms = from_npm("ccusage", "20.0.24")?.join("@ccusage");
    let package = platforms.read_dir().ok()?.next()?.ok()?;
    let program = package.path().join("bin/ccusage");
    output(Command::new("chmod").arg("+x").arg(&program))?;
    Some(vec![
        program.into(),
        "daily".into(),
        "--offline".into(),
        "--json".into(),
    ])
}

/// Gives the `node_modules` folder.
fn from_npm(name: &str, version: &str) -> Option<PathBuf> {
    let folder = cache().join(name);
    let modules = folder.join("node_modules");
    if !modules.join(name).exists() {
        output(
            Command::new("npm")
                .args(["install", "--ignore-scripts", "--prefix"])
                .arg(folder)
                .arg(format!("{name}@{version}")),
        )?;
    }
    Some(modules)
}
