#include "core/stored_formats.h"

#include <fmt/format.h>

namespace tutti {

Json parseShallowJson(const std::string& text, const std::string& file) {
    constexpr int deepest = 64;
    const auto limit = [&](int depth, Json::parse_event_t event, const Json&) {
        if (depth >= deepest &&
            (event == Json::parse_event_t::object_start || event == Json::parse_event_t::array_start)) {
            throw Error::badInput(fmt::format("values may nest at most {} deep", deepest), {file});
        }
        return true;
    };
    try {
        return Json::parse(text, limit, true, true);
    } catch (const Json::exception& problem) {
        const std::string cause = problem.what();
        throw Error::badInput("this is not valid JSON: " + cause.substr(cause.find("] ") + 2, 200), {file});
    }
}

void refuseNewerFormat(const std::string& format, const Json& version, std::int64_t newest, const Location& where) {
    if (version.is_number() && version > newest) {
        throw Error::badInput(
            fmt::format("it has version {} of the {} format, and this Tutti reads up to version {}; use a newer Tutti",
                        dumpJson(version), format, newest),
            where);
    }
}

} // namespace tutti
