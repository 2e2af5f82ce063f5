// A policy to start from. Drop this file on Tutti's window, or build it with the CMakeLists.txt beside it.
#include <tutti/policy.hpp>

using namespace tutti::policy;

class MyPolicy : public DevicePolicy {
public:
    void configure(const Parameters& parameters) override { favourite_ = parameters.text("backend"); }

    // Called for each task when its inputs are ready. The first of the devices returned to be free runs it.
    DeviceChoice choose(const Situation& situation) override {
        for (const std::size_t device : situation.candidates()) {
            if (situation.device(device).backend == favourite_) {
                return {{device}, "it prefers " + favourite_};
            }
        }
        return {situation.candidates(), "no " + favourite_ + " device can run it, so any may"};
    }

private:
    std::string favourite_;
};

TUTTI_POLICY(MyPolicy, R"json({
    "name": "my_policy",
    "kind": "device",
    "description": "The first device of one back end.",
    "parameters": [
        {"name": "backend", "type": "string", "default": "opencl", "choices": ["cuda", "hip", "opencl", "openmp"], "description": "The back end to prefer"}
    ]
})json")
