#include "gui/partition/scenario_document.h"

#include "gui/editor/editor_tabs.h"
#include "gui/widgets/progress_strip.h"
#include "partition/file/scenario_file.h"
#include "project/json/json_document.h"
#include "worker/discovery.h"

namespace tutti {

/// Asking a driver takes far longer than an edit may.
struct ScenarioDocument::Devices {
    DeviceInfo find(const std::string& id) {
        const std::scoped_lock lock(mutex);
        return known.contains(id) ? known.at(id) : known.emplace(id, findDevice(id)).first->second;
    }

    std::mutex mutex;
    std::map<std::string, DeviceInfo> known;
};

ScenarioDocument::ScenarioDocument(EditorTabs& editors, ProgressStrip& progress, const PolicyCatalogue& catalogue)
    : editors_(editors), progress_(progress), catalogue_(catalogue), devices_(std::make_shared<Devices>()) {
    typing_.setSingleShot(true);
    typing_.setInterval(120);
    connect(&typing_, &QTimer::timeout, this, &ScenarioDocument::reload);
    connect(&editors, &EditorTabs::edited, &typing_, qOverload<>(&QTimer::start));
    connect(&catalogue, &PolicyCatalogue::listChanged, this, &ScenarioDocument::reload);
    connect(&progress, &ProgressStrip::failed, this, &ScenarioDocument::setError);
}

void ScenarioDocument::open(const Path& file) {
    scenario_.reset();
    error_.reset();
    editors_.open(file_ = file);
    reload();
}

CodeEditor* ScenarioDocument::editor() const {
    return file_.empty() ? nullptr : editors_.find(file_);
}

bool ScenarioDocument::settled() const {
    return !typing_.isActive() && !reading_.running() && !progress_.running();
}

std::vector<Plugin> ScenarioDocument::plugins() const {
    std::vector<Plugin> all = catalogue_.installed();
    std::erase_if(all, [](const Plugin& plugin) { return plugin.kind != PolicyKind::Partition; });
    return all;
}

void ScenarioDocument::reload() {
    typing_.stop();
    if (editor() == nullptr) {
        return;
    }
    reading_.start(
        [text = editor()->content(), file = file_, devices = devices_](const std::stop_token&) {
            return std::make_shared<const partition::Scenario>(
                parseScenario(text, file, [&](const std::string& id) { return devices->find(id); }));
        },
        [this](std::shared_ptr<const partition::Scenario> scenario) {
            scenario_ = std::move(scenario);
            simulate(*scenario_, false);
            setError({});
        },
        [this](const Error& error) {
            scenario_.reset();
            progress_.cancel();
            setError(error);
        });
}

void ScenarioDocument::setError(const std::optional<Error>& error) {
    error_ = error;
    if (editor() != nullptr) {
        editor()->showProblems(error ? std::vector{*error} : std::vector<Error>(), {});
    }
    emit read();
}

void ScenarioDocument::preview(const partition::Scenario& scenario) {
    simulate(scenario, true);
}

void ScenarioDocument::simulate(const partition::Scenario& scenario, bool isPreview) {
    progress_.start(
        tr("Simulating…"),
        [scenario, isPreview, plugins = plugins()](const std::stop_token& stop, const auto& progress) {
            ShownSimulation shown{std::make_shared<const Simulation>(
                                      Simulation::of(scenario, {plugins, pictureHistoryLimit, stop, progress})),
                                  {},
                                  isPreview};
            for (const auto kind : {Levels::Kind::Allocation, Levels::Kind::Occupancy, Levels::Kind::PipeFill}) {
                shown.levels[static_cast<int>(kind)] = Levels::of(*shown.simulation, kind);
            }
            return shown;
        },
        [this](const ShownSimulation& shown) {
            if (error_) {
                setError({});
            }
            emit simulated(shown);
        });
}

partition::Scenario ScenarioDocument::current() const {
    if (editor() == nullptr) {
        throw Error::badInput("no scenario is open");
    }
    return parseScenario(editor()->content(), file_, [this](const std::string& id) { return devices_->find(id); });
}

void ScenarioDocument::commit(const std::string& text) {
    if (text != editor()->content()) {
        editor()->changeTo(text);
    }
    reload();
}

void ScenarioDocument::change(const std::function<void(partition::Scenario&)>& edit) {
    const partition::Scenario before = current();
    partition::Scenario after = before;
    edit(after);
    commit(rewriteScenario(editor()->content(), before, after));
}

void ScenarioDocument::keepBackupOnSaving(const std::string& text) {
    CodeEditor* const own = editor(); // It may stay open after another scenario has taken its place here.
    if (own->findChild<QObject*>("backup") != nullptr) {
        return; // The text before the first of several calibrations is the one that a person wrote.
    }
    auto* pending = new QObject(own);
    pending->setObjectName("backup");
    connect(own, &QsciScintilla::modificationChanged, pending, [this, own, pending, text](bool modified) {
        if (modified) {
            return;
        }
        own->disconnect(pending);
        pending->setObjectName("");
        try {
            if (own->content() != text) { // Otherwise it was undone.
                keepBackup(own->file(), text);
            }
        } catch (const Error& error) {
            emit failed(error);
        }
    });
}

void ScenarioDocument::setGpu(const DeviceInfo& device) {
    const partition::Scenario before = current();
    partition::Scenario after = before;
    moveToGpu(after, partition::Gpu::of(device));
    const std::string text = rewriteScenario(editor()->content(), before, after);
    commit(JsonDocument(text, file_)
               .withMember(text, Json::json_pointer(), "gpu", {{device.isPreset() ? "preset" : "device", device.id}}));
}

} // namespace tutti
