//! The frames of the timeline. The oldest make room for new ones.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::frame::Frame;

const MOST_FRAMES: usize = 20_000;
const MOST_BYTES: usize = 256 << 20;

/// Never empty. A frame keeps its number when earlier ones go.
pub struct History {
    earlier: VecDeque<Frame>,
    latest: Frame,
    first: u64,
    bytes: usize,
    /// Changes whenever a frame's number comes to mean something else.
    epoch: u64,
}

fn new_epoch() -> u64 {
    static EPOCHS: AtomicU64 = AtomicU64::new(1);
    EPOCHS.fetch_add(1, Ordering::Relaxed)
}

impl History {
    pub fn new(frame: Frame) -> Self {
        Self { earlier: VecDeque::new(), bytes: frame.bytes(), latest: frame, first: 0, epoch: new_epoch() }
    }

    pub fn epoch(&self) -> u64 {
        self.epoch
    }

    pub fn renew_epoch(&mut self) {
        self.epoch = new_epoch();
    }

    pub fn first(&self) -> u64 {
        self.first
    }

    pub fn last(&self) -> u64 {
        self.first + self.earlier.len() as u64
    }

    pub fn latest(&self) -> &Frame {
        &self.latest
    }

    pub fn latest_mut(&mut self) -> &mut Frame {
        &mut self.latest
    }

    /// The frame with this number, or the nearest that there is.
    pub fn get(&self, number: u64) -> &Frame {
        self.earlier.get(number.saturating_sub(self.first) as usize).unwrap_or(&self.latest)
    }

    pub fn push(&mut self, frame: Frame) {
        self.bytes += frame.bytes();
        self.earlier.push_back(std::mem::replace(&mut self.latest, frame));
        while (self.earlier.len() >= MOST_FRAMES || self.bytes > MOST_BYTES)
            && let Some(oldest) = self.earlier.pop_front()
        {
            self.bytes -= oldest.bytes();
            self.first += 1;
        }
    }

    /// Drops the frames after `number`.
    pub fn truncate(&mut self, number: u64) {
        while self.last() > number
            && let Some(frame) = self.earlier.pop_back()
        {
            self.bytes -= std::mem::replace(&mut self.latest, frame).bytes();
            self.renew_epoch();
        }
    }
}
