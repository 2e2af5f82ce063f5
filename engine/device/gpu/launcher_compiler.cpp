#include "device/gpu/launcher_compiler.h"

#include "core/error.h"
#include "core/lists.h"
#include "core/pattern.h"
#include "core/text.h"
#include "device/cuda/hip_on_nvidia.h"
#include "device/cuda/toolkit.h"
#include "device/elf_file.h"
#include "device/hip/code_object.h"
#include "device/hip/hipcc.h"
#include "device/host_call.h"
#include "device/source_text.h"
#include "device/symbol_names.h"
#include "device/tools.h"

#include <fmt/format.h>

namespace tutti::gpu {
namespace {

constexpr const char* launcherEntry = "tutti_launch";
constexpr const char* symbolsEntry = "tutti_set_symbols";
constexpr const char* launcherPrelude =
#include "launcher.text"
    ;

/// `runtime` is "cuda" or "hip".
std::string launcherEntrySource(const KernelSpec& spec, const std::string& runtime) {
    const HostCall call = hostCallOf(spec, spec.steps.front());
    const std::vector<std::size_t>& places = spec.steps.front().arguments;
    std::string symbols;
    std::size_t next = 0;
    for (const auto& [position, name] : spec.symbols()) {
        symbols += fmt::format("    (void){}MemcpyToSymbol({}, tutti_values[{}], {});\n", runtime, name, next++,
                               spec.arguments[places[position]].bytes());
    }
    return fmt::format(R"entry(#line 1 "(Tutti's call of the launcher)"
#define TUTTI_GPU(tutti_name) {0}##tutti_name
#define TUTTI_REAL_PUSH __real___{0}PushCallConfiguration
#define TUTTI_WRAP_PUSH __wrap___{0}PushCallConfiguration
{1}{2}
TUTTI_ENTRY {3}(void** tutti_arguments, void (*tutti_function)(void*, const unsigned long*), void* tutti_object) {{
    tutti_watch = tutti_function;
    tutti_watcher = tutti_object;
{4}    return tutti_error(({5}, tutti_status{{}}));
}}
TUTTI_ENTRY {6}(void** tutti_values) {{
    (void)tutti_values;
{7}    return tutti_error({{}});
}}
)entry",
                       runtime, hostCallPrelude(spec.language), launcherPrelude, launcherEntry, call.preparation,
                       call.expression, symbolsEntry, symbols);
}

/// The options, divided by the step that takes them. Further sources are compiled in the second.
struct BuildOptions {
    std::vector<std::string> common;
    std::vector<std::string> linked;
    std::vector<Path> libraryFolders;

    explicit BuildOptions(const std::vector<std::string>& options) {
        for (std::size_t i = 0; i < options.size(); ++i) {
            std::string option = options[i];
            if ((option == "-L" || option == "-l") && i + 1 < options.size()) {
                option += options[++i];
            }
            const bool isOperand = i > 0 && (options[i - 1] == "-include" || options[i - 1] == "--pre-include");
            std::error_code absent;
            const bool isFile = !isOperand && is_regular_file(Path(option), absent) &&
                                (languageOfFile(option) || option.ends_with(".o") || option.ends_with(".a") ||
                                 option.find(".so") != std::string::npos);
            if (option.starts_with("-L")) {
                libraryFolders.push_back(absolute(Path(option.substr(2))));
            } else if (isFile) {
                linked.push_back(absolute(Path(option)));
            } else if (option.starts_with("-l") && option != "-lineinfo" && option != "-lto") {
                linked.push_back(option);
            } else {
                common.push_back(option);
            }
        }
    }
};

/// Python's packages have a library only under its versioned name, which -l does not find.
std::string linkedByFileName(const std::string& option, const std::vector<Path>& folders) {
    const std::string plain = "lib" + option.substr(2) + ".so";
    for (const Path& folder : option.starts_with("-l") ? folders : std::vector<Path>()) {
        if (std::error_code absent; exists(folder / plain, absent)) {
            break;
        }
        std::error_code absent;
        for (const auto& file : std::filesystem::directory_iterator(folder, absent)) {
            if (file.path().filename().string().starts_with(plain + ".")) {
                return "-l:" + file.path().filename().string();
            }
        }
    }
    return option;
}

/// What supplies the library or the function that the linker lacks.
std::string adviceOnLinking(const std::string& log) {
    static const Pattern library(R"((?:cannot find|unable to find library) -l:?([^\s:]+))");
    static const Pattern function(R"(undefined (?:reference to [`']|symbol: )([\w:]+))");
    static const Pattern prefix(
        "^(cublasLt|cublas|cudnn|cufft|curand|cusolver|cusparse|cutensor|nccl|nvrtc|hipblas|rocblas|cu(?=[A-Z]))");
    if (const auto missing = library.find(log)) {
        return fmt::format(
            R"(The library {} was not found. Install it, or give its folder as "-LFOLDER" in "options".)",
            missing->at(1));
    }
    const auto missing = function.find(log);
    if (!missing) {
        return {};
    }
    if (const auto known = prefix.find(missing->at(1))) {
        return fmt::format(R"({} is in a library: add "{}" to "libraries".)", missing->at(1),
                           known->at(1) == "cu" ? "cuda" : known->at(1));
    }
    return fmt::format(R"(Nothing defines {}. Add its source file to "options", or its library to "libraries".)",
                       missing->at(1));
}

class LauncherCompiler : public Compiler {
public:
    explicit LauncherCompiler(DeviceInfo device)
        : device_(std::move(device)), runtime_(device_.isNvidiaGpu() ? "cuda" : "hip") {}

    CompileResult compile(const KernelSpec& spec) override {
        const TemporaryFolder folder;
        const Path object = folder.path() / "launcher.o";
        const Path library = folder.path() / "launcher.so";
        const Path rule = folder.path() / "headers.d";
        const std::vector<std::string> common = commandFor(spec, folder.path());
        std::vector<std::string> command = common;
        append(command, {"-c", writeSource(spec, folder.path()), "-o", object, "-MMD", "-MF", rule});
        const Finished compiled = runToEnd({command, {{"LC_ALL", "C"}}}, {}, mostOutput);
        std::vector<Path> ignored{folder.path().parent_path()};
        for (const Path& libraries : device_.isNvidiaGpu() ? cuda::libraryFolders(device_) : std::vector<Path>()) {
            ignored.push_back(libraries.parent_path());
        }
        CompileResult result{.log = compiled.output, .headers = readDependencies(rule, ignored)};
        if (!compiled.exit.succeeded()) {
            takePtxasReport(result.log, {});
            return result;
        }
        result.resources = {resourcesOf(readRawFile(object, mostCode), result.log)};

        command = common;
        append(command, linkOptions(spec, object));
        append(command, {"-o", library});
        Finished linked = runToEnd({command, {{"LC_ALL", "C"}}}, {}, mostOutput);
        takePtxasReport(linked.output, {});
        result.log = trimmed(result.log + "\n" + replaced(linked.output, object.string(), spec.file));
        if (linked.exit.succeeded()) {
            result.binary = {readRawFile(library, mostCode), {launcherEntry, symbolsEntry}};
        } else {
            result.log = trimmed(result.log + "\n" + adviceOnLinking(result.log));
        }
        return result;
    }

    std::string assembly(const KernelSpec& spec) override {
        const TemporaryFolder folder;
        const Path listing = folder.path() / "listing";
        std::vector<std::string> command = commandFor(spec, folder.path());
        append(command, device_.isNvidiaGpu() ? std::vector<std::string>{"-ptx"}
                                              : std::vector<std::string>{"-S", "--cuda-device-only"});
        append(command, {writeSource(spec, folder.path()), "-o", listing});
        outputOf({command});
        return trimmed(readFile(listing, mostCode));
    }

private:
    static constexpr std::size_t mostCode = 1024 * mebibyte;
    static constexpr std::size_t mostOutput = 64 * mebibyte; ///< ptxas reports every kernel, under its mangled name.

    Path writeSource(const KernelSpec& spec, const Path& folder) const {
        Path file = folder / (device_.isNvidiaGpu() ? "launcher.cu" : "launcher.hip");
        const char* runtimeHeader = spec.language == Language::Hip ? "#include <hip/hip_runtime.h>\n" : "";
        saveFile(file, runtimeHeader + readSource(spec) + launcherEntrySource(spec, runtime_), AtomicFile::Sync::No);
        return file;
    }

    /// What compiling and linking have in common. Statics must be the variant's own, and go when it is unloaded.
    std::vector<std::string> commandFor(const KernelSpec& spec, const Path& folder) const {
        std::vector<std::string> options = BuildOptions(spec.options).common;
        options.push_back("-I" + absolute(Path(spec.file)).parent_path().string());
        if (std::ranges::none_of(options, [](const std::string& option) { return option.starts_with("-O"); })) {
            options.emplace_back(device_.isNvidiaGpu() ? "-O2" : "-O3"); // hipcc's level is the kernels' too.
        }
        if (!device_.isNvidiaGpu()) {
            append(options, {"-fPIC", "-fvisibility=hidden", "-ffunction-sections", "-fdata-sections"});
            return hip::hipccCommand(device_, options);
        }
        options.emplace_back("-Xcompiler=-fPIC,-fvisibility=hidden,-ffunction-sections,-fdata-sections");
        if (spec.language == Language::Hip) {
            cuda::writeHipHeaders(folder);
            options.insert(options.begin(), "-I" + folder.string()); // The user's folders may hold ROCm's headers.
        }
        std::vector<std::string> command = cuda::nvccCommand(device_, options);
        command.emplace_back("-Xptxas=-v"); // Among the options, it would be dropped.
        return command;
    }

    /// What the entry does not reach is dropped, such as main(), and with it the need for what that calls.
    std::vector<std::string> linkOptions(const KernelSpec& spec, const Path& object) const {
        BuildOptions given(spec.options);
        if (device_.isNvidiaGpu()) {
            append(given.libraryFolders, cuda::libraryFolders(device_));
        }
        const Path exported = object.parent_path() / "exported";
        saveFile(exported, fmt::format("{{ global: {}; {}; local: *; }};\n", launcherEntry, symbolsEntry),
                 AtomicFile::Sync::No);
        std::vector<std::string> options{"-shared", object};
        const auto tellLinker = [&](const std::string& option) { append(options, {"-Xlinker", option}); };
        for (const std::string& option :
             {std::string("--gc-sections"), std::string("--no-undefined"), "--version-script=" + exported.string(),
              "--wrap=__" + runtime_ + "PushCallConfiguration"}) {
            tellLinker(option);
        }
        for (const Path& folder : given.libraryFolders) {
            options.push_back("-L" + folder.string());
            if (folder.filename() != "stubs") {
                tellLinker("-rpath=" + folder.string());
            }
        }
        for (const std::string& option : given.linked) {
            options.push_back(linkedByFileName(option, given.libraryFolders));
        }
        return options;
    }

    /// The most that any kernel which the launcher can reach uses. It takes ptxas's report out of the log.
    KernelResources resourcesOf(const std::string& object, std::string& log) const {
        const ElfFile file(object);
        const std::set<std::string> reached = file.symbolsReachedFrom(launcherEntry);
        if (const auto bundle = file.section(".hip_fatbin")) {
            const std::string code(*bundle);
            return mostOf(listOf(reached, [&](const std::string& name) { return hip::resourcesOf(code, name); }));
        }
        // The host's compiler and nvcc's mangle a static kernel, or one in an unnamed namespace, differently.
        std::set<std::string> plainNames;
        std::ranges::transform(reached, std::inserter(plainNames, plainNames.end()), demangled);
        const auto isReached = [&](const std::string& kernel) { return plainNames.contains(demangled(kernel)); };
        return mostOf(takePtxasReport(log, thoseWhere(kernelsInPtxasReport(log), isReached)));
    }

    DeviceInfo device_;
    std::string runtime_;
};

} // namespace

std::unique_ptr<Compiler> makeLauncherCompiler(const DeviceInfo& device) {
    return std::make_unique<LauncherCompiler>(device);
}

} // namespace tutti::gpu
