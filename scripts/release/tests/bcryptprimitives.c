// Wine 8 lacks this DLL of Windows, from which Rust's standard library takes random bytes. It is never shipped.
#include <stddef.h>
#include <stdint.h>

unsigned char SystemFunction036(void *buffer, uint32_t size);

int ProcessPrng(void *buffer, size_t size) {
    return SystemFunction036(buffer, (uint32_t)size);
}
