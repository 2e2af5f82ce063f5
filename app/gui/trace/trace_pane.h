// What the tabs under the timeline share: a row of controls with a sentence, and work that is done only while in view.
#pragma once

#include "gui/trace/analysis_job.h"

#include <QWidget>

class QComboBox;
class QHBoxLayout;
class QLabel;
class QLineEdit;

namespace tutti {

class TracePane : public QWidget {
    Q_OBJECT

public:
    TracePane(const QString& name, const AnalysisJob& analysis);

    /// What it shows is out of date. It is renewed now, or else when the pane next comes into view.
    void invalidate();
    bool settled() const { return !job_.running(); }

    /// A list before the sentence. A choice in it invalidates the pane.
    QComboBox* addChooser(const char* name, const QString& title, const QStringList& choices);
    /// Before the sentence, and after it.
    void addLeadingControl(QWidget* control);
    void addControl(QWidget* control);

signals:
    void evidenceChosen(const tutti::trace::Evidence& evidence);
    void instancesWanted(tutti::trace::FamilyId family);
    void failed(const tutti::Error& error);

protected:
    /// The row, node or box that a view's actions are about.
    struct Subject {
        QString name;
        trace::FamilyId family = trace::none;
        std::optional<trace::Evidence> evidence;
    };

    virtual void refresh() = 0;
    /// Drops all that refers to the trace.
    virtual void clear() = 0;
    void showEvent(QShowEvent* event) override;

    void setBody(QWidget* body);
    void say(const QString& sentence);
    /// At the end of the row of controls.
    QLineEdit* addFilter();
    /// Gives the view a context menu, with keys, that copies the name, shows the evidence and lists the instances.
    void addSubjectActions(QWidget& view, const std::function<std::optional<Subject>()>& current);
    /// In the background. Starting it again, or a change of the trace, drops its result.
    template <typename Work, typename Done>
    void compute(Work work, Done done) {
        job_.start(std::move(work), std::move(done), [this](const Error& error) { emit failed(error); });
    }

    const AnalysisJob& analysis_;
    LatestJob job_;

private:
    QLabel* sentence_;
    QHBoxLayout* controls_;
    bool isStale_ = false;
};

} // namespace tutti
