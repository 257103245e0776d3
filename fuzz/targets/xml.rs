//! SCXML and statechart XML, which their root element tells apart.
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| tickchart_fuzz::source::check("chart.xml", input));
