/* <tutti/pipe.h>: read_pipe and write_pipe for C, C++, OpenCL C, CUDA and HIP.

   A pipe is 32-bit words: its capacity, packet size, patience and trouble flags; the writers' and the readers' ticket
   counters, each on a cache line of its own; and the slots. A slot's first word is twice its lap while it is free, and
   one more while it is full. So any number of work-items can be at either end, and none holds a lock. */
#ifndef TUTTI_PIPE_H
#define TUTTI_PIPE_H

#if defined(__OPENCL_VERSION__)
#define TUTTI_FUNCTION static inline __attribute__((overloadable, unused))
#define TUTTI_GLOBAL __global
#define TUTTI_PRIVATE __private
#define TUTTI_TICKET(word) atomic_inc(word)
#define TUTTI_RAISE(word, flags) atomic_or(word, flags)
#define TUTTI_PUBLISH(word, value) (mem_fence(CLK_GLOBAL_MEM_FENCE), atomic_xchg(word, value))
#define TUTTI_ACQUIRE() mem_fence(CLK_GLOBAL_MEM_FENCE)
#define TUTTI_TICKS(spins) ((unsigned)((spins) >> 10))
#elif defined(__CUDACC__) || defined(__HIP__)
#define TUTTI_FUNCTION static __device__ inline
#define TUTTI_GLOBAL
#define TUTTI_PRIVATE
#define TUTTI_TICKET(word) atomicAdd((unsigned*)(word), 1u)
#define TUTTI_RAISE(word, flags) atomicOr((unsigned*)(word), flags)
#define TUTTI_PUBLISH(word, value) (__threadfence(), *(word) = (value))
#define TUTTI_ACQUIRE() __threadfence()
#define TUTTI_TICKS(spins) ((unsigned)(clock64() >> 20))
#else
#include <sched.h>
#include <time.h>
#define TUTTI_FUNCTION static inline
#define TUTTI_GLOBAL
#define TUTTI_PRIVATE
#define TUTTI_TICKET(word) __atomic_fetch_add(word, 1u, __ATOMIC_RELAXED)
#define TUTTI_RAISE(word, flags) __atomic_fetch_or(word, flags, __ATOMIC_RELAXED)
#define TUTTI_PUBLISH(word, value) __atomic_store_n(word, value, __ATOMIC_RELEASE)
#define TUTTI_ACQUIRE() __atomic_thread_fence(__ATOMIC_ACQUIRE)
#define TUTTI_TICKS(spins) tutti_yield()
static inline unsigned tutti_yield(void) {
    struct timespec tutti_now;
    sched_yield(); /* The other end may be waiting for this very core. */
    timespec_get(&tutti_now, TIME_UTC);
    return (unsigned)(tutti_now.tv_sec * 1000 + tutti_now.tv_nsec / 1000000);
}
#endif

typedef TUTTI_GLOBAL volatile unsigned* tutti_words;

/* Takes a ticket and waits for its slot. Returns null if the pipe is broken, or nothing moves in it for too long. */
TUTTI_FUNCTION tutti_words tutti_await(tutti_words tutti_pipe, unsigned tutti_writes, unsigned tutti_size) {
    if (tutti_pipe[3] & 4u) return 0;
    if (tutti_pipe[1] != tutti_size) {
        TUTTI_RAISE(tutti_pipe + 3, 12u);
        return 0;
    }
    const unsigned tutti_capacity = tutti_pipe[0];
    const unsigned tutti_ticket = TUTTI_TICKET(tutti_pipe + (tutti_writes ? 32 : 64));
    const unsigned tutti_turn = tutti_ticket / tutti_capacity * 2 + !tutti_writes;
    tutti_words tutti_slot = tutti_pipe + 96 + (unsigned long)(tutti_ticket % tutti_capacity) * (1 + (tutti_size + 3) / 4);
    unsigned tutti_seen = 0, tutti_since = 0;
    for (unsigned long tutti_spins = 1; *tutti_slot != tutti_turn; tutti_spins++) {
        if (tutti_spins % 128 != 0) continue;
        const unsigned tutti_theirs = tutti_pipe[tutti_writes ? 64 : 32], tutti_now = TUTTI_TICKS(tutti_spins);
        if (tutti_spins == 128 || tutti_theirs != tutti_seen) tutti_seen = tutti_theirs, tutti_since = tutti_now;
        /* A long wait is noted early, so that it is known even if another pipe of the deadlock breaks first. */
        const unsigned tutti_waited = tutti_now - tutti_since, tutti_flags = tutti_pipe[3];
        const unsigned tutti_due = (tutti_waited > tutti_pipe[2] / 4 ? 1u << tutti_writes : 0) | (tutti_waited > tutti_pipe[2] ? 4u : 0);
        if (tutti_due & ~tutti_flags) TUTTI_RAISE(tutti_pipe + 3, tutti_due);
        if ((tutti_due | tutti_flags) & 4u) return 0;
    }
    TUTTI_ACQUIRE();
    return tutti_slot;
}

#define TUTTI_PIPE_FUNCTIONS(space)                                                                                    \
    TUTTI_FUNCTION int tutti_read(tutti_words tutti_pipe, space void* tutti_packet, unsigned tutti_size) {             \
        tutti_words tutti_slot = tutti_await(tutti_pipe, 0u, tutti_size);                                              \
        for (unsigned tutti_at = 0, tutti_word = 0; tutti_at < tutti_size; tutti_at++, tutti_word >>= 8) {             \
            if (tutti_at % 4 == 0) tutti_word = tutti_slot ? tutti_slot[1 + tutti_at / 4] : 0;                         \
            ((space unsigned char*)tutti_packet)[tutti_at] = (unsigned char)tutti_word;                                \
        }                                                                                                              \
        if (tutti_slot) TUTTI_PUBLISH(tutti_slot, *tutti_slot + 1);                                                    \
        return tutti_slot ? 0 : -1;                                                                                    \
    }                                                                                                                  \
    TUTTI_FUNCTION int tutti_write(tutti_words tutti_pipe, const space void* tutti_packet, unsigned tutti_size) {      \
        tutti_words tutti_slot = tutti_await(tutti_pipe, 1u, tutti_size);                                              \
        if (!tutti_slot) return -1;                                                                                    \
        for (unsigned tutti_at = 0, tutti_word = 0; tutti_at < tutti_size; tutti_at++) {                               \
            tutti_word |= (unsigned)((const space unsigned char*)tutti_packet)[tutti_at] << tutti_at % 4 * 8;          \
            if (tutti_at % 4 == 3 || tutti_at + 1 == tutti_size) tutti_slot[1 + tutti_at / 4] = tutti_word, tutti_word = 0; \
        }                                                                                                              \
        TUTTI_PUBLISH(tutti_slot, *tutti_slot + 1);                                                                    \
        return 0;                                                                                                      \
    }
TUTTI_PIPE_FUNCTIONS(TUTTI_PRIVATE)
#ifdef __OPENCL_VERSION__
TUTTI_PIPE_FUNCTIONS(__global)
TUTTI_PIPE_FUNCTIONS(__local)
#endif

/* The ends are pointers of two kinds, so that the compiler refuses the wrong direction and the wrong packet. */
#if defined(__cplusplus) && !defined(__OPENCL_VERSION__)
template <class tutti_type> struct tutti_reading_end;
template <class tutti_type> struct tutti_writing_end;
#define pipe_in(...) tutti_reading_end<__VA_ARGS__>*
#define pipe_out(...) tutti_writing_end<__VA_ARGS__>*
template <class tutti_type> TUTTI_FUNCTION int read_pipe(pipe_in(tutti_type) tutti_end, tutti_type* tutti_packet) {
    return tutti_read((tutti_words)tutti_end, tutti_packet, sizeof(tutti_type));
}
template <class tutti_type> TUTTI_FUNCTION int write_pipe(pipe_out(tutti_type) tutti_end, const tutti_type* tutti_packet) {
    return tutti_write((tutti_words)tutti_end, tutti_packet, sizeof(tutti_type));
}
#else
#define pipe_in(type) TUTTI_GLOBAL type*
#define pipe_out(type) TUTTI_GLOBAL __typeof__(type[1][1])*
#define TUTTI_SIZE(packet, own) ((unsigned)sizeof(char[sizeof(packet) == sizeof(own) ? (int)sizeof(own) : -1]))
#define read_pipe(end, packet) tutti_read((tutti_words)(end), packet, TUTTI_SIZE(*(packet) = *(end), *(end)))
#define write_pipe(end, packet) tutti_write((tutti_words)(end), packet, TUTTI_SIZE(*(packet), (***(end) = *(packet))))
#endif

#endif
