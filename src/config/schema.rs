//! Asks serde which keys a table takes, so that no list of them is kept by hand.

use std::cell::Cell;
use std::iter::once;

use serde::de::value::{Error, MapDeserializer, SeqDeserializer};
use serde::de::{self, DeserializeOwned, Deserializer, IntoDeserializer, Visitor};

use super::tree::Step;

type Keys = &'static [&'static str];

/// The keys of the table at `path` in a `T`. There are none where the user chooses the names.
pub fn keys_at<T: DeserializeOwned>(path: &[Step]) -> Keys {
    let found = Cell::new(&[][..]);
    // The probe holds no values, so this always ends in an error.
    let _ = T::deserialize(Probe {
        path,
        found: &found,
    });
    found.get()
}

/// The candidate that takes the fewest edits to reach, ignoring case, with that number.
pub fn nearest<'a>(name: &str, candidates: &[&'a str]) -> Option<(usize, &'a str)> {
    let name = name.to_lowercase();
    let distance =
        |candidate: &&'a str| (strsim::damerau_levenshtein(&name, candidate), *candidate);
    candidates.iter().map(distance).min()
}

/// A document that holds nothing but `path`, and notes which fields the type at its end asks for.
struct Probe<'a> {
    path: &'a [Step],
    found: &'a Cell<Keys>,
}

impl<'de> Deserializer<'de> for Probe<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let Some((step, path)) = self.path.split_first() else {
            return Err(de::Error::custom("the path ends here"));
        };
        let inner = Probe {
            path,
            found: self.found,
        };
        match step {
            Step::Key(name) => {
                visitor.visit_map(MapDeserializer::new(once((name.as_str(), inner))))
            }
            Step::Index(_) => visitor.visit_seq(SeqDeserializer::new(once(inner))),
        }
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _name: &'static str,
        fields: Keys,
        visitor: V,
    ) -> Result<V::Value, Error> {
        if self.path.is_empty() {
            self.found.set(fields);
        }
        self.deserialize_any(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _name: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf
        unit unit_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}

impl IntoDeserializer<'_> for Probe<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}
