//! Kinds of value in the settings file, which are checked as they are read so that an error has its line.

use serde::{Deserialize, Serialize};

/// One of a few named alternatives.
pub trait Choice: Copy + PartialEq + 'static {
    /// Each value with its word in the file and its label in the menus.
    const ALL: &'static [(Self, &'static str, &'static str)];

    fn label(self) -> &'static str {
        Self::ALL.iter().find(|(value, ..)| *value == self).expect("every value is listed").2
    }
}

/// Defines an enum that is a [`Choice`], is read in any letter case, and defaults to its first value.
macro_rules! choice {
    ($name:ident { $($variant:ident = $word:literal $label:literal),+ $(,)? }) => {
        #[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd, serde::Deserialize, serde::Serialize)]
        #[serde(try_from = "String")]
        pub enum $name {
            $(#[serde(rename = $word)] $variant),+
        }

        impl $crate::settings::Choice for $name {
            const ALL: &'static [(Self, &'static str, &'static str)] = &[$((Self::$variant, $word, $label)),+];
        }

        impl Default for $name {
            fn default() -> Self {
                [$(Self::$variant),+][0]
            }
        }

        impl TryFrom<String> for $name {
            type Error = String;

            fn try_from(word: String) -> Result<Self, String> {
                match word.to_lowercase().as_str() {
                    $($word => Ok(Self::$variant),)+
                    _ => Err(format!("{word:?} is not one of {}", [$($word),+].join(", "))),
                }
            }
        }
    };
}
pub(crate) use choice;

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
#[serde(try_from = "u32")]
pub struct Within<const LEAST: u32, const MOST: u32>(pub u32);

impl<const LEAST: u32, const MOST: u32> TryFrom<u32> for Within<LEAST, MOST> {
    type Error = String;

    fn try_from(value: u32) -> Result<Self, String> {
        if (LEAST..=MOST).contains(&value) {
            Ok(Self(value))
        } else {
            Err(format!("{value} is not from {LEAST} to {MOST}"))
        }
    }
}
