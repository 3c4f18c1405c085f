//! Fuzzing entries for the meter.

#![expect(clippy::unwrap_used, reason = "a panic is how an entry fails")]

use std::fs;
use std::path::Path;

use super::prices::PriceList;
use super::tally::{Amount, Length, Tally};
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

/// The input says which bits of a tally to flip. Adding its requests again gives the exact total.
pub fn tally(damage: &[u8], folder: &Path) {
    let tally = Tally(folder.join("tally"));
    let amount = Amount {
        tokens: 1,
        ..Amount::default()
    };
    let requests = [(1, amount), (2, amount)];
    tally.add(&requests, Length::default()).unwrap();

    let mut bytes = fs::read(&tally.0).unwrap();
    bytes.resize(damage.len(), 0);
    for (byte, bits) in bytes.iter_mut().zip(damage) {
        *byte ^= bits;
    }
    fs::write(&tally.0, bytes).unwrap();
    tally.add(&requests, Length::default()).unwrap();
    assert_eq!(tally.total().unwrap().tokens, 2);
}
