#include "tune/init/draft/arguments.h"

#include "core/lists.h"
#include "tune/init/algebra/bounds.h"
#include "tune/init/names.h"

#include <fmt/format.h>

namespace tutti::evidence {
namespace {

/// To six digits, as a person would write a float.
double tidied(double number) {
    return std::strtod(fmt::format("{:.6g}", number).c_str(), nullptr);
}

class ArgumentWriter {
public:
    ArgumentWriter(Draft& draft, FormulaText& text) : draft_(draft), text_(text) {}

    Json arguments() {
        nameBuffers();
        findSizesInUse();
        Json list = Json::array();
        for (std::size_t place = 0; place < draft_.slots.size(); ++place) {
            if (!draft_.slots[place].isField || draft_.slots[place].kind == Slot::Kind::Buffer) {
                list.push_back(argument(place));
            }
            if (const Slot& slot = draft_.slots[place]; slot.lead != 0) {
                const std::string whole = slot.name + "_whole";
                list.back()["name"] = whole;
                list.back()["length"] = text_.of(slot.length + slot.lead);
                list.push_back(
                    {{"name", slot.name}, {"type", "pointer"}, {"to", whole}, {"offset", text_.of(slot.lead)}});
            }
        }
        return list;
    }

private:
    /// A struct's pointer leads to a buffer of its own, which needs a name among the arguments.
    void nameBuffers() {
        names_ = listOf(draft_.slots, &Slot::name);
        for (const Slot& slot : draft_.slots) {
            for (const std::size_t part : slot.parts) {
                if (slot.kind == Slot::Kind::Struct && draft_.slots[part].kind == Slot::Kind::Buffer) {
                    names_[part] = slot.name + "_" + names_[part];
                }
            }
        }
    }

    /// An integer that shapes neither a buffer nor the launch is written where it is passed.
    void findSizesInUse() {
        for (const Slot& slot : draft_.slots) {
            text_.of(slot.length);
            const Atom* alone = slot.value.number.atom();
            if (alone == nullptr || (namedLikeSize(alone->name) && mayGrow(*alone))) {
                text_.of(slot.value.number);
            }
        }
    }

    Json valueOf(const Slot& slot) {
        if (slot.value.is(Datum::Kind::Real)) {
            return tidied(slot.value.low);
        }
        Atom* alone = slot.value.number.atom();
        const bool isPlain =
            alone != nullptr && alone->role == Role::Size && !contains(text_.used, alone) && !alone->guessed;
        return text_.of(isPlain ? Poly(alone->value) : slot.value.number);
    }

    static Json typed(const std::string& name, NumberKind number) {
        Json json{{"name", name}, {"type", traitsOf(number.element).name}};
        if (number.lanes > 1) {
            json["lanes"] = number.lanes;
        }
        return json;
    }

    void addContents(Json& json, const Slot& slot) {
        const Contents& contents = slot.contents;
        const bool floating = isFloating(slot.number.element);
        if (slot.zeroed) {
            json["fill"] = 0;
        } else if (slot.access != Access::Read && slot.access != Access::ReadWrite) {
            return;
        } else if (slot.wide) {
            const std::size_t bits = std::min<std::size_t>(8 * traitsOf(slot.number.element).size, 32) - 1;
            json["random"] = {0, (std::int64_t{1} << bits) - 1};
        } else if (!floating && contents.formula && !slot.arrangement.empty()) {
            const Poly index = Poly::of(draft_.algebra.symbol("i", 0, Role::Device));
            json["fill"] = text_.of(draft_.algebra.replace(*contents.formula, contents.index, index));
        } else if (!floating && !slot.arrangement.empty() && contents.highest) {
            const Poly range = *contents.highest + (slot.arrangement == "offsets" ? 0 : 1);
            json["indices"] = text_.of(draft_.folded(range, true));
            if (slot.arrangement == "offsets" ||
                (slot.arrangement == "distinct" && range.value() >= slot.length.value())) {
                json["arrangement"] = slot.arrangement;
            }
        } else if (floating && contents.isKnown() && contents.low < contents.high &&
                   contents.high - contents.low < 1e4 &&
                   ((!slot.positive && !draft_.accumulates) || contents.low >= 0)) {
            if (tidied(contents.low) != -1 || tidied(contents.high) != 1) {
                json["random"] = {tidied(contents.low), tidied(contents.high)};
            }
        } else if (floating && slot.positive) {
            json["random"] = {0.1, 1};
        } else if (floating && draft_.accumulates) {
            json["random"] = {0, 1}; // A sum near zero has no relative precision.
        } else if (!floating && contents.highest && contents.low >= 0 && contents.highest->value() > 0 &&
                   contents.highest->value() < 100) {
            json["random"] = {0, contents.highest->value()};
        }
    }

    void addFields(Json& fields, const Slot& slot) {
        for (const std::size_t part : slot.parts) {
            const Slot& field = draft_.slots[part];
            if (field.kind == Slot::Kind::Struct && field.type.record != nullptr) {
                addFields(fields, field);
            } else if (field.kind == Slot::Kind::Buffer) {
                fields.push_back({{"name", field.name}, {"type", "pointer"}, {"to", names_[part]}});
            } else {
                fields.push_back(argument(part));
            }
            if (!field.type.extents.empty() && field.kind == Slot::Kind::Number) {
                fields.back()["count"] =
                    draft_.host->sizeOf(field.type).value() / field.elementBytes(draft_.language()).value();
            }
        }
    }

    Json tensorMap(const Slot& slot) {
        const TensorMapShape& map = slot.map;
        const auto plain = [&](const Poly& poly) { return withoutRounding(draft_.algebra, {poly}).value; };
        const Poly each = draft_.slots[slot.parts[0]].elementBytes(draft_.language());
        Json json{{"name", slot.name}, {"type", "tensor_map"}, {"to", names_[slot.parts[0]]}};
        json["shape"] = text_.listed(listOf(map.shape, plain), map.shape.size());
        std::vector<Poly> strides =
            listOf(map.strideBytes, [&](const Poly& bytes) { return draft_.algebra.apply("/", plain(bytes), each); });
        for (Poly& stride : strides) {
            if (stride == 0) { // No stride matters along a dimension of one element, but a project needs one.
                stride = draft_.slots[slot.parts[0]].length;
            }
        }
        if (strides.size() > 1 || (strides.size() == 1 && strides[0] != plain(map.shape[1]))) {
            json["strides"] = text_.listed(strides, strides.size());
        }
        json["box"] = text_.listed(map.box, map.box.size());
        for (const auto& [key, bytes] : {std::pair("swizzle", map.swizzle), std::pair("l2_promotion", map.promotion)}) {
            if (bytes > 0) {
                json[key] = bytes;
            }
        }
        return json;
    }

    Json argument(std::size_t place) {
        const Slot& slot = draft_.slots[place];
        Json json = typed(names_[place], slot.number);
        switch (slot.kind) {
        case Slot::Kind::Number:
            json["value"] = valueOf(slot);
            break;
        case Slot::Kind::Null:
            return {{"name", slot.name}, {"type", "pointer"}};
        case Slot::Kind::PointerToMap:
            return {{"name", slot.name}, {"type", "pointer"}, {"to", names_[slot.parts[0]]}};
        case Slot::Kind::Map:
            return tensorMap(slot);
        case Slot::Kind::Struct:
            if (slot.type.record != nullptr) {
                json = {{"name", slot.name}, {"type", "struct"}, {"fields", Json::array()}};
                addFields(json["fields"], slot);
            } else if (slot.parts.size() == slot.number.lanes) {
                json["value"] = listOf(slot.parts, [&](std::size_t part) { return valueOf(draft_.slots[part]); });
            } else {
                json["value"] = valueOf(draft_.slots[slot.parts[0]]);
            }
            break;
        default:
            json["length"] = text_.of(slot.length);
            if (slot.access != Access::Read) {
                static const std::map<Access, const char*> words{{Access::Write, "write"},
                                                                 {Access::ReadWrite, "read_write"},
                                                                 {Access::Local, "local"},
                                                                 {Access::Scratch, "scratch"}};
                json["access"] = words.at(slot.access);
            }
            addContents(json, slot);
        }
        if (slot.kind == Slot::Kind::Struct && draft_.language() == Language::C && slot.type.record != nullptr) {
            const bool aliased =
                draft_.sources.program->text().tokens[slot.type.record->end - 2].text == slot.type.name;
            json["c_type"] = (aliased ? "" : "struct ") + slot.type.name;
        } else if (draft_.kind != Draft::Kind::Kernel && slot.kind == Slot::Kind::Number && slot.type.enumeration &&
                   draft_.language() != Language::C) {
            json["c_type"] = slot.type.name;
        }
        if (slot.sparse) {
            json["sparse"] = true;
        }
        if (slot.symbol != nullptr) {
            json["symbol"] = true;
        }
        return json;
    }

    Draft& draft_;
    FormulaText& text_;
    std::vector<std::string> names_; ///< Of the slots.
};

} // namespace

Json FormulaText::of(const Poly& poly) {
    const Poly plain = draft.folded(poly);
    append(used, plain.symbols());
    return plain.constant() ? Json(*plain.constant()) : Json(plain.text());
}

Json FormulaText::listed(std::span<const Poly> polys, std::size_t count) {
    return listOf(polys.first(count), [this](const Poly& poly) { return of(poly); });
}

Json argumentsOf(Draft& draft, FormulaText& text) {
    return ArgumentWriter(draft, text).arguments();
}

} // namespace tutti::evidence
