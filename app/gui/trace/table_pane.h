// One of an analysis's tables, which follows the selected range.
#pragma once

#include "gui/trace/evidence_pane.h"

namespace tutti {

class TablePane : public EvidencePane {
public:
    /// It runs in the background. `choice` is the place of what is chosen in the pane's list, if it has one.
    using Maker = std::function<TableContent(const trace::Trace&, const trace::Analysis&, int choice)>;

    TablePane(const QString& name, const AnalysisJob& analysis, AnalysisJob::Stage needed, Maker maker);

    void setMaker(Maker maker);
    QComboBox* setChoices(const QString& title, const QStringList& choices);
    /// Of the lengths in the current row.
    void addHistogram();

private:
    void refresh() override;
    void clear() override;

    AnalysisJob::Stage needed_;
    Maker maker_;
    QComboBox* chooser_ = nullptr;
};

} // namespace tutti
