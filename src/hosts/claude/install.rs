//! How gate is installed in Claude Code.

use crate::hosts::install::Install;

pub const INSTALL: Install = Install {};
