#include "trace/formats/perfetto_sequence.h"

#include "core/json.h"
#include "trace/details.h"
#include "trace/formats/perfetto_fields.h"
#include "trace/formats/protobuf.h"

#include <cmath>
#include <fmt/format.h>

namespace tutti::trace {
namespace {

/// Spells annotations out as JSON.
class AnnotationPrinter {
public:
    explicit AnnotationPrinter(const PerfettoSequence::Memory& memory) : memory_(memory) {}

    void printMember(std::string_view annotation, int depth) {
        namespace fields = perfetto::annotation;
        std::string_view name;
        forEachField(annotation, [&](const ProtoField& field) {
            if (field.number == fields::Name) {
                name = field.bytes;
            } else if (field.number == fields::NameId) {
                name = memory_.entry(perfetto::interned::AnnotationNames, field.value);
            }
        });
        text.append(jsonString(name)).push_back(':');
        printValue(annotation, depth);
    }

    std::string text;

private:
    static void limit(int depth) {
        constexpr int deepest = 100;
        if (depth > deepest) {
            throw BadPerfettoEvent{"its annotations nest deeper than the limit of 100"};
        }
    }

    template <typename Number>
    void printNumber(Number number) {
        fmt::format_to(std::back_inserter(text), "{}", number);
    }

    void printReal(double number) {
        if (std::isfinite(number)) {
            printNumber(number);
        } else {
            text += fmt::format("\"{}\"", number);
        }
    }

    void printValue(std::string_view annotation, int depth) {
        namespace fields = perfetto::annotation;
        limit(depth);
        const std::size_t start = text.size();
        std::uint32_t container = 0;
        forEachField(annotation, [&](const ProtoField& field) {
            const bool opens =
                text.size() == start && (field.number == fields::Members || field.number == fields::Elements);
            if (opens || field.number == container) {
                container = field.number;
                text += !opens ? ',' : container == fields::Members ? '{' : '[';
                if (container == fields::Members) {
                    printMember(field.bytes, depth + 1);
                } else {
                    printValue(field.bytes, depth + 1);
                }
            } else if (text.size() == start) {
                printSingle(field, depth);
            }
        });
        if (container != 0) {
            text += container == fields::Members ? '}' : ']';
        } else if (text.size() == start) {
            text += "null";
        }
    }

    void printSingle(const ProtoField& field, int depth) {
        namespace fields = perfetto::annotation;
        switch (field.number) {
        case fields::Flag:
            return printNumber(field.value != 0);
        case fields::Unsigned:
            return printNumber(field.value);
        case fields::Integer:
            return printNumber(field.integer());
        case fields::Real:
            return printReal(field.real());
        case fields::Nested:
            return printNested(field.bytes, depth + 1);
        case fields::Pointer:
            text += fmt::format("\"{:#x}\"", field.value);
            break;
        case fields::Text:
            text += jsonString(field.bytes);
            break;
        case fields::TextId:
            text += jsonString(memory_.entry(perfetto::interned::AnnotationStrings, field.value));
            break;
        case fields::JsonText:
            // The check takes a byte order mark, and ends at a null, neither of which may stand inside an object.
            text += Json::accept("[" + std::string(field.bytes) + "]") && Json::accept(field.bytes) &&
                            field.bytes.find('\0') == std::string_view::npos
                        ? std::string(field.bytes)
                        : jsonString(field.bytes);
            break;
        default:
            break;
        }
    }

    void printNested(std::string_view value, int depth) {
        namespace fields = perfetto::nested;
        limit(depth);
        const std::uint64_t type = fieldOf(value, fields::Type).value;
        std::vector<std::string_view> keys;
        std::vector<std::string_view> parts;
        ProtoField single;
        forEachField(value, [&](const ProtoField& field) {
            if (field.number == fields::Keys) {
                keys.push_back(field.bytes);
            } else if (field.number == (type == fields::Object ? fields::Members : fields::Elements)) {
                parts.push_back(field.bytes);
            } else if (field.number >= fields::Integer && field.number <= fields::Text) {
                single = field;
            }
        });
        if (type == fields::Object || type == fields::Array) {
            text += type == fields::Object ? '{' : '[';
            for (std::size_t i = 0; i < parts.size(); ++i) {
                text += i > 0 ? "," : "";
                text += type == fields::Object ? jsonString(i < keys.size() ? keys[i] : "") + ':' : "";
                printNested(parts[i], depth + 1);
            }
            text += type == fields::Object ? '}' : ']';
        } else if (single.number == fields::Integer) {
            printNumber(single.integer());
        } else if (single.number == fields::Real) {
            printReal(single.real());
        } else if (single.number == fields::Flag) {
            printNumber(single.value != 0);
        } else {
            text += single.number == fields::Text ? jsonString(single.bytes) : "null";
        }
    }

    const PerfettoSequence::Memory& memory_;
};

} // namespace

void PerfettoSequence::Memory::intern(std::string_view data) {
    namespace fields = perfetto::interned;
    forEachField(data, [this](const ProtoField& field) {
        const bool isMessage = field.number == fields::GpuSpecifications || field.number == fields::Kernels;
        if (isMessage || field.number <= fields::AnnotationNames || field.number == fields::AnnotationStrings) {
            tables_[field.number][fieldOf(field.bytes, fields::Id).value] =
                isMessage ? field.bytes : fieldOf(field.bytes, fields::Text).bytes;
        }
    });
}

void PerfettoSequence::Memory::setDefaults(std::string_view defaults) {
    clock = fieldOf(defaults, perfetto::packet::Clock).value;
    track.reset();
    extraTracks.clear();
    extraRealTracks.clear();
    forEachField(fieldOf(defaults, perfetto::packet::TrackEvent).bytes, [this](const ProtoField& field) {
        if (field.number == perfetto::event::Track) {
            track = field.value;
        } else if (field.number == perfetto::event::ExtraTracks) {
            field.forEachVarint([this](std::uint64_t uuid) { extraTracks.push_back(uuid); });
        } else if (field.number == perfetto::event::ExtraRealTracks) {
            field.forEachVarint([this](std::uint64_t uuid) { extraRealTracks.push_back(uuid); });
        }
    });
}

const std::string* PerfettoSequence::Memory::find(std::uint32_t table, std::uint64_t id) const {
    const auto entries = tables_.find(table);
    if (entries == tables_.end()) {
        return nullptr;
    }
    const auto found = entries->second.find(id);
    return found != entries->second.end() ? &found->second : nullptr;
}

std::string_view PerfettoSequence::Memory::entry(std::uint32_t table, std::uint64_t id) const {
    const std::string* found = find(table, id);
    lackedEntry = lackedEntry || found == nullptr;
    return found != nullptr ? std::string_view(*found) : "(unknown)";
}

std::string detailsOfAnnotations(const std::vector<std::string_view>& annotations,
                                 const PerfettoSequence::Memory& memory) {
    AnnotationPrinter printer(memory);
    for (const std::string_view annotation : annotations) {
        printer.text += printer.text.empty() ? '{' : ',';
        printer.printMember(annotation, 0);
    }
    printer.text += printer.text.empty() ? "" : "}";
    return std::move(printer.text);
}

} // namespace tutti::trace
