#include "plots/partition/kernel_groups.h"

#include "core/lists.h"

#include <algorithm>
#include <fmt/format.h>
#include <map>

namespace tutti {
namespace {

std::string withoutSuffixes(std::string name) {
    for (std::size_t space = name.rfind(' ');
         space != name.npos && space > 0 && name.find_first_of("=#", space) != name.npos; space = name.rfind(' ')) {
        name.resize(space);
    }
    return name;
}

} // namespace

KernelGroups KernelGroups::of(const partition::Scenario& scenario) {
    struct Family {
        std::string name;
        double work = 0;
        std::vector<std::size_t> kernels;
    };
    std::vector<Family> families;
    std::map<std::string, std::size_t> places;
    for (std::size_t number = 0; number < scenario.kernels.size(); ++number) {
        const partition::Kernel& kernel = scenario.kernels[number];
        const std::string name = scenario.kernels.size() > most ? withoutSuffixes(kernel.name) : kernel.name;
        if (places.emplace(name, families.size()).second) {
            families.push_back({name});
        }
        Family& family = families[places[name]];
        family.work += static_cast<double>(kernel.work) * static_cast<double>(kernel.workgroups);
        family.kernels.push_back(number);
    }
    if (families.size() > most) {
        std::ranges::stable_sort(families, std::greater(), &Family::work);
        Family& others = families[most - 1];
        others.name = "others";
        for (std::size_t place = most; place < families.size(); ++place) {
            append(others.kernels, families[place].kernels);
        }
        families.resize(most);
    }
    KernelGroups groups{.byKernel = std::vector<std::size_t>(scenario.kernels.size())};
    for (const Family& family : families) {
        for (const std::size_t kernel : family.kernels) {
            groups.byKernel[kernel] = groups.names.size();
        }
        groups.names.push_back(family.kernels.size() > 1 ? fmt::format("{} ({})", family.name, family.kernels.size())
                                                         : scenario.kernels[family.kernels[0]].name);
    }
    return groups;
}

} // namespace tutti
