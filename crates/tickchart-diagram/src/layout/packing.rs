//! Packs boxes that no line joins, keeping their order.

use crate::geometry::{Point, Rect, Size};

/// Rows of at most `width`. The cells are stretched to fill the whole.
pub fn rows(sizes: &[Size], gap: f64, width: f64) -> (Size, Vec<Rect>) {
    let mut rows: Vec<(Size, Vec<Size>)> = Vec::new();
    for size in sizes {
        match rows.last_mut() {
            Some((row, members)) if row.width + gap + size.width <= width => {
                *row = Size::new(row.width + gap + size.width, row.height.max(size.height));
                members.push(*size);
            }
            _ => rows.push((*size, vec![*size])),
        }
    }
    let width = rows.iter().map(|(row, _)| row.width).fold(0.0, f64::max);
    let (mut cells, mut y) = (Vec::new(), 0.0);
    for (row, members) in rows {
        let (mut x, extra) = (0.0, (width - row.width) / members.len() as f64);
        for member in members {
            cells.push(Size::new(member.width + extra, row.height).at(Point::new(x, y)));
            x += member.width + extra + gap;
        }
        y += row.height + gap;
    }
    (Size::new(width, (y - gap).max(0.0)), cells)
}

/// A table, whose last cell fills the rest of its row.
fn table(sizes: &[Size], gap: f64, columns: usize) -> (Size, Vec<Rect>) {
    let widest = |column: usize| sizes[column..].iter().step_by(columns).map(|size| size.width).fold(0.0, f64::max);
    let widths: Vec<f64> = (0..columns).map(widest).collect();
    let width = widths.iter().map(|width| width + gap).sum::<f64>() - gap;
    let (mut cells, mut y) = (Vec::new(), 0.0);
    for row in sizes.chunks(columns) {
        let (mut x, height) = (0.0, row.iter().map(|size| size.height).fold(0.0, f64::max));
        for (column, own) in widths[..row.len()].iter().enumerate() {
            cells.push(Rect { x, y, width: if column + 1 == row.len() { width - x } else { *own }, height });
            x += own + gap;
        }
        y += height + gap;
    }
    (Size::new(width, y - gap), cells)
}

/// The table or the rows that suit a screen best.
pub fn pack(sizes: &[Size], gap: f64) -> (Size, Vec<Rect>) {
    // Rows whose gaps do not line up look restless, so they must be this much better than a table.
    const RAGGED_PENALTY: f64 = 1.12;
    let widest = sizes.iter().map(|size| size.width).fold(1.0, f64::max);
    let one_row: f64 = sizes.iter().map(|size| size.width + gap).sum();
    let widths = std::iter::successors(Some(widest), |width| (*width < one_row).then_some(width * 1.1));
    let ragged = widths.map(|width| (RAGGED_PENALTY, rows(sizes, gap, width)));
    let tables = (1..=sizes.len().min(3 * sizes.len().isqrt())).map(|columns| (1.0, table(sizes, gap, columns)));
    let rated = tables.chain(ragged).map(|(penalty, packing)| (penalty * packing.0.screen_cost(), packing));
    rated.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default().1
}

/// Widens and deepens the cells at the right and lower ends of `packed`, so that they fill `room`.
pub fn stretch(cell: Rect, packed: Size, room: Size) -> Rect {
    let extra = |end: f64, packed: f64, room: f64| if end > packed - 0.5 { room - packed } else { 0.0 };
    Rect {
        width: cell.width + extra(cell.right(), packed.width, room.width),
        height: cell.height + extra(cell.bottom(), packed.height, room.height),
        ..cell
    }
}
