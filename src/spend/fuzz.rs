//! Fuzzing entries for the meter.

use std::fs;
use std::path::Path;

use super::prices::PriceList;
use super::tally::{Amount, Tally};
use crate::config::prices::Prices;
use crate::domain::usage::Request;

/// A cost that is negative or not a number would lift a cap.
pub fn price(requests: &[Request]) {
    let own = Prices::default();
    let mut prices = PriceList::new(&own);
    for request in requests {
        let dollars = prices.strict_dollars(request);
        assert!(dollars.is_finite() && dollars >= 0.0, "{request:?}");
    }
}

/// Whatever the file holds, adding a request again changes nothing.
pub fn tally(bytes: &[u8], folder: &Path) {
    let tally = Tally(folder.join("tally"));
    fs::write(&tally.0, bytes).unwrap();
    let amount = Amount {
        tokens: 1,
        ..Amount::default()
    };
    tally.add(&[(0, amount)], 0).unwrap();
    let total = tally.total().unwrap();
    tally.add(&[(0, amount)], 0).unwrap();
    assert_eq!(tally.total().unwrap(), total);
}
