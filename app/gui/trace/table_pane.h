// One of an analysis's tables, under a sentence. Choosing a row shows its evidence.
#pragma once

#include "trace/analysis/tables.h"

#include <QWidget>

class QHBoxLayout;

namespace tutti {

class ElidedLabel;
class TableView;

class TablePane : public QWidget {
    Q_OBJECT

public:
    explicit TablePane(const QString& name);

    /// With no rows, only the sentence shows.
    void setTable(const QString& sentence, trace::EvidenceTable table = {});
    void addBesideSentence(QWidget* widget);
    void addBesideTable(QWidget* widget);

signals:
    void currentRowChanged(std::size_t row);
    void evidenceChosen(const tutti::trace::Evidence& evidence);

private:
    std::vector<std::optional<trace::Evidence>> evidence_;
    ElidedLabel* sentence_;
    TableView* view_;
    QHBoxLayout* top_;
    QWidget* body_;
};

} // namespace tutti
