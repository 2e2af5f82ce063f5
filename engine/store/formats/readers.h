// The readers of each format, and what they share.
#pragma once

#include "store/formats/formats.h"

namespace tutti {

/// Collects rows into one set for each subject, in the order of first sight.
class SetCollector {
public:
    explicit SetCollector(const Path& file) : file_(file) {}

    /// Only a new subject takes its parameters from `parameters`.
    ResultSet::Builder& builderFor(const Subject& subject, const std::vector<std::string>& parameters);
    void finishInto(ImportedResults& results);

private:
    std::string file_;
    std::map<Subject, ResultSet::Builder> builders_;
    std::vector<Subject> order_;
};

/// Of "ms", "Microseconds", "µs" and so on, how many make a second.
std::optional<double> unitsPerSecond(const std::string& unit);
/// By a division or a multiplication with a whole number, whichever keeps the digits.
inline double inMilliseconds(double time, double perSecond) {
    return perSecond >= 1e3 ? time / (perSecond / 1e3) : time * (1e3 / perSecond);
}
/// Any of the words that tuners use for how a run ended.
std::optional<Status> statusCalled(std::string_view word);
/// Whether one of NVBench's axes is marked, as CCCL's benchmarks mark them, as part of the problem and not of the
/// kernel.
bool isWorkloadAxis(std::string_view name);

ImportedResults readDatabaseResults(const Path& file, const ImportOptions& options);
/// These may change the text.
ImportedResults readClblastResults(std::string& text, const Path& file, const ImportOptions& options);
ImportedResults readKernelTunerResults(std::string& text, const Path& file, const ImportOptions& options);
ImportedResults readKttResults(std::string& text, const Path& file, const ImportOptions& options);
ImportedResults readNvbenchResults(std::string& text, const Path& file, const ImportOptions& options);
ImportedResults readT4Results(std::string& text, const Path& file, const ImportOptions& options);
ImportedResults readCsvResults(std::string& text, const Path& file, const ImportOptions& options);

} // namespace tutti
