#include "device/cuda/cupti_log.h"

#include "core/error.h"
#include "device/cuda/toolkit.h"

#include <fmt/format.h>
#include <mutex>

namespace tutti::cuda {
namespace {

class CuptiLog : public gpu::ActivityLog {
public:
    static CuptiLog& instance() {
        static CuptiLog log(loadCupti());
        return log;
    }

    void begin() override {
        for (const int kind : kinds) {
            check(enable_(kind));
        }
    }

    std::vector<gpu::Activity> end() override {
        constexpr unsigned forced = 1;
        const int flushed = flush_(forced);
        for (const int kind : kinds) { // So that they cost kernels which Tutti launches itself no time.
            disable_(kind);
        }
        check(flushed);
        const std::scoped_lock lock(mutex_);
        return std::exchange(activities_, {});
    }

private:
    static constexpr std::array kinds{KernelActivity::kernelKind, KernelActivity::copyKind, KernelActivity::fillKind};
    static constexpr std::size_t bufferWords = 1 << 15;

    explicit CuptiLog(const SharedLibrary& library) {
        int (*registerCallbacks)(decltype(&lendBuffer), decltype(&takeBuffer)) = nullptr;
        library.bind(registerCallbacks, "cuptiActivityRegisterCallbacks");
        library.bind(enable_, "cuptiActivityEnable");
        library.bind(disable_, "cuptiActivityDisable");
        library.bind(flush_, "cuptiActivityFlushAll");
        library.bind(nextRecord_, "cuptiActivityGetNextRecord");
        library.bind(errorText_, "cuptiGetResultString");
        check(registerCallbacks(lendBuffer, takeBuffer));
    }

    void check(int code) const {
        if (const char* text = "an unknown error"; code != 0) {
            errorText_(code, &text);
            throw Error::failure(fmt::format("CUPTI cannot watch the GPU: {}", text));
        }
    }

    /// CUPTI calls these two, on any thread.
    static void lendBuffer(std::uint64_t** buffer, std::size_t* bytes, std::size_t* mostRecords) {
        *buffer = new std::uint64_t[bufferWords]();
        *bytes = bufferWords * sizeof(std::uint64_t);
        *mostRecords = 0;
    }

    static void takeBuffer(void* /*context*/, std::uint32_t /*stream*/, std::uint64_t* buffer, std::size_t /*bytes*/,
                           std::size_t used) {
        const std::unique_ptr<std::uint64_t[]> owner(buffer);
        CuptiLog& log = instance();
        const std::scoped_lock lock(log.mutex_);
        for (const KernelActivity* record = nullptr; log.nextRecord_(buffer, used, &record) == 0;) {
            if (std::ranges::count(kinds, record->kind) > 0) {
                log.activities_.push_back(activityOf(*record));
            }
        }
    }

    static gpu::Activity activityOf(const KernelActivity& record) {
        gpu::Activity activity{Nanoseconds(record.start), Nanoseconds(record.end)};
        if (record.kind == KernelActivity::kernelKind) {
            const auto& [grid, block] = std::tie(record.grid, record.block);
            activity.kernel = {record.name != nullptr ? record.name : "",
                               {{grid[0], grid[1], grid[2]},
                                {block[0], block[1], block[2]},
                                3,
                                static_cast<std::size_t>(record.dynamicSharedBytes)},
                               {.registers = record.registers, .sharedBytes = record.staticSharedBytes},
                               activity.end - activity.start};
        }
        return activity;
    }

    std::mutex mutex_;
    std::vector<gpu::Activity> activities_;
    int (*enable_)(int kind) = nullptr;
    int (*disable_)(int kind) = nullptr;
    int (*flush_)(unsigned flags) = nullptr;
    int (*nextRecord_)(void* buffer, std::size_t used, const KernelActivity** record) = nullptr;
    int (*errorText_)(int, const char**) = nullptr;
};

} // namespace

gpu::ActivityLog& cuptiLog() {
    return CuptiLog::instance();
}

} // namespace tutti::cuda
