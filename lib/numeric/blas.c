#include "numeric/blas.h"

#include <dlfcn.h>
#include <string.h>

void blas_prepare(void)
{
    /* Looked up by name, since the BLAS is chosen when the program starts and may be another. */
    void *set_address = dlsym(RTLD_DEFAULT, "openblas_set_num_threads");
    void *stop_address = dlsym(RTLD_DEFAULT, "blas_thread_shutdown_");
    void (*set_threads)(int) = NULL;
    int (*stop_threads)(void) = NULL;
    memcpy((void *)&set_threads, &set_address, sizeof set_threads);
    memcpy((void *)&stop_threads, &stop_address, sizeof stop_threads);
    if (set_threads)
        set_threads(1);
    /* OpenBLAS's idle threads would spin on our cores for their first tenth of a second. */
    if (stop_threads)
        stop_threads();
}
