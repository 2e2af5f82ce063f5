// What the timeline's colours mean.
#pragma once

#include "gui/timeline/timeline.h"

#include <QMenu>

namespace tutti {

/// The names that take the most room in the view, each with its colour, and then the colours with a fixed meaning.
class ColourKey : public QMenu {
    Q_OBJECT

public:
    ColourKey(const Timeline& timeline, QWidget* parent);

signals:
    void familyChosen(tutti::trace::FamilyId family);

private:
    void fill();
    QAction* addEntry(const QColor& colour, const QString& text);

    const Timeline& timeline_;
};

/// The colours in the rows of folded ranks, on one line.
class BandKey : public QWidget {
public:
    BandKey();

    QSize sizeHint() const override;

protected:
    void paintEvent(QPaintEvent* event) override;
};

} // namespace tutti
