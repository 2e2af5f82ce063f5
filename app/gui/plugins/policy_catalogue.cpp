#include "gui/plugins/policy_catalogue.h"

#include "core/lists.h"
#include "graph/run_graph.h"
#include "partition/model/layout.h"
#include "plots/qt_text.h"
#include "runtime/policies/registry.h"
#include "search/strategies.h"

#include <QMimeData>
#include <QSettings>

namespace tutti {
namespace {

QString mimeTypeOf(PolicyKind kind) {
    return QString("application/x-tutti-%1-policy").arg(nameOf(kind));
}

QString settingsKeyOf(const std::string& name) {
    return "policies/" + toQt(name);
}

PolicyEntry withLastParameters(PolicyEntry entry) try {
    const std::string last = QSettings().value(settingsKeyOf(entry.key())).toString().toStdString();
    entry.chosen.text = policyText(*entry.form(), parametersIn(last, *entry.form()));
    return entry;
} catch (const Error&) {
    return entry; // It has been rebuilt with other parameters.
}

PolicyEntry entryOf(const InstalledPlugin& installed, bool usable) {
    const Plugin& plugin = installed.plugin;
    return withLastParameters({plugin.name, plugin.description, {plugin.name, plugin.kind}, installed, usable});
}

std::vector<PolicyEntry> allPolicies(std::vector<Warning>& warnings) {
    std::vector<PolicyEntry> entries;
    for (const InstalledPlugin& plugin : installedPlugins(warnings)) {
        entries.push_back(entryOf(plugin, true));
    }
    for (const Path& file : shippedPlugins()) {
        try {
            if (const Plugin plugin = describePlugin(file); !contains(entries, plugin.name, &PolicyEntry::name)) {
                entries.push_back(entryOf({plugin, file}, false));
            }
        } catch (const Error& error) {
            warnings.push_back({error.where(), error.cause()});
        }
    }
    for (const tasks::BuiltInPolicy& policy : tasks::builtInPolicies()) {
        entries.push_back({policy.name, policy.description, {policy.name, policy.kind()}});
    }
    entries.push_back({"cpu", "The first CPU to be free.", {"cpu"}});
    entries.push_back({"gpu", "The first GPU to be free.", {"gpu"}});
    for (const partition::BuiltInPolicy& policy : partition::builtInPolicies()) {
        entries.push_back({policy.name, policy.description, {policy.name, PolicyKind::Partition}});
    }
    for (const BuiltInStrategy& strategy : builtInStrategies()) {
        const Plugin& form = strategy.form;
        entries.push_back(
            withLastParameters({form.name, form.description, {form.name, PolicyKind::Strategy}, {}, true, &form}));
    }
    return entries;
}

} // namespace

std::optional<ChosenPolicy> ChosenPolicy::in(const QMimeData& data) {
    for (const PolicyKind kind : allPolicyKinds) {
        if (data.hasFormat(mimeTypeOf(kind))) {
            return ChosenPolicy{data.data(mimeTypeOf(kind)).toStdString(), kind};
        }
    }
    return std::nullopt;
}

QMimeData* ChosenPolicy::toMimeData() const {
    auto* data = new QMimeData;
    data->setData(mimeTypeOf(kind), QByteArray::fromStdString(text));
    data->setText(toQt(text)); // For the editor.
    return data;
}

PolicyCatalogue::PolicyCatalogue() : watch_([this](const Path& origin) { install(origin); }) {
    read();
}

bool PolicyCatalogue::takes(const Path& file) try {
    return file.extension() == ".so" || file.filename().string().find(".so.") != std::string::npos ||
           (isPolicySource(file) && definesPolicy(readStart(file, mebibyte)));
} catch (const Error&) {
    return false;
}

std::vector<std::string> PolicyCatalogue::textsOf(PolicyKind kind) const {
    std::vector<std::string> texts;
    for (const PolicyEntry& entry : entries_) {
        if (entry.usable && entry.chosen.kind == kind) {
            texts.push_back(entry.chosen.text);
        }
    }
    return texts;
}

std::vector<Plugin> PolicyCatalogue::installed() const {
    std::vector<Plugin> plugins;
    for (const PolicyEntry& entry : entries_) {
        if (entry.usable && entry.plugin) {
            plugins.push_back(entry.plugin->plugin);
        }
    }
    return plugins;
}

void PolicyCatalogue::read(const std::string& added) {
    reading_.start(
        [](const std::stop_token&) {
            std::vector<Warning> warnings;
            std::vector<PolicyEntry> entries = allPolicies(warnings);
            return std::pair(std::move(entries), std::move(warnings));
        },
        [this, added](auto found) {
            entries_ = std::move(found.first);
            emit listChanged();
            std::ranges::for_each(found.second, [this](const Warning& warning) { emit warned(warning); });
            if (!added.empty()) {
                emit this->added(added);
            }
            watchOrigins();
        },
        [this](const Error& error) { emit failed(error); });
}

void PolicyCatalogue::watchOrigins() {
    watch_.clear();
    for (const PolicyEntry& entry : entries_) {
        if (!entry.usable || !entry.plugin || entry.plugin->origin.empty()) {
            continue;
        }
        const Path& origin = entry.plugin->origin;
        if (!tried_.contains(origin) && entry.plugin->outdated()) {
            install(origin);
        }
        watch_.watch(origin, tried_.try_emplace(origin, FileWatch::stampOf(origin)).first->second);
    }
}

void PolicyCatalogue::install(const Path& file) {
    const Path origin = absolute(file).lexically_normal();
    tried_[origin] = FileWatch::stampOf(origin);
    const auto end = [this, origin] { // Later, since the job is still calling.
        QTimer::singleShot(0, this, [this, origin] {
            if (const auto job = checking_.find(origin); job != checking_.end() && !job->second.running()) {
                checking_.erase(job);
                emit checkingChanged();
            }
        });
    };
    emit said((isPolicySource(file) ? tr("Building %1…") : tr("Checking %1…")).arg(toQt(file.filename())));
    checking_[origin].start(
        [origin](const std::stop_token& stop) { return installPlugin(checkPlugin(origin, stop), origin).plugin.name; },
        [this, end](const std::string& name) {
            const bool known = contains(installed(), name, &Plugin::name);
            emit said((known ? tr("Reloaded the policy %1.") : tr("Installed the policy %1.")).arg(toQt(name)));
            read(name);
            end();
        },
        [this, end](const Error& error) {
            emit said(tr("The plugin was refused. See Problems."));
            emit failed(error);
            end();
        });
    emit checkingChanged();
}

void PolicyCatalogue::cancelChecks() {
    checking_.clear();
    emit checkingChanged();
    emit said(tr("The plugin was not installed."));
}

void PolicyCatalogue::remove(const std::string& name) try {
    removePlugin(name);
    emit said(tr("Removed the policy %1.").arg(toQt(name)));
    read();
} catch (const Error& error) {
    emit failed(error);
}

void PolicyCatalogue::setParameters(const std::string& key, const NamedValues& values) {
    if (const auto entry = std::ranges::find(entries_, key, &PolicyEntry::key); entry != entries_.end()) {
        entry->chosen.text = policyText(*entry->form(), values);
        QSettings().setValue(settingsKeyOf(key), toQt(entry->chosen.text));
        emit parametersChanged();
    }
}

} // namespace tutti
