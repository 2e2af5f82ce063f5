// Buttons that compile, run or show one configuration, in the background.
#pragma once

#include "tune/inspection.h"

#include <QWidget>

class QPushButton;

namespace tutti {

struct InspectionTarget {
    Path project;
    std::string kernel;
    DeviceInfo device;
    std::optional<NamedValues> size;
    std::vector<Setting> settings;
    NamedValues values;
};

class InspectionBar : public QWidget {
    Q_OBJECT

public:
    /// `target` is asked at each click. It may throw.
    InspectionBar(std::function<InspectionTarget()> target, bool offerCompile);
    ~InspectionBar() override;

    void compile();
    /// A run by hand would disturb a sweep's timings, and a preset runs nothing.
    void setRunnable(bool runnable);

signals:
    /// Progress, a result or an error, as plain text.
    void said(const QString& text);
    /// The compiler's errors, or none.
    void compiled(const std::vector<tutti::Error>& errors);

private:
    template <typename Work, typename Done>
    void start(const QString& progress, Work work, Done done);
    void trial(bool run);
    void showAssembly();
    void cancel();
    void showState();

    std::function<InspectionTarget()> target_;
    std::shared_ptr<RunControl> control_; ///< Of the job under way.
    bool runnable_ = true;
    QList<QPushButton*> buttons_;
    QPushButton* run_;
    QPushButton* cancel_;
};

/// "Status: ok", and so on, on lines of their own.
QString factLines(const Experiment& experiment, const FullResult& result);

} // namespace tutti
