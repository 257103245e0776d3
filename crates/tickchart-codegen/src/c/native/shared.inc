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
    ByteRange ahead[2]; /* what is still to be fetched of the next block */
} Run;

/* The start of each routine. The copies stay in registers whatever is stored. */
#define LOCALS(rows_of_own, rows_of_temporary) \
    enum { own_row_words = rows_of_own, temporary_row_words = rows_of_temporary }; \
    const BlockView own = run->frame.own, temporary = run->frame.temporary; \
    const RealCell *const delta_time = (const RealCell *)run->frame.delta_time; \
    const size_t delta_time_mask = run->frame.delta_time_mask; \
    const uint8_t *const wanted = run->frame.wanted; \
    Reals first_times = {0}; \
    (void)first_times; \
    uint64_t sink

#define PLANE(block, index) (block.planes + 16 * (size_t)(index))
#define NARROW(Cell, block, index) ((Cell *)(block.narrow + (index) * block.narrow_stride))
#define WIDE(Cell, block, index) ((Cell *)(block.wide + (index) * block.wide_stride))
#define ROW(Cell, block, word) ((Cell *)(block.rows + lane * block##_row_words + (word)))

/* An index out of range reads `zero`, and writes to `sink`. */
static inline const uint64_t *zero(void) {
    static const uint64_t value = 0;
    return &value;
}
#define READ_AT(Cell, block, word, cells, index) \
    (*(const Cell *)element(ROW(Cell, block, word), sizeof(Cell), cells, index, zero()))
#define WRITE_AT(Cell, block, word, cells, index) \
    (*(Cell *)element(ROW(Cell, block, word), sizeof(Cell), cells, index, &sink))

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

/* The next bytes that a loop over the block should fetch as it goes. When none are left, something near. */
static inline uintptr_t take_ahead(Run *run, size_t bytes, const void *fallback) {
    ByteRange *from = &run->ahead[run->ahead[0].bytes < bytes];
    if (from->bytes < bytes) return (uintptr_t)fallback;
    from->bytes -= bytes;
    from->start += bytes;
    return (uintptr_t)(from->start - bytes);
}

/* Whether most of `all` bits are set. Then the block is a whole one, and a loop over all of it neither waits for the
   mask nor ends where nobody predicted. */
#ifdef __OPTIMIZE__
#define ARE_MOST(bits, all) __builtin_expect(__builtin_popcountll(bits) > all / 2, 1)
#else
#define ARE_MOST(bits, all) 0
#endif

/* A loop over all words, which fetches so many lines with each. */
#define ALL_WORDS(lines, ...) \
    for (uintptr_t word = 0, ahead = take_ahead(run, 1024 * (lines), own.planes); word < 16; word++) { \
        UNROLLED for (size_t line = 0; line < (lines); line++) { \
            __builtin_prefetch((const void *)(ahead + (word * (lines) + line) * 64), 0, 2); \
        } \
        __VA_ARGS__ \
    }

#define UNROLLED _Pragma("GCC unroll 16")
/* In a crowd most masks have a lane, so their code should lie in line. */
#define OCCUPIED(mask) __builtin_expect(any(&mask), 1)
#define LOWEST(bits) ((size_t)__builtin_ctzll(bits))

/* Statements on whole planes. `p` counts the vectors of one. */
#define PLANES(...) UNROLLED for (size_t p = 0; p < 128 / VECTOR_BYTES; p++) { __VA_ARGS__; }
#define P(block, index) (((Bits *)PLANE(block, index))[p])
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

/* Statements on the groups of 16 lanes in which a mask has a lane. `at` is the first lane of a vector. */
#define GROUPS(mask, ...) \
    for (uint64_t groups = groups_of(&mask); groups; groups &= groups - 1) \
        GROUP(mask, LOWEST(groups), false, __VA_ARGS__)
#define GROUP(mask, index, is_time_uniform, ...) \
    { \
        enum { IS_TIME_UNIFORM = is_time_uniform }; \
        const size_t first = (index) * 16; \
        const uint16_t group = mask.group[index]; \
        __VA_ARGS__ \
    }

/* The same for a statement that many lanes may reach, such as the advance of a clock. */
#define MANY_GROUPS(mask, ...) \
    if (ARE_MOST(groups_of(&mask), 64) && delta_time_mask != SIZE_MAX) { \
        first_times = *(const Reals *)delta_time; \
        ALL_WORDS(sizeof(Real) / 2, UNROLLED for (size_t of_word = 0; of_word < 4; of_word++) \
                                        GROUP(mask, word * 4 + of_word, true, __VA_ARGS__)) \
    } else GROUPS(mask, __VA_ARGS__)
#define SET(width, Vector, column, value) \
    UNROLLED for (size_t part = 0; part < 16; part += sizeof(Vector) / sizeof *column) { \
        const size_t at = first + part; \
        store_##width(column + at, group, part, (Vector)(value)); \
    }
/* All loads have one type, so that a compiler sees which are the same. */
#define V(Vector, column) ((Vector) * (const Ints *)(column + at))
#define HALF_INTS(column) (*(const HalfInts *)(column + at))
#define DELTA_TIME (IS_TIME_UNIFORM ? first_times : *(const Reals *)(delta_time + (at & delta_time_mask)))
#define LANES_OF(width, words) spread_##width(((const GroupCell *)(words))[at / 16], at % 16)
typedef uint16_t GroupCell __attribute__((may_alias));

/* Puts a comparison of columns in `to`, for the words in which a mask has a lane. */
#define TEST(width, Vector, to, mask, condition) \
    if (ARE_MOST(words_of(&mask), 16)) { \
        ALL_WORDS(sizeof((Vector){0}[0]) / 2, TEST_WORD(width, Vector, to, word, condition)) \
    } else for (uint64_t words = words_of(&mask); words; words &= words - 1) { \
        TEST_WORD(width, Vector, to, LOWEST(words), condition) \
    }
#define TEST_WORD(width, Vector, to, index, condition) \
    UNROLLED_IF_SHORT for (size_t half = 0; half < 2; half++) { \
        enum { LANES = sizeof(Vector) / sizeof((Vector){0}[0]), IS_TIME_UNIFORM = false }; \
        Vector results[32 / LANES]; \
        UNROLLED for (size_t part = 0; part < 32 / LANES; part++) { \
            const size_t at = (index) * 64 + half * 32 + part * LANES; \
            results[part] = (Vector)(condition); \
        } \
        to.half[(index) * 2 + half] = gather_##width(results); \
    }
