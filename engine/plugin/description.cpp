// Finds a plugin's metadata in its file.
#include "plugin/plugin.h"

#include "core/stored_formats.h"
#include "core/text.h"

#include <algorithm>
#include <elf.h>
#include <fmt/format.h>

namespace tutti {
namespace {

Elf64_Ehdr elfHeaderOf(std::string_view bytes) {
    Elf64_Ehdr header{};
    bytes.copy(reinterpret_cast<char*>(&header), sizeof header);
    return header;
}

void checkIsLibrary(const Path& file, std::string_view bytes) {
    const Elf64_Ehdr header = elfHeaderOf(bytes);
    if (!bytes.starts_with(ELFMAG) || header.e_type != ET_DYN) {
        throw Error::badInput("this is not a plugin: it is not a shared library", {file});
    }
    if (header.e_machine != elfHeaderOf(readStart("/proc/self/exe", sizeof header)).e_machine) {
        throw Error::badInput("this library was built for another kind of processor", {file});
    }
    // The loader would map what is missing, and die of it.
    if (header.e_shoff + std::uint64_t{header.e_shnum} * header.e_shentsize > bytes.size()) {
        throw Error::badInput("this library is cut short", {file});
    }
}

void checkInterface(const Path& file, const std::string& version) {
    if (version != std::to_string(policy::interfaceVersion)) {
        throw Error::badInput(
            fmt::format("this plugin was built for version {} of the policy interface, and this Tutti "
                        "has version {}; build it again",
                        abridged(version, 20), policy::interfaceVersion),
            {file});
    }
}

/// What follows "\x01TUTTI kind version\n". The mark is put together here, or Tutti's own files would hold it.
std::optional<std::string> markedText(const Path& file, std::string_view bytes, const std::string& kind) {
    const std::string mark = std::string(1, '\x01') + "TUTTI " + kind + " ";
    const std::size_t start = bytes.find(mark);
    if (start == bytes.npos) {
        return std::nullopt;
    }
    const std::string_view text = bytes.substr(start + mark.size(), bytes.find('\0', start) - start - mark.size());
    checkInterface(file, std::string(text.substr(0, text.find('\n'))));
    return std::string(text.substr(text.find('\n') + 1));
}

Json parsedMetadata(const Path& file, const std::string& text) {
    Json metadata = text.size() <= 1 << 16 ? parseShallowJson(text, file) : Json();
    if (!metadata.is_object()) {
        throw Error::badInput("this plugin's metadata is not a JSON object of at most 64 KiB", {file});
    }
    return metadata;
}

/// Qt reads it in a helper, since this program need not have Qt, and a damaged file must not bring it down.
Json qtMetadata(const Path& file) {
    const auto helper = findTuttiProgram("tutti-plugin");
    if (!helper) {
        throw Error::badInput("this is a Qt plugin, and this build of Tutti has no Qt. Build the policy as a plain "
                              "module, with -DTUTTI_PLUGIN_QT=OFF",
                              {file});
    }
    const Finished finished = runToEnd({{*helper, absolute(file)}, {{"QT_LOGGING_RULES", "*=false"}}});
    if (!finished.exit.succeeded()) {
        throw Error::badInput(finished.exit.signal == 0 ? trimmed(finished.output) : "Qt cannot read this library",
                              {file});
    }
    const Json all = parsedMetadata(file, finished.output);
    const std::string interface = all.value("IID", "");
    if (!interface.starts_with(pluginInterface)) {
        throw Error::badInput(fmt::format("this Qt plugin has the interface '{}', and Tutti's policies have '{}{}'",
                                          abridged(interface, 200), pluginInterface, policy::interfaceVersion),
                              {file});
    }
    checkInterface(file, interface.substr(pluginInterface.size()));
    return all.value("MetaData", Json::object());
}

bool isPlainName(const std::string& name) {
    const auto allowed = [](unsigned char letter) {
        return std::isalnum(letter) != 0 || letter == '_' || letter == '-';
    };
    return !name.empty() && name.size() <= 64 && std::ranges::all_of(name, allowed);
}

PluginParameter parameterOf(const Json& json) {
    PluginParameter parameter{json.at("name"), json.value("description", "")};
    const std::string type = json.at("type");
    const Json& initial = json.at("default");
    if (!isPlainName(parameter.name)) {
        throw std::invalid_argument("a parameter's name must be of letters, digits, _ and -");
    }
    if (type == "integer") {
        parameter.initial = initial.get<std::int64_t>();
    } else if (type == "number") {
        parameter.initial = initial.get<double>();
    } else if (type == "boolean") {
        parameter.initial = initial.get<bool>();
    } else if (type == "string") {
        parameter.initial = initial.get<std::string>();
    } else {
        throw std::invalid_argument("a parameter's type must be integer, number, boolean or string");
    }
    parameter.least = json.contains("minimum") ? std::optional(json["minimum"].get<double>()) : std::nullopt;
    parameter.most = json.contains("maximum") ? std::optional(json["maximum"].get<double>()) : std::nullopt;
    parameter.choices = json.value("choices", parameter.choices);
    return parameter;
}

Plugin pluginFromMetadata(const Path& file, Plugin::Form form, const Json& metadata) {
    try {
        Plugin plugin{absolute(file), form, metadata.at("name"), metadata.value("description", "")};
        const std::string kind = metadata.value("kind", nameOf(PolicyKind::Device));
        const auto* known = std::ranges::find(allPolicyKinds, kind, [](PolicyKind one) { return nameOf(one); });
        if (known == allPolicyKinds.end() || !isPlainName(plugin.name)) {
            throw std::invalid_argument(
                R"(its "kind" must be device, variant, partition or strategy, and its "name" of letters, digits, _ and -)");
        }
        plugin.kind = *known;
        for (const Json& parameter : metadata.value("parameters", Json::array())) {
            plugin.parameters.push_back(parameterOf(parameter));
        }
        return plugin;
    } catch (const std::exception& problem) {
        const std::string text = problem.what();
        throw Error::badInput(
            "this plugin's metadata is wrong: " + text.substr(text.starts_with('[') ? text.find("] ") + 2 : 0), {file});
    }
}

} // namespace

const char* nameOf(PolicyKind kind) {
    constexpr const char* names[] = {policy::DevicePolicy::kind, policy::VariantPolicy::kind,
                                     policy::PartitionPolicy::kind, policy::SearchStrategy::kind};
    return names[static_cast<int>(kind)];
}

Plugin describePlugin(const Path& file) {
    const std::string bytes = readRawFile(file, Plugin::maxFileBytes);
    checkIsLibrary(file, bytes);
    if (bytes.find("qt_plugin_query_metadata") != std::string::npos && bytes.find("libQt") != std::string::npos) {
        const Json metadata = qtMetadata(file);
        markedText(file, bytes, "PLUGIN");
        return pluginFromMetadata(file, Plugin::Form::Qt, metadata);
    }
    if (const auto text = markedText(file, bytes, "PLUGIN")) {
        return pluginFromMetadata(file, Plugin::Form::Plain, parsedMetadata(file, *text));
    }
    if (const auto name = markedText(file, bytes, "IRIS")) {
        const Json parameter{{"name", "params"},
                             {"type", "integer"},
                             {"default", 0},
                             {"description", "The number that Init() is given as its pointer"}};
        return pluginFromMetadata(file, Plugin::Form::Iris,
                                  {{"name", *name}, {"description", "An IRIS policy."}, {"parameters", {parameter}}});
    }
    throw Error::badInput("this library is not a plugin: its source must end with TUTTI_POLICY, or with IRIS's "
                          "REGISTER_CUSTOM_POLICY and be built with Tutti's headers",
                          {file});
}

} // namespace tutti
