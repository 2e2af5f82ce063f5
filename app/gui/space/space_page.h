// The Space page: editors for a project's files, and live views of its space beside them.
#pragma once

#include "gui/shell/page.h"
#include "gui/space/space_analysis.h"
#include "gui/widgets/inspection_bar.h"

#include <QTimer>

class QComboBox;
class QStackedWidget;
class QTabWidget;

namespace tutti {

class CodeEditor;
class ConfigurationPane;
class EditorTabs;
class ElidedLabel;
class FunnelView;
class NoticeBar;
class ParameterTable;

class SpacePage : public Page {
    Q_OBJECT

public:
    explicit SpacePage(Session& session);

    bool settled() const override { return !typing_.isActive() && !analysis_.busy(); }
    Claim claimTo(const Workspace& workspace) const override;
    EditorTabs* editors() const override { return editors_; }
    CodeEditor* editor() const override;
    std::optional<Path> unsavedFile() const override;
    /// It opens any file.
    bool goTo(const Location& where) override;
    QString runner() const override { return "tune"; }

    void compile();

private:
    void connectSession();
    /// Follows the kernel and the device that a sweep would take now.
    void followTarget();
    void allowRuns();
    /// Shows a compiler's errors in their files, and goes to the first.
    void showErrors(const std::vector<Error>& errors);
    QWidget* makeEditingView();
    std::optional<DeviceInfo> device() const;
    const Implementation* implementation() const;
    bool hasNoSpace() const;
    InspectionTarget inspectionTarget();
    void retarget();
    void analyse();
    void showFacts(const SpaceFacts& facts);
    void showFailure(const Error& error);
    void goToLine(int line);

    const Workspace& workspace_;
    std::string kernel_;
    std::optional<DeviceInfo> chosenDevice_;
    Path spaceFile_;
    Path sourceFile_;
    QTimer typing_;
    SpaceAnalysis analysis_;

    QStackedWidget* views_;
    NoticeBar* advice_ = nullptr;
    ElidedLabel* count_;
    ElidedLabel* note_;
    QComboBox* sizes_;
    QComboBox* limits_;
    EditorTabs* editors_;
    ParameterTable* parameters_;
    FunnelView* funnel_;
    QTabWidget* panes_;
    ConfigurationPane* configuration_;
};

} // namespace tutti
