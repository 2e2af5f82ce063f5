#include "capture/kernel_reader.h"

#include "capture/triton_reading.h"
#include "core/lists.h"
#include "core/text.h"
#include "device/cuda/cubin.h"
#include "device/symbol_names.h"
#include "tune/init/sources.h"

#include <cmath>
#include <fmt/format.h>

namespace tutti::capture {
namespace {

KnownLaunch knownLaunchOf(const probe::ProgramLaunch& launch) {
    KnownLaunch known{launch.function, launch.launch};
    for (const probe::Parameter& parameter : launch.parameters) {
        KnownArgument& argument =
            known.arguments.emplace_back(KnownArgument{parameter.bytes, parameter.localBytes, {}, parameter.symbol});
        for (const auto& [position, memory] : parameter.pointers) {
            argument.room[position] = memory.end() - parameter.wordAt(position);
        }
    }
    return known;
}

/// From the type in a C++ symbol, such as `float const*`.
std::vector<DeclaredPart> partsByType(const std::string& name, const std::string& type,
                                      const probe::Parameter& parameter) {
    const std::string plain = trimmed(replaced(replaced(replaced(type, " const", ""), " restrict", ""), "*", ""));
    const std::optional<NumberKind> number =
        plain.find_first_of("<:(") == std::string::npos ? numberKindNamed(plain, false) : std::nullopt;
    const std::size_t bytes = parameter.bytes.size();
    if (type.ends_with('*') && bytes == sizeof(probe::Address)) {
        DeclaredMemory memory{.mayBeWritten = !type.ends_with(" const*")};
        if (number && std::ranges::count(type, '*') == 1) {
            memory.type = number->element;
            memory.mayHoldPointers = number->element == ElementType::Int64 || number->element == ElementType::UInt64;
        } else if (number) {
            memory.heldTypes[0] = number->element;
        }
        return {DeclaredPart{.name = name, .number = {ElementType::Int64}, .memory = memory}};
    }
    if (number && number->lanes * traitsOf(number->element).size == bytes) {
        return {DeclaredPart{.name = name, .number = *number, .steers = !isFloating(number->element)}};
    }
    return {};
}

Json listed(const std::array<std::size_t, 3>& sizes, std::size_t count) {
    return std::vector(sizes.begin(), sizes.begin() + count);
}

} // namespace

bool looksLikeFloat(const std::byte* word) {
    const long double magnitude = std::abs(loadElement(ElementType::Float32, word));
    return magnitude > 1e-12 && magnitude < 1e12;
}

std::vector<DeclaredPart> plainPartsOf(const probe::Parameter& parameter) {
    const std::size_t bytes = parameter.bytes.size();
    ElementType type = bytes % 4 == 0 ? ElementType::Int32 : ElementType::UInt8;
    if (bytes == 8) {
        type = ElementType::Int64;
    } else if (bytes == 4 && looksLikeFloat(parameter.bytes.data())) {
        type = ElementType::Float32;
    }
    std::vector<DeclaredPart> parts;
    for (std::size_t position = 0; position < bytes;) {
        const std::string name = fmt::format("at_{}", position);
        if (bytes % 8 == 0 && parameter.pointers.contains(position)) {
            parts.push_back(
                {.name = name, .position = position, .number = {ElementType::Int64}, .memory = DeclaredMemory()});
            position += sizeof(probe::Address);
            continue;
        }
        if (parts.empty() || parts.back().memory) {
            parts.push_back({.name = name, .position = position, .number = {type}, .count = 0});
        }
        ++parts.back().count;
        position += traitsOf(type).size;
    }
    return parts;
}

KernelReader::KernelReader(const probe::ProgramLaunch& launch, probe::KernelCode code, ProposalRequest request)
    : language_(launch.language), code_(std::move(code)), request_(std::move(request)) {
    if (code_.isSource) {
        readOptions();
    }
    if (code_.isSource && request_.source.empty()) {
        request_.source = request_.folder / (launch.function + ".cl");
        saveFile(request_.source, code_.bytes);
    }
    if (!request_.source.empty() && languageOfFile(request_.source) != Language::Triton) {
        source_ = std::make_unique<LaunchReader>(request_);
    }
}

void KernelReader::readOptions() {
    const std::vector<std::string> words = wordsOf(code_.options);
    std::vector<std::string> defines;
    std::vector<Path> folders;
    for (std::size_t place = 0; place < words.size(); ++place) {
        const std::string flag = words[place].substr(0, 2);
        if (flag != "-D" && flag != "-I") {
            otherOptions_.push_back(words[place]);
            continue;
        }
        const bool standsApart = words[place] == flag && place + 1 < words.size();
        const std::string operand = standsApart ? words[++place] : words[place].substr(2);
        if (flag == "-D") {
            defines.push_back(operand);
        } else {
            folders.push_back(Path(code_.folder) / operand);
        }
    }
    if (code_.bytes.find("include") != std::string::npos) { // Drivers also look where the program works.
        folders.emplace_back(code_.folder);
    }
    std::erase_if(folders, [](const Path& folder) {
        std::error_code absent;
        return !is_directory(folder, absent);
    });
    append(request_.includeFolders, folders);
    request_.defines.insert(request_.defines.begin(), defines.begin(), defines.end());
}

std::string KernelReader::originalFile() const {
    if (language_ == Language::Cuda) {
        return "original/kernel.cubin";
    }
    return code_.isSource ? "original/kernel.cl" : "original/kernel.clbin";
}

Json KernelReader::originalFunction(const probe::ProgramLaunch& made) const {
    const Launch& launch = made.launch;
    Json function{{"source", originalFile()}, {"function", made.function}};
    if (hasSource()) {
        function["options"] = Json::array();
        function["macros"] = Json::array();
    }
    if (code_.isSource) {
        std::vector<std::string> options =
            listOf(request_.defines, [](const std::string& define) { return "-D" + define; });
        append(options, otherOptions_);
        function["options"] = options;
    }
    for (const Path& folder : code_.isSource ? request_.includeFolders : std::vector<Path>()) {
        function["includes"].push_back(evidence::pathFrom(request_.folder, weakly_canonical(absolute(folder))));
    }
    if (launch.anyBlock) {
        function["any_block"] = true;
    } else {
        function["block"] = listed(launch.block, launch.dimensions);
    }
    function[launch.anyBlock ? "global" : "grid"] = listed(launch.grid, launch.dimensions);
    if (launch.offset != Launch().offset) {
        function["global_offset"] = listed(launch.offset, launch.dimensions);
    }
    if (language_ == Language::Cuda) {
        function["shared_memory"] = launch.sharedBytes;
    }
    if (launch.blocksPerCluster() > 1) {
        function["cluster"] = listed(launch.cluster, launch.dimensions);
    }
    if (launch.cooperative) {
        function["cooperative"] = true;
    }
    return function;
}

LaunchReading KernelReader::readCompiled(const probe::ProgramLaunch& launch) const {
    const std::vector<std::string> types = FunctionName::of(launch.function).parameters;
    const std::vector<cuda::Variable> variables = cuda::variablesIn(code_.bytes);
    const bool hasTypes =
        std::cmp_equal(types.size(), std::ranges::count(launch.parameters, "", &probe::Parameter::symbol));
    LaunchReading reading{.implementation = originalFunction(launch)};
    for (const probe::Parameter& parameter : launch.parameters) {
        const std::size_t place = reading.arguments.size();
        DeclaredArgument& argument =
            reading.arguments.emplace_back(DeclaredArgument{fmt::format("argument_{}", place + 1)});
        if (const cuda::Variable* variable = findBy(variables, &cuda::Variable::name, parameter.symbol)) {
            argument.name = parameter.symbol;
            // Loading the code gives it its first value anyway.
            argument.isUsed = asText(parameter.bytes) !=
                              (variable->initial.empty() ? std::string(variable->bytes, '\0') : variable->initial);
        } else if (hasTypes) {
            argument.parts = partsByType(argument.name, types.at(place), parameter);
        }
    }
    reading.notes.emplace_back(
        "The project holds the program's compiled kernel, so there is nothing to tune yet. To tune "
        "it, capture it again with its source. To replace it, change the implementation's "
        "source, function and launch. A buffer whose type is unknown is held as uint8, and must match exactly until "
        "you give it its type.");
    return reading;
}

LaunchReading KernelReader::read(const probe::ProgramLaunch& launch, const Path& saved) {
    std::vector<std::string> notes;
    if (std::optional<LaunchReading> triton = readTritonLaunch(launch, saved, notes)) {
        return std::move(*triton);
    }
    LaunchReading reading = hasSource() ? source_->read(knownLaunchOf(launch)) : readCompiled(launch);
    append(reading.notes, notes);
    Json& implementation = reading.implementation;
    for (const std::string& option : otherOptions_) {
        implementation["options"].push_back(option);
    }
    Json original = originalFunction(launch);
    if (original.contains("global_offset")) {
        implementation["global_offset"] = original["global_offset"];
    }
    original["name"] = "the original";
    implementation["reference"] = original;
    implementation["baseline"] = "reference";
    reading.files[originalFile()] = code_.bytes;
    return reading;
}

Binary KernelReader::originalFor(const probe::ProgramLaunch& launch) const {
    Binary binary{code_.bytes, {launch.function}};
    if (code_.isSource) {
        binary.sourceOptions = code_.options;
    }
    const std::vector<cuda::Variable> variables = cuda::variablesIn(code_.bytes);
    for (std::size_t place = 0; place < launch.parameters.size(); ++place) {
        if (const cuda::Variable* variable =
                findBy(variables, &cuda::Variable::name, launch.parameters[place].symbol)) {
            binary.symbols[place] = variable->symbol;
        }
    }
    return binary;
}

} // namespace tutti::capture
