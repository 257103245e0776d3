//! The two small formats. Text of the one fails at once as the other.
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    tickchart_fuzz::source::check("chart.fsm", input);
    tickchart_fuzz::source::check_tree("chart.behavior", input, tickchart_syntax::behavior::parse);
    tickchart_fuzz::source::check("chart.behavior", input);
});
