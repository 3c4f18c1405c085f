//! Gives each window of a kitty tab a colour, through kitty's remote control.

use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;

use super::color::Color;
use crate::sys::env;

#[derive(Deserialize)]
struct OsWindow {
    tabs: Vec<Tab>,
}

#[derive(Deserialize)]
struct Tab {
    windows: Vec<Window>,
}

#[derive(Deserialize)]
struct Window {
    id: u64,
    num: Option<u64>,
}

/// The colours repeat if there are more windows.
pub fn paint_tab(colors: &[Color]) -> Result<()> {
    let mut windows = own_tab()?.windows;
    windows.sort_by_key(|window| window.num);
    for (window, color) in windows.iter().zip(colors.iter().cycle()) {
        let target = format!("id:{}", window.id);
        let background = format!("background={}", color.hex());
        kitten(&["set-colors", "--match", &target, &background])?;
    }
    Ok(())
}

fn own_tab() -> Result<Tab> {
    let own_id = env::text("KITTY_WINDOW_ID")
        .context("`gate tint multiset` works only in the kitty terminal")?;
    let listing = kitten(&["ls"])?;
    let os_windows: Vec<OsWindow> =
        serde_json::from_slice(&listing).context("cannot read kitty's list of windows")?;
    for os_window in os_windows {
        for tab in os_window.tabs {
            if tab.windows.iter().any(|it| it.id.to_string() == own_id) {
                return Ok(tab);
            }
        }
    }
    bail!("kitty has no window {own_id}")
}

fn kitten(args: &[&str]) -> Result<Vec<u8>> {
    let output = Command::new("kitten")
        .arg("@")
        .args(args)
        .output()
        .context("cannot run kitten; is it on PATH?")?;
    let said = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.success(),
        "kitten failed ({}); is `allow_remote_control` on in kitty.conf?",
        said.trim()
    );
    Ok(output.stdout)
}
