// Runs SQL on the trace, in the background. A row of the result that stands for a slice selects it.
#pragma once

#include "gui/trace/evidence_pane.h"

class QPlainTextEdit;
class QPushButton;

namespace tutti {

class QueryPane : public EvidencePane {
public:
    explicit QueryPane(const AnalysisJob& analysis);

private:
    /// A query runs only when it is asked for.
    void refresh() override {}
    void clear() override;
    /// It takes Ctrl+Enter from the editor.
    bool eventFilter(QObject* editor, QEvent* event) override;
    QPushButton* makeExamples();
    void run();
    void cancel();
    void showError(const Error& error);

    QPlainTextEdit* editor_;
    QLabel* error_;
    QPushButton* run_;
    QPushButton* cancel_;
};

} // namespace tutti
