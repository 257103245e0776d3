use tickchart_program::suggest::{closest, closest_path};

#[test]
fn a_slip_or_another_case_is_matched_and_another_word_is_not() {
    let names = ["health", "wealth", "x", "Door.Locked"];
    assert_eq!(closest("haelth", names), Some("health"));
    assert_eq!(closest("X", names), Some("x"));
    assert_eq!([closest("y", names), closest("stamina", names), closest("Locked", names)], [None; 3]);
    assert_eq!([closest_path("Locked", names), closest_path("lokced", names)], [Some("Door.Locked"); 2]);
}
