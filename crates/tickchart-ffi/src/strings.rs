//! C strings that the library owns.

use std::collections::HashSet;
use std::ffi::{CString, c_char};

/// C strings that stay where they are for as long as the set does.
#[derive(Default)]
pub(crate) struct Strings(HashSet<CString>);

impl Strings {
    pub fn intern(&mut self, text: &str) -> *const c_char {
        let text = CString::new(text.replace('\0', "\\0")).unwrap_or_default();
        if !self.0.contains(&text) {
            self.0.insert(text.clone());
        }
        self.0.get(&text).map_or(c"".as_ptr(), |kept| kept.as_ptr())
    }
}

/// Makes `storage` the C string for `text`, in the memory that it has.
pub(crate) fn refill(storage: &mut Vec<u8>, text: &str) -> *const c_char {
    storage.clear();
    storage.extend_from_slice(text.as_bytes());
    storage.push(0);
    storage.as_ptr().cast()
}
