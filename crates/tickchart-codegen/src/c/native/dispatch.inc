/* On x86-64 the routines are compiled for three instruction sets, and the library says which the processor can run.
   TICKCHART_KERNEL_ONLY, the bytes of a vector, builds faster: it takes the one set that is known to be there.
   GCC for Windows cannot align AVX vectors on the stack, and Clang there declares them only with /arch:AVX2. */
#if !defined(__x86_64__) || (defined(_WIN32) && (!defined(__clang__) || (defined(_MSC_VER) && !defined(__AVX2__))))
#define SETS 16
#elif defined(TICKCHART_KERNEL_ONLY) && !defined(_MSC_VER)
#define SETS TICKCHART_KERNEL_ONLY
#elif defined(_MSC_VER)
#define SETS (16 | 32)
#else
#define SETS (16 | 32 | 64)
#endif

#if SETS > 16
#include <immintrin.h>
#elif defined(__SSE2__)
#include <emmintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

#define UNROLLED_IF_SHORT UNROLLED
#if SETS & 64
#define NAME(name) avx512_##name
#define ROUTINE static __attribute__((target("avx512f,avx512bw,avx512dq,avx512vl,bmi,bmi2,popcnt")))
#define VECTOR_BYTES 64
#include "@FILE@.inc"
#undef NAME
#undef ROUTINE
#undef VECTOR_BYTES
#endif

#if SETS & 32
#define NAME(name) avx2_##name
#define ROUTINE static __attribute__((target("avx2,bmi,bmi2,popcnt")))
#define VECTOR_BYTES 32
#include "@FILE@.inc"
#undef NAME
#undef ROUTINE
#undef VECTOR_BYTES
#endif

#undef UNROLLED_IF_SHORT
#define UNROLLED_IF_SHORT
#if SETS & 16
#define NAME(name) portable_##name
#define ROUTINE static
#define VECTOR_BYTES 16
#include "@FILE@.inc"
#endif

#if SETS == 16
#define CHOOSE(name) portable_##name
#elif SETS == 32
#define CHOOSE(name) avx2_##name
#elif SETS == 64
#define CHOOSE(name) avx512_##name
#elif SETS == (16 | 32)
#define CHOOSE(name) (frame->vector_bytes >= 32 ? avx2_##name : portable_##name)
#else
#define CHOOSE(name) (frame->vector_bytes == 64 ? avx512_##name : frame->vector_bytes == 32 ? avx2_##name : portable_##name)
#endif

#define TICK(name, routine) \
    static void name(const Frame *frame) { \
        Run run = {*frame, {frame->following[0], frame->following[1]}}; \
        CHOOSE(routine)(&run, frame->lanes); \
    }
