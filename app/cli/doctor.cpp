// tutti doctor
#include "cli/command.h"
#include "cli/console.h"
#include "core/lists.h"
#include "core/text.h"
#include "doctor/checkup.h"

#include <fmt/format.h>

namespace tutti::cli {
namespace {

class Doctor : public Subcommand {
public:
    std::vector<Option> options() override { return {}; }

    int run(bool json) override {
        const std::vector<CheckupItem> items = checkMachine();
        Json list = Json::array();
        for (const CheckupItem& item : items) {
            list.push_back({{"subject", item.subject}, {"state", nameOf(item.state)}, {"text", item.text}});
            if (!json) {
                printLine(fmt::format("{:7} {:20} {}", nameOf(item.state), item.subject,
                                      replaced(item.text, "\n", fmt::format("\n{:29}", ""))));
            }
        }
        if (json) {
            printJson(list);
        }
        return contains(items, CheckupItem::State::Broken, &CheckupItem::state) ? jobFailed : done;
    }
};

} // namespace

std::unique_ptr<Subcommand> makeDoctorCommand() {
    return std::make_unique<Doctor>();
}

} // namespace tutti::cli
