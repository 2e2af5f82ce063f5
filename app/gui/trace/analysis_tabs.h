// What the analysis found, a tab for each part, with the statistics of a range and the comparison with a baseline.
#pragma once

#include "trace/analysis/tables.h"

#include <QTabWidget>
#include <memory>

class QCheckBox;
class QTextBrowser;

namespace tutti {

class TablePane;

class AnalysisTabs : public QTabWidget {
    Q_OBJECT

public:
    explicit AnalysisTabs(QAction* compare);

    /// It shows that the analysis is on its way.
    void setTrace(std::shared_ptr<const trace::Trace> trace);
    void setAnalysis(std::shared_ptr<const trace::Analysis> analysis);
    void setRange(std::optional<trace::Range> range, std::vector<trace::NameStatistics> names = {});
    void showRange();
    void showComparison(const QString& sentence, trace::EvidenceTable table = {});

signals:
    void evidenceChosen(const tutti::trace::Evidence& evidence);
    void pathTabChosen();

private:
    TablePane* addPane(const QString& title);
    TablePane* addStatistics(const QString& title, const std::vector<trace::NameStatistics>& names);
    void showFindings();
    void showKernels();

    std::shared_ptr<const trace::Trace> trace_;
    std::shared_ptr<const trace::Analysis> analysis_;
    std::vector<trace::NameStatistics> kernelRows_;
    std::vector<trace::NameStatistics> rangeRows_;
    QTextBrowser* findings_;
    QCheckBox* allSlices_;
    TablePane* kernels_;
    TablePane* devices_;
    TablePane* copies_;
    TablePane* path_;
    TablePane* range_;
    TablePane* comparison_;
};

} // namespace tutti
