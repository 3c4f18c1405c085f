//! The `[undo]` table. It counts only in the user's file.

use serde::Deserialize;

const DEFAULT_KEEP: Size = Size(2_000_000_000);

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Section {
    pub keep: Option<Size>,
    pub checkpoints: Option<bool>,
}

impl Section {
    pub fn keep_bytes(&self) -> u64 {
        self.keep.unwrap_or(DEFAULT_KEEP).0
    }
}

/// A number of bytes, written as `2GB`, `500 MB` or `1.5 GiB`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Size(u64);

impl TryFrom<String> for Size {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let not_a_size = || format!("`{text}` is not a size such as 2GB or 500 MB");
        let Some(unit_start) = text.find(char::is_alphabetic) else {
            return Err(not_a_size());
        };
        let (number, unit) = text.split_at(unit_start);
        let unit: u64 = match unit.trim().to_lowercase().as_str() {
            "b" => 1,
            "k" | "kb" => 1_000,
            "m" | "mb" => 1_000_000,
            "g" | "gb" => 1_000_000_000,
            "t" | "tb" => 1_000_000_000_000,
            "kib" => 1 << 10,
            "mib" => 1 << 20,
            "gib" => 1 << 30,
            "tib" => 1 << 40,
            _ => return Err(not_a_size()),
        };
        match number.trim().parse::<f64>() {
            Ok(number) if number >= 0.0 => Ok(Self((number * unit as f64).round() as u64)),
            _ => Err(not_a_size()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_size_needs_a_number_and_a_unit() {
        for (text, bytes) in [
            ("2GB", Some(2_000_000_000)),
            (" 500 mb ", Some(500_000_000)),
            ("1.5 GiB", Some(3 << 29)),
            ("2", None),
            ("GB", None),
            ("-1GB", None),
            ("1,5 GB", None),
            ("2 days", None),
        ] {
            let size = Size::try_from(text.to_owned()).ok();
            assert_eq!(size, bytes.map(Size), "{text}");
        }
    }
}
