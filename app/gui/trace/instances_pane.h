// Every slice of one name in the selected range.
#pragma once

#include "gui/trace/trace_pane.h"

class QTableView;

namespace tutti {

class InstancesPane : public TracePane {
public:
    explicit InstancesPane(const AnalysisJob& analysis);

    void setFamily(trace::FamilyId family);

private:
    class Model;

    void refresh() override;
    void clear() override;
    std::optional<Subject> subjectOf(const QModelIndex& index) const;

    trace::FamilyId family_ = trace::none;
    Model* model_;
    QTableView* view_;
    QLineEdit* filter_;
};

} // namespace tutti
