#include "capture/kernel_writer.h"

#include "core/lists.h"
#include "core/text.h"
#include "device/cuda/cuda_constants.h"
#include "device/symbol_names.h"

#include <cmath>
#include <fmt/format.h>
#include <ranges>

namespace tutti::capture {
namespace {

ElementType signedTypeOf(std::size_t size) {
    return static_cast<ElementType>(std::countr_zero(size));
}

/// Nothing if LANAI has no such number.
std::optional<Json> numberAt(ElementType type, const std::byte* bytes) {
    const long double value = loadElement(type, bytes);
    if (!std::isfinite(value) || (!isFloating(type) && value > INT64_MAX) ||
        (type == ElementType::Bool && *bytes > std::byte{1})) {
        return std::nullopt;
    }
    if (!isFloating(type)) {
        return value == INT64_MIN ? Json("-9223372036854775807 - 1") : Json(static_cast<std::int64_t>(value));
    }
    const double brief = std::strtod(fmt::format("{}", static_cast<float>(value)).c_str(), nullptr);
    return type == ElementType::Float32 && static_cast<float>(brief) == value ? brief : static_cast<double>(value);
}

/// Numbers that LANAI lacks, such as NaN, go as integers with the same bits.
Json numbersOf(const DeclaredPart& part, const Bytes& bytes, Language language) {
    const std::size_t size = traitsOf(part.number.element).size;
    const std::size_t lanes = part.number.lanes;
    const std::size_t storedLanes = lanes == 3 && language == Language::OpenCl ? 4 : lanes;
    Json json;
    for (const ElementType type : {part.number.element, signedTypeOf(size)}) {
        Json values = Json::array();
        for (std::size_t number = 0; number < part.count * lanes; ++number) {
            const std::size_t position = part.position + (number / lanes * storedLanes + number % lanes) * size;
            values.push_back(numberAt(type, &bytes.at(position)).value_or(Json()));
        }
        json = {{"name", part.name}, {"type", traitsOf(type).name}, {"value", values.size() == 1 ? values[0] : values}};
        if (!contains(values, Json())) {
            break;
        }
    }
    if (!part.formula.empty()) {
        json["value"] = part.formula;
    }
    if (lanes > 1) {
        json["lanes"] = lanes;
    }
    if (part.count > 1) {
        json["count"] = part.count;
    }
    return json;
}

class KernelWriter {
public:
    explicit KernelWriter(const Snapshot& snapshot) : snapshot_(snapshot), reading_(snapshot.reading) {}

    WrittenKernel write() && {
        std::vector<std::string> passed;
        for (std::size_t place = 0; place < reading_.arguments.size(); ++place) {
            if (reading_.arguments[place].isUsed) {
                addParameter(place);
            }
            if (reading_.arguments[place].isUsed && snapshot_.launch.parameters[place].symbol.empty()) {
                passed.push_back(reading_.arguments[place].name);
            }
        }
        for (std::size_t place = 0; place < snapshot_.buffers.size(); ++place) {
            if (snapshot_.buffers[place].isUsed) {
                addBuffer(place);
            }
        }
        arguments_.insert(arguments_.end(), reading_.extraArguments.begin(), reading_.extraArguments.end());
        written_.kernel = {{"name", FunctionName::of(snapshot_.launch.function).bare()},
                           {"size", toJson(reading_.size)},
                           {"arguments", arguments_},
                           {"implementations", Json::array({implementation(passed)})}};
        return std::move(written_);
    }

private:
    Json implementation(const std::vector<std::string>& passed) const {
        Json json = reading_.implementation;
        const std::size_t symbols =
            std::ranges::count_if(arguments_, [](const Json& one) { return one.contains("symbol"); });
        if (!json.contains("arguments") && passed.size() + symbols != arguments_.size()) {
            json["arguments"] = passed;
            json["reference"]["arguments"] = passed;
        }
        // A reference would give the answers that were left out, and every variant would differ from it.
        if (std::ranges::any_of(snapshot_.buffers,
                                [](const CapturedBuffer& one) { return one.isUsed && !one.hasAnswer; })) {
            if (json.contains("baseline")) {
                json["baseline"] = json["reference"];
            }
            json.erase("reference");
        }
        return json;
    }

    std::string dataFile(const std::string& name, const Path& file) {
        const std::string own = replaced(name, "::", ".") + ".bin";
        written_.files[own] = file;
        return fmt::format("{}/{}", dataFolder, own);
    }

    void addBuffer(std::size_t place) {
        const CapturedBuffer& buffer = snapshot_.buffers[place];
        if (!listed_.insert(place).second) {
            return;
        }
        const ElementTraits& traits = traitsOf(buffer.storedType());
        Json json{{"name", buffer.name}, {"type", traits.name}};
        if (buffer.access == Access::Write) {
            json["length"] = buffer.bytes / traits.size;
        } else {
            json["file"] = dataFile(buffer.name, buffer.before);
        }
        if (buffer.access != Access::Read) {
            json["access"] = buffer.access == Access::Write ? "write" : "read_write";
        }
        if (buffer.access != Access::Read && buffer.hasAnswer) {
            json["expected_file"] = buffer.after == buffer.before ? json["file"].get<std::string>()
                                                                  : dataFile(buffer.name + ".expected", buffer.after);
        }
        if (buffer.tolerance && !buffer.tolerance->scaled) {
            json["tolerance"]["absolute"] = buffer.tolerance->absolute;
        }
        if (buffer.tolerance) {
            json["tolerance"]["relative"] = buffer.tolerance->relative;
        }
        if (buffer.sparse) {
            json["sparse"] = true;
        }
        for (const std::size_t target : buffer.pointsInto) {
            json["points_into"].push_back(snapshot_.buffers[target].name);
        }
        arguments_.push_back(json);
    }

    Json pointerTo(const std::string& name, const Target& target) const {
        const CapturedBuffer& buffer = snapshot_.buffers[target.argument];
        Json json{{"name", name}, {"type", "pointer"}, {"to", buffer.name}};
        if (target.offset > 0) {
            json["offset"] = target.offset / traitsOf(buffer.storedType()).size;
        }
        return json;
    }

    /// Each of an array's pointers is a field of its own.
    void addFields(Json& fields, DeclaredPart part, std::size_t place) const {
        const probe::Parameter& parameter = snapshot_.launch.parameters[place];
        const std::map<std::size_t, Target>& targets = snapshot_.targets[place];
        const std::size_t end = part.position + part.count * traitsOf(part.number.element).size;
        if (!part.memory && targets.lower_bound(part.position) == targets.lower_bound(end)) {
            fields.push_back(numbersOf(part, parameter.bytes, snapshot_.launch.language));
            return;
        }
        for (part.count = 1; part.position < end; part.position += sizeof(probe::Address)) {
            if (targets.contains(part.position)) {
                fields.push_back(pointerTo(part.name, targets.at(part.position)));
            } else if (parameter.wordAt(part.position) == 0) {
                fields.push_back({{"name", part.name}, {"type", "pointer"}});
            } else {
                fields.push_back(numbersOf(part, parameter.bytes, snapshot_.launch.language));
            }
        }
    }

    /// Any other map goes as its plain bytes, with the address in them as a pointer.
    std::optional<Json> tensorMap(std::size_t place) const {
        const std::optional<probe::EncodedMap>& map = snapshot_.launch.parameters[place].map;
        const std::map<std::size_t, Target>& targets = snapshot_.targets[place];
        if (!map || !targets.contains(0) || map->interleave != 0 || map->fill != 0 || map->swizzle > 3 ||
            std::ranges::count(map->steps, 1) != std::ssize(map->steps) ||
            cuda::tensorTypeOf(snapshot_.buffers[targets.at(0).argument].storedType()) != map->type) {
            return std::nullopt;
        }
        const DeclaredArgument& declared = reading_.arguments[place];
        const std::size_t size = traitsOf(snapshot_.buffers[targets.at(0).argument].storedType()).size;
        Json json = pointerTo(declared.name, targets.at(0));
        json["type"] = "tensor_map";
        json["shape"] = std::vector(map->shape.rbegin(), map->shape.rend());
        for (const std::size_t stride : std::views::reverse(map->strides)) {
            json["strides"].push_back(std::max<std::size_t>(stride, 16) / size);
        }
        json["box"] = std::vector(map->box.rbegin(), map->box.rend());
        for (std::size_t axis = 0; declared.box.size() == map->box.size() && axis < map->box.size(); ++axis) {
            if (const auto& [formula, value] = declared.box[axis]; value == 0 || json["box"][axis] == value) {
                json["box"][axis] = formula;
            }
        }
        json["swizzle"] = map->swizzle > 0 ? 16 << map->swizzle : 0;
        json["l2_promotion"] = map->promotion > 0 ? 32 << map->promotion : 0;
        return json;
    }

    Json localMemory(const DeclaredArgument& declared, std::size_t bytes) const {
        if (!declared.arrayType && reading_.implementation.contains("space") && bytes == sizeof(probe::Address)) {
            return {{"name", declared.name}, {"type", "pointer"}}; // OpenCL sets a null buffer as it does local memory.
        }
        const ElementTraits& traits = traitsOf(declared.arrayType.value_or(ElementType::UInt8));
        return {{"name", declared.name},
                {"type", traits.name},
                {"length", declared.localLength.empty() ? Json(bytes / traits.size) : Json(declared.localLength)},
                {"access", "local"}};
    }

    Json byValue(std::size_t place) {
        constexpr std::size_t mostInline = 64;
        const probe::Parameter& parameter = snapshot_.launch.parameters[place];
        const DeclaredArgument& declared = reading_.arguments[place];
        if (!parameter.symbol.empty() && snapshot_.targets[place].empty() && declared.parts.empty() &&
            (declared.arrayType || parameter.bytes.size() > mostInline)) {
            const Path file = snapshot_.folder / fmt::format("variable-{}", place);
            saveData(file, asText(parameter.bytes));
            return {{"name", declared.name},
                    {"type", traitsOf(declared.arrayType.value_or(ElementType::UInt8)).name},
                    {"file", dataFile(declared.name, file)}};
        }
        Json fields = Json::array();
        for (const DeclaredPart& part : snapshot_.partsOf(place)) {
            addFields(fields, part, place);
        }
        if (declared.isStruct || fields.size() != 1 || fields[0].contains("count")) {
            return {{"name", declared.name}, {"type", "struct"}, {"fields", fields}};
        }
        fields[0]["name"] = declared.name;
        return fields[0];
    }

    void addParameter(std::size_t place) {
        const probe::Parameter& parameter = snapshot_.launch.parameters[place];
        const DeclaredArgument& declared = reading_.arguments[place];
        for (const auto& [position, target] : snapshot_.targets[place]) {
            addBuffer(target.argument);
            if (snapshot_.buffers[target.argument].name == declared.name) {
                return;
            }
        }
        if (parameter.localBytes > 0) {
            arguments_.push_back(localMemory(declared, parameter.localBytes));
        } else if (const std::optional<Json> map = tensorMap(place)) {
            arguments_.push_back(*map);
        } else {
            arguments_.push_back(byValue(place));
        }
        if (!parameter.symbol.empty()) {
            arguments_.back()["symbol"] = true;
        }
    }

    const Snapshot& snapshot_;
    const LaunchReading& reading_;
    Json arguments_ = Json::array();
    std::set<std::size_t> listed_;
    WrittenKernel written_;
};

} // namespace

WrittenKernel writeKernel(const Snapshot& snapshot) {
    return KernelWriter(snapshot).write();
}

} // namespace tutti::capture
