// Small launches go to a CPU, and large ones to a GPU.
#include <tutti/policy.hpp>

using namespace tutti::policy;

class Threshold : public DevicePolicy {
public:
    void configure(const Parameters& parameters) override { limit_ = parameters.integer("limit"); }

    DeviceChoice choose(const Situation& situation) override {
        const bool large = situation.workItems() > limit_;
        DeviceChoice choice{{},
                            std::to_string(situation.workItems()) + " work-items are " + (large ? "" : "not ") +
                                "over " + std::to_string(limit_) + ", so it wants a " + (large ? "GPU" : "CPU")};
        for (const std::size_t device : situation.candidates()) {
            if (situation.device(device).type == (large ? DeviceType::Gpu : DeviceType::Cpu)) {
                choice.devices.push_back(device);
            }
        }
        return choice;
    }

private:
    std::size_t limit_ = 0;
};

TUTTI_POLICY(Threshold, R"json({
    "name": "threshold",
    "kind": "device",
    "description": "A GPU for a launch of more work-items than the limit, and else a CPU.",
    "parameters": [
        {"name": "limit", "type": "integer", "default": 16, "minimum": 0, "description": "The most work-items that stay on a CPU"}
    ]
})json")
