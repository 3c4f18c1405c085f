//! How gate is installed in Factory Droid.

use crate::hosts::install::Install;

pub const INSTALL: Install = Install {};
