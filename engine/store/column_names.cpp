#include "store/column_names.h"

#include "core/text.h"

namespace tutti {
namespace {

bool hasAnyWord(const std::vector<std::string>& words, std::initializer_list<std::string_view> wanted) {
    return std::ranges::any_of(words, [&](const std::string& word) { return contains(wanted, word); });
}

/// Work for each second, joule or watt. Its inverse, such as "ns per element", is not.
bool namesRate(const std::string& name) {
    const std::vector<std::string> words = wordsOfHeading(replaced(name, "/", " per "));
    const auto per = std::ranges::find(words, "per");
    if (per != words.end() && per + 1 != words.end()) {
        return isAnyOf(per[1], {"s", "sec", "second", "ms", "us", "ns", "w", "watt", "j", "joule", "cycle"});
    }
    return hasAnyWord(words, {"flops", "mflops", "gflops", "tflops", "gops", "tops", "gbps", "gbs", "fps", "bandwidth",
                              "bw", "throughput"});
}

} // namespace

std::vector<std::string> wordsOfHeading(const std::string& name) {
    std::vector<std::string> words(1);
    unsigned char previous = 0;
    for (const unsigned char letter : name.substr(0, 200)) {
        const bool inWord = std::isalnum(letter) != 0 || letter >= 0x80;
        if (!inWord || (std::isupper(letter) != 0 && std::islower(previous) != 0)) {
            words.emplace_back();
        }
        if (inWord) {
            words.back().push_back(static_cast<char>(std::tolower(letter)));
        }
        previous = letter;
    }
    std::erase(words, "");
    return words;
}

std::optional<bool> isBetterHigh(const std::string& name) {
    const std::vector<std::string> words = wordsOfHeading(name);
    if (namesRate(name) || hasAnyWord(words, {"occupancy", "fitness", "speedup", "efficiency", "accuracy",
                                              "utilization", "utilisation", "bwutil", "ipc", "psnr", "hit"})) {
        return true;
    }
    if (hasAnyWord(words,
                   {"time",      "runtime", "duration", "latency",     "ms",     "us",     "ns",    "energy", "joules",
                    "edp",       "power",   "watts",    "temperature", "cost",   "loss",   "error", "rmse",   "mse",
                    "registers", "regs",    "bytes",    "spills",      "cycles", "misses", "noise"})) {
        return false;
    }
    return std::nullopt;
}

bool namesMeasurement(const std::string& name) {
    const std::vector<std::string> words = wordsOfHeading(name);
    const bool isSetting =
        hasAnyWord(words, {"max", "min", "limit", "cap", "use", "target", "mode", "of", "tile", "block"});
    const bool isPower = words.size() > 1 && hasAnyWord(words, {"power"}); // Alone, it may be an exponent.
    return !isSetting &&
           (namesRate(name) || isPower ||
            hasAnyWord(words, {"registers", "regs", "occupancy", "spill", "spills", "energy", "joules", "watts",
                               "temperature", "cycles", "speedup", "efficiency", "stddev", "stdev", "error"}));
}

} // namespace tutti
