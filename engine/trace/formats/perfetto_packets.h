// Cuts a file of Perfetto's into its packets, and unpacks those that are compressed.
#pragma once

#include "trace/formats/streams.h"

namespace tutti::trace {

class PerfettoPackets {
public:
    explicit PerfettoPackets(Input& input) : input_(input) {}

    /// The packet lasts until the next call. Nothing at the end, and where the file breaks off.
    std::optional<std::string_view> next();
    /// Has next() give the packets that these deflated bytes hold. Returns why some are lost, or null.
    const char* unpack(std::string_view deflated);

    /// Why the file broke off, if it did.
    const std::string& cut() const { return cut_; }

private:
    Input& input_;
    std::string bytes_;
    std::size_t at_ = 0;
    std::uint64_t dropped_ = 0; ///< The bytes before `bytes_`.
    std::string unpacked_;
    std::string_view unread_; ///< Of `unpacked_`.
    bool inUnpacked_ = false;
    std::uint64_t allUnpacked_ = 0;
    std::string cut_;
};

} // namespace tutti::trace
