/* Ending, memory, the clock and functions that are looked up at run time. */
#include "platform/windows/windows_layer.h"

#define ALIGNMENT 64

_Noreturn void platform_exit(int status) {
    ExitProcess((uint32_t)status);
}

/* The heap aligns to 16 bytes, so there is always room for its own pointer below ours. */
void *platform_allocate(size_t bytes) {
    char *block =
        bytes > SIZE_MAX - ALIGNMENT ? NULL : HeapAlloc(GetProcessHeap(), 0, bytes + ALIGNMENT);
    if (!block)
        system_fail("out of memory");
    void **memory = (void **)(block + ALIGNMENT - (uintptr_t)block % ALIGNMENT);
    memory[-1] = block;
    /* Writing every page now keeps page faults out of timed loops. */
    return memset(memory, 0, bytes);
}

void platform_free(void *memory) {
    if (memory)
        HeapFree(GetProcessHeap(), 0, ((void **)memory)[-1]);
}

uint64_t platform_nanoseconds(void) {
    uint64_t ticks, rate;
    QueryPerformanceFrequency(&rate);
    QueryPerformanceCounter(&ticks);
    return ticks / rate * 1000000000 + ticks % rate * 1000000000 / rate;
}

void platform_sleep(uint32_t milliseconds) {
    Sleep(milliseconds);
}

win_function optional_function(const char *library, const char *name) {
    win_handle module = GetModuleHandleA(library);
    if (!module)
        module = LoadLibraryExA(library, NULL, WIN_LOAD_LIBRARY_SEARCH_SYSTEM32);
    return module ? GetProcAddress(module, name) : NULL;
}

const char *wine_version(void) {
    const char *(*version)(void) =
        (const char *(*)(void))optional_function("ntdll.dll", "wine_get_version");
    return version ? version() : NULL;
}
