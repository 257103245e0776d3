//! Kernels for AVX2.

#![expect(unsafe_code, reason = "intrinsics; none of them takes a pointer")]

use std::arch::x86_64::*;

use bytemuck::cast;

use super::{Group, Plane, Relation, Vectors};
use crate::Kernels;

#[derive(Clone, Copy)]
pub(super) struct Avx2(());

impl Avx2 {
    pub fn detect() -> Option<Self> {
        Kernels::Avx2.is_supported().then_some(Self(()))
    }
}

/// Compares vector by vector, and joins the sign bits of the results.
macro_rules! signs {
    ($left:ident, $right:ident: [$vector:ty; $count:literal], $signs:ident($test:expr)) => {{
        let (lefts, rights): ([$vector; $count], [$vector; $count]) = (cast($left), cast($right));
        let mut lanes = 0;
        for part in 0..$count {
            let ($left, $right) = (lefts[part], rights[part]);
            // SAFETY: there is an `Avx2`, so the processor has these instructions.
            lanes |= unsafe { $signs($test) } << (part * 16 / $count);
        }
        lanes as u16
    }};
}

/// Hides where a vector came from. The compiler would otherwise turn load, blend and store into a masked store,
/// which is several times slower on AMD processors before Zen 4.
#[target_feature(enable = "avx2")]
#[inline]
fn opaque(mut vector: __m256i) -> __m256i {
    // SAFETY: the assembly is empty.
    unsafe { std::arch::asm!("/* {} */", inout(ymm_reg) vector, options(pure, nomem, nostack, preserves_flags)) };
    vector
}

impl Vectors for Avx2 {
    #[inline(always)]
    fn call(self, code: impl FnOnce()) {
        #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
        #[inline(never)]
        fn compiled(code: impl FnOnce()) {
            code();
        }
        // SAFETY: `detect` found these features.
        unsafe { compiled(code) }
    }

    #[inline(always)]
    fn is_empty(self, plane: &Plane) -> bool {
        let [a, b, c, d]: [__m256i; 4] = cast(plane.0);
        // SAFETY: there is an `Avx2`, so the processor has these instructions.
        unsafe {
            let any = _mm256_or_si256(_mm256_or_si256(a, b), _mm256_or_si256(c, d));
            _mm256_testz_si256(any, any) != 0
        }
    }

    #[inline(always)]
    fn occupied(self, plane: &Plane) -> u64 {
        (!self.equal_entities(plane.0, [0; 16])).into()
    }

    #[inline(always)]
    fn blend_narrow(self, old: Group<u32>, new: Group<u32>, lanes: u16) -> Group<u32> {
        let (mut old, new): ([__m256; 2], [__m256; 2]) = (cast(old), cast(new));
        let shifts: [__m256i; 2] = cast([31, 30, 29, 28, 27, 26, 25, 24, 23, 22, 21, 20, 19, 18, 17, 16]);
        for part in 0..2 {
            // SAFETY: there is an `Avx2`, so the processor has these instructions.
            old[part] = unsafe {
                let signs = _mm256_sllv_epi32(_mm256_set1_epi16(lanes as i16), shifts[part]);
                _mm256_blendv_ps(cast(opaque(cast(old[part]))), new[part], cast(signs))
            };
        }
        cast(old)
    }

    #[inline(always)]
    fn blend_wide(self, old: Group<u64>, new: Group<u64>, lanes: u16) -> Group<u64> {
        let (mut old, new): ([__m256d; 4], [__m256d; 4]) = (cast(old), cast(new));
        let shifts: [__m256i; 4] = cast([63u64, 62, 61, 60, 59, 58, 57, 56, 55, 54, 53, 52, 51, 50, 49, 48]);
        for part in 0..4 {
            // SAFETY: there is an `Avx2`, so the processor has these instructions.
            old[part] = unsafe {
                let signs = _mm256_sllv_epi64(_mm256_set1_epi16(lanes as i16), shifts[part]);
                _mm256_blendv_pd(cast(opaque(cast(old[part]))), new[part], cast(signs))
            };
        }
        cast(old)
    }

    #[inline(always)]
    fn compare_ints(self, relation: Relation, a: Group<u32>, b: Group<u32>) -> u16 {
        match relation {
            Relation::Equal => signs!(a, b: [__m256i; 2], _mm256_movemask_ps(cast(_mm256_cmpeq_epi32(a, b)))),
            Relation::Less => signs!(a, b: [__m256i; 2], _mm256_movemask_ps(cast(_mm256_cmpgt_epi32(b, a)))),
            Relation::LessOrEqual => !signs!(a, b: [__m256i; 2], _mm256_movemask_ps(cast(_mm256_cmpgt_epi32(a, b)))),
        }
    }

    #[inline(always)]
    fn compare_singles(self, relation: Relation, a: Group<u32>, b: Group<u32>) -> u16 {
        signs!(a, b: [__m256; 2], _mm256_movemask_ps(match relation {
            Relation::Equal => _mm256_cmp_ps::<_CMP_EQ_OQ>(a, b),
            Relation::Less => _mm256_cmp_ps::<_CMP_LT_OQ>(a, b),
            Relation::LessOrEqual => _mm256_cmp_ps::<_CMP_LE_OQ>(a, b),
        }))
    }

    #[inline(always)]
    fn compare_doubles(self, relation: Relation, a: Group<u64>, b: Group<u64>) -> u16 {
        signs!(a, b: [__m256d; 4], _mm256_movemask_pd(match relation {
            Relation::Equal => _mm256_cmp_pd::<_CMP_EQ_OQ>(a, b),
            Relation::Less => _mm256_cmp_pd::<_CMP_LT_OQ>(a, b),
            Relation::LessOrEqual => _mm256_cmp_pd::<_CMP_LE_OQ>(a, b),
        }))
    }

    #[inline(always)]
    fn equal_entities(self, a: Group<u64>, b: Group<u64>) -> u16 {
        signs!(a, b: [__m256i; 4], _mm256_movemask_pd(cast(_mm256_cmpeq_epi64(a, b))))
    }
}
