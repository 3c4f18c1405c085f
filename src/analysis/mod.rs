//! Reads shell commands and workflow scripts without running them. Nothing here touches the outside world.

pub mod script;
pub mod shell;
pub mod test_cases;
