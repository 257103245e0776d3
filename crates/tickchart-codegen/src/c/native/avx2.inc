INLINE bool any(const Mask *mask) {
    const __m256i all = (__m256i)(mask->part[0] | mask->part[1] | mask->part[2] | mask->part[3]);
    return !_mm256_testz_si256(all, all);
}

INLINE uint64_t words_of(const Mask *mask) {
    uint32_t empty = 0;
    UNROLLED for (int p = 0; p < 4; p++) empty |= (uint32_t)_mm256_movemask_pd((__m256d)(mask->part[p] == NONE)) << 4 * p;
    return empty ^ 0xffff;
}

INLINE uint64_t groups_of(const Mask *mask) {
    uint64_t empty = 0;
    UNROLLED for (int p = 0; p < 4; p += 2) {
        const __m256i low = _mm256_cmpeq_epi16((__m256i)mask->part[p], _mm256_setzero_si256());
        const __m256i high = _mm256_cmpeq_epi16((__m256i)mask->part[p + 1], _mm256_setzero_si256());
        const __m256i bytes = _mm256_permute4x64_epi64(_mm256_packs_epi16(low, high), 0xd8);
        empty |= (uint64_t)(uint32_t)_mm256_movemask_epi8(bytes) << 16 * p;
    }
    return ~empty;
}

/* With AVX2 only the sign of a lane's condition counts. */
INLINE Ints spread_narrow(uint16_t group, size_t part) {
    const Uints shifts = (Uints){15, 14, 13, 12, 11, 10, 9, 8} - (uint32_t)part;
    return (Ints)((Uints)_mm256_set1_epi16((short)group) << shifts);
}

INLINE Longs spread_wide(uint16_t group, size_t part) {
    const Bits shifts = (Bits){15, 14, 13, 12} - (uint64_t)part;
    return (Longs)((Bits)_mm256_set1_epi16((short)group) << shifts);
}

/* In assembly, or a compiler may first compare the signs, or make a masked store, which some processors do slowly. */
INLINE Ints pick_narrow(Ints condition, Ints then, Ints otherwise) {
    Ints picked;
    __asm__("vblendvps {%3, %2, %1, %0|%0, %1, %2, %3}" : "=x"(picked) : "x"(otherwise), "x"(then), "x"(condition));
    return picked;
}

INLINE Longs pick_wide(Longs condition, Longs then, Longs otherwise) {
    Longs picked;
    __asm__("vblendvpd {%3, %2, %1, %0|%0, %1, %2, %3}" : "=x"(picked) : "x"(otherwise), "x"(then), "x"(condition));
    return picked;
}

INLINE void store_narrow(void *to, uint16_t group, size_t part, Ints fresh) {
    *(Ints *)to = pick_narrow(spread_narrow(group, part), fresh, *(Ints *)to);
}

INLINE void store_wide(void *to, uint16_t group, size_t part, Longs fresh) {
    *(Longs *)to = pick_wide(spread_wide(group, part), fresh, (Longs) * (Ints *)to);
}

INLINE uint32_t gather_narrow(const Ints *results) {
    const __m256i low = _mm256_packs_epi32((__m256i)results[0], (__m256i)results[1]);
    const __m256i high = _mm256_packs_epi32((__m256i)results[2], (__m256i)results[3]);
    const __m256i order = _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7);
    return (uint32_t)_mm256_movemask_epi8(_mm256_permutevar8x32_epi32(_mm256_packs_epi16(low, high), order));
}

INLINE uint32_t gather_wide(const Longs *results) {
    __m256i words[2];
    UNROLLED for (int half = 0; half < 2; half++) {
        const Longs *four = results + 4 * half;
        words[half] = _mm256_packs_epi32(_mm256_packs_epi32((__m256i)four[0], (__m256i)four[1]),
                                         _mm256_packs_epi32((__m256i)four[2], (__m256i)four[3]));
    }
    const __m256i bytes = _mm256_permute4x64_epi64(_mm256_packs_epi16(words[0], words[1]), 0xd8);
    const __m256i order = _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 8, 9, 2, 3, 10, 11, 4, 5, 12, 13, 6, 7, 14, 15));
    return (uint32_t)_mm256_movemask_epi8(_mm256_shuffle_epi8(bytes, order));
}

INLINE Reals reals_sqrt(Reals a) {
    return sizeof(Real) == 4 ? (Reals)_mm256_sqrt_ps((__m256)a) : (Reals)_mm256_sqrt_pd((__m256d)a);
}
