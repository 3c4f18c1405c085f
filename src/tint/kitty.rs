//! Gives each window of a kitty tab a colour, through kitty's remote control.

use std::process::Command;

use anyhow::{Context, Result, ensure};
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

/// The colours go round as often as it takes.
pub fn paint_tab(colors: &[Color]) -> Result<()> {
    let own = env::text("KITTY_WINDOW_ID")
        .context("`gate tint multiset` works only in the kitty terminal")?;
    let all: Vec<OsWindow> =
        serde_json::from_slice(&kitten(&["ls"])?).context("cannot read kitty's list of windows")?;
    let mut tabs = all
        .into_iter()
        .flat_map(|os_window| os_window.tabs)
        .map(|tab| tab.windows);
    let is_own = |windows: &Vec<Window>| windows.iter().any(|window| window.id.to_string() == own);
    let mut windows = tabs
        .find(is_own)
        .with_context(|| format!("kitty has no window {own}"))?;
    windows.sort_by_key(|window| window.num);
    for (window, color) in windows.iter().zip(colors.iter().cycle()) {
        kitten(&[
            "set-colors",
            "--match",
            &format!("id:{}", window.id),
            &format!("background={}", color.hex()),
        ])?;
    }
    Ok(())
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
