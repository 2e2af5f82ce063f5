#include "python/interpreter.h"

#include "core/duration.h"
#include "core/files.h"
#include "core/hash.h"
#include "core/json.h"
#include "core/lists.h"
#include "core/pattern.h"
#include "core/text.h"

#include <fmt/format.h>
#include <mutex>
#include <unistd.h>

namespace tutti::python {
namespace {

/// Importing the packages would take seconds, and importlib.metadata a tenth of one.
constexpr const char* survey = R"python(
import sys
if sys.path and not sys.path[0]:
    del sys.path[0]
import importlib.util, json, os, re
packages = {}
for name, file in ("numpy", "version.py"), ("torch", "version.py"), ("triton", "__init__.py"):
    found = importlib.util.find_spec(name)
    if found and found.origin:
        path = os.path.join(os.path.dirname(found.origin), file)
        text = open(path, errors="replace").read() if os.path.exists(path) else ""
        version = re.search(r"""(?m)^_*version_* *= *['"](.+?)['"]""", text)
        if not version:
            import importlib.metadata
        packages[name] = version[1] if version else importlib.metadata.version(name)
print("\n" + json.dumps([sys.executable, "%d.%d.%d" % sys.version_info[:3], packages]))
)python";

using Release = std::pair<int, int>;

Release releaseOf(const std::string& version) {
    const auto parts = Pattern(R"(^(\d{1,4})\.(\d{1,4}))").find(version);
    return parts ? Release(std::stoi(std::string(parts->at(1))), std::stoi(std::string(parts->at(2)))) : Release();
}

/// Their values may be private, so only a hash of those is shown.
std::string variablesThatChangeCode() {
    static const Pattern changesCode("^(TRITON_(?!HOME|CACHE|PRINT|ALWAYS|LIB(CUDA|HIP)|REDIS|REMOTE|INTERPRET|STORE)"
                                     "|AMDGCN_|DISABLE_(LLVM|PTXAS)_OPT|DISABLE_MMA|PTXAS_OPTIONS)");
    std::vector<std::string> entries;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        if (changesCode.find(*entry)) {
            entries.emplace_back(*entry);
        }
    }
    std::ranges::sort(entries);
    const auto names = listOf(entries, [](const std::string& entry) { return entry.substr(0, entry.find('=')); });
    return entries.empty()
               ? ""
               : fmt::format(", with {} set ({:.8})", join(names, " and "), contentHash(join(entries, "\n")));
}

std::string findTriton() {
    const Installation found = Installation::find();
    const auto triton = found.packages.find("triton");
    if (triton == found.packages.end()) {
        throw Error::failure(fmt::format("{} has no Triton. Run `pip install triton` with it, or set {} to a Python "
                                         "that has it",
                                         found.program, interpreterVariable));
    }
    // A later 3.x is tried, and what it compiles is checked against what Tutti would pass.
    if (const Release release = releaseOf(triton->second); release < Release(3, 6) || release >= Release(4, 0)) {
        throw Error::failure(fmt::format("{} has Triton {}, a version that Tutti does not understand. It supports "
                                         "3.6 to 3.9: install one of those, or set {} to a Python that has one",
                                         found.program, triton->second, interpreterVariable));
    }
    return "Triton " + triton->second;
}

} // namespace

std::string interpreter() {
    return environmentVariable(interpreterVariable).value_or("python3");
}

Installation Installation::find() {
    const auto refuse = [](const std::string& cause) {
        return Error::failure(fmt::format("{}. Install Python 3.10 or later (Debian: python3), or set {} to one", cause,
                                          interpreterVariable));
    };
    Finished finished;
    try {
        finished = runToEnd({{interpreter(), "-c", survey}});
    } catch (const Error& error) {
        throw refuse(error.cause());
    }
    const std::string output = trimmed(finished.output);
    const Json answer = Json::parse(output.substr(output.rfind('\n') + 1), nullptr, false);
    if (!answer.is_array() || answer.size() != 3) {
        throw refuse(trimmed(fmt::format("'{}' does not work as Python: it {}\n{}", interpreter(),
                                         finished.exit.describe(), abridged(output, 1000))));
    }
    Installation found{answer[0], answer[1], answer[2]};
    if (releaseOf(found.version) < Release(3, 10)) {
        throw refuse(fmt::format("{} is Python {}", found.program, found.version));
    }
    return found;
}

std::string tritonCompiler() {
    constexpr auto trustedFor = std::chrono::seconds(10); // A window may stay open through an upgrade.
    static std::mutex mutex;
    static std::map<std::string, std::pair<std::string, Stopwatch>> known;
    const std::scoped_lock lock(mutex);
    auto& [name, age] = known[interpreter() + '\n' + environmentVariable("PYTHONPATH").value_or("")];
    if (name.empty() || age.elapsed() > trustedFor) {
        name = findTriton();
        age.restart();
    }
    return name + variablesThatChangeCode();
}

} // namespace tutti::python
