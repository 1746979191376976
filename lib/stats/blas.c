#include "stats/blas.h"

#include "base/limits.h"

#include <dlfcn.h>
#include <string.h>

void blas_prepare(void)
{
    /* Looked up by name, since the BLAS is chosen when the program starts and may be another. */
    void *address = dlsym(RTLD_DEFAULT, "openblas_set_num_threads");
    void (*set_threads)(int) = NULL;
    memcpy((void *)&set_threads, &address, sizeof set_threads);
    /* OpenBLAS's OpenMP build would set our count along with its own. */
    size_t ours = threads_count();
    if (set_threads)
        set_threads(1);
    threads_use(ours);
}
