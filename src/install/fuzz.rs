//! The fuzzing entry for a host's settings file.

#![expect(clippy::unwrap_used, reason = "a panic is how an entry fails")]

use std::fs;
use std::path::Path;

use super::hook::Hook;
use super::hook_file::HookFile;
use super::line::Owner;
use super::merge::merge;
use super::originals::Original;
use crate::hosts::Host;
use crate::hosts::install::Shape;

const NAME: &str = "settings.json";

/// Adding a hook leaves a file that has it, and taking it out again gives back every byte.
pub fn settings(text: &[u8], folder: &Path) {
    let mut hosts = Host::ALL.iter().copied();
    let host = hosts.find(|host| host.install.allows_comments).unwrap();
    let hook = Hook {
        event: "PreToolUse".to_owned(),
        matcher: None,
        command: "gate hook".to_owned(),
    };
    for shape in [Shape::Wrapped, Shape::Bare, Shape::Flat] {
        let read = |text: &[u8]| {
            fs::write(folder.join(NAME), text).unwrap();
            HookFile::read(host, folder, NAME, shape)
        };
        let Ok(before) = read(text) else {
            return;
        };
        let mut original = Original::default();
        let Ok(added) = merge(&before, std::slice::from_ref(&hook), &mut original) else {
            continue;
        };
        let during = read(added.as_bytes()).unwrap();
        let entries = during.entries();
        assert!(entries.iter().any(|it| it.hook.command == hook.command));

        let removed = merge(&during, &[], &mut original).unwrap();
        let after = read(removed.as_bytes()).unwrap().entries();
        assert!(after.iter().all(|it| it.hook.owner() == Owner::Other));
        // An earlier hook of gate's goes too, and an added version stays for other people's hooks.
        let keeps_version = original.added_version && before.text.contains("command");
        if !before.text.contains("gate") && !keeps_version {
            assert_eq!(removed, before.text, "{shape:?}");
        }
    }
}
