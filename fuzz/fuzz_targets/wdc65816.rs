//! The `wdc65816` target.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| supercycle_fuzz::run("wdc65816", bytes));
