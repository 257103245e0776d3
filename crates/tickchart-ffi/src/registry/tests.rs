//! Handles at the ends of their generations, which a C host would take billions of calls to reach.

#![allow(clippy::unwrap_used, reason = "helpers of tests")]

use std::collections::HashSet;

use tickchart::LoadOptions;

use super::*;

fn load(free_cell: FreeCell) -> tickchart_chart {
    let mut options = LoadOptions::default();
    options.first_generation = free_cell.first_generation;
    let chart = Chart::load_memory("spark.sctx", "scchart Spark { initial state Lit }", &options).unwrap();
    free_cell.fill(chart)
}

#[test]
fn a_slot_is_reused_and_its_old_handles_stay_stale_where_generations_overflow() {
    for (slot, bits) in [(0, 24), (0, 32), (65_535, 32), (65_536, 28), (65_536, 32)] {
        let mut free_cell = FreeCell::claim().ok().unwrap();
        free_cell.first_generation = ((1u64 << bits) - 2) as u32;
        let (chart, mut dead) = (load(free_cell), Vec::<tickchart_instance>::new());
        let create = || chart.with(|loaded| Ok(loaded.cell.handle(loaded.chart.create()?))).ok().unwrap();
        (0..slot).for_each(|_| _ = create());
        for _ in 0..5 {
            let spark = create();
            assert_eq!(spark.call(|_, instance| Ok(instance.slot())).ok(), Some(slot));
            assert!(dead.iter().all(|old| old.chart().is_err()), "slot {slot}, {bits} bits");
            assert!(spark.call(|chart, instance| chart.destroy(instance)).is_ok());
            dead.push(spark);
        }
        assert!(chart.unload().is_ok());
    }
}

#[test]
fn lower_slots_tell_more_generations_apart() {
    let (cell, mut ids) = (CellNumber((1 << CELL_BITS) - 1), HashSet::new());
    for (slot, bits) in [(0, 32), (65_535, 32), (65_536, 28), ((1 << 20) - 1, 28), (1 << 20, 24), ((1 << 24) - 1, 24)] {
        for generation in (1..bits).map(|bit| 1 << bit | 1).chain([1]) {
            let id = cell.handle_of(slot, generation).id;
            assert_eq!(CellNumber::of_instance(id).map(|(cell, slot)| (cell.0, slot)), Some((cell.0, slot)));
            assert!(ids.insert(id) && CellNumber::of_chart(id).is_none(), "slot {slot}, generation {generation}");
        }
    }
}

#[test]
fn old_cells_are_taken_last_and_in_turn() {
    let last = CELLS.len() as u16 - 1;
    let mut free_cells = FreeCells { fresh: last, returned: Vec::new(), old: VecDeque::new() };
    for (cell, generation) in [(0, OLD_GENERATION), (1, u32::MAX), (2, 7)] {
        free_cells.put(CellNumber(cell), generation);
    }
    let taken: Vec<_> = std::iter::from_fn(|| free_cells.take()).map(|(cell, first)| (cell.0, first)).collect();
    assert_eq!(taken, [(2, 7), (last, 1), (0, OLD_GENERATION), (1, u32::MAX)]);
}
