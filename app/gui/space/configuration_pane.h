// One typed configuration: why it is out of the space, and what it compiles to.
#pragma once

#include "gui/space/space_analysis.h"
#include "gui/widgets/inspection_bar.h"

class QLineEdit;
class QListWidget;
class QPlainTextEdit;

namespace tutti {

class ConfigurationPane : public QWidget {
    Q_OBJECT

public:
    /// `target` gives all but the values.
    ConfigurationPane(SpaceAnalysis& analysis, const std::function<InspectionTarget()>& target);

    /// Until the user types, the pane shows these, or else the first valid configuration.
    void reset(const NamedValues& defaults);
    InspectionBar& inspection() const { return *inspection_; }

signals:
    void lineWanted(int line);

private:
    void propose(const SpaceFacts& facts);
    void showReasons(const std::vector<Exclusion>& exclusions);

    SpaceAnalysis& analysis_;
    NamedValues defaults_;
    QLineEdit* typed_;
    QListWidget* reasons_;
    InspectionBar* inspection_;
    QPlainTextEdit* output_;
};

} // namespace tutti
