//! Tells the linker how to make an executable that starts fast, however cargo was called.
//!
//! On Linux with glibc, a static executable that is not position-independent needs no loader and no relocations, which
//! is about half of a hook's time. `-Ctarget-feature=+crt-static` would do that too, but only a cargo config can set it:
//! `cargo install --git` ignores that file, and it fails the build where the static C library is not installed.

use std::path::Path;
use std::process::Command;
use std::{env, fs, io};

/// The shared libraries that rustc names, and the archives that stand in for each.
const ARCHIVES: [(&str, &str); 7] = [
    ("gcc_s", "-l:libgcc_eh.a -l:libgcc.a"),
    ("util", "-l:libutil.a"),
    ("rt", "-l:librt.a"),
    ("pthread", "-l:libpthread.a"),
    ("m", "-l:libm.a"),
    ("dl", "-l:libdl.a"),
    ("c", "-l:libc.a -l:libgcc_eh.a -l:libgcc.a"),
];

/// Threads and unwinding are what a static link most often breaks.
const PROBE: &str = "fn main() { assert!(std::thread::spawn(|| panic!()).join().is_err()) }";

/// A linker script that puts the code that hooks run side by side, so that they touch fewer pages.
const HOT_LAYOUT: &str = ".cargo/hot.ld";

/// What Unix gives the main thread. The parsers and interpreters recurse.
const WINDOWS_STACK: usize = 8 << 20;

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-changed={HOT_LAYOUT}");
    for argument in link_arguments()? {
        println!("cargo::rustc-link-arg-bins={argument}");
    }
    Ok(())
}

fn link_arguments() -> io::Result<Vec<String>> {
    let target = variable("TARGET");
    if target.ends_with("windows-msvc") {
        return Ok(vec![format!("/STACK:{WINDOWS_STACK}")]);
    }
    if target.ends_with("windows-gnu") {
        return Ok(vec![format!("-Wl,--stack,{WINDOWS_STACK}")]);
    }
    let is_static = variable("CARGO_CFG_TARGET_FEATURE").contains("crt-static");
    if !target.ends_with("linux-gnu") || target != variable("HOST") || is_static {
        return Ok(Vec::new());
    }

    let folder = variable("OUT_DIR");
    for (library, archives) in ARCHIVES {
        fs::write(
            format!("{folder}/lib{library}.so"),
            format!("GROUP({archives})\n"),
        )?;
    }
    let fully_static = vec![format!("-L{folder}"), "-static".into(), "-no-pie".into()];
    let mut arguments = Vec::new();
    for candidate in [fully_static, vec!["-no-pie".into()]] {
        if works(Path::new(&folder), &candidate)? {
            arguments = candidate;
            break;
        }
    }
    if variable("PROFILE") == "release" {
        let mut with_layout = arguments.clone();
        let top = variable("CARGO_MANIFEST_DIR");
        with_layout.push(format!("-T{top}/{HOT_LAYOUT}"));
        // Not every linker reads such a script.
        if works(Path::new(&folder), &with_layout)? {
            arguments = with_layout;
        }
    }
    Ok(arguments)
}

/// Whether a program that is linked with `arguments` builds and runs here.
fn works(folder: &Path, arguments: &[String]) -> io::Result<bool> {
    fs::write(folder.join("probe.rs"), PROBE)?;
    let mut rustc = Command::new(variable("RUSTC"));
    rustc
        .arg(folder.join("probe.rs"))
        .arg("--out-dir")
        .arg(folder);
    rustc.args(variable("CARGO_ENCODED_RUSTFLAGS").split_terminator('\x1f'));
    let linker = variable("RUSTC_LINKER");
    if !linker.is_empty() {
        rustc.arg(format!("-Clinker={linker}"));
    }
    for argument in arguments {
        rustc.arg(format!("-Clink-arg={argument}"));
    }
    if !rustc.output()?.status.success() {
        return Ok(false);
    }
    match Command::new(folder.join("probe")).output() {
        Ok(output) => Ok(output.status.success()),
        Err(_) => Ok(false),
    }
}

#[expect(
    clippy::disallowed_methods,
    reason = "cargo speaks to a build script through the environment"
)]
fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}
