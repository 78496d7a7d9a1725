/* bcryptprimitives.dll, which Wine 8 lacks and programs in Go and Rust import. */
#include <stddef.h>

__declspec(dllimport) unsigned char SystemFunction036(void *bytes, unsigned long count);

__declspec(dllexport) int ProcessPrng(void *bytes, size_t count) {
    return SystemFunction036(bytes, (unsigned long)count);
}

int start(void) {
    return 1;
}
