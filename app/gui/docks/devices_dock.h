// The devices, which of them the next sweep or run uses, and why a back end has none.
#pragma once

#include "core/error.h"
#include "gui/jobs/latest_job.h"
#include "worker/discovery.h"
#include "worker/remote/hosts.h"

#include <QDockWidget>
#include <functional>

class QListWidget;
class QMenu;

namespace tutti {

class DevicesDock : public QDockWidget {
    Q_OBJECT

public:
    explicit DevicesDock(QWidget* parent = nullptr);

    /// Looks for devices in the background, here and on the user's hosts. It is `discovering` only until it has those
    /// here, since a host may be waiting in a batch queue.
    void discover();
    bool discovering() const { return discovering_.running(); }

    /// Only devices that pass can be chosen. The best of them is chosen unless a chosen one passes.
    void setFilter(std::function<bool(const DeviceInfo&)> suits);
    /// Graphs have a choice of their own, which starts with every device.
    void setForGraph(bool forGraph);
    std::vector<DeviceInfo> available() const;
    const std::vector<std::string>& chosen() const { return chosen_; }
    /// For a graph: nothing if the choice is the usual one, which the run may then narrow.
    std::vector<std::string> chosenUnlessUsual() const;
    void choose(std::vector<std::string> ids);

signals:
    void changed();
    void failed(const tutti::Error& error);

private:
    void askHosts();
    void fillHostMenu();
    void editHost(const std::optional<Host>& host);
    /// Keeps this machine's devices first.
    void replaceDevices(const std::string& host, const std::vector<DeviceInfo>& devices);
    void fill();
    void keepAChoice();
    bool suits(const DeviceInfo& device) const { return forGraph_ || suits_(device); }

    QListWidget* list_;
    QMenu* hostMenu_;
    Discovery found_;
    std::vector<Host> hosts_;
    /// By name, the hosts that have given no devices: the cause, or nothing while an answer is awaited.
    std::map<std::string, std::string> silent_;
    std::map<std::string, LatestJob> askingHosts_;
    std::function<bool(const DeviceInfo&)> suits_ = [](const DeviceInfo&) { return true; };
    std::vector<std::string> chosen_;
    std::vector<std::string> chosenOtherwise_;
    bool forGraph_ = false;
    LatestJob discovering_;
};

} // namespace tutti
