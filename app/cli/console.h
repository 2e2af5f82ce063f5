// Everything that `tutti` prints: answers on standard output, and all else on standard error.
#pragma once

#include "core/error.h"
#include "core/table.h"
#include "tune/sweep.h"

namespace tutti::cli {

/// Each adds a newline, and shows control characters in users' text as '?', so that they cannot drive the terminal.
void printLine(const std::string& text);
void printNote(const std::string& text);
void printWarning(const Warning& warning);
void printJson(const Json& json);
/// Prints the `answer` under --json, and otherwise the `text`.
void printAnswer(bool json, const Json& answer, const std::string& text);
/// With its titles in capitals, as programs that list things print them.
void printListing(Table table);

void printSummary(const Summary& summary);

/// These are parts of JSON answers. The `best` of several summaries is the fastest of their winners.
Json speedUpJson(const std::optional<SpeedUp>& speedUp);
Json baselineJson(const SpeedUp& share, const Baseline& baseline);
Json earlierRunJson(const SpeedUp& change, const EarlierRun& run);
Json summaryJson(const Summary& summary);
Json bestJson(const std::vector<Summary>& summaries);
Json resourcesJson(const Result& result);
Json countsJson(const StatusCounts& counts);

/// One line that is redrawn on a terminal. A log gets a new line every few seconds instead.
class ProgressBar {
public:
    ProgressBar();
    ProgressBar(const ProgressBar&) = delete;
    ProgressBar& operator=(const ProgressBar&) = delete;
    ~ProgressBar() { clear(); }

    void show(const SweepProgress& progress);
    void show(const std::string& phase, std::size_t count, std::size_t total);
    void clear();

private:
    bool due(bool newPhase);
    void draw(const std::string& text, std::size_t count, std::size_t total);

    bool terminal_;
    bool drawn_ = false;
    std::optional<SweepPhase> phase_;
    Stopwatch sinceShown_;
};

/// It shows a sweep's progress on the bar, and prints its warnings.
SweepObserver observerWith(ProgressBar& bar);

} // namespace tutti::cli
