//! The analysis, tested through `analyze`.

mod cases;
