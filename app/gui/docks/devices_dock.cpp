#include "gui/docks/devices_dock.h"

#include "core/lists.h"
#include "device/backends.h"
#include "gui/docks/host_dialog.h"
#include "gui/widgets/labels.h"
#include "plots/qt_text.h"
#include "runtime/machine.h"
#include "store/method.h"
#include "worker/remote/ssh_connection.h"

#include <QtWidgets>
#include <algorithm>
#include <utility>

namespace tutti {
namespace {

QString toolTipOf(const DeviceInfo& device) {
    QStringList lines;
    for (const Fact& fact : deviceFacts(device)) {
        lines.append(toQt(fact.name + ": " + fact.value));
    }
    return literalHtml(lines.join('\n'));
}

} // namespace

DevicesDock::DevicesDock(QWidget* parent)
    : QDockWidget(tr("Devices"), parent), list_(new QListWidget), hostMenu_(new QMenu(this)) {
    setObjectName("devices");
    list_->setAccessibleName(windowTitle());
    list_->setFrameShape(QFrame::NoFrame);
    list_->setSpacing(3);
    list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    list_->setContextMenuPolicy(Qt::ActionsContextMenu);
    list_->addAction(tr("&Look Again"), this, &DevicesDock::discover);
    QPushButton* hosts = makeButton("hosts", tr("Hosts"), tr("Other machines, whose devices are reached through ssh"));
    hosts->setMenu(hostMenu_);
    fillHostMenu();
    auto* content = new QWidget;
    auto* layout = new QVBoxLayout(content);
    layout->setContentsMargins(0, 0, 0, 4);
    layout->setSpacing(4);
    layout->addWidget(list_);
    layout->addWidget(hosts, 0, Qt::AlignHCenter);
    setWidget(content);
    connect(list_, &QListWidget::itemChanged, this, [this] {
        chosen_.clear();
        for (std::size_t row = 0; row < found_.devices.size(); ++row) {
            if (list_->item(static_cast<int>(row))->checkState() == Qt::Checked) {
                chosen_.push_back(found_.devices[row].id);
            }
        }
        emit changed();
    });
}

void DevicesDock::discover() {
    if (discovering()) {
        return;
    }
    const auto take = [this](Discovery found) {
        found_.missing = std::move(found.missing);
        replaceDevices("", found.devices);
    };
    discovering_.start([](const std::stop_token& stop) { return discoverDevices(stop); }, take,
                       [this, take](const Error& error) {
                           take({});
                           emit failed(error);
                       });
    askHosts();
}

void DevicesDock::askHosts() {
    askingHosts_.clear();
    try {
        hosts_ = knownHosts();
    } catch (const Error& error) {
        emit failed(error);
    }
    silent_.clear();
    std::erase_if(found_.devices, [this](const DeviceInfo& device) {
        return device.isRemote() && !contains(hosts_, DeviceId::parse(device.id).host, &Host::name);
    });
    for (const Host& host : hosts_) {
        silent_[host.name] = "";
        askingHosts_[host.name].start(
            [host](const std::stop_token& stop) { return discoverOn(*connectTo(host), stop); },
            [this, host](const Discovery& found) {
                silent_.erase(host.name);
                replaceDevices(host.name, found.devices);
            },
            [this, host](const Error& error) {
                silent_[host.name] = error.what();
                replaceDevices(host.name, {});
                emit failed(error);
            });
    }
    fillHostMenu();
    keepAChoice();
}

void DevicesDock::replaceDevices(const std::string& host, const std::vector<DeviceInfo>& devices) {
    const auto hostOf = [](const DeviceInfo& device) { return DeviceId::parse(device.id).host; };
    std::erase_if(found_.devices, [&](const DeviceInfo& device) { return hostOf(device) == host; });
    append(found_.devices, devices);
    std::ranges::stable_sort(found_.devices, {}, hostOf);
    keepAChoice();
}

void DevicesDock::fillHostMenu() {
    hostMenu_->clear();
    hostMenu_->addAction(tr("&Add Host…"), this, [this] { editHost(std::nullopt); });
    hostMenu_->addAction(tr("&Look Again"), this, &DevicesDock::discover, Qt::QueuedConnection);
    for (const Host& host : hosts_) {
        const auto remove = [this, host] {
            try {
                removeHost(host.name);
            } catch (const Error& error) {
                emit failed(error);
            }
            askHosts();
        };
        hostMenu_->addSeparator();
        hostMenu_->addAction(tr("Edit %1…").arg(toQt(host.name)), this, [this, host] { editHost(host); });
        hostMenu_->addAction(tr("Remove %1").arg(toQt(host.name)), this, remove, Qt::QueuedConnection);
    }
}

void DevicesDock::editHost(const std::optional<Host>& host) {
    auto* dialog = new HostDialog(host, this);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(dialog, &QDialog::accepted, this, &DevicesDock::askHosts);
    dialog->open();
}

void DevicesDock::setFilter(std::function<bool(const DeviceInfo&)> suits) {
    suits_ = std::move(suits);
    keepAChoice();
}

void DevicesDock::setForGraph(bool forGraph) {
    if (std::exchange(forGraph_, forGraph) != forGraph) {
        chosen_.swap(chosenOtherwise_);
        keepAChoice();
    }
}

std::vector<DeviceInfo> DevicesDock::available() const {
    return thoseWhere(found_.devices, [this](const DeviceInfo& device) { return suits(device); });
}

std::vector<std::string> DevicesDock::chosenUnlessUsual() const {
    const bool usual = chosen_.empty() || std::ranges::is_permutation(tasks::chooseDevices(found_.devices, {}), chosen_,
                                                                      {}, &DeviceInfo::id);
    return usual && forGraph_ ? std::vector<std::string>() : chosen_;
}

void DevicesDock::choose(std::vector<std::string> ids) {
    chosen_ = std::move(ids);
    fill();
}

void DevicesDock::keepAChoice() {
    const std::vector<DeviceInfo> devices = available();
    std::erase_if(chosen_, [&](const std::string& id) { return !contains(devices, id, &DeviceInfo::id); });
    if (chosen_.empty() && !devices.empty() && !devices.front().isRemote()) { // Only the user chooses a host's.
        const std::vector<DeviceInfo> usual = forGraph_ ? tasks::chooseDevices(devices, {}) : devices;
        std::ranges::transform(std::span(usual).first(forGraph_ ? usual.size() : 1), std::back_inserter(chosen_),
                               &DeviceInfo::id);
    }
    fill();
}

void DevicesDock::fill() {
    const QSignalBlocker notTheUser(list_);
    list_->clear();
    for (const DeviceInfo& device : found_.devices) {
        const bool usable = suits(device);
        auto* item = new QListWidgetItem(toQt(device.id + "\n" + device.name), list_);
        item->setFlags(usable ? Qt::ItemIsEnabled | Qt::ItemIsUserCheckable : Qt::NoItemFlags);
        item->setCheckState(contains(chosen_, device.id) ? Qt::Checked : Qt::Unchecked);
        item->setToolTip(usable ? toolTipOf(device) : tr("The kernel has no implementation for this device."));
    }
    for (const MissingBackend& missing : found_.missing) {
        auto* item = new QListWidgetItem(tr("No %1 device").arg(findBackend(missing.backend).title), list_);
        item->setFlags(Qt::NoItemFlags);
        item->setToolTip(literalHtml(toQt(missing.reason) + "."));
    }
    for (const auto& [host, cause] : silent_) {
        auto* item = new QListWidgetItem(
            (cause.empty() ? tr("Waiting for %1…") : tr("No answer from %1")).arg(toQt(host)), list_);
        item->setFlags(Qt::NoItemFlags);
        item->setToolTip(cause.empty() ? QString() : literalHtml(toQt(cause)));
    }
    if (discovering()) {
        (new QListWidgetItem(tr("Looking for devices…"), list_))->setFlags(Qt::NoItemFlags);
    }
    emit changed();
}

} // namespace tutti
