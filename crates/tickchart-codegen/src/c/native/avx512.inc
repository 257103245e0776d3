INLINE bool any(const Mask *mask) {
    const __m512i all = (__m512i)(mask->part[0] | mask->part[1]);
    return _mm512_test_epi64_mask(all, all) != 0;
}

INLINE uint64_t words_of(const Mask *mask) {
    const __m512i low = (__m512i)mask->part[0], high = (__m512i)mask->part[1];
    return _mm512_kunpackb(_mm512_test_epi64_mask(high, high), _mm512_test_epi64_mask(low, low));
}

INLINE uint64_t groups_of(const Mask *mask) {
    const __m512i low = (__m512i)mask->part[0], high = (__m512i)mask->part[1];
    return _mm512_kunpackd(_mm512_test_epi16_mask(high, high), _mm512_test_epi16_mask(low, low));
}

INLINE Ints spread_narrow(uint16_t group, size_t part) { return (Ints)_mm512_movm_epi32(group); }

INLINE Longs spread_wide(uint16_t group, size_t part) { return (Longs)_mm512_movm_epi64((__mmask8)(group >> part)); }

INLINE Ints pick_narrow(Ints condition, Ints then, Ints otherwise) {
    return (Ints)_mm512_ternarylogic_epi32((__m512i)condition, (__m512i)then, (__m512i)otherwise, 0xca);
}

INLINE Longs pick_wide(Longs condition, Longs then, Longs otherwise) {
    return (Longs)pick_narrow((Ints)condition, (Ints)then, (Ints)otherwise);
}

INLINE void store_narrow(void *to, uint16_t group, size_t part, Ints fresh) {
    _mm512_mask_store_epi32(to, group, (__m512i)fresh);
}

INLINE void store_wide(void *to, uint16_t group, size_t part, Longs fresh) {
    _mm512_mask_store_epi64(to, (__mmask8)(group >> part), (__m512i)fresh);
}

INLINE uint32_t gather_narrow(const Ints *results) {
    return _mm512_kunpackw(_mm512_movepi32_mask((__m512i)results[1]), _mm512_movepi32_mask((__m512i)results[0]));
}

INLINE uint32_t gather_wide(const Longs *results) {
    uint32_t bits = 0;
    UNROLLED for (int part = 0; part < 4; part++) bits |= (uint32_t)_mm512_movepi64_mask((__m512i)results[part]) << 8 * part;
    return bits;
}

INLINE Reals reals_sqrt(Reals a) {
    return sizeof(Real) == 4 ? (Reals)_mm512_sqrt_ps((__m512)a) : (Reals)_mm512_sqrt_pd((__m512d)a);
}
