// A table that edits one of a scenario's lists: its kernels, its sub-devices or its pipes.
#pragma once

#include "gui/partition/scenario_document.h"
#include "partition/file/scenario_edits.h"

#include <QWidget>

namespace tutti {

class TableView;

class ListPane : public QWidget {
    Q_OBJECT

public:
    /// `key` is the list's in the file.
    ListPane(ScenarioDocument& document, const char* key, const QString& title);

signals:
    /// A change that was not made.
    void refused(const tutti::Error& error);

private:
    void fill();
    void apply(const std::function<partition::Scenario(const partition::Scenario&)>& edit);

    ScenarioDocument& document_;
    ScenarioList list_;
    TableView* table_;
};

} // namespace tutti
