// What the doubles of AMD's runtime and NVIDIA's driver share. They take only real compiled code, and hand out
// addresses that the host cannot use. They cannot run the code, so each kernel that tests launch has a twin here.
#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <elf.h>
#include <functional>
#include <map>
#include <string>
#include <thread>
#include <vector>

namespace gpu_double {

/// Tests choose what a double pretends to be through the environment, which reaches their workers too.
inline std::string setting(const char* variable, const std::string& usual = {}) {
    const char* value = std::getenv(variable); // NOLINT(concurrency-mt-unsafe): tests set it while no thread runs.
    return value != nullptr ? value : usual;
}

constexpr std::uintptr_t deviceBit = std::uintptr_t{1} << 62;

template <typename T = char>
T* onHost(std::uintptr_t address) {
    return reinterpret_cast<T*>(address ^ deviceBit);
}

template <typename T = char>
T* onHost(const void* address) {
    return onHost<T>(reinterpret_cast<std::uintptr_t>(address));
}

struct Extent {
    unsigned x, y, z;
};

struct Call {
    Extent grid;
    Extent block;
    void** arguments;
    unsigned sharedBytes;

    template <typename T>
    T value(int index) const {
        return *static_cast<T*>(arguments[index]);
    }

    template <typename T>
    T* buffer(int index) const {
        return onHost<T>(value<void*>(index));
    }
};

inline void axpy(const Call& call) {
    for (int i = 0; i < std::min<int>(call.value<int>(0), call.grid.x * call.block.x); ++i) {
        call.buffer<float>(3)[i] = call.value<float>(1) * call.buffer<float>(2)[i] + 3 * call.buffer<float>(3)[i];
    }
}

inline void widths(const Call& call) {
    const long values[] = {call.value<signed char>(0), call.value<short>(1), call.value<int>(2), call.value<long>(3),
                           static_cast<long>(call.value<float>(4))};
    std::ranges::copy(values, call.buffer<long>(5));
}

inline void spin(const Call& call) {
    for (int i = 0; i < call.value<int>(0); ++i) {
        *call.buffer<volatile unsigned>(1) = i;
    }
}

inline void coordinates(const Call& call) {
    int* out = call.buffer<int>(0);
    for (unsigned z = 0; z < call.grid.z * call.block.z; ++z) {
        for (unsigned y = 0; y < call.grid.y * call.block.y; ++y) {
            for (unsigned x = 0; x < call.grid.x * call.block.x; ++x) {
                *out++ = static_cast<int>(x / call.block.x + 10 * (y / call.block.y) + 100 * (z / call.block.z));
            }
        }
    }
}

inline void mirror(const Call& call) {
    for (unsigned block = 0; block < call.grid.x; ++block) {
        std::reverse(call.buffer<int>(0) + block * call.block.x, call.buffer<int>(0) + (block + 1) * call.block.x);
    }
}

inline int table[2];

inline void lookup(const Call& call) {
    struct Mixed {
        char small;
        float real;
        long large;
    };
    const auto mixed = call.value<Mixed>(0);
    std::ranges::copy(std::array<long, 4>{mixed.small, static_cast<long>(mixed.real), mixed.large, table[1]},
                      call.buffer<long>(1));
}

inline void roomy(const Call& call) {
    if (call.value<int>(0) * sizeof(int) < call.sharedBytes) {
        std::swap(call.buffer<int>(1)[0], call.buffer<int>(1)[1]);
    }
}

inline void compare(const Call& call) {
    if (std::memcmp(call.buffer<char>(0), call.buffer<char>(1), call.value<std::size_t>(2) * call.value<int>(4)) != 0) {
        *call.buffer<int>(7) = 1;
    }
}

inline void mixIn(const Call& call) {
    for (int i = 0; i < call.value<int>(0); ++i) {
        unsigned& own = call.buffer<unsigned>(4)[i];
        own = own * 31 + call.buffer<unsigned>(2)[i] * call.value<unsigned>(1) + (call.buffer<unsigned>(3)[i] >> 3);
    }
}

inline void countUp(const Call& call) {
    for (int i = 0; i < call.value<int>(0); ++i) {
        call.buffer<unsigned>(2)[i] = call.value<unsigned>(1) + i;
    }
}

/// What a twin throws where its kernel would fault.
struct Fault {};

/// slow_add(int microseconds, int amount, int* x) takes so long, and faults if the sum is negative.
inline void slowAdd(const Call& call) {
    const int sum = *call.buffer<int>(2) + call.value<int>(1);
    std::this_thread::sleep_for(std::chrono::microseconds(call.value<int>(0)));
    if (sum < 0) {
        throw Fault();
    }
    *call.buffer<int>(2) = sum;
}

using Twin = void(const Call&);

inline Twin* twinOf(const std::string& name) {
    const std::map<std::string, Twin*> twins{{"axpy", axpy},
                                             {"widths", widths},
                                             {"spin", spin},
                                             {"mirror", mirror},
                                             {"coordinates", coordinates},
                                             {"tutti_compare", compare},
                                             {"tutti_gate", [](const Call&) {}},
                                             {"tutti_empty", [](const Call&) {}},
                                             {"hungry", [](const Call&) {}},
                                             {"lookup", lookup},
                                             {"mix_in", mixIn},
                                             {"count_up", countUp},
                                             {"slow_add", slowAdd},
                                             {"roomy", roomy}};
    return twins.at(name);
}

/// The sizes of the arguments of the kernels that tasks launch, which must be copied at the launch. Others have none.
inline std::vector<std::size_t> argumentSizesOf(Twin* twin) {
    const std::map<Twin*, std::vector<std::size_t>> sizes{
        {mixIn, {4, 4, 8, 8, 8}}, {countUp, {4, 4, 8}}, {slowAdd, {4, 4, 8}}};
    return sizes.contains(twin) ? sizes.at(twin) : std::vector<std::size_t>();
}

} // namespace gpu_double
