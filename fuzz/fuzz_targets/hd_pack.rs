//! The `hd_pack` target.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| supercycle_fuzz::run("hd_pack", bytes));
