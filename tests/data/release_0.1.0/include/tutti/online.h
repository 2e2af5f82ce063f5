/* Tunes a program while it runs. docs/online.md is the manual. */
#ifndef TUTTI_ONLINE_H
#define TUTTI_ONLINE_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(readability-identifier-naming): these are C's conventions. */

/* What a call returns. After any but TUTTI_OK its outputs are untouched, and tutti_online_error() has the cause. */
enum {
    TUTTI_OK = 0,
    TUTTI_OUT_OF_ORDER = 1,
    TUTTI_UNKNOWN_NAME = 2,
    TUTTI_BAD_COST = 3,
    TUTTI_BAD_INPUT = 4,
    TUTTI_FAILURE = 5
};

/* For one thread at a time. A program may have several. */
typedef struct tutti_online tutti_online;

/* Cast it to the function's own type before the call. */
typedef void (*tutti_function)(void); /* NOLINT(modernize-redundant-void-arg) */

/* The name is that of the tuned work, under which results are stored. Null only when memory has run out. */
tutti_online* tutti_online_create(const char* name);
/* Takes the last report, and waits for the results to be stored. It makes no call to the other ranks. */
void tutti_online_destroy(tutti_online* tuner);

/* Before tutti_online_start(): */

/* The integers from `first` to `last`, both included. */
int tutti_online_add_range(tutti_online* tuner, const char* name, int64_t first, int64_t last, int64_t step);
/* The values are a LANAI expression, such as "['rows', 'columns']" or "[2**i for i in range(8)]". */
int tutti_online_add_values(tutti_online* tuner, const char* name, const char* values);
/* Keeps only the configurations for which the LANAI expression is true. */
int tutti_online_require(tutti_online* tuner, const char* condition);
/* A LANAI file, in place of the three calls above. */
int tutti_online_load_space(tutti_online* tuner, const char* file);
/* A constant of the space, such as a problem size. Results under other constants are kept apart. */
int tutti_online_set(tutti_online* tuner, const char* name, const char* value);
int tutti_online_option(tutti_online* tuner, const char* name, const char* value);

/* A C, C++ or Fortran function, which is compiled in the background with the parameters as macros. `flags` may be
 * null. `fallback` serves until a variant is built; if it is null, tutti_online_start() waits for the first. */
int tutti_online_add_function(tutti_online* tuner, const char* file, const char* name, const char* flags,
                              tutti_function fallback);
/* Likewise a CUDA or HIP kernel, which has no fallback. */
int tutti_online_add_kernel(tutti_online* tuner, const char* file, const char* name, const char* flags);

/* Collective calls, with rank 0 as their root and `bytes` for each rank, that return 0 when they succeed. */
typedef int (*tutti_collective)(int64_t context, const void* sent, void* received, int bytes);
/* Makes this one of several ranks that search together. <tutti/online_mpi.h> does so for a communicator. */
int tutti_online_join(tutti_online* tuner, int rank, int ranks, tutti_collective gather, tutti_collective scatter,
                      int64_t context);

/* Every rank calls it. */
int tutti_online_start(tutti_online* tuner);

/* In the loop: */

/* Chooses the configuration of the next iteration. Every rank calls it, equally often. */
int tutti_online_fetch(tutti_online* tuner);

/* The current configuration. A boolean reads as 0 or 1, and any value as text, which lasts until the next fetch. */
int tutti_online_get_int(tutti_online* tuner, const char* name, int* value);
int tutti_online_get_int64(tutti_online* tuner, const char* name, int64_t* value);
int tutti_online_get_double(tutti_online* tuner, const char* name, double* value);
int tutti_online_get_text(tutti_online* tuner, const char* name, const char** value);
/* It stays loaded for the life of the program. */
int tutti_online_get_function(tutti_online* tuner, const char* name, tutti_function* function);
/* An image for cuModuleLoadData() or hipModuleLoadData(), and the kernel's name in it. Both last as long as the tuner,
 * and one variant's image is always at the same address. */
int tutti_online_get_kernel(tutti_online* tuner, const char* name, const void** image, const char** entry);

/* One of these ends the iteration. Lower costs are better. */
int tutti_online_report(tutti_online* tuner, double cost);
/* The cost is the time since the fetch. */
int tutti_online_report_time(tutti_online* tuner);
/* The configuration did not work. The reason, which may be null, is stored with it. */
int tutti_online_reject(tutti_online* tuner, const char* reason);

/* At any time: */

/* 1 once the search has ended, else 0. The configuration is then its winner, unless a warning says that it has none. */
int tutti_online_converged(const tutti_online* tuner);
/* "tile=32 order=rows", until the next fetch. */
const char* tutti_online_configuration(const tutti_online* tuner);
/* Of the last call that failed. */
const char* tutti_online_error(const tutti_online* tuner);
/* On rank 0, a line for each trouble that did not stop it, such as a database that cannot be written. */
const char* tutti_online_warnings(tutti_online* tuner);

/* NOLINTEND(readability-identifier-naming) */

#ifdef __cplusplus
}
#endif

#endif
