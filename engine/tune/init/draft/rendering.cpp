// Writes a draft as a project and a space.
#include "core/lists.h"
#include "core/text.h"
#include "project/project.h"
#include "tune/init/draft/arguments.h"

#include <fmt/format.h>

namespace tutti::evidence {
namespace {

/// Narrower types have a wider tolerance already.
bool widenTolerances(Json& arguments) {
    bool widened = false;
    for (Json& argument : arguments) {
        if (argument.value("access", "").ends_with("write") &&
            isAnyOf(argument.value("type", ""), {"float32", "float64"})) {
            argument["tolerance"] = {{"relative", 0.01}};
            widened = true;
        }
    }
    return widened;
}

class Renderer {
public:
    Renderer(Draft& draft, const Path& folder) : draft_(draft), folder_(folder), name_(draft.routine.name) {}

    Proposal proposal() {
        Proposal made{.file = folder_ / (name_ + ".tutti")};
        const Json described = implementation();
        Json kernel{{"name", name_}, {"size", Json::object()}, {"arguments", argumentsOf(draft_, text_)}};
        made.space = space();
        std::vector<std::string> guessed;
        for (const Atom* size : thoseWhere(draft_.sizes, [&](Atom* one) { return contains(text_.used, one); })) {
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
        if (draft_.accumulates && widenTolerances(kernel["arguments"])) {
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
        json["block"] = text_.listed(shape.block, axes);
        if (threads.size() == axes) {
            json["global"] = text_.listed(threads, axes);
        } else {
            json["grid"] = text_.listed(shape.grid, axes);
        }
        if (shape.sharedBytes != 0) {
            json["shared_memory"] = text_.of(shape.sharedBytes);
        }
        if (shape.cluster) {
            json["cluster"] = text_.listed(*shape.cluster, axes);
        }
        if (shape.cooperative) {
            json["cooperative"] = true;
        }
    }

    std::string call() {
        std::vector<std::string> arguments;
        for (const Datum& argument : draft_.templateArguments) {
            if (argument.is(Datum::Kind::Integer) && argument.text.empty()) {
                const Json value = text_.of(argument.number);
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

    /// A pointer past a halo takes the place of its buffer, which would otherwise be passed beside it.
    std::vector<std::string> passedIfNotAll() const {
        if (std::ranges::all_of(draft_.slots, [](const Slot& slot) { return slot.lead == 0; })) {
            return {};
        }
        std::vector<std::string> names =
            listOf(draft_.passed, [&](std::size_t place) { return draft_.slots[place].name; });
        for (const Slot& slot : draft_.slots) {
            if (slot.symbol != nullptr) {
                names.push_back(slot.name);
            }
        }
        return names;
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
        addList("arguments", passedIfNotAll());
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
        append(text_.used, draft_.macros);
        if (objection().empty()) {
            json["reference"] = draft_.reference.is_null() ? Json("default") : draft_.reference;
        }
        if (objection().empty() && !draft_.reference.is_null() && json.contains("arguments")) {
            json["reference"]["arguments"] = passedIfNotAll();
        }
        if (objection().empty() && draft_.referenceShape) {
            addLaunch(json["reference"], *draft_.referenceShape);
        }
        return json;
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
            const auto isKnown = [&](Atom* symbol) {
                return symbol->role != Role::Size || contains(text_.used, symbol);
            };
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
    FormulaText text_{draft_};
};

} // namespace

Proposal render(Draft& draft, const Path& folder) {
    return Renderer(draft, folder).proposal();
}

} // namespace tutti::evidence
