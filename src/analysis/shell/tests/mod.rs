//! The analyser against an imaginary machine. Verdicts are tested on the real binary, in `tests/gate`.

mod effects;
mod properties;

use super::analyse;
use super::imaginary::analysed;
