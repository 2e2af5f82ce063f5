// The policies, to drag onto what takes them, and the chosen one's description and parameters.
#pragma once

#include "gui/plugins/policy_catalogue.h"

#include <QDockWidget>

class QListWidget;
class QPushButton;
class QScrollArea;

namespace tutti {

class PluginsDock : public QDockWidget {
    Q_OBJECT

public:
    explicit PluginsDock(PolicyCatalogue& catalogue);

    /// Add Plugin and New Policy.
    QList<QAction*> fileActions() const { return {add_, new_}; }
    /// What the buttons can assign to.
    void setTargets(bool graph, bool task);
    /// It lists those of this kind, and its first button assigns to what takes them. Variants go with devices.
    void setKind(PolicyKind kind);

signals:
    void assigned(const tutti::ChosenPolicy& policy, bool toTask);
    /// A new policy's source has been written.
    void created(const tutti::Path& source);
    void failed(const tutti::Error& error);

private:
    bool suits(const PolicyEntry& entry) const;
    void fill();
    void select(const std::string& name);
    const PolicyEntry* current() const;
    void showCurrent();
    void showButtons();
    void askToAdd();
    void askForNew();

    PolicyCatalogue& catalogue_;
    bool hasGraph_ = false;
    bool hasTask_ = false;
    PolicyKind kind_ = PolicyKind::Device;
    QAction* add_;
    QAction* new_;
    QAction* remove_;
    QListWidget* list_;
    QScrollArea* details_;
    QPushButton* install_;
    QPushButton* toGraph_;
    QPushButton* toTask_;
    QPushButton* cancel_;
};

} // namespace tutti
