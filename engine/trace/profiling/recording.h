// What a Recorder keeps while events flow, and how that becomes a trace.
#pragma once

#include "trace/trace.h"

#include <tutti/profiling.hpp>

#include <deque>

namespace tutti::profiling {

/// An event in few bytes, since recording costs mostly by the memory that it touches.
struct Record {
    std::int64_t time;
    std::uint64_t action;
    const char* name;
    std::uint64_t user;
    DeviceId device;
    std::uint32_t queue;
    std::uint32_t extra; ///< 0, or its Extra's number from 1.
    std::uint8_t state;
    Operation operation;
};

/// What few events have.
struct Extra {
    Copy copy;
    Allocation allocation;
    std::vector<std::uint64_t> after;
    std::string details;
};

/// One thread's events.
struct ThreadLog {
    void add(const Event& event);

    struct Block {
        std::unique_ptr<Record, void (*)(void*)> records;
        std::size_t capacity;
        std::size_t size = 0;
    };
    std::vector<Block> blocks;
    std::vector<Extra> extras;
};

trace::Trace traceOf(const Profiler& profiler, const std::deque<ThreadLog>& logs);

/// Stops the recorder.
trace::Trace finishRecording(Recorder& recorder);

} // namespace tutti::profiling
