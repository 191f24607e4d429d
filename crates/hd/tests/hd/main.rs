//! What needs no GPU. The player's tests read scenes back from one.

mod packs;
mod scenes;
