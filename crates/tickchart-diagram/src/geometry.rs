//! Points and rectangles, in SVG pixels with y downwards.

use std::ops::{Add, Sub};

/// A position.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[expect(missing_docs, reason = "coordinates")]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

/// A rectangle, by its top left corner.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[expect(missing_docs, reason = "coordinates")]
pub struct Rect {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Size {
    pub width: f64,
    pub height: f64,
}

impl Point {
    pub(crate) const fn new(x: f64, y: f64) -> Self {
        Self { x, y }
    }

    pub(crate) fn distance(self, other: Self) -> f64 {
        let step = other - self;
        (step.x * step.x + step.y * step.y).sqrt()
    }

    /// The point that lies `length` from here on the way to `goal`.
    pub(crate) fn towards(self, goal: Self, length: f64) -> Self {
        let share = length / self.distance(goal).max(f64::EPSILON);
        Self::new(self.x + (goal.x - self.x) * share, self.y + (goal.y - self.y) * share)
    }
}

impl Add for Point {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Point {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y)
    }
}

impl Size {
    pub const fn new(width: f64, height: f64) -> Self {
        Self { width, height }
    }

    pub const fn at(self, corner: Point) -> Rect {
        Rect { x: corner.x, y: corner.y, width: self.width, height: self.height }
    }

    /// How badly it suits a screen: mostly how far one has to zoom out to see it whole, and partly its area.
    pub fn screen_cost(self) -> f64 {
        const SCREEN_RATIO: f64 = 1.8;
        self.width.max(self.height * SCREEN_RATIO) + (self.width * self.height).sqrt()
    }
}

impl Rect {
    /// The x of its right side.
    pub fn right(self) -> f64 {
        self.x + self.width
    }

    /// The y of its lower side.
    pub fn bottom(self) -> f64 {
        self.y + self.height
    }

    /// Its middle.
    pub fn centre(self) -> Point {
        Point::new(self.x + self.width / 2.0, self.y + self.height / 2.0)
    }

    /// Whether `other` lies wholly within it.
    pub fn contains(self, other: Self) -> bool {
        self.x <= other.x && self.y <= other.y && other.right() <= self.right() && other.bottom() <= self.bottom()
    }

    /// Whether the two share more than a border.
    pub fn overlaps(self, other: Self) -> bool {
        self.x < other.right() && other.x < self.right() && self.y < other.bottom() && other.y < self.bottom()
    }

    pub(crate) fn spanning(a: Point, b: Point) -> Self {
        Self { x: a.x.min(b.x), y: a.y.min(b.y), width: (a.x - b.x).abs(), height: (a.y - b.y).abs() }
    }

    pub(crate) fn union(self, other: Self) -> Self {
        let far = Point::new(self.right().max(other.right()), self.bottom().max(other.bottom()));
        Self::spanning(Point::new(self.x.min(other.x), self.y.min(other.y)), far)
    }

    pub(crate) const fn corner(self) -> Point {
        Point::new(self.x, self.y)
    }

    pub(crate) const fn size(self) -> Size {
        Size::new(self.width, self.height)
    }

    pub(crate) fn moved(self, by: Point) -> Self {
        self.size().at(self.corner() + by)
    }

    pub(crate) fn grown(self, by: f64) -> Self {
        Self { x: self.x - by, y: self.y - by, width: self.width + 2.0 * by, height: self.height + 2.0 * by }
    }
}

/// The pieces of a line that runs only across and down.
pub(crate) fn segments(line: &[Point]) -> impl Iterator<Item = Rect> {
    line.windows(2).map(|ends| Rect::spanning(ends[0], ends[1]))
}

/// Drops the points of a line that make no corner.
pub(crate) fn corners(points: impl IntoIterator<Item = Point>) -> Vec<Point> {
    const SLACK: f64 = 0.001;
    let mut kept: Vec<Point> = Vec::new();
    for point in points {
        match kept[..] {
            [.., last] if last.distance(point) < SLACK => continue,
            [.., a, b] if a.distance(b) + b.distance(point) - a.distance(point) < SLACK => drop(kept.pop()),
            _ => {}
        }
        kept.push(point);
    }
    kept
}
