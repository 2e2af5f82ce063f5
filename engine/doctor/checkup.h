// What this machine offers Tutti, what it lacks, and how to mend that.
#pragma once

#include <stop_token>
#include <string>
#include <vector>

namespace tutti {

struct CheckupItem {
    enum class State {
        Ok,
        Absent, ///< Only some work needs it.
        Broken  ///< It is there and cannot be used, or nothing works without it.
    };

    std::string subject;
    State state = State::Ok;
    std::string text;
};

const char* nameOf(CheckupItem::State state);

std::vector<CheckupItem> checkMachine(const std::stop_token& stop = {});

} // namespace tutti
