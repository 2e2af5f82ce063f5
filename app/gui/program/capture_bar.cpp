#include "gui/program/capture_bar.h"

#include "capture/capture_record.h"
#include "core/text.h"
#include "gui/program/program_steps.h"
#include "gui/shell/session.h"
#include "gui/widgets/invitation.h"
#include "gui/widgets/labels.h"
#include "gui/widgets/layouts.h"
#include "plots/qt_text.h"

#include <QtWidgets>

namespace tutti {

CaptureBar::CaptureBar(Session& session)
    : session_(session), confirm_(new QAction(tr("Con&firm in the Program…"), this)), text_(makeParagraph({})) {
    asCard(this)->setObjectName("captureBar");
    confirm_->setObjectName("confirm");
    confirm_->setToolTip(tr("Run the program with and without the winner"));
    text_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    fillWith(*this, makeRow({{text_, 1}, makeActionButton(confirm_)}), {8, 4, 4, 4});
    connect(confirm_, &QAction::triggered, this, [this] { ask_(); });
    connect(&session, &Session::workspaceChanged, this, &CaptureBar::followWorkspace);
    connect(&session, &Session::idleChanged, this, &CaptureBar::showState);
    showState();
}

void CaptureBar::followWorkspace() {
    using capture::CaptureRecord;
    reading_.cancel();
    ask_ = {};
    showState();
    const std::optional<Project>& project = session_.workspace().project;
    if (!project || !CaptureRecord::existsFor(*project)) {
        return;
    }
    reading_.start([project = *project](const std::stop_token&) { return CaptureRecord::of(project); },
                   [this](const CaptureRecord& record) {
                       text_->setText(toQt(join(record.story(), " ")));
                       ask_ = [this, program = record.program] { askToConfirm(session_, window(), program); };
                       showState();
                   },
                   [this](const Error& error) { session_.problems->addError(error); });
}

void CaptureBar::showState() {
    setVisible(static_cast<bool>(ask_));
    confirm_->setEnabled(ask_ && session_.idle());
}

} // namespace tutti
