use tickchart_program::Program;

use crate::sample::lamp;

#[test]
fn the_dump_shows_registers_outline_and_code() {
    assert_eq!(lamp().to_string(), include_str!("lamp.txt"));
}

#[test]
fn an_id_that_points_nowhere_shows_as_a_question_mark() {
    let dump = Program { routines: lamp().routines, ..Program::default() }.to_string();
    assert!(dump.contains("?%4 = call ?(\"?\")"), "{dump}");
}
