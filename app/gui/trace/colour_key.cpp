#include "gui/trace/colour_key.h"

#include "plots/qt_text.h"

#include <QPainter>
#include <unordered_map>

namespace tutti {
namespace {

constexpr int swatchSize = 11;
constexpr int roomRoundBandName = swatchSize + 14;

QStringList bandNames() {
    return {QObject::tr("Computation"), QObject::tr("Communication"), QObject::tr("Copies")};
}

/// Of the rows on the screen: the largest kernels and copies, and then the largest others. Those with a colour of fixed
/// meaning are left out.
std::vector<trace::FamilyId> familiesInView(const Scene& scene, std::size_t most) {
    std::unordered_map<trace::FamilyId, double> times;
    for (const TrackRow& row : scene.rows.all()) {
        const QRect rect = scene.rectOf(row);
        if (row.kind != TrackRow::Kind::Lane || rect.bottom() < scene.rulerHeight() ||
            rect.top() > scene.size.height()) {
            continue;
        }
        const auto add = [&](trace::LabelId label, double time) {
            if (const trace::FamilyId family = scene.trace->labels[label].family;
                scene.outline->tints[family] < Tint::Collective) {
                times[family] += time;
            }
        };
        scene.trace->lanes[row.index].visit(
            scene.view, scene.view.length() / std::max(1, scene.size.width()),
            [&](const trace::Slice& slice) {
                add(slice.label, static_cast<double>(clipped(slice.range(), scene.view).length()));
            },
            [&](const trace::Fold& fold) { add(fold.label, fold.covered); });
    }
    std::vector<trace::FamilyId> families;
    for (const auto& [family, time] : times) {
        if (time > 0) {
            families.push_back(family);
        }
    }
    std::ranges::sort(families, {}, [&](trace::FamilyId family) { return std::pair(-times[family], family); });
    // A host's outer calls are always longer than kernels, but are wide enough to bear their names.
    const auto others = std::ranges::stable_partition(
        families, [&](trace::FamilyId family) { return isDeviceWork(scene.trace->families[family].kind); });
    const std::size_t kernels = families.size() - others.size();
    const std::size_t kept = std::min(kernels, most - std::min(others.size(), most / 3));
    families.erase(families.begin() + kept, others.begin());
    families.resize(std::min(families.size(), most));
    return families;
}

} // namespace

ColourKey::ColourKey(const Timeline& timeline, QWidget* parent) : QMenu(parent), timeline_(timeline) {
    setObjectName("colourKey");
    setAccessibleName(tr("Colour key"));
    setToolTipsVisible(true);
    connect(this, &QMenu::aboutToShow, this, &ColourKey::fill);
}

QAction* ColourKey::addEntry(const QColor& colour, const QString& text) {
    QPixmap swatch(16, 16);
    swatch.fill(colour);
    return addAction(swatch, QString(text).replace('&', "&&"));
}

void ColourKey::fill() {
    constexpr std::size_t mostNames = 14;
    clear();
    const Scene* scene = timeline_.scene();
    if (scene == nullptr) {
        return;
    }
    const Colours colours(timeline_.palette());
    const std::vector<trace::FamilyId> families = familiesInView(*scene, mostNames);
    if (!families.empty()) {
        addSection(tr("The largest names in view"));
    }
    for (const trace::FamilyId family : families) {
        const QString name = toQt(scene->trace->families[family].name);
        QAction* action = addEntry(colours.of(scene->outline->tints[family]), shownName(name, 60));
        action->setToolTip(literalHtml(tr("%1\nClick to list its instances.").arg(nameInLines(name))));
        connect(action, &QAction::triggered, this, [this, family, shown = std::weak_ptr(scene->trace)] {
            if (shown.lock() == timeline_.scene()->trace) { // The file may have been read again meanwhile.
                emit familyChosen(family);
            }
        });
    }
    addSection(tr("In every trace"));
    addEntry(colours.of(Tint::Collective), tr("Collectives"));
    addEntry(colours.of(Tint::Annotation), tr("Annotations and ranges"));
    addEntry(colours.of(Tint::Idle), tr("Idle states"));
    addEntry(colours.critical, tr("The critical path, as a line above its slices"));
    if (!scene->trace->ranks.empty()) {
        addSection(tr("In a folded rank, from the top"));
        for (std::size_t band = 0; band < bandCount; ++band) {
            addEntry(colours.ofBand(band), bandNames().at(band));
        }
    }
}

BandKey::BandKey() {
    setObjectName("bandKey");
    setAccessibleName(tr("Colours of a folded rank: %1").arg(bandNames().join(", ")));
    setToolTip(tr("The bands of a folded rank. Communication with no computation above it is exposed."));
    setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Preferred);
}

QSize BandKey::sizeHint() const {
    int width = 0;
    for (const QString& name : bandNames()) {
        width += fontMetrics().horizontalAdvance(name) + roomRoundBandName;
    }
    return {width, fontMetrics().height()};
}

void BandKey::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    const Colours colours(palette());
    painter.setPen(colours.muted);
    int left = 0;
    for (std::size_t band = 0; band < bandCount; ++band) {
        const QString name = bandNames().at(band);
        painter.fillRect(left, (height() - swatchSize) / 2, swatchSize, swatchSize, colours.ofBand(band));
        painter.drawText(rect().adjusted(left + swatchSize + 4, 0, 0, 0), Qt::AlignVCenter, name);
        left += fontMetrics().horizontalAdvance(name) + roomRoundBandName;
    }
}

} // namespace tutti
