// What a policy or a search strategy sees, and what it decides. A plugin includes only this, and links nothing.
// docs/plugins.md is the manual.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tutti::policy {

/// A plugin runs only under a Tutti that knows its version. Within one, classes that Tutti implements gain functions
/// only at their ends.
constexpr int interfaceVersion = 1;

enum class DeviceType : std::uint8_t { Cpu, Gpu, Accelerator };

struct Device {
    std::string id; ///< "cuda:0".
    std::string backend;
    std::string name;
    DeviceType type = DeviceType::Cpu;
    std::int64_t computeUnits = 0;
    std::uint64_t memoryBytes = 0;
    std::size_t workers = 1; ///< How many tasks it can compute at once.
};

/// A task whose inputs are ready, and the devices at that moment. Devices and variants are numbered from 0.
class Situation {
public:
    virtual std::size_t deviceCount() const = 0;
    virtual const Device& device(std::size_t device) const = 0;
    /// The devices that the task is allowed on, and that have code for it. There is at least one.
    virtual std::vector<std::size_t> candidates() const = 0;
    /// The tasks that wait for the device, or run on it.
    virtual std::size_t queueLength(std::size_t device) const = 0;

    virtual std::string_view taskName() const = 0;
    /// Of the task's first kernel. With none, the name is empty and the sizes are 0.
    virtual std::string_view kernelName() const = 0;
    /// Unused dimensions are 1.
    virtual std::array<std::size_t, 3> globalSize() const = 0;
    std::size_t workItems() const { return globalSize()[0] * globalSize()[1] * globalSize()[2]; }

    /// The memory that the task reads, and how much of that is current on a device.
    virtual std::size_t inputBytes() const = 0;
    virtual std::size_t residentBytes(std::size_t device) const = 0;
    virtual bool ranPredecessor(std::size_t device) const = 0;

    /// The variants of the first kernel that the device can run.
    virtual std::vector<std::size_t> variants(std::size_t device) const = 0;
    virtual std::string_view variantName(std::size_t variant) const = 0;
    /// The median of recent runs at about this size, if there were any.
    virtual std::optional<double> kernelSeconds(std::size_t device, std::size_t variant) const = 0;
    /// An estimate for bringing what is not current on the device.
    virtual double transferSeconds(std::size_t device) const = 0;

protected:
    ~Situation() = default;
};

/// The values of the parameters that the plugin declares. Asking for another throws.
class Parameters {
public:
    virtual std::int64_t integer(const std::string& name) const = 0;
    virtual double number(const std::string& name) const = 0;
    virtual bool flag(const std::string& name) const = 0;
    virtual std::string text(const std::string& name) const = 0;

protected:
    ~Parameters() = default;
};

struct DeviceChoice {
    /// The first of these to be free runs the task. With no candidate among them, the first candidate does.
    std::vector<std::size_t> devices;
    std::string reason;
};

struct VariantChoice {
    std::size_t variant = 0;
    std::string reason;
};

/// Calls come one at a time, and scheduling waits for each. An exception fails the task.
class Policy {
public:
    virtual ~Policy() = default;
    /// Called once, before any choice.
    virtual void configure(const Parameters& /*parameters*/) {}
};

class DevicePolicy : public Policy {
public:
    static constexpr const char* kind = "device";
    virtual DeviceChoice choose(const Situation& situation) = 0;
};

class VariantPolicy : public Policy {
public:
    static constexpr const char* kind = "variant";
    virtual VariantChoice choose(const Situation& situation, std::size_t device) = 0;
};

/// The adaptive pool of a GPU, when a kernel has just come or gone. Kernels are numbered in the order that they came.
class Pool {
public:
    virtual std::int64_t units() const = 0;
    /// There are never more than units. Later ones wait.
    virtual std::size_t kernelCount() const = 0;

    virtual std::string_view name(std::size_t kernel) const = 0;
    virtual std::int64_t workgroups(std::size_t kernel) const = 0;
    virtual std::int64_t workgroupSize(std::size_t kernel) const = 0;
    /// Those that have not ended.
    virtual std::int64_t workgroupsLeft(std::size_t kernel) const = 0;
    virtual std::int64_t workgroupsPerUnit(std::size_t kernel) const = 0;
    /// One workgroup's time alone on a compute unit, and the share of the unit's throughput that it then uses.
    virtual double workgroupSeconds(std::size_t kernel) const = 0;
    virtual double unitShare(std::size_t kernel) const = 0;
    virtual std::int64_t unitsHeld(std::size_t kernel) const = 0;
    virtual int priority(std::size_t kernel) const = 0;
    /// Negative once it has passed.
    virtual std::optional<double> secondsToDeadline(std::size_t kernel) const = 0;

protected:
    ~Pool() = default;
};

class PartitionPolicy : public Policy {
public:
    static constexpr const char* kind = "partition";
    /// Each kernel's compute units: at least one each, and in all no more than the pool has.
    virtual std::vector<std::int64_t> divide(const Pool& pool) = 0;
};

/// The valid configurations, as rows from 0. A row has a level for each parameter: the place of its value among that
/// parameter's values, in rising order. Of a space too large to list, it holds a uniform sample.
class SearchSpace {
public:
    virtual std::size_t rowCount() const = 0;
    virtual std::size_t parameterCount() const = 0;
    virtual std::string_view parameterName(std::size_t parameter) const = 0;
    virtual std::size_t levelCount(std::size_t parameter) const = 0;
    virtual std::string valueText(std::size_t parameter, std::size_t level) const = 0;
    /// Nothing for a string.
    virtual std::optional<double> valueNumber(std::size_t parameter, std::size_t level) const = 0;

    virtual std::vector<std::size_t> levels(std::size_t row) const = 0;
    virtual std::optional<std::size_t> find(const std::vector<std::size_t>& levels) const = 0;
    /// The rows that differ from it in one parameter.
    virtual std::vector<std::size_t> neighbours(std::size_t row) const = 0;
    /// Whether the row has been proposed, by the strategy or by Tutti.
    virtual bool isTaken(std::size_t row) const = 0;

    virtual std::uint64_t seed() const = 0;
    virtual std::size_t budget() const = 0;

protected:
    ~SearchSpace() = default;
};

/// Its choices may depend on the space, the seed and the costs alone, so that a stopped sweep can repeat them.
class SearchStrategy : public Policy {
public:
    static constexpr const char* kind = "strategy";
    /// Called once. The space outlives the strategy.
    virtual void start(const SearchSpace& space) = 0;
    /// Up to `most` rows that are not taken. Give none to wait for costs. If none are owed, Tutti takes a random row.
    virtual std::vector<std::size_t> ask(std::size_t most) = 0;
    /// For every row that was taken, in that order. Lower is better, and only the order of costs has a meaning. A
    /// failure's is infinite.
    virtual void tell(std::size_t row, double cost) = 0;
};

} // namespace tutti::policy

#define TUTTI_PLUGIN_EXPORT extern "C" __attribute__((visibility("default"), used))

/// Ends a plugin's source. `metadata` is a raw string, R"json({...})json". It is stored between marks, where Tutti
/// reads it without loading the library.
#define TUTTI_POLICY(Class, metadata)                                                                                  \
    TUTTI_PLUGIN_EXPORT const char tuttiPluginMetadata[] = "\x01TUTTI PLUGIN 1\n" metadata;                            \
    TUTTI_PLUGIN_EXPORT ::tutti::policy::Policy* tuttiMakePolicy(const char** kind) {                                  \
        *kind = Class::kind;                                                                                           \
        return new Class();                                                                                            \
    }
