#if !defined(__GNUC__) && !defined(__clang__)
#error "a native kernel needs the vector extensions of GCC or Clang"
#endif
#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "a native kernel needs a little-endian processor"
#endif

/* The compiler warns of masks that it cannot prove to be set, and of what only some charts use. */
#pragma GCC diagnostic ignored "-Wunused-const-variable"
#pragma GCC diagnostic ignored "-Wunused-function"
#pragma GCC diagnostic ignored "-Wunused-parameter"
#pragma GCC diagnostic ignored "-Wunused-variable"

/* Cells of a column or a row. A wide cell in a row is aligned as a narrow one. */
typedef int32_t IntCell __attribute__((may_alias));
typedef Real RealCell __attribute__((may_alias, aligned(4)));
typedef uint64_t LongCell __attribute__((may_alias, aligned(4)));

/* One call of the tick. */
typedef struct {
    Frame frame;
    Stretch ahead[2]; /* what is still to be fetched of the next block */
} Run;

/* The start of each routine. The copies stay in registers whatever is stored. */
#define LOCALS(rows_of_own, rows_of_temporary) \
    enum { own_row_words = rows_of_own, temporary_row_words = rows_of_temporary }; \
    const Area own = run->frame.own, temporary = run->frame.temporary; \
    const RealCell *const delta_time = (const RealCell *)run->frame.delta_time; \
    const size_t delta_time_mask = run->frame.delta_time_mask; \
    const uint8_t *const wanted = run->frame.wanted; \
    uint64_t sink

#define PLANE(area, index) (area.planes + 16 * (size_t)(index))
#define NARROW(Cell, area, index) ((Cell *)(area.narrow + (index) * area.narrow_stride))
#define WIDE(Cell, area, index) ((Cell *)(area.wide + (index) * area.wide_stride))
#define ROW(Cell, area, word) ((Cell *)(area.rows + lane * area##_row_words + (word)))

/* An index out of range reads `zero`, and writes to `sink`. */
static inline const uint64_t *zero(void) {
    static const uint64_t value = 0;
    return &value;
}
#define READ_AT(Cell, area, word, cells, index) \
    (*(const Cell *)element(ROW(Cell, area, word), sizeof(Cell), cells, index, zero()))
#define WRITE_AT(Cell, area, word, cells, index) \
    (*(Cell *)element(ROW(Cell, area, word), sizeof(Cell), cells, index, &sink))

static inline void *element(void *first, size_t size, uint32_t cells, int32_t index, const void *outside) {
    return (uint32_t)index < cells ? (char *)first + (size_t)index * size : (void *)(uintptr_t)outside;
}

static inline int32_t read_planes(const uint64_t *first, int bits, size_t lane) {
    uint32_t value = 0;
    _Pragma("GCC unroll 17") for (int bit = 0; bit < bits; bit++) {
        value |= (uint32_t)(first[16 * (size_t)bit + lane / 64] >> lane % 64 & 1) << bit;
    }
    return (int32_t)value;
}

static inline void write_planes(uint64_t *first, int bits, size_t lane, int32_t value) {
    _Pragma("GCC unroll 17") for (int bit = 0; bit < bits; bit++) {
        uint64_t *word = &first[16 * (size_t)bit + lane / 64];
        *word = (*word & ~(UINT64_C(1) << lane % 64)) | (uint64_t)(value >> bit & 1) << lane % 64;
    }
}

#define DELEGATE(statement) run->frame.delegate(run->frame.runtime, statement, (uint32_t)lane)
#define MATH(function, left, right) ((Real)run->frame.math(function, (double)(left), (double)(right)))

/* The next 4 KiB that a loop over the block should fetch as it goes. When none is left, something near. */
static inline const char *take_ahead(Run *run, const void *fallback) {
    Stretch *from = &run->ahead[run->ahead[0].bytes < 4096];
    if (from->bytes < 4096) return (const char *)fallback;
    from->bytes -= 4096;
    from->start += 4096;
    return from->start - 4096;
}

#define UNROLLED _Pragma("GCC unroll 16")
#define LOWEST(bits) ((size_t)__builtin_ctzll(bits))

/* Statements on whole planes. `p` counts the vectors of one. */
#define PLANES(...) UNROLLED for (size_t p = 0; p < 128 / VECTOR_BYTES; p++) { __VA_ARGS__; }
#define P(area, index) (((Bits *)PLANE(area, index))[p])
#define M(mask) (mask.part[p])
#define NONE ((Bits){0})

/* A loop over the lanes of a mask, one at a time. */
#define EACH_LANE(mask) \
    for (uint64_t words = words_of(&mask), bits = 0, lane = 0; next_lane(mask.word, &words, &bits, &lane);)

static inline bool next_lane(const uint64_t *mask, uint64_t *words, uint64_t *bits, uint64_t *lane) {
    if (!*bits) {
        if (!*words) return false;
        *lane = LOWEST(*words) * 64;
        *bits = mask[LOWEST(*words)];
        *words &= *words - 1;
    }
    *lane = (*lane & ~(uint64_t)63) | LOWEST(*bits);
    *bits &= *bits - 1;
    return true;
}

/* Statements on the groups of 16 lanes in which a mask has a lane. Few groups take a transition, so the same loop
   suits sparse and dense masks. `at` is the first lane of a vector. */
#define GROUPS(mask, ...) \
    for (uint64_t groups = groups_of(&mask); groups; groups &= groups - 1) { \
        const size_t first = LOWEST(groups) * 16; \
        const uint16_t group = mask.group[LOWEST(groups)]; \
        __VA_ARGS__ \
    }
#define SET(width, Vector, column, value) \
    UNROLLED for (size_t part = 0; part < 16; part += sizeof(Vector) / sizeof *column) { \
        const size_t at = first + part; \
        store_##width(column + at, group, part, (Vector)(value)); \
    }
#define V(Vector, column) (*(const Vector *)(column + at))
#define DELTA_TIME (*(const Reals *)(delta_time + (at & delta_time_mask)))
#define LANES_OF(width, words) spread_##width(((const GroupCell *)(words))[at / 16], at % 16)
typedef uint16_t GroupCell __attribute__((may_alias));

/* Puts a comparison of columns in `to`, for the words in which a mask has a lane. */
#define TEST(width, Vector, to, mask, condition) \
    for (uint64_t words = words_of(&mask), ahead = (uintptr_t)take_ahead(run, own.planes); words; words &= words - 1) { \
        enum { LANES = sizeof(Vector) / sizeof((Vector){0}[0]) }; \
        UNROLLED for (size_t line = 0; line < 4; line++) { \
            __builtin_prefetch((const void *)(uintptr_t)(ahead + LOWEST(words) * 256 + line * 64), 0, 2); \
        } \
        UNROLLED_IF_SHORT for (size_t half = 0; half < 2; half++) { \
            Vector results[32 / LANES]; \
            UNROLLED for (size_t part = 0; part < 32 / LANES; part++) { \
                const size_t at = LOWEST(words) * 64 + half * 32 + part * LANES; \
                results[part] = (Vector)(condition); \
            } \
            to.half[LOWEST(words) * 2 + half] = gather_##width(results); \
        } \
    }
