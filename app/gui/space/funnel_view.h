// What each condition removes, in the order declared.
#pragma once

#include "space/survey.h"

#include <QTreeWidget>

namespace tutti {

class FunnelView : public QTreeWidget {
    Q_OBJECT

public:
    enum Column { ConditionColumn, RemovesColumn, LeftColumn };

    FunnelView();

    void setStages(const std::vector<FunnelStage>& stages);

signals:
    void lineWanted(int line);
};

} // namespace tutti
