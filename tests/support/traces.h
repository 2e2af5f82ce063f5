// Small traces written as text, and traces shown as text.
#pragma once

#include "support/support.h"
#include "trace/formats/formats.h"

namespace tutti::test {

/// Reads the text as a file called "in.txt".
trace::Trace traceFrom(const std::string& text, const trace::ReadOptions& options = {});
/// Saves it as a file with that ending, and reads that.
trace::Trace converted(const trace::Trace& trace, const std::string& ending);

/// Chrome's JSON for lines such as "pid tid category name start end [args]", with times in microseconds. A line
/// "> from to" is a flow from the start of the first slice of one name to that of another.
std::string chromeText(const std::string& lines);

/// It defines the events Type, Value, Create, Destroy, Set, Push, Pop, Reset, Event, SetVar, AddVar, SubVar, Start and
/// End, under those words. It defines the types W for containers, S for states, V for variables and L for links.
std::string pajeHeader();

/// Sorted and joined by "; ": "track:name start-end", with a '>' before the name for each level of nesting.
std::string slicesOf(const trace::Trace& trace, Time unit = 1000, bool withDepths = true);
/// Likewise: "from>to", by the slices' names.
std::string linksOf(const trace::Trace& trace);
std::string warningsOf(const trace::Trace& trace);

/// A host that launches three kernels on two streams, with a copy. analysis_test.cpp works its answers out.
extern const char* const launchesTrace;

} // namespace tutti::test
