/* <tutti/workgroups.h>: a loop for C and C++ kernels, between whose steps a core can go to another kernel.

   Left alone, it is an OpenMP loop. Under a partition policy, each core calls the kernel and asks for its steps. */
#ifndef TUTTI_WORKGROUPS_H
#define TUTTI_WORKGROUPS_H

static __thread long (*tutti_dispatch)(void*, long);
static __thread void* tutti_dispatcher;

#ifdef __cplusplus
extern "C"
#endif
__attribute__((visibility("default"))) void tutti_set_dispatcher(long (*tutti_function)(void*, long), void* tutti_own) {
    tutti_dispatch = tutti_function;
    tutti_dispatcher = tutti_own;
}

static inline long tutti_next_workgroup(long* tutti_taken, long tutti_count) {
    if (tutti_dispatch) return tutti_dispatch(tutti_dispatcher, tutti_count);
    const long tutti_next = __atomic_fetch_add(tutti_taken, 1, __ATOMIC_RELAXED);
    return tutti_next < tutti_count ? tutti_next : -1;
}

#define for_each_workgroup(index, count)                                                                               \
    for (long tutti_taken = 0, tutti_once = 1; tutti_once; tutti_once = 0)                                             \
        _Pragma("omp parallel if(!tutti_dispatch)")                                                                    \
        for (long index; (index = tutti_next_workgroup(&tutti_taken, count)) >= 0;)

#endif
