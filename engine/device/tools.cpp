#include "device/tools.h"

#include "core/error.h"
#include "core/files.h"
#include "core/lists.h"
#include "core/text.h"

#include <cstdlib>
#include <elf.h>
#include <memory>
#include <sstream>

namespace tutti {
namespace {

/// The 12 of "12 bytes smem".
std::optional<std::int64_t> numberBefore(const std::string& line, const char* words) {
    const std::size_t end = line.find(words);
    if (end == std::string::npos || end == 0) {
        return std::nullopt;
    }
    return std::strtoll(line.c_str() + line.find_last_not_of("0123456789", end - 1) + 1, nullptr, 10);
}

} // namespace

std::vector<KernelResources> takePtxasReport(std::string& log, const std::vector<std::string>& entries) {
    std::map<std::string, KernelResources> byEntry;
    std::istringstream lines(log);
    std::string rest;
    KernelResources* current = nullptr; // The report covers each kernel in turn, and the functions that it calls.
    for (std::string line; std::getline(lines, line);) {
        const auto spills = numberBefore(line, " bytes spill stores");
        if (!spills && line.find("ptxas info") == std::string::npos) {
            rest += line + '\n';
        } else if (line.find("Compiling entry function") != std::string::npos) {
            const std::size_t start = line.find('\'') + 1;
            current = &byEntry[line.substr(start, line.find('\'', start) - start)];
        } else if (current != nullptr && spills) {
            current->spillBytes = current->spillBytes.value_or(0) + *spills;
        } else if (const auto registers = numberBefore(line, " registers"); current != nullptr && registers) {
            current->registers = registers;
            current->sharedBytes = numberBefore(line, " bytes smem").value_or(0);
        }
    }
    log = trimmed(rest);
    return listOf(entries, [&](const auto& entry) { return byEntry[entry]; });
}

std::vector<std::string> kernelsInPtxasReport(const std::string& log) {
    constexpr std::string_view mark = "Compiling entry function '";
    std::vector<std::string> names;
    for (std::size_t start = log.find(mark); start != std::string::npos; start = log.find(mark, start)) {
        start += mark.size();
        names.push_back(log.substr(start, log.find('\'', start) - start));
    }
    return names;
}

std::string outputOf(const Command& command) {
    const MemoryFile output;
    const MemoryFile errors;
    if (const Exit exit = Process(command, {.output = output.descriptor(), .errors = errors.descriptor()}).wait();
        !exit.succeeded()) {
        throw Error::failure(command.arguments[0] + " " + exit.describe() + ":\n" + readStart(errors.path(), 1 << 14));
    }
    return readFile(output.path(), 256 * mebibyte);
}

std::string disassemble(const std::string& bytes) {
    const std::size_t start = bytes.starts_with(ELFMAG) ? 0 : bytes.rfind(ELFMAG);
    if (start == std::string::npos) {
        throw Error::failure("the driver does not give its compiled code in a form that can be read");
    }
    const MemoryFile file(std::string_view(bytes).substr(start));
    std::string problem;
    for (const char* tool : {"llvm-objdump", "/opt/rocm/llvm/bin/llvm-objdump", "llvm-objdump-16", "objdump"}) {
        try {
            const std::string listing = outputOf({{tool, "-d", "-l", "--no-show-raw-insn", file.path()}});
            return listing.substr(std::min(listing.find("Disassembly"), listing.size()));
        } catch (const Error& error) {
            problem = error.what();
        }
    }
    throw Error::failure("showing this code needs llvm-objdump (Debian: llvm): " + problem);
}

} // namespace tutti
