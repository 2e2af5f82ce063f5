// The one palette for data, after Okabe and Ito, which people with any common colour blindness can tell apart.
#pragma once

#include "store/records.h"
#include "trace/trace.h"

#include <QPalette>

namespace tutti {

/// The colour of a family of slices, whatever the theme. Its first values are the ordinary colours, which have no
/// names.
enum class Tint : std::uint8_t { Collective = 14, Annotation, Idle };

/// A name has the same in every trace, unless that would give two of a few kernels one hue.
std::vector<Tint> tintsOf(const std::vector<trace::Family>& families);

struct Colours {
    explicit Colours(const QPalette& palette);

    QColor of(Status status) const;
    /// Light enough for dark text in both themes.
    QColor of(Tint tint) const;
    /// Of computation, communication and copies in the row of a folded rank, by their places in that order.
    QColor ofBand(std::size_t band) const;

    /// Of a run's devices, by number, or of a graph's kernels. Dark text can be read on them.
    QColor ofDevice(std::size_t device) const;
    QColor ofKind(std::size_t kind) const;
    /// For lines that stand side by side.
    QColor ofSeries(std::size_t series) const;
    /// From faint at 0 to strong at 1.
    QColor ofStrength(double strength) const;

    bool dark;
    QColor background;
    QColor text;
    QColor muted;
    QColor grid;
    QColor measurement;
    QColor best;
    QColor critical;
    /// For text on the colour of a tint.
    QColor caption{0x14171a};
};

QColor translucent(QColor colour, float opacity);
/// Mixes that `share` of the colour with the background, which gives an opaque colour.
QColor blended(const QColor& colour, const QColor& background, float share);

} // namespace tutti
