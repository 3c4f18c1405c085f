//! `gate tint`. Whatever paints runs in a pseudo-terminal of its own, since it would reach the developer's otherwise.

mod choosing;
mod painting;

use crate::sandbox::Sandbox;

const FILE: &str = "~/.config/gate/tint.toml";

fn with_settings(toml: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(FILE, toml);
    sandbox
}
