//! Feeds the parser that `GATE_FUZZ_PARSER` names. The table of parsers is in `src/fuzz.rs`.

#![no_main]

use std::sync::LazyLock;

use gate_hooks::fuzz::Parser;

static PARSER: LazyLock<Parser> = LazyLock::new(|| {
    let name = std::env::var("GATE_FUZZ_PARSER").unwrap_or_default();
    Parser::named(&name).expect("GATE_FUZZ_PARSER must name a parser")
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| PARSER.check(input));
