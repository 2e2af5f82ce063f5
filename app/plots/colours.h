// The one palette for data, after Okabe and Ito, which people with any common colour blindness can tell apart.
#pragma once

#include "store/records.h"

#include <QPalette>

namespace tutti {

struct Colours {
    explicit Colours(const QPalette& palette);

    QColor of(Status status) const;

    bool dark;
    QColor background;
    QColor text;
    QColor muted;
    QColor grid;
    QColor measurement;
    QColor best;
};

} // namespace tutti
