// Winners as a Python module of triton.Config objects, which needs only Triton.
#include "core/lists.h"
#include "core/text.h"
#include "project/file_kind.h"
#include "python/outline.h"
#include "tune/export/formats.h"

#include <fmt/format.h>

namespace tutti {
namespace {

constexpr const char* pythonKernelText = R"(

# By the GPU's name, and then by ({names}).
{name}_winners = {{
{winners}}}

# For @triton.autotune.
{name}_configs = [
{configs}]


def {name}_config({parameters}):
    """The winner at this size, or None if the size was not tuned. With no GPU's name, that of the first GPU."""
    winners = {name}_winners.get(device_name or next(iter({name}_winners)), {{}})
    return winners.get({key})
)";

/// Any text as a name that Python takes.
std::string pythonName(std::string text) {
    std::ranges::replace_if(
        text, [](unsigned char letter) { return letter > 127 || std::isalnum(letter) == 0; }, '_');
    const bool reserved =
        isAnyOf(text, {"and",    "as",   "assert", "async",       "await",   "break",   "class",    "continue",
                       "def",    "del",  "elif",   "else",        "except",  "finally", "for",      "from",
                       "global", "if",   "import", "in",          "is",      "lambda",  "nonlocal", "not",
                       "or",     "pass", "raise",  "return",      "try",     "while",   "with",     "yield",
                       "None",   "True", "False",  "device_name", "winners", "next",    "iter"});
    return reserved || text.empty() || std::isdigit(static_cast<unsigned char>(text[0])) != 0 ? "_" + text : text;
}

std::string pythonTuple(const std::vector<std::string>& items) {
    return "(" + join(items, ", ") + (items.size() == 1 ? ",)" : ")");
}

/// It has what follows the parameters, and Triton's own options. Other constants are the caller's to pass.
std::string tritonConfigOf(const Winner& winner) {
    const Json tuned = winner.experiment.conditions.value("tuned", Json::array());
    std::vector<std::string> arguments;
    std::string options;
    for (const std::string& flag : winner.result.variant.flags) {
        const std::string name = flag.substr(0, flag.find('='));
        std::string value = flag.substr(std::min(name.size() + 1, flag.size()));
        if (value.starts_with("\"tl.") && pythonName(value.substr(4, value.size() - 5)) + '"' == value.substr(4)) {
            value = value.substr(1, value.size() - 2);
        }
        if (isAnyOf(name, {"num_warps", "num_stages", "num_ctas", "maxnreg"})) {
            options += fmt::format(", {}={}", name, name == "maxnreg" && value == "0" ? "None" : value);
        } else if (contains(tuned, Json(name)) || python::isTritonOption(name)) {
            arguments.push_back(fmt::format("{}: {}", dumpJson(name), value));
        }
    }
    return fmt::format("triton.Config({{{}}}{})", join(arguments, ", "), options);
}

std::string tritonKernelText(const std::vector<const DeviceWinners*>& devices) {
    const Experiment& first = devices.front()->sizes.front().experiment;
    const auto names = listOf(first.size, [](const NamedValue& extent) { return pythonName(extent.name); });
    std::string winners;
    std::vector<std::string> configs;
    std::vector<std::string> gpus;
    for (const DeviceWinners* device : devices) {
        const std::string& gpu = device->sizes.front().experiment.device.name;
        if (contains(gpus, gpu)) {
            continue;
        }
        winners += fmt::format("    {}: {{\n", dumpJson(gpus.emplace_back(gpu)));
        for (const Winner& winner : device->sizes) {
            const auto size = listOf(first.size, [&](const NamedValue& extent) {
                const Value* own = findValue(winner.experiment.size, extent.name);
                return own != nullptr ? toPython(*own) : "None";
            });
            winners += fmt::format("        {}: {},  # {}{}\n", pythonTuple(size), tritonConfigOf(winner),
                                   formatDuration(winner.result.timing.median),
                                   winner.verification.verified ? "" : ", unverified");
            addOnce(configs, "    " + tritonConfigOf(winner) + ",\n");
        }
        winners += "    },\n";
    }
    std::vector<std::string> parameters = names;
    parameters.emplace_back("device_name=None");
    return fmt::format(pythonKernelText, fmt::arg("name", pythonName(first.kernel)),
                       fmt::arg("names", join(names, ", ")), fmt::arg("winners", winners),
                       fmt::arg("configs", join(configs, "")), fmt::arg("parameters", join(parameters, ", ")),
                       fmt::arg("key", pythonTuple(names)));
}

} // namespace

std::string winnersAsTritonConfigs(const std::vector<DeviceWinners>& winners) {
    std::map<std::string, std::vector<const DeviceWinners*>> byKernel;
    for (const DeviceWinners& device : winners) {
        if (device.isTriton()) {
            byKernel[device.sizes.front().experiment.kernel].push_back(&device);
        }
    }
    if (byKernel.empty()) {
        throw Error::badInput("only Triton kernels have a triton.Config, and these winners are in other languages; "
                              "export a header or JSON");
    }
    std::string text;
    for (const auto& [kernel, devices] : byKernel) {
        text += tritonKernelText(devices);
    }
    return fmt::format("{} Export again rather than edit.\nimport triton\n{}{}", exportedPythonSignature,
                       text.find(": tl.") != text.npos ? "import triton.language as tl\n" : "", text.substr(1));
}

} // namespace tutti
