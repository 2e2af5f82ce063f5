#include "doctor/division_cases.h"

#include "device/backends.h"
#include "runtime/core.h"

#include <fmt/format.h>
#include <set>

namespace tutti {
namespace {

constexpr std::string_view divisionSource =
#include "division_cases.text"
    ;

/// A runtime over two parts of the device: the least that it grants, and the rest.
class TwoParts {
public:
    explicit TwoParts(const DeviceInfo& device)
        : parts(partsOf(device, {divisionStep(device),
                                 (device.limits.computeUnits / divisionStep(device) - 1) * divisionStep(device)})),
          core(parts, {.history = ""}), language_(findBackend(device.backend).languages.front()) {
        saveFile(sources_.path() / "kernels", divisionSource);
    }

    runtime::Kernel kernel(const std::string& name) const {
        std::vector<std::unique_ptr<tasks::Code>> code;
        code.push_back(tasks::makeSourceCode({.source = sources_.path() / "kernels"}, name, language_));
        return core.kernel(name, std::move(code));
    }

    /// Returns the failure, if there is one.
    std::string run(const runtime::Task& task) {
        core.submit(task);
        return core.scheduler().waitForAll();
    }

    void require(const runtime::Task& task) {
        if (const std::string failure = run(task); !failure.empty()) {
            throw Error::failure(failure);
        }
    }

    const std::vector<DeviceInfo> parts;
    tasks::Core core;

private:
    Language language_;
    TemporaryFolder sources_;
};

/// Where kernels can tell which unit they are on, the parts' units must be as many as granted, and differ.
void keepsPartsApart(const DeviceInfo& device) {
    constexpr int count = 1 << 20;
    std::vector<int> units(count);
    TwoParts two(device);
    const runtime::Kernel where = two.kernel("where");
    const runtime::Memory memory = two.core.memory(count * sizeof(int), units.data());
    const bool tells = device.architecture.starts_with("sm_") ||
                       (capabilitiesOf(device).callsHostFunctions && device.limits.computeUnits <= usableCores());
    std::set<int> all;
    for (const DeviceInfo& part : two.parts) {
        two.require(runtime::Task(where, {count}, {count, runtime::out(memory)}).on(part.id));
        two.core.fetch(memory);
        const std::set<int> own(units.begin(), units.end());
        const std::size_t before = all.size();
        all.insert(own.begin(), own.end());
        const bool sized = device.type == DeviceType::Cpu ? std::ssize(own) <= part.limits.computeUnits
                                                          : std::ssize(own) == part.limits.computeUnits;
        if (tells && (!sized || all.size() != before + own.size())) {
            throw Error::failure(fmt::format("{} has {} units, but ran on {}, of which {} are another part's", part.id,
                                             part.limits.computeUnits, own.size(), before + own.size() - all.size()));
        }
    }
}

void passesPackets(const DeviceInfo& device) {
    constexpr int count = 20'000;
    std::vector<int> values(count);
    TwoParts two(device);
    const runtime::Memory memory = two.core.memory(count * sizeof(int), values.data());
    const runtime::Pipe pipe{"packets", 12, 100};
    two.require(runtime::Task(two.kernel("produce"), {512}, {count, writeEnd(pipe)})
                    .beside(two.parts[1].id, two.kernel("consume"), {512}, {count, inOut(memory), readEnd(pipe)}));
    two.core.fetch(memory);
    for (int place = 0; place < count; ++place) {
        if (values[place] != place * 7 + place % 100) {
            throw Error::failure(fmt::format("packet {} arrived as {}", place, values[place]));
        }
    }
}

void reportsDeadlock(const DeviceInfo& device) {
    TwoParts two(device);
    const runtime::Pipe there{"there", sizeof(int), 4, 1};
    const runtime::Pipe back{"back", sizeof(int), 4, 1};
    const runtime::Kernel relay = two.kernel("relay");
    const std::string failure = two.run(runtime::Task(relay, {1}, {readEnd(back), writeEnd(there)})
                                            .beside(two.parts[1].id, relay, {1}, {readEnd(there), writeEnd(back)}));
    for (const char* part : {"deadlock", "waits to read from 'there'", "waits to read from 'back'"}) {
        if (failure.find(part) == std::string::npos) {
            throw Error::failure(fmt::format("it ended with \"{}\", which lacks \"{}\"", failure, part));
        }
    }
}

} // namespace

SelftestCases divisionCases(const DeviceInfo& device) {
    if (!isDivisible(device)) {
        return {};
    }
    return {{"runs tasks on parts that do not overlap", keepsPartsApart},
            {"passes packets through a pipe between parts", passesPackets},
            {"ends and reports a deadlock of pipes", reportsDeadlock}};
}

} // namespace tutti
