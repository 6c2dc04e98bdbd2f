#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| zirium_fuzz::lexer(bytes));
