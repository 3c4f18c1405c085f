//! No text makes the script analyser panic, hang or overflow its stack.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| drop(gate_hooks::analyse_script(text)));
