// Back and Forward, through the places on a timeline that the user has left by a link, a finding or a row.
#pragma once

#include "gui/timeline/timeline.h"

namespace tutti {

class PlaceHistory : public QObject {
public:
    /// The keys and the mouse's buttons for it work anywhere on the page, which owns it.
    PlaceHistory(Timeline& timeline, QWidget& page);

    /// The timeline is about to leave its place.
    void remember();
    void clear();

    QAction* const back;
    QAction* const forward;

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void go(std::vector<ScenePlace>& from, std::vector<ScenePlace>& to);
    void updateActions() const;

    Timeline& timeline_;
    QWidget& page_;
    /// In each, the nearest is last.
    std::vector<ScenePlace> earlier_;
    std::vector<ScenePlace> later_;
};

} // namespace tutti
