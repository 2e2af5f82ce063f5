/* Tutti's profiling interface for C. <tutti/profiling.hpp> describes each part, and docs/profiling.md is the manual. */
#ifndef TUTTI_PROFILING_H
#define TUTTI_PROFILING_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(readability-identifier-naming): these are C's conventions. */

enum { TUTTI_TIMESTAMPS = 1, TUTTI_ACTIONS = 2, TUTTI_COPIES = 4, TUTTI_ALLOCATIONS = 8, TUTTI_EVERYTHING = 15 };

enum {
    TUTTI_STATE_ON_HOLD = 1,
    TUTTI_STATE_PENDING_INPUTS = 2,
    TUTTI_STATE_SCHEDULABLE = 4,
    TUTTI_STATE_EXECUTING = 8,
    TUTTI_STATE_COMPLETED = 16,
    TUTTI_STATE_FAILED = 32,
    TUTTI_STATE_KILLED = 64,
    TUTTI_STATE_SUSPENDED = 128,
    TUTTI_ALL_STATES = 255
};

enum { TUTTI_CALLBACKS = 1, TUTTI_COUNTERS = 2 };
enum {
    TUTTI_OP_KERNEL,
    TUTTI_OP_HOST_WORK,
    TUTTI_OP_COMPILE,
    TUTTI_OP_ANNOTATION,
    TUTTI_OP_COPY,
    TUTTI_OP_ALLOCATE,
    TUTTI_OP_FREE
};
enum { TUTTI_HOST_TO_DEVICE, TUTTI_DEVICE_TO_HOST, TUTTI_DEVICE_TO_DEVICE, TUTTI_HOST_TO_HOST };
enum { TUTTI_DEVICE_MEMORY = 1, TUTTI_HOST_MEMORY = 2, TUTTI_PINNED = 4, TUTTI_CLEARED = 8, TUTTI_READ_ONLY = 16 };
enum { TUTTI_HOST = 0 };

/* Start from all zeros. */
typedef struct tutti_event {
    uint32_t operation;
    uint32_t state;
    uint32_t device;
    uint32_t queue;
    uint64_t action;
    const char* name; /* A literal, or from tutti_profiler_intern(). */
    uint64_t user;
    int64_t time_ns;
    uint64_t bytes; /* Of a copy or an allocation. */
    uint32_t source;
    uint32_t destination;
    uint32_t copy_kind;
    uint32_t traits;
    const uint64_t* after;
    size_t after_count;
    const char* details; /* A JSON object, not terminated. */
    size_t details_length;
    uint64_t reserved[4];
} tutti_event;

typedef struct tutti_interest {
    uint32_t what;
    uint32_t states;
    uint32_t how;
    const uint32_t* devices; /* Null for all. */
    size_t device_count;
} tutti_interest;

typedef struct tutti_count {
    uint64_t events;
    uint64_t bytes;
} tutti_count;

typedef struct tutti_profiler tutti_profiler;
typedef struct tutti_subscription tutti_subscription;
typedef struct tutti_recorder tutti_recorder;
typedef void (*tutti_callback)(const tutti_event* event, void* context);

/* A function that fails returns null or -1. This then tells why, until the thread's next failure. */
const char* tutti_profiler_error(void);

tutti_profiler* tutti_profiler_create(void);
void tutti_profiler_destroy(tutti_profiler* profiler);
int64_t tutti_profiler_device(tutti_profiler* profiler, const char* name);
const char* tutti_profiler_device_name(tutti_profiler* profiler, uint32_t device);
int tutti_profiler_name_queue(tutti_profiler* profiler, uint32_t device, uint32_t queue, const char* name);
const char* tutti_profiler_intern(tutti_profiler* profiler, const char* text);
uint64_t tutti_profiler_new_action(tutti_profiler* profiler);
void tutti_profiler_emit(tutti_profiler* profiler, const tutti_event* event);
int64_t tutti_now(void);

/* A null interest is in everything, by callbacks. */
tutti_subscription* tutti_subscribe(tutti_profiler* profiler, const tutti_interest* interest, tutti_callback callback,
                                    void* context);
tutti_subscription* tutti_print_events(tutti_profiler* profiler, FILE* stream, const tutti_interest* interest);
tutti_count tutti_subscription_count(const tutti_subscription* subscription, uint32_t what, uint32_t states);
/* Leaves, and frees the subscription. */
void tutti_unsubscribe(tutti_subscription* subscription);

tutti_recorder* tutti_recorder_create(tutti_profiler* profiler);
int tutti_recorder_save(tutti_recorder* recorder, const char* file);
void tutti_recorder_destroy(tutti_recorder* recorder);

/* NOLINTEND(readability-identifier-naming) */

#ifdef __cplusplus
}
#endif

#endif
