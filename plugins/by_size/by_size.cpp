// Chooses a kernel's variant by the size of the launch, for kernels that list their variants from small to large.
#include <tutti/policy.hpp>

using namespace tutti::policy;

class BySize : public VariantPolicy {
public:
    void configure(const Parameters& parameters) override {
        limit_ = parameters.number("limit");
        growth_ = parameters.number("growth");
    }

    VariantChoice choose(const Situation& situation, std::size_t device) override {
        const std::vector<std::size_t> variants = situation.variants(device);
        std::size_t step = 0;
        double most = limit_;
        while (static_cast<double>(situation.workItems()) > most && step + 1 < variants.size()) {
            most *= growth_;
            ++step;
        }
        return {variants[step], std::string(situation.variantName(variants[step])) + " suits " +
                                    std::to_string(situation.workItems()) + " work-items"};
    }

private:
    double limit_ = 0;
    double growth_ = 0;
};

TUTTI_POLICY(BySize, R"json({
    "name": "by_size",
    "kind": "variant",
    "description": "A kernel's first variant for small launches, and its later ones for larger.",
    "parameters": [
        {"name": "limit", "type": "number", "default": 4096, "minimum": 0, "description": "The most work-items that the first variant gets"},
        {"name": "growth", "type": "number", "default": 16, "minimum": 1, "description": "How many times more each later variant gets"}
    ]
})json")
