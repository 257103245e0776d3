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

/// The rows that suit a screen best.
pub fn pack(sizes: &[Size], gap: f64) -> (Size, Vec<Rect>) {
    let widest = sizes.iter().map(|size| size.width).fold(1.0, f64::max);
    let one_row: f64 = sizes.iter().map(|size| size.width + gap).sum();
    let widths = std::iter::successors(Some(widest), |width| (*width < one_row).then_some(width * 1.1));
    let packings = widths.map(|width| rows(sizes, gap, width));
    packings.min_by(|a, b| a.0.awkwardness().total_cmp(&b.0.awkwardness())).unwrap_or_default()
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
