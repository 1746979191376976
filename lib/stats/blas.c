#include "stats/blas.h"

#include "base/limits.h"
#include "base/memory.h"

#include <dlfcn.h>
#include <string.h>

/* OpenBLAS maps 128 MiB for each thread that calls it, and has room for at least 50 such. */
enum { BUFFER_BYTES = 129 << 20, MOST_BUFFERS = 48 };

/* Looked up by name, since the BLAS is chosen when the program starts and may be another. */
static bool find_function(const char *name, void *pointer)
{
    void *address = dlsym(RTLD_DEFAULT, name);
    memcpy(pointer, (void *)&address, sizeof address);
    return address;
}

/* OpenBLAS retries for ever when it cannot map a buffer, as under `ulimit -v`, but keeps those
 * that it has. So it gets them all now, each just after we have seen that there is room. */
static void reserve_buffers(size_t count)
{
    static size_t reserved;
    void *(*take)(int) = nullptr, (*give_back)(void *) = nullptr, *buffers[MOST_BUFFERS];
    if (count <= reserved || !find_function("blas_memory_alloc", (void *)&take) ||
        !find_function("blas_memory_free", (void *)&give_back))
        return;
    for (size_t i = 0; i < count; i++) {
        if (i >= reserved)
            free(memory_resize(nullptr, BUFFER_BYTES, 1));
        buffers[i] = take(0);
    }
    for (size_t i = 0; i < count; i++)
        give_back(buffers[i]);
    reserved = count;
}

void blas_prepare(void)
{
    void (*set_threads)(int) = nullptr;
    /* OpenBLAS's OpenMP build would set our count along with its own. */
    size_t ours = threads_count();
    if (find_function("openblas_set_num_threads", (void *)&set_threads))
        set_threads(1);
    threads_use(ours);
    reserve_buffers(size_min(ours, MOST_BUFFERS));
}
