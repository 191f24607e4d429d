//! The `script` target.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| supercycle_fuzz::run("script", bytes));
