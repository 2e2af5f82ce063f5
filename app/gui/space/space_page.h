// The Space page: editors for a project's files, and live views of its space beside them.
#pragma once

#include "gui/space/space_analysis.h"
#include "gui/widgets/inspection_bar.h"
#include "gui/window/workspace.h"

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

class SpacePage : public QWidget {
    Q_OBJECT

public:
    /// The empty page offers the actions.
    explicit SpacePage(const QList<QAction*>& actions, QWidget* parent = nullptr);

    /// The editors stay open, so this also serves when the project's file has changed.
    void setWorkspace(const Workspace& workspace);
    /// The kernel and device that a sweep would take now.
    void setTarget(const std::string& kernel, const std::optional<DeviceInfo>& device);
    void setSweeping(bool sweeping);

    EditorTabs& editors() const { return *editors_; }
    /// Opens the file, and goes to the line if there is one.
    void goTo(const Location& where);
    /// Shows a compiler's errors in their files, and goes to the first.
    void showErrors(const std::vector<Error>& errors);
    void compile();
    /// A sentence above the page, until its button is pressed or the workspace changes.
    void advise(const QString& text, const QString& button, const std::function<void()>& act);
    bool settled() const { return !typing_.isActive() && !analysis_.busy(); }

signals:
    void failed(const tutti::Error& error);

private:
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

    Workspace workspace_;
    std::string kernel_;
    std::optional<DeviceInfo> chosenDevice_;
    bool sweeping_ = false;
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
