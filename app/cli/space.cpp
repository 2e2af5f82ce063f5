// tutti space
#include "cli/command.h"
#include "cli/console.h"
#include "cli/interrupt.h"
#include "core/text.h"
#include "project/file_kind.h"
#include "project/plan/plan.h"
#include "project/plan/space_source.h"
#include "space/interpretation.h"
#include "space/space_csv.h"
#include "space/survey.h"
#include "tune/tune_project.h"
#include "worker/discovery.h"

#include <algorithm>
#include <fmt/format.h>

namespace tutti::cli {
namespace {

class SpaceCommand : public Subcommand {
public:
    std::vector<Option> options() override {
        return {
            {"file", "LANAI_OR_T1", "The space, or a project", &file_, true},
            {"--set", "NAME=VALUE", "Replace a constant or pin a parameter; may be repeated", &settings_},
            {"--device", "ID", "Where limits such as warp_size come from. Default: the best device", &deviceId_},
            {"--preset", "GPU", "Take the limits from a GPU that is not here, such as h100", &preset_},
            {"--csv", "OUT", "Write the valid configurations here", &csvFile_},
            {"--sample", "N", "List this many random configurations, not all", Option::whole(&sample_, 1, 1'000'000)},
            {"--seed", "N", "Fixes the sample. Default: 0", Option::whole(&seed_, 0)},
            {"--exact", "", "Count however long it takes, rather than estimate", &exact_},
            {"--funnel", "", "Show what each condition removes", &funnel_},
            {"--map", "NAME", "Given twice: count by the values of two parameters", &map_},
            {"--why", "NAME=VALUE...", "Say why this configuration is not in the space", &why_}};
    }

    int run(bool json) override {
        RunControl control;
        const InterruptHandler interrupts(control);
        const Space space = load();
        const Enumerator enumerator(space, control.stopToken());
        std::ranges::for_each(enumerator.warnings(), printWarning);
        const Tally whole = enumerator.tally(exact_ ? unlimitedEffort : sample_ ? usualEffort / 4 : 4 * usualEffort);
        if (whole.valid == 0 && whole.exact) {
            printWarning({Location{file_}, "no configuration is valid: " + whyEmpty(enumerator)});
        }
        answer_ = {{"parameters", space.parameters()}, {"valid", countToJson(whole.valid)}, {"exact", whole.exact}};
        lines_.push_back(
            {fmt::format("{}: {}", counted(space.parameters().size(), "parameter"), join(space.parameters(), ", "))});
        lines_.push_back({whole.describe() + (whole.valid == 1 ? " valid configuration" : " valid configurations")});
        if (!whole.exact) {
            printWarning({{file_},
                          fmt::format("the count is an estimate, with a standard error of {:.2g}%; --exact counts "
                                      "however long it takes",
                                      100 * whole.error)});
        }
        list(enumerator, whole);
        if (funnel_) {
            addFunnel(enumerator, whole);
        }
        if (!map_.empty()) {
            addMap(enumerator, whole);
        }
        if (!why_.empty()) {
            addReasons(space);
        }
        printAnswer(json, answer_, join(lines_, "\n"));
        return done;
    }

private:
    Space load() {
        if (!deviceId_.empty() && !preset_.empty()) {
            throw Error::badInput("give --device or --preset, not both");
        }
        if (!deviceId_.empty() || !preset_.empty()) {
            device_ = preset_.empty() ? findDevice(deviceId_) : presetDevice(preset_);
        }
        const SpaceSource source = findSource();
        Space space = source.open([this] { return device(); }, settings_);
        std::vector<std::string> known = space.settableNames();
        for (const NamedValues& outside : {constantsOf({}), project_ ? source.size : NamedValues()}) {
            std::ranges::transform(outside, std::back_inserter(known), &NamedValue::name);
        }
        checkSettings(settings_, known, {file_});
        return space;
    }

    SpaceSource findSource() {
        if (expectKind(file_, {FileKind::Project, FileKind::Space}).kind != FileKind::Project) {
            SpaceSource source{file_};
            // A project's space also uses sizes, which only --set gives here.
            for (const Setting& setting : settings_) {
                source.size.push_back({setting.name});
            }
            return source;
        }
        const Project& project = project_.emplace(Project::load(file_));
        const ProjectKernel& kernel = project.kernels.front();
        if (!device_ && kernel.implementations.size() > 1) {
            device_ = suitableDevices(kernel, {}).front();
            printNote(fmt::format("The space is that for {} ({}).", device_->id, device_->name));
        }
        const Implementation& implementation =
            kernel.implementations.size() > 1 ? implementationOf(kernel, *device_) : kernel.implementations.front();
        return SpaceSource::of(project, implementation, implementation.sizes.front());
    }

    /// Looked for only when the space uses a limit, since starting drivers takes time.
    const DeviceInfo& device() {
        if (!device_) {
            const std::vector<DeviceInfo> devices = project_ && !project_->isT1
                                                        ? suitableDevices(project_->kernels.front(), {})
                                                        : discoverDevices().devices;
            if (devices.empty()) {
                throw Error::failure("the space uses a device's limits, and there is no device; give a --preset",
                                     {file_});
            }
            device_ = devices.front();
            printNote(fmt::format("Limits are those of {} ({}).", device_->id, device_->name));
        }
        return *device_;
    }

    void list(const Enumerator& enumerator, const Tally& whole) {
        const std::vector<std::string>& parameters = enumerator.space().parameters();
        const std::vector<Configuration> sample =
            sample_ ? enumerator.sample(*sample_, seed_, whole.exact) : std::vector<Configuration>();
        if (csvFile_.empty()) {
            for (const Configuration& drawn : sample) {
                answer_["sample"].push_back(toJson(withNames(parameters, drawn)));
                lines_.push_back(toText(withNames(parameters, drawn)));
            }
            return;
        }
        if (!sample_ && whole.valid > maxCsvRows) {
            throw Error::badInput(
                fmt::format("it has {} valid configurations, and a CSV file can take {}; list a --sample",
                            whole.describe(), formatCount(maxCsvRows)),
                {file_});
        }
        SpaceCsv csv(csvFile_, parameters);
        for (const Configuration& drawn : sample) {
            csv.add(drawn);
        }
        if (!sample_) {
            enumerator.list(csv);
        }
        csv.commit();
    }

    void addFunnel(const Enumerator& enumerator, const Tally& whole) {
        Table table{{"LEFT", "AFTER"}};
        for (const FunnelStage& stage : funnelOf(enumerator, whole, usualEffort / 10)) {
            answer_["funnel"].push_back({{"condition", stage.name},
                                         {"line", stage.line},
                                         {"left", countToJson(stage.left.valid)},
                                         {"exact", stage.left.exact}});
            table.add({stage.left.describe(),
                       stage.line == 0 ? "no condition" : fmt::format("{} (line {})", stage.name, stage.line)});
        }
        lines_.push_back("\n" + formatTable(table));
    }

    void addMap(const Enumerator& enumerator, const Tally& whole) {
        const std::vector<std::string>& names = enumerator.space().parameters();
        const auto placeOf = [&](const std::string& name) -> std::size_t {
            return std::ranges::find(names, name) - names.begin();
        };
        if (map_.size() != 2 || std::max(placeOf(map_[0]), placeOf(map_[1])) == names.size()) {
            throw Error::badInput("give --map twice, each time with one of " + join(names, ", "));
        }
        const SpaceMap map = mapOf(enumerator, whole, placeOf(map_[0]), placeOf(map_[1]));
        Table table{{map_[1] + " \\ " + map_[0]}};
        Json& json =
            answer_["map"] = {{"x", Json::array()}, {"y", Json::array()}, {"counts", map.counts}, {"exact", map.exact}};
        for (std::size_t column = 0; column < map.x.firsts.size(); ++column) {
            json["x"].push_back(table.columns.emplace_back(map.x.label(column)).title);
        }
        for (std::size_t row = 0; row < map.y.firsts.size(); ++row) {
            json["y"].push_back(map.y.label(row));
            Table::Row& cells = table.rows.emplace_back(1, map.y.label(row));
            for (std::size_t column = 0; column < map.x.firsts.size(); ++column) {
                cells.emplace_back(Tally{map.at(column, row), map.exact}.describe());
            }
        }
        lines_.push_back("\n" + formatTable(table));
    }

    void addReasons(const Space& space) {
        const std::vector<Exclusion> exclusions = exclusionsOfTyped(space, why_);
        answer_["why"] = Json::array();
        lines_.emplace_back(exclusions.empty() ? "\nThat configuration is valid." : "\nThat configuration is out:");
        for (const Exclusion& exclusion : exclusions) {
            answer_["why"].push_back(
                {{"name", exclusion.name}, {"line", exclusion.where.line}, {"text", exclusion.text}});
            lines_.push_back(located(exclusion.where, exclusion.name + " " + exclusion.text));
        }
    }

    std::string file_;
    std::vector<Setting> settings_;
    std::string deviceId_;
    std::string preset_;
    std::string csvFile_;
    std::optional<std::int64_t> sample_;
    std::uint64_t seed_ = 0;
    bool exact_ = false;
    bool funnel_ = false;
    std::vector<std::string> map_;
    std::string why_;
    std::optional<Project> project_;
    std::optional<DeviceInfo> device_;
    Json answer_;
    std::vector<std::string> lines_;
};

} // namespace

std::unique_ptr<Subcommand> makeSpaceCommand() {
    return std::make_unique<SpaceCommand>();
}

} // namespace tutti::cli
