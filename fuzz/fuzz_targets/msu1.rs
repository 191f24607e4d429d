//! The `msu1` target.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| supercycle_fuzz::run("msu1", bytes));
