#include "device/gpu/runtime_compiler.h"

#include "core/error.h"
#include "core/lists.h"
#include "core/text.h"
#include "device/hip/code_object.h"
#include "device/source_text.h"
#include "device/tools.h"

#include <fmt/format.h>
#include <memory>
#include <set>

namespace tutti::gpu {

RuntimeCompiler::RuntimeCompiler(const SharedLibrary& library, Dialect dialect) : dialect_(std::move(dialect)) {
    const std::string& prefix = dialect_.prefix;
    library.bind(create_, prefix + "CreateProgram");
    library.bind(destroy_, prefix + "DestroyProgram");
    library.bind(addName_, prefix + "AddNameExpression");
    library.bind(compile_, prefix + "CompileProgram");
    library.bind(logSize_, prefix + "GetProgramLogSize");
    library.bind(log_, prefix + "GetProgramLog");
    library.bind(codeSize_, prefix + "Get" + dialect_.product + "Size");
    library.bind(code_, prefix + "Get" + dialect_.product);
    library.bindOptional(ptxSize_, prefix + "GetPTXSize");
    library.bindOptional(ptx_, prefix + "GetPTX");
    library.bind(loweredName_, prefix + "GetLoweredName");
    library.bind(errorText_, prefix + "GetErrorString");
}

std::pair<int, int> RuntimeCompiler::version(const SharedLibrary& library, const std::string& prefix) {
    int (*ask)(int*, int*) = nullptr;
    library.bind(ask, prefix + "Version");
    std::pair<int, int> numbers;
    ask(&numbers.first, &numbers.second);
    return numbers;
}

std::string RuntimeCompiler::describeVersion(const SharedLibrary& library, const std::string& prefix) {
    const auto [major, minor] = version(library, prefix);
    const Path file = library.path();
    return fmt::format("{}.{} ({}, {} bytes)", major, minor, file.filename().string(), file_size(file));
}

std::string RuntimeCompiler::fetch(Program program, int (*size)(Program, std::size_t*),
                                   int (*content)(Program, char*)) const {
    std::size_t length = 0;
    size(program, &length);
    std::string bytes(length, '\0');
    if (length > 0) {
        content(program, bytes.data());
    }
    return bytes;
}

CompileResult RuntimeCompiler::compile(const KernelSpec& spec) {
    return build(spec, readSource(spec), false);
}

std::string RuntimeCompiler::assembly(const KernelSpec& spec) {
    const CompileResult result = build(spec, readSource(spec), ptx_ != nullptr);
    if (!result.binary) {
        throw Error::failure(result.log);
    }
    return ptx_ != nullptr ? trimmed(result.binary->code) : disassemble(result.binary->code);
}

CompileResult RuntimeCompiler::build(const KernelSpec& spec, const std::string& source, bool ptx) const {
    const char* headerName = "hip/hip_runtime.h";
    const char* headerText = dialect_.hipRuntimeHeader.c_str();
    Program program = nullptr;
    if (const int code =
            create_(&program, source.c_str(), Path(spec.file).filename().c_str(), 1, &headerText, &headerName)) {
        return {std::nullopt, errorText_(code)};
    }
    const std::unique_ptr<Program, int (*)(Program*)> owner(&program, destroy_);

    std::vector<std::string> options = spec.options;
    options.push_back("-I" + std::filesystem::absolute(spec.file).parent_path().string());
    append(options, dialect_.options);
    if (spec.language == Language::Hip) {
        append(options, dialect_.hipOptions);
    }
    std::vector<const char*> pointers = listOf(options, &std::string::c_str);

    // A name expression finds the kernel whatever its linkage or namespace, and instantiates a template.
    std::set<std::string> expressions;
    for (const KernelStep& step : spec.steps) {
        expressions.insert(step.function);
    }
    for (const auto& [position, name] : spec.symbols()) {
        expressions.insert("&" + name);
    }
    for (const std::string& expression : expressions) {
        addName_(program, expression.c_str());
    }
    int code = compile_(program, static_cast<int>(pointers.size()), pointers.data());
    const auto lowered = [&](const std::string& expression) {
        const char* name = "";
        if (code == 0) {
            code = loweredName_(program, expression.c_str(), &name);
        }
        return std::string(code == 0 ? name : "");
    };
    Binary binary;
    for (const KernelStep& step : spec.steps) {
        binary.entries.push_back(lowered(step.function));
    }
    for (const auto& [position, name] : spec.symbols()) {
        binary.symbols[position] = lowered("&" + name);
    }
    CompileResult result{.log = trimmed(fetch(program, logSize_, log_))};
    result.resources = takePtxasReport(result.log, binary.entries);
    if (code != 0) {
        if (result.log.empty()) {
            result.log = errorText_(code);
        }
        return result;
    }
    binary.code = ptx ? fetch(program, ptxSize_, ptx_) : fetch(program, codeSize_, code_);
    if (ptx_ == nullptr) {
        for (std::size_t step = 0; step < binary.entries.size(); ++step) {
            result.resources[step] = hip::resourcesOf(binary.code, binary.entries[step]);
        }
    }
    result.binary = std::move(binary);
    return result;
}

} // namespace tutti::gpu
