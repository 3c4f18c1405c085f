//! How gate is installed in Codex.

use crate::hosts::install::Install;

pub const INSTALL: Install = Install {};
