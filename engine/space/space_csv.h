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
    AtomicFile file_;
    std::vector<std::string> cells_; ///< Each with the comma or newline after it.
    std::string pending_;
};

} // namespace tutti
