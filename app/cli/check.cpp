// tutti check
#include "cli/scenario_options.h"

namespace tutti::cli {
namespace {

class CheckOnDevice : public ScenarioCommand {
public:
    std::vector<Option> options() override {
        std::vector<Option> own = deviceOptions();
        own.push_back({"--passes", "N", "Timed runs of the whole scenario, of which the median counts. Default: 5",
                       Option::whole(&passes_, 1, 1000)});
        return withPolicyOptions(own);
    }

private:
    int perform(bool json) override {
        const std::vector<Plugin> plugins = request().plugins;
        const DeviceCheck check = openSession(true).check(scenario_, plugins, passes_);
        bar_.clear();
        if (!check.complaint.empty()) {
            printNote(Error::failure(check.complaint, {scenario_.file}).diagnostic());
        }
        if (json) {
            printJson(answerOf(check));
        } else {
            printLine(headlineOf(check) + "\n");
            print(checkTable(check));
        }
        return check.complaint.empty() ? done : jobFailed;
    }

    Json answerOf(const DeviceCheck& check) const {
        const auto& predicted = check.predicted.assessment;
        Json answer{{"device", check.device},
                    {"verified", check.verified ? Json(*check.verified) : Json()},
                    {"verified_against", check.verified == true ? Json(nameOf(check.against)) : Json()},
                    {"stand_ins", check.standIns},
                    {"error", predicted ? Json(check.error()) : Json()},
                    {"predicted", predicted ? jsonOf(scenario_, *predicted) : Json()},
                    {"measured", jsonOf(scenario_, check.measured)}};
        std::ranges::transform(check.makespans, std::back_inserter(answer["makespans_us"] = Json::array()),
                               microseconds);
        for (const partition::Domain& domain : check.predicted.layout.domains) {
            answer["granted"].push_back({{"name", domain.name}, {"compute_units", domain.count}});
        }
        if (!check.workgroupsByCore.empty()) {
            answer.update({{"hand_overs", check.handOvers}, {"workgroups_by_core", check.workgroupsByCore}});
        }
        return answer;
    }

    std::int64_t passes_ = 5;
};

} // namespace

std::unique_ptr<Subcommand> makeCheckCommand() {
    return std::make_unique<CheckOnDevice>();
}

} // namespace tutti::cli
