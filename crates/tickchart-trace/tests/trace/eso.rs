use crate::{VAULT, assert_refused, replay};

#[test]
fn what_a_tick_does_not_list_is_absent() {
    let trace = "! reset;\n;\ncoin(3) % Output: paid(3)\n%% note = \"first\"\n;\n% Output:\n;\n\
        key knock\n% Output: open\n%% Output: %% speed = fast\n;\n;\n! reset;\n;\ncoin(2) % Output: paid(2);";
    assert_eq!(replay(VAULT, "t.eso", trace), Ok(7));
}

#[test]
fn mistakes_have_a_place_and_a_cause() {
    assert_refused(
        "t.eso",
        &[
            (";\ncoin(1) % Output: paid;\ncoin(1);", "3:1: error: tick 2 differs in `paid`\n  expected: false"),
            (";\ncoin(1) % Output: paid(2);", "2:24: error: tick 1 differs in `paid_val`"),
            (";\n  knok;", "2:3: error: the chart has no variable `knok`"),
            ("coin(1;", "1:7: error: expected `)`"),
            ("! restart;", "1:3: error: expected `reset`"),
            ("knock % Outputs: open;", "1:7: error: expected `;`"),
        ],
    );
}
