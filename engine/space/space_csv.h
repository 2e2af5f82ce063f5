// Writes configurations to a CSV file as they come.
#pragma once

#include "space/enumerator.h"

namespace tutti {

/// More than this would fill any disk, so it is refused at the start.
constexpr Count maxCsvRows = 2e9;

class SpaceCsv : public RowSink {
public:
    SpaceCsv(const Path& file, const std::vector<std::string>& parameters);

    void set(std::size_t parameter, const Value& value) override;
    void endRow() override;
    void add(const Configuration& configuration);
    /// The file appears only now.
    void commit();

private:
    void setText(std::size_t parameter, std::string_view text);

    AtomicFile file_;
    std::string row_;                 ///< Changed in place, since most cells stay as they were.
    std::vector<std::size_t> starts_; ///< Of each cell, and of the end.
    std::string pending_;
};

} // namespace tutti
