// Finds where the host launches or calls the function, and with what.
#include "core/lists.h"
#include "core/text.h"
#include "tune/init/draft/host_terms.h"
#include "tune/init/draft/slots.h"
#include "tune/init/names.h"

#include <fmt/format.h>
#include <ranges>

namespace tutti::evidence {
namespace {

/// Runs the host's code from a function on. The call lives as long as the draft's interpreter.
const SeenCall* runFrom(Draft& draft, const Routine& entry, bool forced) {
    std::optional<std::pair<std::string, std::int64_t>> selector;
    for (int round = 0; round < (selector ? 2 : 1); ++round) {
        draft.host = std::make_unique<Interpreter>(*draft.sources.program, draft.algebra, Interpreter::Mode::Host);
        draft.host->selector = selector;
        draft.host->runHost(entry, &draft.routine, forced);
        selector = draft.host->seen.selector;
    }
    return findBy(draft.host->seen.calls, &SeenCall::routine, &draft.routine);
}

DataType typeSuggestedBy(const std::string& name, const SourceProgram& program) {
    if (nameHas(name, {"fp8"})) {
        const bool inPyTorch = contains(program.text().tokens, "Float8_e4m3fn", &Token::text);
        return {inPyTorch ? "c10::Float8_e4m3fn" : "__nv_fp8_e4m3", NumberKind{ElementType::Float8E4M3}};
    }
    if (nameHas(name, {"index", "idx", "indtype", "ind_t", "offset", "size"})) {
        return {"int", NumberKind{ElementType::Int32}};
    }
    return {"float", NumberKind()};
}

/// Those of the call, or of an explicit instantiation, or the defaults, or guesses.
void completeTemplateArguments(Draft& draft, const SeenCall& call) {
    const Routine& routine = draft.routine;
    std::vector<Datum>& arguments = draft.templateArguments = call.templateArguments;
    const Node* instance = findBy(draft.sources.program->declarations().instantiations, &Node::text, routine.name);
    if (call.callers.empty()) {
        arguments = instance != nullptr ? draft.host->templateArgumentsOf(*instance, routine) : std::vector<Datum>();
    }
    arguments.resize(routine.templateParameters.size());
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        const Node& parameter = routine.templateParameters[i];
        const bool isType = parameter.parts[0].lastName().text == "typename";
        if (arguments[i].is(Datum::Kind::Unknown) && !parameter.parts[0].pack) {
            arguments[i] = draft.host->completeTemplate(routine, {arguments.begin(), arguments.begin() + i})[i];
        }
        const bool isOpaque = arguments[i].is(Datum::Kind::Type) && !arguments[i].type.number &&
                              arguments[i].type.record == nullptr && arguments[i].type.name != "void";
        if (isType && !parameter.parts[0].pack && (isOpaque || !arguments[i].is(Datum::Kind::Type))) {
            arguments[i] = Datum::ofType(typeSuggestedBy(parameter.text, *draft.sources.program));
            draft.guesses.push_back(
                fmt::format("The type {} is taken to be {}.", parameter.text, arguments[i].type.name));
        } else if (!isType && (arguments[i].is(Datum::Kind::Unknown) || arguments[i].number.varies())) {
            arguments[i] = Datum::integer(Poly::of(draft.algebra.symbol("", 1, Role::Free)));
        } else if (arguments[i].is(Datum::Kind::Function) && arguments[i].type.arguments) { // As in silu<scalar_t>.
            std::vector<Datum> inner = *arguments[i].type.arguments;
            std::ranges::replace_if(
                inner, [](const Datum& own) { return own.is(Datum::Kind::Unknown); },
                Datum::ofType({"float", NumberKind()}));
            arguments[i].type.arguments = std::make_shared<const std::vector<Datum>>(std::move(inner));
        }
    }
}

/// Whether the host calls the other function with the same inputs, and compares what the two write.
bool isComparedWith(const Draft& draft, const SeenCall& call, const SeenCall& other) {
    bool compared = false;
    for (std::size_t i = 0; i < call.arguments.size(); ++i) {
        const Datum& ours = call.arguments[i];
        const Datum& theirs = other.arguments[i];
        if (ours.kind != theirs.kind || ours.type.number != theirs.type.number) {
            return false;
        }
        if (!ours.is(Datum::Kind::Pointer)) {
            if (ours.number.value() != theirs.number.value() || ours.low != theirs.low) {
                return false;
            }
            continue;
        }
        const auto isPair = [&](const std::pair<std::uint64_t, std::uint64_t>& pair) {
            const auto has = [&](const Region* first, const Region* second) {
                return (pair.first & first->bit) != 0 && (pair.second & second->bit) != 0;
            };
            return has(ours.region, theirs.region) || has(theirs.region, ours.region);
        };
        const bool same =
            ours.region == theirs.region || (call.memory.at(ours.region).origins & theirs.region->bit) != 0;
        if (ours.region != theirs.region && !ours.type.constant &&
            std::ranges::any_of(draft.host->seen.compared, isPair)) {
            compared = true;
        } else if (!same) {
            return false;
        }
    }
    return compared;
}

void findReference(Draft& draft, const SeenCall& call) {
    for (const SeenCall& other : draft.host->seen.calls) {
        const Routine& function = *other.routine;
        if (&function == &draft.routine || other.arguments.size() != call.arguments.size() ||
            !function.templateParameters.empty() || !draft.sources.holds(function) ||
            !isComparedWith(draft, call, other)) {
            continue;
        }
        if (other.shape.has_value() != call.shape.has_value() || draft.kind == Draft::Kind::Launcher) {
            draft.notes.push_back(
                fmt::format("The program compares it with {}. Move that to a .c or .cpp file to make it the reference.",
                            function.name));
            continue;
        }
        draft.reference = {{"function", function.qualifiedName()}};
        draft.referenceShape = other.shape;
        return;
    }
}

/// A launcher is called with nothing before it, so what the program sets up first would be missing.
void checkGlobals(Draft& draft, const SeenCall& call) {
    const std::vector<const Routine*> reached = draft.sources.program->reachedFrom(draft.routine);
    for (const auto& [name, value] : call.globals) {
        const auto uses = [&name = name](const Routine* routine) { return routine->words.contains(name); };
        const Node& type = draft.sources.program->declarations().globalsByName.find(name)->second->node.parts[0];
        if (!type.onDevice && !type.constant && std::ranges::any_of(reached, uses)) {
            draft.doubt = fmt::format("it uses {}, which the program sets up before calling it", name);
        }
    }
}

} // namespace

bool hasSteadyShape(const SeenCall& call) {
    const auto isSteady = [](const Triple& triple) { return std::ranges::none_of(triple, &Poly::varies); };
    return call.shape && isSteady(call.shape->grid) && isSteady(call.shape->block) && !call.shape->sharedBytes.varies();
}

/// The outermost caller knows most, unless it takes the sizes from memory. With none, the function is called with
/// unknown arguments.
SeenCall findCall(Draft& draft) {
    constexpr std::size_t mostEntries = 8;
    SourceProgram& program = *draft.sources.program;
    std::vector<const Routine*> entries = program.callersOf(draft.routine);
    const bool fromMain = contains(entries, program.main());
    std::erase_if(entries, [&](const Routine* caller) {
        return caller == program.main() || caller->attributes.kernel || caller->attributes.onDevice;
    });
    entries.resize(std::min(entries.size(), mostEntries));
    if (fromMain) {
        entries.push_back(program.main());
    }
    const auto isClear = [](const SeenCall& call) {
        return !contains(call.templateArguments, Datum::Kind::Unknown, &Datum::kind) &&
               (!call.shape || hasSteadyShape(call));
    };
    for (const bool choosy : {true, false}) {
        for (const Routine* entry : std::views::reverse(entries)) {
            for (const bool forced : {false, true}) {
                const SeenCall* call = runFrom(draft, *entry, forced);
                if (call != nullptr && (!choosy || isClear(*call))) {
                    return *call;
                }
            }
        }
    }
    const SeenCall* call = runFrom(draft, draft.routine, false);
    return call != nullptr ? *call : SeenCall{&draft.routine};
}

void readCallSite(Draft& draft) {
    const SeenCall call = findCall(draft);
    if (hasSteadyShape(call)) {
        draft.shape = call.shape;
        draft.launchWasRead = true;
    }
    if (!call.callers.empty()) {
        const auto isWrapper = [](const Routine* caller) {
            return !caller->parameters.empty() && caller->parameters.back().parts[0].pack;
        };
        const Routine& caller = **std::find_if_not(call.callers.rbegin(), call.callers.rend() - 1, isWrapper);
        const Routine& entry = *call.callers.front();
        draft.notes.push_back(fmt::format(
            "{} read from {} at {}{}.", draft.launchWasRead ? "The launch and the arguments are" : "The arguments are",
            caller.name, draft.sources.placeOf(caller), &entry == &caller ? "" : ", as " + entry.name + " calls it"));
    }
    draft.requirements = call.conditions;
    draft.branches = call.branches;
    completeTemplateArguments(draft, call);
    makeSlots(draft, call);
    findReference(draft, call);
    if (draft.kind != Draft::Kind::Kernel) {
        checkGlobals(draft, call);
    }
    HostTerms(draft).rewrite();
}

} // namespace tutti::evidence
