#include "tune/init/functions.h"

#include "core/lists.h"
#include "tune/init/interpreter/interpreter.h"
#include "tune/init/names.h"

namespace tutti::evidence {
namespace {

bool takesMemory(const Routine& routine) {
    return std::ranges::any_of(routine.parameters, [](const Node& parameter) {
        return parameter.parts[0].pointers > 0 || !parameter.parts[1].parts.empty();
    });
}

/// The functions that main() reaches when it is given no options.
std::set<const Routine*> usedByDefault(SourceProgram& program) {
    std::set<const Routine*> used;
    if (program.main() != nullptr) {
        Algebra algebra;
        Interpreter host(program, algebra, Interpreter::Mode::Host);
        host.runHost(*program.main(), nullptr, false);
        used = host.seen.routines;
    }
    return used;
}

} // namespace

std::vector<const Routine*> rankedKernels(Sources& sources) {
    SourceProgram& program = *sources.program;
    const bool hasKernels = usesGrid(sources.language);
    std::vector<const Routine*> kernels;
    std::set<std::string> called;
    for (const Routine& routine : program.declarations().routines) {
        if (!sources.holds(routine) || routine.name == "main" || routine.owner != nullptr) {
            continue;
        }
        if (hasKernels ? routine.attributes.kernel && !routine.specialised : !routine.parameters.empty()) {
            kernels.push_back(&routine);
        }
        for (const std::string& word : routine.words) {
            if (!hasKernels && word != routine.name && takesMemory(routine)) {
                called.insert(word);
            }
        }
    }
    const std::set<const Routine*> used = kernels.size() > 1 ? usedByDefault(program) : std::set<const Routine*>();
    const std::vector<Token>& tokens = program.text().tokens;
    std::map<const Routine*, std::tuple<bool, bool, bool, bool, bool, bool, std::size_t>> ranks;
    for (const Routine* kernel : kernels) {
        const bool tuned = !kernel->templateParameters.empty() ||
                           std::any_of(&tokens[kernel->first], &tokens[kernel->end - 1], [&](const Token& token) {
                               return (!token.macro.empty() && namedLikeTunable(token.macro)) ||
                                      (inCapitals(token.text) && namedLikeTunable(token.text));
                           });
        ranks[kernel] = {program.fileOf(*kernel) == sources.number,
                         takesMemory(*kernel),
                         !called.contains(kernel->name),
                         !namedLikeHelper(kernel->name),
                         used.contains(kernel),
                         hasKernels ? nameHas(kernel->name, {sources.file.stem().c_str()}) : tuned,
                         kernel->end - kernel->first};
    }
    std::ranges::stable_sort(kernels, std::greater(), [&](const Routine* kernel) { return ranks[kernel]; });
    return kernels;
}

std::vector<const Routine*> possibleLaunchers(Sources& sources) {
    SourceProgram& program = *sources.program;
    std::vector<const Routine*> launchers;
    if (sources.language != Language::Cuda && sources.language != Language::Hip) {
        return launchers;
    }
    Algebra algebra;
    Interpreter types(program, algebra, Interpreter::Mode::Host);
    const auto launches = [&](const std::string& word) {
        const auto found = program.declarations().routinesByName.find(word);
        if (found != program.declarations().routinesByName.end()) {
            return found->second->attributes.kernel;
        }
        return isAnyOf(word, {"cub", "hipcub", "thrust", "cutlass", "rocprim"}) || nameHas(word, {"gemm"});
    };
    const auto copies = [](const std::string& word) { return nameHas(word, {"HostToDevice", "DeviceToHost"}); };
    for (const Routine& routine : program.declarations().routines) {
        const auto isPassable = [&](const Node& parameter) {
            const DataType type = types.typeOfVariable(parameter, routine, {});
            return type.pointers <= 1 && !parameter.parts[0].pack && !(type.reference && !type.constant) &&
                   (type.number || type.name == "void" || type.name.ends_with("Stream_t") ||
                    contains(routine.templateParameters, type.name, &Node::text));
        };
        if (program.fileOf(routine) == sources.number && !routine.attributes.kernel && !routine.attributes.onDevice &&
            routine.owner == nullptr && routine.name != "main" && takesMemory(routine) &&
            std::ranges::any_of(routine.words, launches) && std::ranges::none_of(routine.words, copies) &&
            std::ranges::all_of(routine.parameters, isPassable)) {
            launchers.push_back(&routine);
        }
    }
    return launchers;
}

} // namespace tutti::evidence
