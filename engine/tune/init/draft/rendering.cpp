// Writes a draft as a project and a space.
#include "core/lists.h"
#include "core/text.h"
#include "project/project.h"
#include "tune/init/algebra/bounds.h"
#include "tune/init/draft/draft.h"
#include "tune/init/names.h"

#include <fmt/format.h>

namespace tutti::evidence {
namespace {

/// To six digits, as a person would write a float.
double tidied(double number) {
    return std::strtod(fmt::format("{:.6g}", number).c_str(), nullptr);
}

class Renderer {
public:
    Renderer(Draft& draft, const Path& folder) : draft_(draft), folder_(folder), name_(draft.routine.name) {}

    Proposal proposal() {
        Proposal made{.file = folder_ / (name_ + ".tutti")};
        const Json described = implementation();
        nameBuffers();
        findSizesInUse();
        Json kernel{{"name", name_}, {"size", Json::object()}, {"arguments", arguments()}};
        made.space = space();
        std::vector<std::string> guessed;
        for (const Atom* size : thoseWhere(draft_.sizes, [&](Atom* one) { return contains(used_, one); })) {
            kernel["size"][size->name] = size->value;
            if (size->guessed) {
                guessed.push_back(fmt::format("{}={}", size->name, size->value));
            }
        }
        made.notes = draft_.notes;
        made.guesses = draft_.guesses;
        if (!guessed.empty()) {
            made.guesses.push_back(
                fmt::format("The source gives no size, so it is taken to be {}.", join(guessed, ", ")));
        }
        if (draft_.accumulates) {
            kernel["tolerance"] = {{"relative", 0.01}};
            made.notes.emplace_back("Long sums round differently in each order, so the tolerance is 1%.");
        }
        kernel["flush_cache"] = true; // In an application, other work usually comes between two launches.
        kernel["implementations"] = Json::array({described});
        made.project = {{"tutti", Project::formatVersion}, {"name", name_}, {"kernels", Json::array({kernel})}};
        if (draft_.wrapped) {
            made.wrapper = draft_.sources.wrapper(folder_);
            made.notes.push_back(fmt::format("It does not compile alone, so {} supplies what it needs.",
                                             described["source"].get<std::string>()));
        }
        made.notes.push_back(verdict());
        return made;
    }

private:
    const std::string& objection() const { return draft_.doubt.empty() ? draft_.unseen : draft_.doubt; }

    std::string verdict() const {
        if (!objection().empty()) {
            return fmt::format(
                R"(Results will be unverified, because {}. Once the project is right, add "reference": "default".)",
                objection());
        }
        if (!draft_.reference.is_null()) {
            return fmt::format("Results are verified against {}, which the program compares it with.",
                               draft_.reference["function"].get<std::string>());
        }
        return "Results are verified against the default configuration, which must itself be right.";
    }

    Json formula(const Poly& poly) {
        const Poly plain = draft_.folded(poly);
        append(used_, plain.symbols());
        return plain.constant() ? Json(*plain.constant()) : Json(plain.text());
    }

    template <typename Polys>
    Json formulas(const Polys& polys, std::size_t count) {
        Json list = Json::array();
        for (std::size_t i = 0; i < count; ++i) {
            list.push_back(formula(polys[i]));
        }
        return list;
    }

    void addLaunch(Json& json, const LaunchShape& shape) {
        std::size_t axes = 3;
        while (axes > 1 && draft_.folded(shape.block[axes - 1] * shape.grid[axes - 1]) == 1) {
            --axes;
        }
        std::vector<Poly> threads;
        for (std::size_t axis = 0; axis < axes; ++axis) {
            const Poly blocks = draft_.folded(shape.grid[axis]);
            const Atom* quotient = blocks.atom();
            if (quotient != nullptr && roundedUpDividend(*quotient) &&
                quotient->operands[1] == draft_.folded(shape.block[axis])) {
                threads.push_back(*roundedUpDividend(*quotient));
            }
        }
        json["block"] = formulas(shape.block, axes);
        if (threads.size() == axes) {
            json["global"] = formulas(threads, axes);
        } else {
            json["grid"] = formulas(shape.grid, axes);
        }
        if (shape.sharedBytes != 0) {
            json["shared_memory"] = formula(shape.sharedBytes);
        }
        if (shape.cluster) {
            json["cluster"] = formulas(*shape.cluster, axes);
        }
        if (shape.cooperative) {
            json["cooperative"] = true;
        }
    }

    std::string call() {
        std::vector<std::string> arguments;
        for (const Datum& argument : draft_.templateArguments) {
            if (argument.is(Datum::Kind::Integer) && argument.text.empty()) {
                const Json value = formula(argument.number);
                arguments.push_back(value.is_string() ? "${" + value.get<std::string>() + "}" : value.dump());
            } else if (!argument.spelled().empty()) {
                arguments.push_back(argument.spelled());
            }
        }
        return draft_.routine.qualifiedName() + (arguments.empty() ? "" : "<" + join(arguments, ", ") + ">");
    }

    bool triesFlags() const { return draft_.kind == Draft::Kind::HostFunction && draft_.tunables.empty(); }

    std::vector<std::string> options() const {
        const BuildSettings& settings = draft_.sources.settings;
        std::vector<std::string> words = settings.options;
        for (const std::string& define : settings.defines) {
            if (!contains(draft_.macros, define.substr(0, define.find('=')), &Atom::name)) {
                words.push_back("-D" + define);
            }
        }
        for (const Path& header : settings.forcedIncludes) {
            append(words, {"-include", pathFrom(folder_, header)});
        }
        append(words, draft_.options);
        if (triesFlags()) {
            words.emplace_back("${flags}");
        }
        return words;
    }

    Json implementation() {
        const Sources& sources = draft_.sources;
        const std::string ending = draft_.language() == Language::Cuda ? ".cu" : sources.file.extension().string();
        const std::string source = draft_.wrapped ? name_ + ".wrapper" + ending : pathFrom(folder_, sources.file);
        Json json{{"source", source}};
        if (languageOfFile(source) != draft_.language()) {
            json["language"] = nameOf(draft_.language());
        }
        json[draft_.kind == Draft::Kind::Launcher ? "launcher" : "function"] = call();
        json["space"] = name_ + ".lanai";
        const auto addList = [&](const char* key, const std::vector<std::string>& list) {
            if (!list.empty()) {
                json[key] = list;
            }
        };
        addList("includes",
                listOf(sources.settings.includeFolders, [&](const Path& path) { return pathFrom(folder_, path); }));
        addList("options", options());
        addList("libraries", draft_.libraries);
        if (draft_.shape) {
            addLaunch(json, *draft_.shape);
        }
        // Where it can, it leaves the macros to the usual rule, which also serves parameters that are added later.
        bool usual = !contains(draft_.macros, Role::Size, &Atom::role);
        for (const Tunable& tunable : draft_.tunables) {
            const Atom* atom = tunable.atom;
            json["default"][atom->name] = tunable.isBool ? Json(atom->value != 0) : Json(atom->value);
            usual = usual && contains(draft_.macros, atom) !=
                                 contains(draft_.templateArguments, atom,
                                          [](const Datum& argument) { return argument.number.atom(); });
        }
        if (triesFlags()) {
            json["default"]["flags"] = "-O3";
        }
        if (!usual) {
            json["macros"] = listOf(draft_.macros, &Atom::name);
        }
        append(used_, draft_.macros);
        if (objection().empty()) {
            json["reference"] = draft_.reference.is_null() ? Json("default") : draft_.reference;
        }
        if (objection().empty() && draft_.referenceShape) {
            addLaunch(json["reference"], *draft_.referenceShape);
        }
        return json;
    }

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
            formula(slot.length);
            const Atom* alone = slot.value.number.atom();
            if (alone == nullptr || (namedLikeSize(alone->name) && mayBeLarge(alone->name))) {
                formula(slot.value.number);
            }
        }
    }

    Json valueOf(const Slot& slot) {
        if (slot.value.is(Datum::Kind::Real)) {
            return tidied(slot.value.low);
        }
        Atom* alone = slot.value.number.atom();
        const bool isPlain =
            alone != nullptr && alone->role == Role::Size && !contains(used_, alone) && !alone->guessed;
        return formula(isPlain ? Poly(alone->value) : slot.value.number);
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
        } else if (!floating && contents.formula && !slot.arrangement.empty()) {
            const Poly index = Poly::of(draft_.algebra.symbol("i", 0, Role::Device));
            json["fill"] = formula(draft_.algebra.replace(*contents.formula, contents.index, index));
        } else if (!floating && !slot.arrangement.empty() && contents.highest) {
            const Poly range = *contents.highest + (slot.arrangement == "offsets" ? 0 : 1);
            json["indices"] = formula(draft_.folded(range, true));
            if (slot.arrangement == "offsets" ||
                (slot.arrangement == "distinct" && range.value() >= slot.length.value())) {
                json["arrangement"] = slot.arrangement;
            }
        } else if (floating && contents.isKnown() && contents.low < contents.high &&
                   contents.high - contents.low < 1e4 && (!slot.positive || contents.low >= 0)) {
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
        json["shape"] = formulas(listOf(map.shape, plain), map.shape.size());
        const auto strides =
            listOf(map.strideBytes, [&](const Poly& bytes) { return draft_.algebra.apply("/", plain(bytes), each); });
        if (strides.size() > 1 || (strides.size() == 1 && strides[0] != plain(map.shape[1]))) {
            json["strides"] = formulas(strides, strides.size());
        }
        json["box"] = formulas(map.box, map.box.size());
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
            json["length"] = formula(slot.length);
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
        } else if (draft_.kind != Draft::Kind::Kernel && slot.kind == Slot::Kind::Number && slot.type.enumeration && draft_.language() != Language::C) {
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

    Json arguments() {
        Json list = Json::array();
        for (std::size_t place = 0; place < draft_.slots.size(); ++place) {
            if (!draft_.slots[place].isField || draft_.slots[place].kind == Slot::Kind::Buffer) {
                list.push_back(argument(place));
            }
        }
        return list;
    }

    std::string space() {
        std::string text = "# Each list is a parameter. A condition that is true removes a configuration.\n";
        for (const Tunable& tunable : draft_.tunables) {
            const auto valueFor = [&](std::int64_t value) { return tunable.isBool ? Value(value != 0) : Value(value); };
            text += fmt::format("{} = {}\n", tunable.atom->name, lanaiList(listOf(tunable.values, valueFor)));
        }
        if (triesFlags()) {
            text += R"(flags = ["-O2", "-O3", "-O3 -funroll-loops"])"
                    "\n";
        }
        std::set<std::string> written;
        std::map<std::string, int> counts;
        const auto refuse = [&](const std::string& name, const Poly& when) {
            const Poly test = draft_.folded(when);
            const std::vector<Atom*> symbols = test.symbols();
            const auto isKnown = [&](Atom* symbol) { return symbol->role != Role::Size || contains(used_, symbol); };
            if (test.varies() || symbols.empty() || !std::ranges::all_of(symbols, isKnown) ||
                !written.insert(test.text()).second) {
                return;
            }
            const auto taken = thoseWhere(symbols, [](const Atom* symbol) { return symbol->role == Role::Parameter; });
            const int count = ++counts[name];
            text += fmt::format("\n\n@condition\ndef {}{}({}):\n    return {}\n", name,
                                count > 1 ? fmt::format("_{}", count) : "", join(listOf(taken, &Atom::name), ", "),
                                test.text());
        };
        Algebra& algebra = draft_.algebra;
        const auto beyond = [&](const Poly& poly, const char* limit) {
            const Poly most = Poly::of(algebra.shared(limit, INT32_MAX, Role::Device));
            return hasRole(poly, Role::Parameter) ? algebra.apply(">", poly, most) : Poly();
        };
        if (draft_.shape) {
            const Poly threads = draft_.shape->block[0] * draft_.shape->block[1] * draft_.shape->block[2];
            refuse("too_many_threads", beyond(threads, "max_threads_per_block"));
            refuse("past_launch_bounds",
                   draft_.mostThreads ? algebra.apply(">", threads, *draft_.mostThreads) : Poly());
            if (draft_.shape->sharedBytes != 0) {
                refuse("too_much_shared_memory", beyond(draft_.shape->sharedBytes + draft_.staticSharedBytes,
                                                        "max_dynamic_shared_mem_per_block"));
            }
        }
        refuse("too_much_shared_memory", beyond(draft_.staticSharedBytes, "max_shared_mem_per_block"));
        for (const Poly& requirement : draft_.requirements) {
            const bool divides = requirement.has([](const Atom& atom) { return atom.is("%"); });
            refuse(divides ? "does_not_divide" : "not_allowed", algebra.negation(requirement));
        }
        return text;
    }

    Draft& draft_;
    Path folder_;
    std::string name_;
    std::vector<std::string> names_; ///< Of the slots.
    std::vector<Atom*> used_;        ///< The symbols in the formulas so far.
};

} // namespace

Proposal render(Draft& draft, const Path& folder) {
    return Renderer(draft, folder).proposal();
}

} // namespace tutti::evidence
