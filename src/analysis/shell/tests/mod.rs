//! The analyser against an imaginary machine. Verdicts are tested on the real binary, in `tests/gate`.

mod effects;
mod limits;
mod powershell;
mod properties;
mod read_only;

use super::analyse;
use super::imaginary::analysed;
