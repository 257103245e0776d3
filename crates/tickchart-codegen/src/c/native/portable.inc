INLINE bool any(const Mask *mask) {
    Bits all = NONE;
    PLANES(all |= mask->part[p])
    return (all[0] | all[1]) != 0;
}

INLINE uint64_t words_of(const Mask *mask) {
    uint64_t words = 0;
    for (int word = 0; word < 16; word++) words |= (uint64_t)(mask->word[word] != 0) << word;
    return words;
}

/* The sum carries into the top bit of each group that has a lane, and the product brings those four together. */
INLINE uint64_t groups_of(const Mask *mask) {
    const uint64_t low = UINT64_C(0x7fff7fff7fff7fff);
    uint64_t groups = 0;
    for (int word = 0; word < 16; word++) {
        const uint64_t tops = (((mask->word[word] & low) + low) | mask->word[word]) & ~low;
        groups |= tops * UINT64_C(0x0000200040008001) >> 60 << 4 * word;
    }
    return groups;
}

INLINE Ints spread_narrow(uint16_t group, size_t part) {
    const Ints bits = (Ints){1, 2, 4, 8} << (int32_t)part;
    return (Ints)((bits & (int32_t)group) == bits);
}

INLINE Longs spread_wide(uint16_t group, size_t part) {
    const Ints bits = (Ints){1, 1, 2, 2} << (int32_t)part;
    return (Longs)((bits & (int32_t)group) == bits);
}

INLINE Ints pick_narrow(Ints condition, Ints then, Ints otherwise) {
    return (condition & then) | (~condition & otherwise);
}

INLINE Longs pick_wide(Longs condition, Longs then, Longs otherwise) {
    return (condition & then) | (~condition & otherwise);
}

INLINE void store_narrow(void *to, uint16_t group, size_t part, Ints fresh) {
    *(Ints *)to = pick_narrow(spread_narrow(group, part), fresh, *(Ints *)to);
}

INLINE void store_wide(void *to, uint16_t group, size_t part, Longs fresh) {
    *(Longs *)to = pick_wide(spread_wide(group, part), fresh, *(Longs *)to);
}

INLINE uint32_t gather_narrow(const Ints *results) {
    Uints bits = {0};
    UNROLLED for (int part = 0; part < 8; part++) bits |= (Uints)results[part] & (Uints){1, 2, 4, 8} << 4 * part;
    return bits[0] | bits[1] | bits[2] | bits[3];
}

INLINE uint32_t gather_wide(const Longs *results) {
    Bits bits = NONE;
    UNROLLED for (int part = 0; part < 16; part++) bits |= (Bits)results[part] & (Bits){1, 2} << 2 * part;
    return (uint32_t)(bits[0] | bits[1]);
}

INLINE Reals reals_sqrt(Reals a) {
#if defined(__SSE2__)
    return sizeof(Real) == 4 ? (Reals)_mm_sqrt_ps((__m128)a) : (Reals)_mm_sqrt_pd((__m128d)a);
#elif defined(__aarch64__)
    return sizeof(Real) == 4 ? (Reals)vsqrtq_f32((float32x4_t)a) : (Reals)vsqrtq_f64((float64x2_t)a);
#else
    for (size_t lane = 0; lane < sizeof a / sizeof(Real); lane++) a[lane] = (Real)__builtin_sqrt((double)a[lane]);
    return a;
#endif
}
