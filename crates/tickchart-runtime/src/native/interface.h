/* What the library and a kernel share. It is private, and differs between versions. */

typedef struct {
    uint64_t *planes; /* 16 words each: a bit for each lane */
    uint32_t *narrow; /* columns of 32-bit cells, narrow_stride cells apart */
    uint64_t *wide;
    uint32_t *rows;
    size_t narrow_stride, wide_stride;
} BlockView;

typedef struct {
    const char *start;
    size_t bytes;
} ByteRange;

typedef struct {
    BlockView own, temporary;
    const uint64_t *lanes;  /* the plane of the instances to tick */
    const void *delta_time; /* a column, indexed by lane & delta_time_mask */
    size_t delta_time_mask;
    const uint8_t *wanted;  /* which optional code the host has subscribed to */
    ByteRange following[2]; /* the columns of the block that runs next */
    void *runtime;
    void (*delegate)(void *runtime, uint32_t statement, uint32_t lane);
    double (*math)(uint32_t function, double left, double right);
    size_t vector_bytes; /* of the widest instruction set to use */
} Frame;

typedef struct {
    uint64_t magic, library, chart;
    uint64_t plans[2]; /* without reports, and with all of them */
    void (*ticks[2])(const Frame *frame);
} Kernel;

#define KERNEL_MAGIC UINT64_C(0x4c4e524b4b434954)
