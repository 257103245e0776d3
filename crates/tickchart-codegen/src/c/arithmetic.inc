/* C leaves the overflow of a signed int undefined, and this conversion to the compiler. */
static inline int32_t wrap(uint32_t bits) { return bits <= INT32_MAX ? (int32_t)bits : -(int32_t)~bits - 1; }

static inline int32_t int_add(int32_t a, int32_t b) { return wrap((uint32_t)a + (uint32_t)b); }

static inline int32_t int_subtract(int32_t a, int32_t b) { return wrap((uint32_t)a - (uint32_t)b); }

static inline int32_t int_multiply(int32_t a, int32_t b) { return wrap((uint32_t)a * (uint32_t)b); }

static inline int32_t int_negate(int32_t a) { return wrap(0u - (uint32_t)a); }

static inline int32_t int_abs(int32_t a) { return a < 0 ? int_negate(a) : a; }

static inline int32_t int_divide(int32_t a, int32_t b) { return b == 0 ? 0 : b == -1 ? int_negate(a) : a / b; }

static inline int32_t int_remainder(int32_t a, int32_t b) { return b == 0 || b == -1 ? 0 : a % b; }

static inline int32_t int_min(int32_t a, int32_t b) { return b < a ? b : a; }

static inline int32_t int_max(int32_t a, int32_t b) { return b > a ? b : a; }

static inline int32_t int_shift_left(int32_t a, int32_t b) { return wrap((uint32_t)a << (b & 31)); }

static inline int32_t int_shift_right(int32_t a, int32_t b) { return a < 0 ? ~(~a >> (b & 31)) : a >> (b & 31); }

static inline int32_t int_shift_right_unsigned(int32_t a, int32_t b) { return wrap((uint32_t)a >> (b & 31)); }

static inline Real real_abs(Real a) { return a == 0 ? 0 : a < 0 ? -a : a; }

/* The left operand wins between zeros, and whenever either is NaN. */
static inline Real real_min(Real a, Real b) { return b < a ? b : a; }

static inline Real real_max(Real a, Real b) { return b > a ? b : a; }

/* Truncates and saturates. NaN gives 0. */
static inline int32_t real_to_int(Real a) {
    if (a >= (Real)2147483648.0) return INT32_MAX;
    if (a <= (Real)-2147483648.0) return INT32_MIN;
    return a < (Real)2147483648.0 ? (int32_t)a : 0;
}

static inline Real infinity(void) {
    const union { uint32_t bits; float value; } number = {0x7f800000u};
    return (Real)number.value;
}

static inline Real not_a_number(void) {
    const union { uint32_t bits; float value; } number = {0x7fc00000u};
    return (Real)number.value;
}

/* The generator is SplitMix64. */
static inline uint64_t random_step(uint64_t state) { return state + UINT64_C(0x9e3779b97f4a7c15); }

static inline uint64_t random_bits(uint64_t state) {
    state = (state ^ (state >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    state = (state ^ (state >> 27)) * UINT64_C(0x94d049bb133111eb);
    return state ^ (state >> 31);
}

static inline Real random_real(uint64_t state) {
    const int digits = sizeof(Real) == 4 ? 24 : 53;
    return (Real)(random_bits(state) >> (64 - digits)) / (Real)(UINT64_C(1) << digits);
}
