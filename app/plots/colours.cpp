#include "plots/colours.h"

namespace tutti {

Colours::Colours(const QPalette& palette)
    : dark(palette.base().color().lightness() < 128), background(palette.base().color()), text(palette.text().color()),
      muted(dark ? 0xa0a6ae : 0x5f6670), grid(dark ? 0x34383e : 0xe6e8ec), measurement(dark ? 0x56b4e9 : 0x0072b2),
      best(dark ? 0x1fc596 : 0x009e73) {}

QColor Colours::of(Status status) const {
    switch (status) {
    case Status::Ok:
        return measurement;
    case Status::CompileError:
        return dark ? 0xe69f00 : 0xb87f00;
    case Status::RuntimeError:
        return dark ? 0xff7a33 : 0xd55e00;
    case Status::Timeout:
        return muted;
    default:
        return dark ? 0xe296c0 : 0xb8578c;
    }
}

} // namespace tutti
