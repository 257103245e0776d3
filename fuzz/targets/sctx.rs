//! SCCharts text.
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    tickchart_fuzz::source::check_tree("chart.sctx", input, tickchart_syntax::sctx::parse);
    tickchart_fuzz::source::check("chart.sctx", input);
});
