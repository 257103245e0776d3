INLINE Ints ints(int32_t value) { return (Ints){0} + value; }

INLINE Longs longs(uint64_t value) { return (Longs)(NONE + value); }

/* Subtracting zero keeps the sign of a zero, which adding it would not. */
INLINE Reals reals(Real value) { return value - (Reals){0}; }

INLINE Reals pick_reals(RealBits condition, Reals then, Reals otherwise) {
    if (sizeof(Real) == 4) return (Reals)pick_narrow((Ints)condition, (Ints)then, (Ints)otherwise);
    return (Reals)pick_wide((Longs)condition, (Longs)then, (Longs)otherwise);
}

INLINE Ints ints_add(Ints a, Ints b) { return (Ints)((Uints)a + (Uints)b); }

INLINE Ints ints_subtract(Ints a, Ints b) { return (Ints)((Uints)a - (Uints)b); }

INLINE Ints ints_multiply(Ints a, Ints b) { return (Ints)((Uints)a * (Uints)b); }

INLINE Ints ints_negate(Ints a) { return (Ints)(-(Uints)a); }

INLINE Ints ints_abs(Ints a) { return ints_subtract(a ^ (a >> 31), a >> 31); }

INLINE Ints ints_min(Ints a, Ints b) { return pick_narrow((Ints)(b < a), b, a); }

INLINE Ints ints_max(Ints a, Ints b) { return pick_narrow((Ints)(b > a), b, a); }

INLINE Ints ints_shift_left(Ints a, Ints b) { return (Ints)((Uints)a << (Uints)(b & 31)); }

INLINE Ints ints_shift_right(Ints a, Ints b) { return a >> (b & 31); }

INLINE Ints ints_shift_right_unsigned(Ints a, Ints b) { return (Ints)((Uints)a >> (Uints)(b & 31)); }

INLINE Longs longs_random_step(Longs state) { return (Longs)((Bits)state + UINT64_C(0x9e3779b97f4a7c15)); }

INLINE Reals reals_abs(Reals a) { return (Reals)((RealBits)a & ~(RealBits)reals((Real)-0.0)); }

INLINE Reals reals_min(Reals a, Reals b) { return pick_reals((RealBits)(b < a), b, a); }

INLINE Reals reals_max(Reals a, Reals b) { return pick_reals((RealBits)(b > a), b, a); }

INLINE Reals with_sign_of(Reals magnitude, Reals a) {
    return (Reals)((RealBits)magnitude | ((RealBits)a & (RealBits)reals((Real)-0.0)));
}

/* From `whole` on, floats have no fraction, so adding it rounds one away. */
INLINE Reals reals_truncate(Reals a) {
    const Reals whole = reals(sizeof(Real) == 4 ? (Real)0x1p23 : (Real)0x1p52), size = reals_abs(a);
    const Reals nearest = pick_reals((RealBits)(size < whole), size + whole - whole, size);
    return with_sign_of(pick_reals((RealBits)(nearest > size), nearest - reals(1), nearest), a);
}

INLINE Reals reals_floor(Reals a) {
    const Reals inner = reals_truncate(a);
    return pick_reals((RealBits)(inner > a), inner - reals(1), inner);
}

INLINE Reals reals_ceil(Reals a) { return -reals_floor(-a); }

INLINE Reals reals_round(Reals a) {
    const Reals size = reals_abs(a), inner = reals_truncate(size);
    return with_sign_of(pick_reals((RealBits)(size - inner >= reals((Real)0.5)), inner + reals(1), inner), a);
}

INLINE Ints reals_to_ints(Reals a) {
    const Reals limit = reals((Real)0x1p31);
    const Ints inside = __builtin_convertvector(pick_reals((RealBits)(reals_abs(a) < limit), a, reals(0)), Ints);
    return pick_narrow((Ints)(a >= limit), ints(INT32_MAX), pick_narrow((Ints)(a <= -limit), ints(INT32_MIN), inside));
}
