// A processor's events, through PAPI. The threads of OpenMP and of PoCL exist before the count begins, so each gets an
// event set of its own. The threads and programs that they start meanwhile inherit it.
#include "core/error.h"
#include "core/files.h"
#include "core/shared_library.h"
#include "device/counters/meter.h"

#include <algorithm>
#include <cstdio>
#include <fmt/format.h>
#include <papi.h>

namespace tutti {
namespace {

struct Papi {
    Papi() {
        const SharedLibrary library(
            {"libpapi.so", "libpapi.so.7.2", "libpapi.so.7.1", "libpapi.so.7.0", "libpapi.so.6.0"},
            "Install PAPI (Debian: libpapi7.0)");
        int (*initialize)(int) = nullptr;
        library.bind(initialize, "PAPI_library_init");
        library.bind(describe, "PAPI_strerror");
        library.bind(create, "PAPI_create_eventset");
        library.bind(assign, "PAPI_assign_eventset_component");
        library.bind(setOption, "PAPI_set_opt");
        library.bind(attach, "PAPI_attach");
        library.bind(add, "PAPI_add_named_event");
        library.bind(start, "PAPI_start");
        library.bind(stop, "PAPI_stop");
        library.bind(empty, "PAPI_cleanup_eventset");
        library.bind(destroy, "PAPI_destroy_eventset");
        // It starts only when it is told its own version.
        int major = 0;
        int minor = 0;
        std::sscanf(Path(library.path()).filename().c_str(), "libpapi.so.%d.%d", &major, &minor);
        check(initialize(major << 24 | minor << 16));
    }

    void check(int code) const {
        if (code < 0) {
            throw Error::failure(fmt::format(
                "PAPI says: {}. {}", describe(code),
                code == PAPI_EPERM
                    ? "/proc/sys/kernel/perf_event_paranoid must be 2 or less"
                    : "papi_avail and papi_native_avail list this machine's events; a virtual one often has none"));
        }
    }

    const char* (*describe)(int) = nullptr;
    int (*create)(int*) = nullptr;
    int (*assign)(int, int component) = nullptr;
    int (*setOption)(int, void*) = nullptr;
    int (*attach)(int, unsigned long thread) = nullptr;
    int (*add)(int, const char*) = nullptr;
    int (*start)(int) = nullptr;
    int (*stop)(int, long long*) = nullptr;
    int (*empty)(int) = nullptr;
    int (*destroy)(int*) = nullptr;
};

const Papi& papiLibrary() {
    static const Papi loaded;
    return loaded;
}

/// One event on all of this process's threads.
class EventSets {
public:
    EventSets() = default;
    EventSets(const EventSets&) = delete;
    EventSets& operator=(const EventSets&) = delete;

    ~EventSets() {
        for (int& set : sets_) {
            long long ignored = 0;
            papi_.stop(set, &ignored);
            papi_.empty(set);
            papi_.destroy(&set);
        }
    }

    void attach(const std::string& event) {
        for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task")) {
            int& set = sets_.emplace_back(PAPI_NULL);
            papi_.check(papi_.create(&set));
            papi_.check(papi_.assign(set, 0));
            PAPI_inherit_option_t inheritance{set, PAPI_INHERIT_ALL};
            papi_.check(papi_.setOption(PAPI_INHERIT, &inheritance));
            papi_.check(papi_.attach(set, std::stoul(thread.path().filename())));
            papi_.check(papi_.add(set, event.c_str()));
        }
    }

    double count(const std::function<void()>& work) {
        std::ranges::for_each(sets_, [this](int set) { papi_.check(papi_.start(set)); });
        work();
        long long sum = 0;
        for (const int set : sets_) {
            long long own = 0;
            papi_.check(papi_.stop(set, &own));
            sum += own;
        }
        return static_cast<double>(sum);
    }

private:
    const Papi& papi_ = papiLibrary();
    std::vector<int> sets_;
};

class PapiMeter : public Meter {
public:
    explicit PapiMeter(std::string event) : event_(std::move(event)) {
        EventSets trial;
        trial.attach(event_);
        trial.count([] {});
    }

    std::vector<double> measure(const Subject& subject) override {
        std::array<double, 3> counts{};
        for (double& count : counts) {
            EventSets sets; // A reset would keep what inheritors that have ended counted.
            sets.attach(event_);
            subject.restore();
            count = sets.count(subject.launch);
        }
        std::ranges::sort(counts);
        return {counts[1]};
    }

private:
    std::string event_;
};

} // namespace

std::unique_ptr<Meter> openPapiMeter(const std::string& event) {
    return std::make_unique<PapiMeter>(event);
}

} // namespace tutti
