/* On x86-64 the routines are compiled twice, and the library says which the processor can run. GCC for Windows
   cannot align AVX vectors on the stack, and Clang there declares them only with /arch:AVX2. */
#if defined(__x86_64__) && !defined(TICKCHART_KERNEL_PORTABLE) && \
    (!defined(_WIN32) || (defined(__clang__) && (!defined(_MSC_VER) || defined(__AVX2__))))
#define HAS_AVX2_ROUTINES 1
#include <immintrin.h>
#elif defined(__SSE2__)
#include <emmintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

#ifdef HAS_AVX2_ROUTINES
#define NAME(name) avx2_##name
#define ROUTINE static __attribute__((target("avx2,bmi,bmi2")))
#define VECTOR_BYTES 32
#define UNROLLED_IF_SHORT UNROLLED
#include "@FILE@.inc"
#undef NAME
#undef ROUTINE
#undef VECTOR_BYTES
#undef UNROLLED_IF_SHORT
#endif

#define NAME(name) portable_##name
#define ROUTINE static
#define VECTOR_BYTES 16
#define UNROLLED_IF_SHORT
#include "@FILE@.inc"

#ifdef HAS_AVX2_ROUTINES
#define CHOOSE(name) (frame->has_avx2 ? avx2_##name : portable_##name)
#else
#define CHOOSE(name) portable_##name
#endif

#define TICK(name, routine) \
    static void name(const Frame *frame) { \
        Run run = {*frame, {frame->following[0], frame->following[1]}}; \
        CHOOSE(routine)(&run, frame->lanes); \
    }
