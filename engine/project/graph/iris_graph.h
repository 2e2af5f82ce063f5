// IRIS's JSON task graphs, and the projects that stand for them.
#pragma once

#include "device/element_type.h"
#include "project/json/json_document.h"
#include "space/space.h"

namespace tutti {

struct IrisGraph {
    /// A number, or the name of one of the inputs.
    struct Word {
        std::string text;
        Location where;
        std::optional<std::size_t> input;

        /// Refuses what is neither an input nor a whole number.
        std::size_t number() const;
    };

    struct Parameter {
        Word value;
        bool isMemory = false;
        bool reads = true;
        bool writes = false;
        std::optional<Word> bytes; ///< Of the memory, or of a scalar.
        std::size_t offset = 0;    ///< Into the memory.
        std::optional<ElementType> type;

        /// The bytes of a scalar that is written out: a number, or its bits in hexadecimal. None for "0x" alone.
        std::string literal(std::size_t size) const;
        /// Its own, or else one that fits its size and its text.
        ElementType likelyType() const;
    };

    struct Command {
        enum class Kind { ToDevice, ToHost, Flush, Kernel };

        Kind kind = Kind::Kernel;
        Location where;
        Word deviceMemory;
        Word hostMemory;
        Word offset;
        Word bytes;
        std::string kernel;
        std::vector<Word> global;
        std::vector<Word> local;
        std::vector<Word> offsets;
        std::vector<Parameter> parameters;
    };

    struct Task {
        std::string name;
        std::vector<Command> commands;
        std::vector<std::size_t> depends;
        std::optional<Word> target;
    };

    std::vector<std::string> inputs;
    std::vector<Task> tasks;
    std::vector<Warning> warnings;
};

/// Refuses a cycle. A dependency on a task that does not exist is dropped, with a warning.
IrisGraph readIrisGraph(const JsonNode& root);

struct IrisImportOptions {
    /// The kernels' sources. Default: those beside the graph that have IRIS's names for them.
    std::vector<Path> sources;
    std::vector<Setting> inputs;
    ElementType type = ElementType::Int32; ///< IRIS knows only bytes.
};

struct IrisImport {
    std::string text; ///< The project's, which names its sources without their folders.
    std::vector<Path> sources;
    std::vector<Warning> warnings;
};

IrisImport importIrisGraph(const IrisGraph& graph, const Path& file, const IrisImportOptions& options);
/// Writes the project and copies of its sources into a new or empty folder. Returns the project's file.
Path saveIrisImport(const IrisImport& imported, const Path& folder);

} // namespace tutti
