//! The host's memory, of which only the values that are moved may be touched.
//!
//! A slice would claim all of it. But between the values lie padding, which has no value, and other members, which
//! bound functions and other threads may write meanwhile.

#![expect(unsafe_code, reason = "this memory comes through the C boundary")]

use std::marker::PhantomData;

use bytemuck::Pod;

/// A stretch of the host's memory that values are read from.
#[derive(Clone, Copy, Debug)]
pub struct HostBytes<'a> {
    start: *const u8,
    length: usize,
    memory: PhantomData<&'a [u8]>,
}

/// A stretch of the host's memory that values are read from and written to.
#[derive(Clone, Copy, Debug)]
pub struct HostBytesMut<'a>(HostBytes<'a>);

impl<'a> From<&'a [u8]> for HostBytes<'a> {
    fn from(bytes: &'a [u8]) -> Self {
        Self { start: bytes.as_ptr(), length: bytes.len(), memory: PhantomData }
    }
}

impl<'a> From<&'a mut [u8]> for HostBytesMut<'a> {
    fn from(bytes: &'a mut [u8]) -> Self {
        Self(HostBytes { length: bytes.len(), start: bytes.as_mut_ptr(), memory: PhantomData })
    }
}

impl<'a> From<HostBytesMut<'a>> for HostBytes<'a> {
    #[inline]
    fn from(bytes: HostBytesMut<'a>) -> Self {
        bytes.0
    }
}

impl<'a> HostBytes<'a> {
    /// For memory that cannot be a slice of bytes, such as structs with padding.
    ///
    /// # Safety
    /// The `length` bytes from `start` are readable, and within one allocation, for `'a`. The values that a call takes
    /// from them, which are those of live instances, are initialised, and no other thread writes them during that call.
    /// Nothing is asked of the other bytes.
    pub unsafe fn from_raw_parts(start: *const u8, length: usize) -> Self {
        Self { start, length, memory: PhantomData }
    }

    /// How many bytes there are.
    #[inline]
    pub fn length(self) -> usize {
        self.length
    }

    #[inline]
    pub(crate) fn start(self) -> *const u8 {
        self.start
    }

    /// All but the first `count` bytes.
    #[inline]
    pub(crate) fn skip(self, count: usize) -> Self {
        assert!(count <= self.length);
        Self { start: self.start.wrapping_add(count), length: self.length - count, ..self }
    }

    /// The value at the start.
    #[inline(always)]
    pub(super) fn read<N: Pod>(self) -> N {
        self.series(1, 0).get(0)
    }

    /// `count` values from the start, `stride` bytes apart.
    #[inline(always)]
    pub(super) fn series<N: Pod>(self, count: usize, stride: usize) -> Series<'a, N> {
        assert!(self.holds(count, stride, size_of::<N>()));
        Series { start: self.start, count, stride, memory: PhantomData }
    }

    /// Whether `count` values of `size` bytes fit, `stride` bytes apart.
    #[inline(always)]
    pub(crate) fn holds(self, count: usize, stride: usize, size: usize) -> bool {
        let end = |last: usize| last.checked_mul(stride)?.checked_add(size);
        count.checked_sub(1).is_none_or(|last| end(last).is_some_and(|end| end <= self.length))
    }
}

impl<'a> HostBytesMut<'a> {
    /// For memory that cannot be a slice of bytes, such as structs with padding, or those that bound functions write.
    ///
    /// # Safety
    /// As for [`HostBytes::from_raw_parts`]. The bytes are also writable, and no other thread uses the values that a
    /// call writes during that call.
    pub unsafe fn from_raw_parts(start: *mut u8, length: usize) -> Self {
        Self(HostBytes { start, length, memory: PhantomData })
    }

    #[inline]
    pub(crate) fn skip(self, count: usize) -> Self {
        Self(self.0.skip(count))
    }

    /// Sets the value at the start.
    #[inline(always)]
    pub(super) fn write<N: Pod>(self, value: N) {
        self.series(1, 0).set(0, value);
    }

    /// Like [`HostBytes::series`].
    #[inline(always)]
    pub(super) fn series<N: Pod>(self, count: usize, stride: usize) -> SeriesMut<'a, N> {
        SeriesMut(self.0.series(count, stride))
    }
}

/// Values that were found to lie within a [`HostBytes`], so that a loop over them needs no further checks.
#[derive(Clone, Copy)]
pub(super) struct Series<'a, N> {
    start: *const u8,
    count: usize,
    stride: usize,
    memory: PhantomData<&'a N>,
}

#[derive(Clone, Copy)]
pub(super) struct SeriesMut<'a, N>(Series<'a, N>);

impl<N: Pod> Series<'_, N> {
    #[inline(always)]
    fn pointer(self, index: usize) -> *const N {
        assert!(index < self.count);
        // SAFETY: `series` found each of the values to lie within the bytes.
        unsafe { self.start.add(index * self.stride).cast() }
    }

    #[inline(always)]
    pub fn get(self, index: usize) -> N {
        // SAFETY: it is within the bytes, whose maker vouches for the values that are taken. Any bits are an `N`.
        unsafe { self.pointer(index).read_unaligned() }
    }
}

impl<N: Pod> SeriesMut<'_, N> {
    #[inline(always)]
    pub fn set(self, index: usize, value: N) {
        // SAFETY: it is within bytes that may be written. An `N` has no padding, so a slice's bytes stay initialised.
        unsafe { self.0.pointer(index).cast_mut().write_unaligned(value) }
    }
}
