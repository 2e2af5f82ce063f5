// A kernel's argument, with the formulas and files that give its value or its contents.
#pragma once

#include "device/kernel_spec.h"
#include "kernel/plan/data_file.h"
#include "kernel/plan/formulas.h"

#include <stop_token>

namespace tutti {

/// Numbers of one type, at one place in a scalar, vector or struct.
struct ValuePart {
    ElementType type = ElementType::Float32;
    std::size_t offset = 0;
    std::vector<Formula> numbers;
};

/// Contents that are not simply constant or random: an expression of the index `i`, or a file.
struct DataSource {
    std::optional<Formula> element;
    Path file;
    NpyOrder order = NpyOrder::Rows;
};

/// A buffer's bytes. `locals` are those of the source's formula after `i`.
Bytes contentsOf(const ArgumentSpec& spec, const Fill& fill);
std::string contentsOf(const Space& space, const DataSource& source, const ArgumentSpec& spec,
                       const std::stop_token& stop, const std::vector<Value>& locals = {});

/// By place, the buffers that differ in the second set of inputs. Random ones get another seed. If there are none,
/// floating ones are halved, which keeps their signs, order and zeros. Other integers may be indices, and stay.
std::map<std::size_t, Fill> secondInputsOf(std::span<const ArgumentSpec> arguments);

struct ArgumentPlan {
    ArgumentSpec spec;
    std::vector<ValuePart> parts; ///< Of what is passed by value.
    std::size_t valueBytes = 0;   ///< Its size or, of local memory, one element's.
    std::optional<Formula> localLength;
    std::optional<DataSource> contents;
    std::optional<DataSource> expected;
    bool kept = false; ///< What is expected is an earlier output of the default variant.

    /// Whether its value depends on parameters.
    bool varies() const;
    PassedValue value(const Space& space, const Configuration& configuration) const;
};

/// Arguments whose contents have been computed or read. Workers open those by path for as long as this lives.
class LoadedArguments {
public:
    LoadedArguments(const Space& space, const std::vector<ArgumentPlan>& plans, const std::stop_token& stop);

    const std::vector<ArgumentSpec>& specs() const { return specs_; }

private:
    Fill load(const Space& space, const DataSource& source, const ArgumentSpec& spec, const std::stop_token& stop);

    std::vector<ArgumentSpec> specs_;
    std::vector<MemoryFile> files_;
};

} // namespace tutti
