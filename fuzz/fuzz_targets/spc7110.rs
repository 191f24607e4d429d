//! The `spc7110` target.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| supercycle_fuzz::run("spc7110", bytes));
