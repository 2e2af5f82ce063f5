#include "plots/colours.h"

#include <algorithm>
#include <bitset>
#include <cmath>

namespace tutti {

Colours::Colours(const QPalette& palette)
    : dark(palette.base().color().lightness() < 128), background(palette.base().color()), text(palette.text().color()),
      muted(dark ? 0xa0a6ae : 0x5f6670), grid(dark ? 0x34383e : 0xe6e8ec), measurement(dark ? 0x56b4e9 : 0x0072b2),
      best(dark ? 0x1fc596 : 0x009e73), critical(dark ? 0xff7a33 : 0xd55e00) {}

std::vector<Tint> tintsOf(const std::vector<trace::Family>& families) {
    constexpr auto ordinary = static_cast<std::size_t>(Tint::Collective);
    constexpr std::size_t hues = ordinary / 2;
    std::vector<Tint> tints;
    tints.reserve(families.size());
    std::vector<std::size_t> kernels;
    for (const trace::Family& family : families) {
        if (family.isCollective) {
            tints.push_back(Tint::Collective);
        } else if (!trace::isActivity(family.kind)) {
            tints.push_back(family.kind == trace::Kind::Idle ? Tint::Idle : Tint::Annotation);
        } else {
            if (family.kind == trace::Kind::Kernel) {
                kernels.push_back(tints.size());
            }
            tints.push_back(static_cast<Tint>(qChecksum(QByteArrayView(family.name)) % ordinary));
        }
    }
    if (kernels.size() <= hues) {
        std::ranges::sort(kernels, {}, [&](std::size_t kernel) { return families[kernel].name; });
        std::bitset<hues> taken;
        for (const std::size_t kernel : kernels) {
            auto place = static_cast<std::size_t>(tints[kernel]);
            while (taken[place % hues]) {
                place = (place + 1) % ordinary;
            }
            taken.set(place % hues);
            tints[kernel] = static_cast<Tint>(place);
        }
    }
    return tints;
}

QColor Colours::of(Tint tint) const {
    // Seven hues, the same again but paler, and the named tints. No hue is red, which is kept for collectives.
    constexpr QRgb fills[] = {0x6cbdeb, 0xf0b440, 0x4cc2a2, 0xede36a, 0x86a9dc, 0xa3cf72, 0xc9a3dc, 0xa9d8f3, 0xf5d089,
                              0x98dac8, 0xcfc75c, 0xb4c8e9, 0xc8e3a8, 0xe0c9ea, 0xf7705c, 0xc5ccd6, 0xdfe2e6};
    const QColor colour = fills[static_cast<std::size_t>(tint)];
    return dark ? colour.darker(tint > Tint::Collective ? 140 : 112) : colour;
}

QColor Colours::ofBand(std::size_t band) const {
    const QColor hues[] = {dark ? 0x56b4e9 : 0x2a8bc9, of(Tint::Collective), dark ? 0xd9cf5a : 0xb89b00};
    return hues[band];
}

QColor Colours::ofDevice(std::size_t device) const {
    constexpr QRgb hues[] = {0x56b4e9, 0xf0b030, 0x35bd98, 0xd98fb8, 0xede36a, 0x86a9dc, 0xb5a58a, 0xa9d8f3};
    return QColor(hues[device % std::size(hues)]).darker(dark ? 108 : 100);
}

QColor Colours::ofKind(std::size_t kind) const {
    constexpr QRgb tints[] = {0xf09562, 0xcfc75c, 0x86a9dc, 0xdb9cbf, 0x98dac8, 0xb5a58a};
    return QColor(tints[kind % std::size(tints)]).darker(dark ? 112 : 100);
}

QColor Colours::ofSeries(std::size_t series) const {
    const QColor hues[] = {measurement, critical, best, of(Status::WrongResult), of(Status::CompileError), muted, text};
    return hues[series % std::size(hues)];
}

QColor Colours::ofStrength(double strength) const {
    constexpr QRgb stops[2][4] = {{0xe3ecc0, 0x86cfc0, 0x2b8cbe, 0x0a2f6b}, {0x33405c, 0x2a6f9b, 0x4cbcc4, 0xf0f7c0}};
    const double place = 3 * std::clamp(strength, 0.0, 0.9999);
    const QColor from = stops[dark ? 1 : 0][static_cast<int>(place)];
    const QColor to = stops[dark ? 1 : 0][static_cast<int>(place) + 1];
    return blended(to, from, static_cast<float>(place - std::floor(place)));
}

QColor Colours::of(Status status) const {
    switch (status) {
    case Status::Ok:
        return measurement;
    case Status::CompileError:
        return dark ? 0xe69f00 : 0xb87f00;
    case Status::RuntimeError:
        return critical;
    case Status::Timeout:
        return muted;
    default:
        return dark ? 0xe296c0 : 0xb8578c;
    }
}

QColor translucent(QColor colour, float opacity) {
    colour.setAlphaF(opacity);
    return colour;
}

QColor blended(const QColor& colour, const QColor& background, float share) {
    const auto mix = [share](float own, float other) { return std::lerp(other, own, share); };
    return QColor::fromRgbF(mix(colour.redF(), background.redF()), mix(colour.greenF(), background.greenF()),
                            mix(colour.blueF(), background.blueF()));
}

} // namespace tutti
