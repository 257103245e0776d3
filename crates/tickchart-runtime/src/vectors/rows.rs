//! Loads 16 bytes of a struct of the host at once.
//!
//! Beside the inputs, those may hold padding, an empty slot's garbage or a member that another thread is writing.
//! Rust may not read any of these, so assembly does: it stands for code that reads the inputs of live instances, and
//! makes up the other bytes.

#![cfg_attr(
    any(target_arch = "x86_64", target_arch = "aarch64"),
    expect(unsafe_code, reason = "only assembly may load bytes that have no value")
)]

use crate::storage::HostBytes;

/// Four words from each of 64 structs.
#[derive(Clone, Copy)]
pub(crate) struct Rows<'a> {
    bytes: HostBytes<'a>,
    stride: usize,
}

impl<'a> Rows<'a> {
    /// Whether there is such assembly for this processor. If not, inputs are taken one by one.
    pub const ARE_SUPPORTED: bool =
        cfg!(any(target_arch = "x86_64", all(target_arch = "aarch64", target_endian = "little")));

    #[inline(always)]
    pub fn new(bytes: HostBytes<'a>, stride: usize) -> Option<Self> {
        (Self::ARE_SUPPORTED && bytes.holds(64, stride, size_of::<[u32; 4]>())).then_some(Self { bytes, stride })
    }

    #[inline(always)]
    fn address(self, row: usize) -> *const u8 {
        self.bytes.start().wrapping_add(row % 64 * self.stride)
    }

    #[inline(always)]
    pub fn get(self, row: usize) -> [u32; 4] {
        let address = self.address(row);
        cfg_select! {
            target_arch = "x86_64" => {
                let words: std::arch::x86_64::__m128i;
                // SAFETY: `new` found the last row to lie within the bytes.
                unsafe {
                    std::arch::asm!(
                        "movups {}, [{}]", out(xmm_reg) words, in(reg) address,
                        options(pure, readonly, nostack, preserves_flags),
                    );
                }
                bytemuck::cast(words)
            }
            target_arch = "aarch64" => {
                let words: std::arch::aarch64::uint32x4_t;
                // SAFETY: `new` found the last row to lie within the bytes. The vector is four words.
                unsafe {
                    std::arch::asm!(
                        "ldr {:q}, [{}]", out(vreg) words, in(reg) address,
                        options(pure, readonly, nostack, preserves_flags),
                    );
                    std::mem::transmute::<std::arch::aarch64::uint32x4_t, [u32; 4]>(words)
                }
            }
            _ => unreachable!("`new` makes no rows for this processor, so none is at {address:?}"),
        }
    }

    /// One of the first four rows of eight, and the fourth after it.
    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2")]
    #[inline]
    pub fn pair(self, row: usize) -> std::arch::x86_64::__m256i {
        let words;
        // SAFETY: `new` found the last row to lie within the bytes, and the mask keeps the second at or below that.
        unsafe {
            std::arch::asm!(
                "vmovups {words:x}, [{address}]",
                "vinserti128 {words}, {words}, [{address} + 4 * {stride}], 1",
                words = out(ymm_reg) words, address = in(reg) self.address(row & !4), stride = in(reg) self.stride,
                options(pure, readonly, nostack, preserves_flags),
            );
        }
        words
    }
}
