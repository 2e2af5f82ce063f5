// Says where a captured project came from, and leads on to Confirm. For any other project it is hidden.
#pragma once

#include "gui/jobs/latest_job.h"

#include <QFrame>

class QLabel;

namespace tutti {

class Session;

class CaptureBar : public QFrame {
public:
    explicit CaptureBar(Session& session);

    QAction* confirmAction() const { return confirm_; }
    bool settled() const { return !reading_.running(); }

private:
    void followWorkspace();
    void showState();

    Session& session_;
    LatestJob reading_;
    std::function<void()> ask_; ///< Empty unless the project was captured.
    QAction* confirm_;
    QLabel* text_;
};

} // namespace tutti
