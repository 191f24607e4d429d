//! Fixed-size memory that serialises as one run of bytes.

use std::fmt;
use std::ops::{Deref, DerefMut};

use serde::de::{Error, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// `N` bytes on the heap. `clone_from` copies in place, so a reused snapshot allocates nothing.
#[derive(PartialEq, Eq)]
pub struct Ram<const N: usize>(Box<[u8; N]>);

impl<const N: usize> Default for Ram<N> {
    fn default() -> Self {
        Self(vec![0; N].try_into().expect("the vector has N bytes"))
    }
}

impl<const N: usize> Clone for Ram<N> {
    fn clone(&self) -> Self {
        Self(self.to_vec().try_into().expect("the vector has N bytes"))
    }

    fn clone_from(&mut self, source: &Self) {
        self.copy_from_slice(&source[..]);
    }
}

impl<const N: usize> Deref for Ram<N> {
    type Target = [u8; N];

    #[inline(always)]
    fn deref(&self) -> &[u8; N] {
        &self.0
    }
}

impl<const N: usize> DerefMut for Ram<N> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [u8; N] {
        &mut self.0
    }
}

impl<const N: usize> fmt::Debug for Ram<N> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Ram<{N}>")
    }
}

impl<const N: usize> Serialize for Ram<N> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&self[..])
    }
}

impl<'de, const N: usize> Deserialize<'de> for Ram<N> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_bytes(Exactly)
    }
}

struct Exactly<const N: usize>;

impl<const N: usize> Visitor<'_> for Exactly<N> {
    type Value = Ram<N>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{N} bytes")
    }

    fn visit_bytes<E: Error>(self, bytes: &[u8]) -> Result<Ram<N>, E> {
        bytes.to_vec().try_into().map(Ram).map_err(|_| E::invalid_length(bytes.len(), &self))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use bincode::config::standard;
    use bincode::serde::{decode_from_slice, encode_to_vec};

    #[test]
    fn only_a_memory_of_the_same_size_loads() {
        let mut ram = Ram::<4>::default();
        ram[3] = 7;
        let bytes = encode_to_vec(&ram, standard()).unwrap();
        assert_eq!(decode_from_slice::<Ram<4>, _>(&bytes, standard()).unwrap().0, ram);
        assert!(decode_from_slice::<Ram<5>, _>(&bytes, standard()).is_err());
    }
}
