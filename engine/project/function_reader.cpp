// Reads the code of an implementation: its function or launcher, its steps, its reference and its baseline.
#include "project/project_reader.h"

#include "core/lists.h"
#include "core/text.h"
#include "device/source_text.h"
#include "kernel/kinds/program.h"
#include "python/outline.h"

#include <algorithm>
#include <fmt/format.h>

namespace tutti {
namespace {

std::optional<Language> languageOf(const JsonNode& node) {
    if (node.has("language")) {
        return findLanguage(node["language"].text());
    }
    const auto source = node.get<std::string>("source", "");
    return languageOfCompiledCode(source) ? languageOfCompiledCode(source) : languageOfFile(source);
}

/// What `node` leaves out stays as it is in `step`.
ProjectStep readLaunch(const JsonNode& node, ProjectStep step, Language language) {
    step.function = expressionAt(node, "function").value_or(step.function);
    if (node.has("arguments")) {
        step.arguments = node["arguments"].items().empty() ? ProjectExpressions() : expressionsOf(node["arguments"]);
    }
    step.condition = expressionAt(node, "if");
    if (!usesGrid(language)) {
        forbid(node, {"block", "grid", "global", "shared_memory", "cluster", "cooperative"},
               language == Language::Python ? "a Python function is called once"
                                            : "a C or C++ function is called once, and starts its own threads");
    } else if (language == Language::Triton) {
        forbid(node, {"block", "global", "shared_memory", "cluster", "cooperative"},
               R"(a Triton kernel has only a "grid", and the rest follows from num_warps, num_ctas and its code)");
    } else if (language == Language::OpenCl) {
        forbid(node, {"shared_memory"}, R"(OpenCL takes local memory as an argument, with the access "local")");
        forbid(node, {"cluster", "cooperative"}, "OpenCL has no such launches");
    }
    if (language != Language::OpenCl) {
        forbid(node, {"any_block", "global_offset"}, "only OpenCL has such launches");
    }
    if (node.has("global_offset")) {
        step.offset = expressionsOf(node["global_offset"]);
    }
    step.anyBlock = node.get("any_block", step.anyBlock && !node.has("block"));
    if (step.anyBlock) {
        forbid(node, {"block", "grid"}, R"(with "any_block" the driver chooses the block, so give "global" alone)");
        step.block.clear();
    }
    if (node.has("shared_memory")) {
        step.sharedBytes = expressionOf(node["shared_memory"]);
    }
    if (node.has("cluster")) {
        step.cluster = expressionsOf(node["cluster"]);
    }
    step.cooperative = node.get("cooperative", step.cooperative);
    if (node.has("block")) {
        step.block = expressionsOf(node["block"]);
    }
    if (node.has("global")) {
        forbid(node, {"grid"}, "\"global\" already gives the launch's size");
    }
    if (node.has("grid") || node.has("global")) {
        step.extentInThreads = node.has("global");
        step.extent = expressionsOf(node[step.extentInThreads ? "global" : "grid"]);
    }
    return step;
}

/// A reference starts from its kernel's steps. It keeps them all unless it says anything of a launch, and then it is
/// one launch, which takes what it leaves out from the first of them.
std::vector<ProjectStep> readSteps(const JsonNode& node, const ProjectFunction& function) {
    const auto has = [&](const char* key) { return node.has(key); };
    const bool inherited = function.steps.size() > 1 || function.steps.front().condition;
    if (inherited &&
        std::ranges::none_of(std::array{"steps", "function", "arguments", "block", "grid", "global", "shared_memory",
                                        "cluster", "cooperative", "any_block", "global_offset"},
                             has)) {
        return function.steps;
    }
    ProjectStep first = function.steps.front();
    if (inherited || node.has("function") || node.has("steps")) {
        first.arguments.reset();
        first.cluster.clear(); // Only a function that is written for them needs these.
        first.cooperative = false;
    }
    const ProjectStep common = readLaunch(node, first, function.language);
    std::vector<ProjectStep> steps;
    for (const JsonNode& item : node.has("steps") ? node["steps"].items() : std::vector{node}) {
        const ProjectStep& step = steps.emplace_back(readLaunch(item, common, function.language));
        if (function.language == Language::Triton && step.extent.empty()) {
            item.refuse(R"(a Triton kernel needs a "grid")");
        }
        if (usesGrid(function.language) && function.language != Language::Triton &&
            (step.extent.empty() || (step.anyBlock ? !step.extentInThreads : step.block.empty()))) {
            item.refuse(R"(a launch needs "block", and either "grid" (in blocks) or "global" (in threads))");
        }
    }
    return steps;
}

ProjectStep readLauncherStep(const JsonNode& node, const ProjectFunction& function) {
    if (function.language != Language::Cuda && function.language != Language::Hip) {
        node["launcher"].refuse(
            R"(only CUDA and HIP have launchers; C and C++ have a "function", and OpenCL has "steps")");
    }
    forbid(node, {"function", "steps", "block", "grid", "global", "shared_memory", "cluster", "cooperative"},
           "a launcher makes its own launches");
    const ProjectStep inherited =
        node.has("launcher") ? ProjectStep{expressionOf(node["launcher"])} : function.steps.front();
    return readLaunch(node, inherited, function.language);
}

/// Refuses a step that names an argument which the kernel lacks.
void checkStepArguments(const ProjectFunction& function, const ProjectKernel& kernel) {
    const std::vector<std::string> known = listOf(kernel.arguments, &ProjectArgument::name);
    for (const ProjectStep& step : function.steps) {
        for (const ProjectExpression& name : step.arguments.value_or(ProjectExpressions())) {
            if (std::ranges::count(known, name.text) != 1) {
                const std::string hint = suggestion(name.text, known);
                throw Error::badInput(
                    std::ranges::count(known, name.text) > 1
                        ? fmt::format("kernel '{}' has several arguments called '{}'", kernel.name, name.text)
                        : fmt::format("kernel '{}' has no argument '{}'{}", kernel.name, name.text,
                                      hint.empty() ? "; it has " + join(known, ", ") : hint),
                    name.where);
            }
        }
    }
}

/// What `node` leaves out stays as it is in `function`.
ProjectFunction readFunction(const JsonNode& node, ProjectFunction function, const Path& folder) {
    if (node.has("source")) {
        function.source = existingFile(node["source"], folder);
    }
    if (isWrittenInPython(function.language)) {
        forbid(node, {"options", "libraries"}, "the source is in Python");
    }
    if (function.language == Language::Python) {
        forbid(node, {"steps", "macros"}, "a Python function is called once, with the arguments alone");
        function.torchArrays = node.get<std::string>("arrays", "") == "torch";
    } else {
        forbid(node, {"arrays"}, "only a Python function is passed arrays");
    }
    if (node.has("options")) {
        function.options = expressionsOf(node["options"]);
    }
    for (const JsonNode& include : node.listAt("includes")) {
        if (std::error_code ignored; !is_directory(folder / include.text(), ignored)) {
            include.refuse(fmt::format("there is no folder '{}'", (folder / include.text()).string()));
        }
        function.options.push_back({"-I" + include.text(), include.where()});
    }
    if (node.has("macros")) {
        function.macros.emplace();
        for (const ProjectExpression& name : expressionsOf(node["macros"])) {
            function.macros->emplace_back(name.text, name);
        }
    }
    const bool namesKernels = node.has("function") || node.has("steps");
    if (node.has("launcher") || namesKernels) {
        function.launcher = node.has("launcher");
        function.takesStream = false;
    }
    if (!function.launcher) {
        forbid(node, {"stream"}, R"(only a "launcher" is passed a stream)");
    }
    function.takesStream = node.get("stream", function.takesStream);
    if (languageOfCompiledCode(function.source) && function.launcher) {
        node.refuse(R"(compiled code has no launcher; name its kernel as the "function")");
    }
    function.steps = function.launcher ? std::vector{readLauncherStep(node, function)} : readSteps(node, function);
    if (usesGrid(function.language) && !function.launcher) {
        forbid(node, {"libraries"}, R"(a kernel cannot call a library; a "launcher" can)");
        function.libraries.clear();
    } else if (node.has("libraries")) {
        function.libraries =
            node["libraries"].items().empty() ? ProjectExpressions() : expressionsOf(node["libraries"]);
    }
    return function;
}

ProjectFunction readProgram(const JsonNode& node, const Path& folder) {
    forbid(node,
           {"language", "function", "options", "includes", "macros", "block", "grid", "global", "shared_memory",
            "steps", "arguments", "cluster", "cooperative", "launcher", "stream", "libraries"},
           "a program gets its parameters through ${...} in its commands");
    ProjectFunction program{.language = Language::Program,
                            .source = node.has("source") ? existingFile(node["source"], folder) : "",
                            .options = node.has("build") ? expressionsOf(node["build"]) : ProjectExpressions(),
                            .run = expressionsOf(node["run"])};
    for (const JsonNode& input : node.listAt("inputs")) {
        program.inputs.push_back(existingFile(input, folder));
    }
    if (node.has("build") && program.source.empty()) {
        node["build"].refuse(R"(a program that is built needs a "source", so that an edit is not given old results)");
    }
    if (node.has("metric")) {
        program.metric = node["metric"]["pattern"].text();
        checkPattern(program.metric, node["metric"]["pattern"].where());
        program.metricUnit = expressionOf(node["metric"]["unit"]);
    }
    return program;
}

/// In a Python file, the function itself tells whether it is a Triton kernel.
Language languageOfReference(const JsonNode& node, const ProjectFunction& kernel, const Path& folder) {
    const Language language = languageOf(node).value_or(kernel.language);
    if (kernel.language == Language::Triton && node.has("launcher") && !usesGrid(language)) {
        return Language::Cuda;
    }
    if (language != Language::Triton || node.has("language") || node.has("steps")) {
        return language;
    }
    const std::string source = node.has("source") ? existingFile(node["source"], folder) : kernel.source;
    const auto definition =
        python::definitionIn(readFile(folder / source, maxSourceBytes), node.get("function", kernel.name().text));
    const bool isKernel =
        definition ? definition->isKernel : node.has("grid") || (source == kernel.source && !node.has("function"));
    return isKernel ? Language::Triton : Language::Python;
}

ProjectFunction readReference(const JsonNode& node, const ProjectFunction& kernel, const Path& folder) {
    if (node.json() == "default" || (node.json().is_object() && node.json().empty())) {
        return kernel;
    }
    if (!node.json().is_object() || kernel.language == Language::Program) {
        node.refuse(kernel.language == Language::Program ? R"(a program's reference can only be "default")"
                                                         : R"("reference" must be "default", or an object)");
    }
    const Language language = languageOfReference(node, kernel, folder);
    const bool withPython = isWrittenInPython(language) || isWrittenInPython(kernel.language);
    if (language == kernel.language ||
        (!withPython && (node.has("launcher") || (usesGrid(language) && usesGrid(kernel.language))))) {
        return readFunction(node, kernel, folder);
    }
    if (usesGrid(language) && !usesGrid(kernel.language)) {
        node.refuse("the reference of a C or C++ function must be C, C++ or a plain function in Python");
    }
    if (usesGrid(language) && (language == Language::OpenCl || kernel.language == Language::OpenCl)) {
        node.refuse("Triton and OpenCL do not run on the same device");
    }
    const std::string name = kernel.name().text.substr(0, kernel.name().text.find('<'));
    ProjectFunction other{.language = language, .source = kernel.source, .steps = {ProjectStep{{name, node.where()}}}};
    if (isWrittenInPython(language) && isWrittenInPython(kernel.language)) {
        other.options = kernel.options; // The folders that it imports from.
    }
    return readFunction(node, other, folder);
}

/// A library's name as people write it, or else the function's.
std::string baselineNameOf(const ProjectFunction& baseline) {
    static const std::map<std::string, std::string> titles{
        {"cublas", "cuBLAS"},   {"cublaslt", "cuBLASLt"},   {"cudnn", "cuDNN"},         {"cufft", "cuFFT"},
        {"curand", "cuRAND"},   {"cusolver", "cuSOLVER"},   {"cusparse", "cuSPARSE"},   {"cutensor", "cuTENSOR"},
        {"hipblas", "hipBLAS"}, {"hipblaslt", "hipBLASLt"}, {"miopen", "MIOpen"},       {"rocblas", "rocBLAS"},
        {"rocfft", "rocFFT"},   {"rocsolver", "rocSOLVER"}, {"rocsparse", "rocSPARSE"}, {"openblas", "OpenBLAS"}};
    if (baseline.language == Language::Python) {
        return baseline.torchArrays ? "PyTorch" : "NumPy";
    }
    for (const ProjectExpression& library : baseline.libraries) {
        if (const auto title = titles.find(lowerCase(library.text)); title != titles.end()) {
            return title->second;
        }
    }
    return baseline.name().text;
}

/// A reference that is another launcher is the baseline too, unless the project says otherwise.
void readBaseline(const JsonNode& node, Implementation& implementation, const Path& folder) {
    const ProjectFunction& kernel = implementation.function;
    const std::optional<ProjectFunction>& reference = implementation.reference;
    if (!node.has("baseline")) {
        if (reference && reference->launcher &&
            (reference->source != kernel.source || reference->name().text != kernel.name().text)) {
            implementation.baseline = reference;
        }
    } else if (const JsonNode given = node["baseline"]; given.json() == "reference") {
        if (!reference) {
            given.refuse(R"(there is no "reference")");
        }
        implementation.baseline = reference;
    } else if (given.json().is_object() && kernel.language != Language::Program) {
        implementation.baseline = readReference(given, kernel, folder);
        implementation.baselineName = given.get<std::string>("name", "");
    } else if (given.json() != "none") {
        given.refuse(kernel.language == Language::Program ? "a program has no baseline but its default"
                                                          : R"("baseline" must be "reference", "none", or an object)");
    }
    if (!implementation.baseline) {
        return;
    }
    const ProjectFunction& baseline = *implementation.baseline;
    const bool torchOnGpu = baseline.torchArrays && usesGrid(kernel.language) && kernel.language != Language::OpenCl;
    if (usesGrid(baseline.language) != usesGrid(kernel.language) && !torchOnGpu) {
        const bool couldBeTorch = baseline.language == Language::Python && kernel.language != Language::OpenCl;
        node["baseline"].refuse(
            std::string("a baseline runs on the kernel's own device, and this is a function for the host") +
            (couldBeTorch ? R"(; with "arrays": "torch" it is given tensors on the device)" : ""));
    }
    if (implementation.baselineName.empty()) {
        const bool named = node.has("reference") && node["reference"].json().contains("name") &&
                           !node.get("baseline", Json()).is_object();
        implementation.baselineName =
            named ? node["reference"]["name"].text() : baselineNameOf(*implementation.baseline);
    }
}

} // namespace

std::string existingFile(const JsonNode& node, const Path& folder) {
    requireFile(folder / node.text(), node.where());
    return node.text();
}

ProjectFunction readInputsFunction(const JsonNode& node, const ProjectKernel& kernel, const Path& folder) {
    if (!node.has("source") || !node.has("function")) {
        node.refuse(R"(this needs a "source" in Python, and a "function" in it)");
    }
    ProjectFunction function = readFunction(node, {Language::Python}, folder);
    checkStepArguments(function, kernel);
    return function;
}

void readCode(const JsonNode& node, const JsonNode& owner, const ProjectKernel& kernel, const Path& folder,
              Implementation& implementation) {
    if (node.has("run")) {
        implementation.function = readProgram(node, folder);
    } else {
        forbid(node, {"build", "metric", "inputs"}, "only a program has it, and a program needs \"run\"");
        if (!languageOf(node)) {
            node["source"].refuse("this file's ending does not tell its language; add \"language\"");
        }
        // A launcher that only calls libraries may lie in a .cpp file.
        const Language language = node.has("launcher") && !node.has("language") && !usesGrid(*languageOf(node))
                                      ? Language::Cuda
                                      : *languageOf(node);
        implementation.function =
            readFunction(node, {language, node["source"].text(), {ProjectStep{expressionOf(owner["name"])}}}, folder);
    }
    checkStepArguments(implementation.function, kernel);
    if (node.has("reference")) {
        implementation.reference = readReference(node["reference"], implementation.function, folder);
        checkStepArguments(*implementation.reference, kernel);
    }
    readBaseline(node, implementation, folder);
    if (implementation.baseline) {
        checkStepArguments(*implementation.baseline, kernel);
    }
}

} // namespace tutti
