//! Lists whose memory lasts from frame to frame.

use std::cell::Cell;
use std::thread::LocalKey;

/// `work` gets an empty list. A script that it runs may come here again, and then gets a new one.
pub fn with<T, R>(spare: &'static LocalKey<Cell<Vec<T>>>, work: impl FnOnce(&mut Vec<T>) -> R) -> R {
    let mut list = spare.take();
    let result = work(&mut list);
    list.clear();
    spare.set(list);
    result
}
