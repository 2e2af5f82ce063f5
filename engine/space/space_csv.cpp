#include "space/space_csv.h"

#include "core/csv.h"

#include <algorithm>
#include <fmt/format.h>
#include <numeric>
#include <span>

namespace tutti {

SpaceCsv::SpaceCsv(const Path& file, const std::vector<std::string>& parameters)
    : file_(file), row_(std::string(std::max<std::size_t>(parameters.size(), 1) - 1, ',') + '\n'),
      starts_(parameters.size() + 1), pending_(csvRow({parameters.begin(), parameters.end()})) {
    std::iota(starts_.begin(), starts_.end(), 0);
}

void SpaceCsv::setText(std::size_t parameter, std::string_view text) {
    const std::size_t length = starts_[parameter + 1] - starts_[parameter] - 1;
    if (text.size() == length) {
        std::ranges::copy(text, &row_[starts_[parameter]]);
        return;
    }
    row_.replace(starts_[parameter], length, text);
    for (std::size_t& start : std::span(starts_).subspan(parameter + 1)) {
        start += text.size() - length;
    }
}

void SpaceCsv::set(std::size_t parameter, const Value& value) {
    if (const auto* number = std::get_if<std::int64_t>(&value)) {
        const fmt::format_int digits(*number);
        setText(parameter, {digits.data(), digits.size()});
    } else {
        const std::string line = csvRow({value});
        setText(parameter, {line.data(), line.size() - 1});
    }
}

void SpaceCsv::endRow() {
    pending_ += row_;
    if (pending_.size() >= 1 << 16) {
        file_.write(pending_);
        pending_.clear();
    }
}

void SpaceCsv::add(const Configuration& configuration) {
    for (std::size_t parameter = 0; parameter < configuration.size(); ++parameter) {
        set(parameter, configuration[parameter]);
    }
    endRow();
}

void SpaceCsv::commit() {
    file_.write(pending_);
    file_.commit();
}

} // namespace tutti
