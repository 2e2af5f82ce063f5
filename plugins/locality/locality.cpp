// Keeps a task with its data, unless that device has fallen too far behind the others.
#include <tutti/policy.hpp>

#include <algorithm>

using namespace tutti::policy;

class Locality : public DevicePolicy {
public:
    void configure(const Parameters& parameters) override { patience_ = parameters.integer("patience"); }

    DeviceChoice choose(const Situation& situation) override {
        const auto load = [&](std::size_t device) {
            return situation.queueLength(device) / situation.device(device).workers;
        };
        const std::vector<std::size_t> devices = situation.candidates();
        const std::size_t idlest = *std::min_element(devices.begin(), devices.end(),
                                                     [&](auto one, auto other) { return load(one) < load(other); });
        std::size_t best = idlest;
        for (const std::size_t device : devices) {
            if (load(device) <= load(idlest) + patience_ &&
                situation.residentBytes(device) > situation.residentBytes(best)) {
                best = device;
            }
        }
        return {{best},
                situation.device(best).id + " held " + std::to_string(situation.residentBytes(best)) + " of " +
                    std::to_string(situation.inputBytes()) +
                    " bytes, the most among the devices that were not far behind"};
    }

private:
    std::size_t patience_ = 0;
};

TUTTI_POLICY(Locality, R"json({
    "name": "locality",
    "kind": "device",
    "description": "The device with most of the task's data, unless its queue is much longer than another's.",
    "parameters": [
        {"name": "patience", "type": "integer", "default": 4, "minimum": 0, "description": "How many more tasks a worker may have waiting than the idlest"}
    ]
})json")
