// The headline figures and the winner.
#pragma once

#include "store/summary.h"

#include <QWidget>

class QLabel;
class QHBoxLayout;
class QPushButton;

namespace tutti {

class ElidedLabel;

class SummaryPanel : public QWidget {
    Q_OBJECT

public:
    SummaryPanel();

    /// While a sweep runs, the best is not yet called the winner.
    void setSummary(const Summary& summary, bool sweeping);

signals:
    void winnerWanted();
    void explanationWanted();
    void flagsWanted();
    void keepingWanted();

private:
    struct Card {
        QWidget* frame;
        ElidedLabel* label;
        ElidedLabel* value;
        ElidedLabel* note;
    };

    std::array<Card, 8> cards_{};
    QHBoxLayout* figures_;
    QPushButton* winner_;
    ElidedLabel* configuration_;
    QLabel* check_;
    QPushButton* keep_;
    QPushButton* explain_;
    QPushButton* copy_;
    QLabel* notes_;
};

} // namespace tutti
