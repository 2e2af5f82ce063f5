// <tutti/online.h>. No exception passes from here into the program.
#include "core/text.h"
#include "online/participant.h"

#include <climits>
#include <cmath>
#include <fmt/format.h>
#include <unistd.h>

// NOLINTBEGIN(readability-identifier-naming): these are C's conventions.

struct tutti_online {
    explicit tutti_online(const char* name) : participant(name != nullptr && *name != '\0' ? name : "program") {}

    tutti::online::Participant participant;
    std::string error;
    std::string warnings;
    pid_t owner = getpid(); ///< A forked child has none of its threads.
};

namespace tutti::online {
namespace {

/// So that a program which ends without destroying its tuners loses no result. It outlives every static object.
struct LiveTuners {
    static LiveTuners& instance() {
        static LiveTuners* const live = (std::atexit(flushAll), new LiveTuners);
        return *live;
    }
    static void flushAll() {
        LiveTuners& live = instance();
        const std::unique_lock lock(live.mutex, std::try_to_lock);
        for (tutti_online* tuner : lock ? live.tuners : std::set<tutti_online*>()) {
            if (tuner->owner == getpid()) {
                tuner->participant.flush();
            }
        }
    }

    std::mutex mutex;
    std::set<tutti_online*> tuners;
};

template <typename Call>
int guarded(tutti_online* tuner, Call call) noexcept {
    if (tuner == nullptr) {
        return TUTTI_BAD_INPUT;
    }
    try {
        call(tuner->participant);
        return TUTTI_OK;
    } catch (const std::exception& problem) {
        tuner->error = problem.what();
        return codeOf(problem);
    }
}

template <typename Pointer>
Pointer given(Pointer pointer) {
    return pointer != nullptr ? pointer : throw Error::badInput("an argument is null");
}

template <typename Number>
int getNumber(tutti_online* tuner, const char* name, Number* output) {
    return guarded(tuner, [&](const Participant& participant) {
        const Value& value = participant.value(given(name));
        const auto* integer = std::get_if<std::int64_t>(&value);
        const long double number =
            integer != nullptr ? *integer : static_cast<long double>(toNumber(value).value_or(NAN));
        using Limits = std::numeric_limits<Number>;
        if (!(number >= Limits::lowest() && number <= Limits::max()) ||
            (Limits::is_integer && integer == nullptr && number != std::floor(number))) {
            throw Error::badInput(fmt::format("{} is {}, which this type cannot hold", name, toText(value)));
        }
        *given(output) = static_cast<Number>(number);
    });
}

int addCode(tutti_online* tuner, const char* file, const char* name, const char* flags, bool onGpu,
            tutti_function fallback) {
    return guarded(tuner, [&](Participant& participant) {
        participant.setup().addCode(
            {given(file), given(name), wordsOf(flags != nullptr ? flags : ""), onGpu, fallback});
    });
}

} // namespace
} // namespace tutti::online

using tutti::online::given;
using tutti::online::guarded;
using tutti::online::LiveTuners;
using tutti::online::Participant;

tutti_online* tutti_online_create(const char* name) try {
    LiveTuners& live = LiveTuners::instance();
    const std::scoped_lock lock(live.mutex);
    return *live.tuners.insert(new tutti_online(name)).first;
} catch (const std::exception&) {
    return nullptr;
}

void tutti_online_destroy(tutti_online* tuner) {
    if (tuner != nullptr && tuner->owner == getpid()) {
        const std::unique_ptr<tutti_online> owned(tuner);
        const std::scoped_lock lock(LiveTuners::instance().mutex);
        LiveTuners::instance().tuners.erase(tuner);
    }
}

int tutti_online_add_range(tutti_online* tuner, const char* name, int64_t first, int64_t last, int64_t step) {
    return guarded(tuner, [&](Participant& participant) {
        if (step < 1 || last < first || last == INT64_MAX) {
            throw tutti::Error::badInput(
                fmt::format("{} cannot rise from {} to {} in steps of {}", given(name), first, last, step));
        }
        participant.setup().addParameter(given(name), fmt::format("range({}, {}, {})", first, last + 1, step));
    });
}

int tutti_online_add_values(tutti_online* tuner, const char* name, const char* values) {
    return guarded(tuner,
                   [&](Participant& participant) { participant.setup().addParameter(given(name), given(values)); });
}

int tutti_online_require(tutti_online* tuner, const char* condition) {
    return guarded(tuner, [&](Participant& participant) { participant.setup().require(given(condition)); });
}

int tutti_online_load_space(tutti_online* tuner, const char* file) {
    return guarded(tuner, [&](Participant& participant) { participant.setup().loadSpace(given(file)); });
}

int tutti_online_set(tutti_online* tuner, const char* name, const char* value) {
    return guarded(tuner,
                   [&](Participant& participant) { participant.setup().setConstant(given(name), given(value)); });
}

int tutti_online_option(tutti_online* tuner, const char* name, const char* value) {
    return guarded(tuner,
                   [&](Participant& participant) { participant.setup().options.set(given(name), given(value)); });
}

int tutti_online_add_function(tutti_online* tuner, const char* file, const char* name, const char* flags,
                              tutti_function fallback) {
    return tutti::online::addCode(tuner, file, name, flags, false, fallback);
}

int tutti_online_add_kernel(tutti_online* tuner, const char* file, const char* name, const char* flags) {
    return tutti::online::addCode(tuner, file, name, flags, true, nullptr);
}

int tutti_online_join(tutti_online* tuner, int rank, int ranks, tutti_collective gather, tutti_collective scatter,
                      int64_t context) {
    return guarded(tuner, [&](Participant& participant) { participant.join({rank, ranks, gather, scatter, context}); });
}

int tutti_online_start(tutti_online* tuner) {
    return guarded(tuner, [](Participant& participant) { participant.start(); });
}

int tutti_online_fetch(tutti_online* tuner) {
    return guarded(tuner, [](Participant& participant) { participant.fetch(); });
}

int tutti_online_get_int(tutti_online* tuner, const char* name, int* value) {
    return tutti::online::getNumber(tuner, name, value);
}

int tutti_online_get_int64(tutti_online* tuner, const char* name, int64_t* value) {
    return tutti::online::getNumber(tuner, name, value);
}

int tutti_online_get_double(tutti_online* tuner, const char* name, double* value) {
    return tutti::online::getNumber(tuner, name, value);
}

int tutti_online_get_text(tutti_online* tuner, const char* name, const char** value) {
    return guarded(tuner,
                   [&](const Participant& participant) { *given(value) = participant.text(given(name)).c_str(); });
}

int tutti_online_get_function(tutti_online* tuner, const char* name, tutti_function* function) {
    return guarded(tuner, [&](const Participant& participant) {
        const auto [code, entry] = participant.code(given(name), false);
        *given(function) = entry != nullptr ? entry->function : code.fallback;
    });
}

int tutti_online_get_kernel(tutti_online* tuner, const char* name, const void** image, const char** entry) {
    return guarded(tuner, [&](const Participant& participant) {
        const auto* built = participant.code(given(name), true).second;
        given(entry);
        *given(image) = built->image.data();
        *entry = built->name.c_str();
    });
}

int tutti_online_report(tutti_online* tuner, double cost) {
    return guarded(tuner, [&](Participant& participant) { participant.report(cost); });
}

int tutti_online_report_time(tutti_online* tuner) {
    return guarded(tuner, [](Participant& participant) { participant.report(std::nullopt); });
}

int tutti_online_reject(tutti_online* tuner, const char* reason) {
    return guarded(tuner, [&](Participant& participant) {
        participant.reject(reason != nullptr && *reason != '\0' ? reason : "The program rejected it.");
    });
}

int tutti_online_converged(const tutti_online* tuner) {
    return tuner != nullptr && tuner->participant.converged() ? 1 : 0;
}

const char* tutti_online_configuration(const tutti_online* tuner) {
    return tuner != nullptr ? tuner->participant.configuration().c_str() : "";
}

const char* tutti_online_error(const tutti_online* tuner) {
    return tuner != nullptr ? tuner->error.c_str() : "the tuner is null";
}

const char* tutti_online_warnings(tutti_online* tuner) {
    const int code = guarded(tuner, [&](Participant& participant) { tuner->warnings = participant.warnings(); });
    return code == TUTTI_OK ? tuner->warnings.c_str() : "";
}

// NOLINTEND(readability-identifier-naming)
