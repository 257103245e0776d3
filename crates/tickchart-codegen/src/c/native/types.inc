typedef uint64_t Bits __attribute__((vector_size(VECTOR_BYTES), may_alias));
typedef int32_t Ints __attribute__((vector_size(VECTOR_BYTES), may_alias));
typedef uint32_t Uints __attribute__((vector_size(VECTOR_BYTES), may_alias));
typedef int32_t HalfInts __attribute__((vector_size(VECTOR_BYTES / 2), may_alias));
typedef int64_t Longs __attribute__((vector_size(VECTOR_BYTES), may_alias));
typedef Real Reals __attribute__((vector_size(VECTOR_BYTES), may_alias));

typedef union {
    Bits part[128 / VECTOR_BYTES];
    uint64_t word[16];
    uint32_t half[32];
    uint16_t group[64];
} Mask;
