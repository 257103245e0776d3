//! Packs boxes that no line joins, keeping their order.

use crate::geometry::{Point, Rect, Size};

/// A packing stays as it was until another is this much better.
const CHANGE_PENALTY: f64 = 1.3;

#[derive(Clone, Debug, PartialEq)]
pub enum Packing {
    /// With this many columns.
    Table(usize),
    /// With this many boxes in each row. Further rows are like the last.
    Rows(Vec<usize>),
}

impl Packing {
    pub fn one_row() -> Self {
        Self::Rows(vec![usize::MAX])
    }

    pub fn one_column() -> Self {
        Self::Rows(vec![1])
    }

    /// Rows of at most `width`.
    fn within(sizes: &[Size], gap: f64, width: f64) -> Self {
        let (mut counts, mut used) = (Vec::new(), 0.0);
        for size in sizes {
            match counts.last_mut() {
                Some(count) if used + gap + size.width <= width => {
                    (*count, used) = (*count + 1, used + gap + size.width)
                }
                _ => {
                    counts.push(1);
                    used = size.width;
                }
            }
        }
        Self::Rows(counts)
    }

    /// The table or the rows that suit a screen best.
    pub fn best(sizes: &[Size], gap: f64, previous: Option<&Self>) -> Self {
        // Rows whose gaps do not line up look restless, so they must be this much better than a table.
        const RAGGED_PENALTY: f64 = 1.12;
        let widest = sizes.iter().map(|size| size.width).fold(1.0, f64::max);
        let one_row: f64 = sizes.iter().map(|size| size.width + gap).sum();
        let widths = std::iter::successors(Some(widest), |width| (*width < one_row).then_some(width * 1.1));
        let ragged = widths.map(|width| (RAGGED_PENALTY, Self::within(sizes, gap, width)));
        let tables = (1..=sizes.len().min(3 * sizes.len().isqrt())).map(|columns| (1.0, Self::Table(columns)));
        let all = previous.map(|kept| (1.0 / CHANGE_PENALTY, kept.clone())).into_iter().chain(tables).chain(ragged);
        let rated = all.map(|(penalty, packing)| (penalty * packing.cells(sizes, gap).0.screen_cost(), packing));
        rated.min_by(|a, b| a.0.total_cmp(&b.0)).map_or_else(Self::one_row, |(_, packing)| packing)
    }

    /// The size of the whole, and a cell for each box. The cells are stretched to fill the whole.
    pub fn cells(&self, sizes: &[Size], gap: f64) -> (Size, Vec<Rect>) {
        match self {
            _ if sizes.is_empty() => Default::default(),
            Self::Table(columns) => table(sizes, gap, sizes.len().min(*columns)),
            Self::Rows(counts) => rows(sizes, gap, counts),
        }
    }
}

fn rows(mut sizes: &[Size], gap: f64, counts: &[usize]) -> (Size, Vec<Rect>) {
    let mut rows: Vec<(Size, &[Size])> = Vec::new();
    while !sizes.is_empty() {
        let count = counts.get(rows.len()).or(counts.last()).map_or(1, |count| sizes.len().min(*count));
        let beside = |row: Size, next: Size| Size::new(row.width + gap + next.width, row.height.max(next.height));
        rows.push((sizes[..count].iter().copied().reduce(beside).unwrap_or_default(), &sizes[..count]));
        sizes = &sizes[count..];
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

/// Widens and deepens the cells at the right and lower ends of `packed`, so that they fill `room`.
pub fn stretch(cell: Rect, packed: Size, room: Size) -> Rect {
    let extra = |end: f64, packed: f64, room: f64| if end > packed - 0.5 { room - packed } else { 0.0 };
    Rect {
        width: cell.width + extra(cell.right(), packed.width, room.width),
        height: cell.height + extra(cell.bottom(), packed.height, room.height),
        ..cell
    }
}
