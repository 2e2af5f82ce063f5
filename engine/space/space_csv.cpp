#include "space/space_csv.h"

#include "core/csv.h"

#include <fmt/format.h>

namespace tutti {

SpaceCsv::SpaceCsv(const Path& file, const std::vector<std::string>& parameters)
    : file_(file), cells_(parameters.size()), pending_(csvRow({parameters.begin(), parameters.end()})) {}

void SpaceCsv::set(std::size_t parameter, const Value& value) {
    std::string& cell = cells_[parameter];
    if (const auto* number = std::get_if<std::int64_t>(&value)) {
        const fmt::format_int digits(*number);
        cell.assign(digits.data(), digits.size()).push_back('\n');
    } else {
        cell = csvRow({value});
    }
    cell.back() = parameter + 1 < cells_.size() ? ',' : '\n';
}

void SpaceCsv::endRow() {
    for (const std::string& cell : cells_) {
        pending_ += cell;
    }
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
