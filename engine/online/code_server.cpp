#include "online/code_server.h"

#include "core/hash.h"
#include "core/lists.h"
#include "core/text.h"
#include "device/backends.h"
#include "device/openmp/openmp_compiler.h"
#include "device/tools.h"
#include "kernel/kinds/program.h"

#include <algorithm>
#include <fmt/format.h>

namespace tutti::online {
namespace {

constexpr Nanoseconds buildLimit = std::chrono::minutes(10);

bool isFortran(const Path& file) {
    const std::string ending = lowerCase(file.extension());
    return ending == ".f" || ending == ".for" || ending == ".f90" || ending == ".f95" || ending == ".f03" ||
           ending == ".f08";
}

/// With -Bsymbolic and no unique symbols, a variant uses its own functions and tables, not the program's or another
/// variant's.
std::vector<std::string> libraryCompiler(const Path& file) {
    const std::optional<Language> language = languageOfFile(file);
    std::vector<std::string> command;
    if (isFortran(file)) {
        command = wordsOf(environmentVariable("FC").value_or("gfortran"));
        append(command, {"-O3", nativeTarget, "-fopenmp", "-cpp", "-J" + std::string(outputFolderPlaceholder)});
    } else if (language == Language::C || language == Language::Cpp) {
        command = OpenMpCompiler::command(*language).arguments;
    } else {
        throw Error::badInput("a function's file must be C, C++ or Fortran, by its ending", {file});
    }
    if (language == Language::Cpp &&
        outputOf({{command.front(), "--version"}}).find("Free Software") != std::string::npos) {
        command.emplace_back("-fno-gnu-unique");
    }
    append(command, {"-shared", "-fPIC", "-Wl,-Bsymbolic"});
    return command;
}

bool mentions(std::string_view text, const std::string& word) {
    const auto inWord = [&](std::size_t place) {
        return place < text.size() &&
               (std::isalnum(static_cast<unsigned char>(text[place])) != 0 || text[place] == '_');
    };
    for (std::size_t at = text.find(word); at != text.npos; at = text.find(word, at + 1)) {
        if (!inWord(at - 1) && !inWord(at + word.size())) {
            return true;
        }
    }
    return false;
}

} // namespace

CodeServer::CodeServer(const Setup& setup, const DeviceInfo& device, const std::vector<std::string>& parameters,
                       Libraries& libraries)
    : setup_(setup), parameters_(parameters), libraries_(libraries),
      builder_(setup.options.jobs, setup.folder, arbiter_, control_) {
    for (const Code& code : setup.codes) {
        sources_.push_back(sourceOf(code, device));
    }
}

CodeServer::Source CodeServer::sourceOf(const Code& code, const DeviceInfo& device) const {
    Source source{code, device};
    if (code.onGpu) {
        source.language = languageOfFile(code.file).value_or(Language::Program);
        if ((source.language != Language::Cuda && source.language != Language::Hip) ||
            !contains(findBackend(device.backend).languages, source.language)) {
            throw Error::badInput(
                fmt::format("a kernel's file must be CUDA or HIP, by its ending, and suit {}", device.id), {code.file});
        }
    } else {
        source.compiler = libraryCompiler(code.file);
        source.device = hostDevice(CompilerIs::Optional);
        const std::string version = outputOf({{source.compiler.front(), "--version"}});
        source.device.compiler = version.substr(0, version.find('\n'));
    }
    source.files = std::make_shared<SourceFiles>(setup_.folder, code.file, code.flags);
    std::string text;
    for (const Path& file : source.files->files()) {
        text += readRawFile(file, maxSourceBytes) + '\n';
    }
    for (std::size_t place = 0; place < parameters_.size(); ++place) {
        if (mentions(text, parameters_[place])) {
            source.mentioned.push_back(place);
        }
    }
    return source;
}

Json CodeServer::identity() const {
    Json all = Json::array();
    for (const Source& source : sources_) {
        all.push_back({{"function", source.code.name},
                       {"file", source.code.file.filename().string()},
                       {"source_hash", source.files->hash()},
                       {"options", source.code.flags},
                       {"compiler", source.device.compiler}});
    }
    return all;
}

KernelSpec CodeServer::specOf(const Source& source, const Configuration& configuration) const {
    KernelSpec spec{source.language, source.code.file, source.files->hash(), source.code.flags};
    spec.addStep(source.code.name);
    for (std::size_t place = 0; place < parameters_.size(); ++place) {
        for (std::string& flag : spec.options) {
            flag = replaced(flag, "${" + parameters_[place] + "}", toMacroBody(configuration[place]));
        }
    }
    std::erase(spec.options, "");
    for (const std::size_t place : source.mentioned) {
        spec.defines.push_back({parameters_[place], configuration[place]});
    }
    if (!source.code.onGpu) {
        std::vector<std::string> command = source.compiler;
        append(command, {"-o", std::string(outputPlaceholder), Path(".") / spec.file});
        append(command, spec.compilerArguments());
        command.emplace_back("-lm");
        // With no name, the functions of one file share a build.
        spec = KernelSpec{Language::Program, spec.file, spec.sourceHash, command}.addStep({});
    }
    return spec;
}

VariantRecord CodeServer::describe(const Configuration& configuration) const {
    const KernelSpec spec = specOf(sources_.front(), configuration);
    return {sources_.front().code.name, withOutput(spec.compilerArguments(), "./variant.so")};
}

std::vector<std::string> CodeServer::order(const Configuration& configuration) {
    std::vector<std::string> orders;
    for (const Source& source : sources_) {
        const KernelSpec spec = specOf(source, configuration);
        const std::string& key = orders.emplace_back(contentHash(dumpJson(compilerInputs(spec))));
        if (!orders_.contains(key)) {
            orders_[key] = builder_.submit({source.device, spec, source.files, buildLimit});
        }
    }
    return orders;
}

std::optional<CodeServer::Build> CodeServer::poll(const Configuration& configuration) {
    const auto isDone = [this](const std::string& key) {
        return orders_[key].wait_for(Nanoseconds()) == std::future_status::ready;
    };
    if (!builds_.contains(configuration) && !std::ranges::all_of(order(configuration), isDone)) {
        return std::nullopt;
    }
    return wait(configuration);
}

CodeServer::Build CodeServer::wait(const Configuration& configuration) {
    if (const auto known = builds_.find(configuration); known != builds_.end()) {
        return known->second;
    }
    const std::vector<std::string> orders = order(configuration);
    Build build;
    for (std::size_t i = 0; i < sources_.size() && !build.failure; ++i) {
        const Compiled& compiled = orders_[orders[i]].get();
        if (!compiled.binary) {
            build.failure = compiled.log;
            break;
        }
        const std::string& key = build.keys.emplace_back(orders[i] + sources_[i].code.name);
        Binary& binary = binaries_.try_emplace(key, *compiled.binary).first->second;
        if (binary.isProgram) {
            binary.entries = {sources_[i].code.name};
        }
        try {
            libraries_.add(key, binary);
        } catch (const Error& error) {
            build.failure = error.cause();
        }
    }
    return builds_[configuration] = build;
}

void CodeServer::abandon() {
    for (const Source& source : sources_) {
        builder_.abandon(source.device.id);
    }
    orders_.clear();
}

void CodeServer::setQuiet(bool quiet) {
    if (!quiet) {
        quiet_.reset();
    } else if (!quiet_) {
        quiet_.emplace(arbiter_);
    }
}

} // namespace tutti::online
