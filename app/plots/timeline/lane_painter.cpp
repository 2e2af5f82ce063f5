#include "plots/timeline/lane_painter.h"

#include "plots/qt_text.h"

#include <QPaintEngine>
#include <QTextLayout>
#include <cmath>

namespace tutti {

using namespace trace;

namespace {

constexpr double narrowestCaptioned = 26;
constexpr double padding = 3;

/// `weight` of `front`, from 0 to 256, over `back`.
QRgb mix(QRgb front, QRgb back, unsigned weight) {
    const auto part = [&](QRgb mask) { return ((front & mask) * weight + (back & mask) * (256 - weight)) >> 8 & mask; };
    return 0xff000000 | part(0xff00ff) | part(0x00ff00);
}

bool isRaster(const QPainter& painter) {
    return painter.paintEngine()->type() == QPaintEngine::Raster;
}

/// Gives `take` the box and the value of each run of equal values, which lie across `body`.
template <typename Value, typename Take>
void forEachRun(const std::vector<Value>& values, const QRectF& body, Take take) {
    const double step = body.width() / static_cast<double>(values.size());
    for (auto run = values.begin(); run != values.end();) {
        const auto end = std::find_if(run, values.end(), [run](Value value) { return value != *run; });
        take(QRectF(body.left() + (run - values.begin()) * step, body.top(), (end - run) * step, body.height()), *run);
        run = end;
    }
}

} // namespace

LanePainter::LanePainter(const Scene& scene, const Colours& colours) : scene_(scene), colours_(colours) {
    std::array<QRgb, static_cast<std::size_t>(Tint::Idle) + 1> ofTint{};
    for (std::size_t tint = 0; tint < ofTint.size(); ++tint) {
        ofTint[tint] = colours.of(static_cast<Tint>(tint)).rgb();
    }
    fills_.reserve(scene.trace->labels.size());
    for (const Label& label : scene.trace->labels) {
        fills_.push_back(ofTint[static_cast<std::size_t>(scene.outline->tints[label.family])]);
    }
}

void LanePainter::measure(const Lane& lane, const QRect& rect, double ratio) {
    const int width = static_cast<int>(std::ceil(rect.width() * ratio));
    const Range view = scene_.view;
    const double scale = width / static_cast<double>(view.length());
    columns_.assign(width, {});
    captions_.clear();
    const auto xOf = [&](Time time) {
        return std::clamp(static_cast<double>(time - view.start) * scale, 0.0, width - 0.001);
    };
    const auto cover = [this](double left, double right, float density, LabelId label) {
        const int last = static_cast<int>(right);
        for (int x = static_cast<int>(left); x <= last; ++x) {
            const float share =
                density * static_cast<float>(std::min<double>(right, x + 1) - std::max<double>(left, x));
            Column& column = columns_[x];
            column.covered = std::max(column.covered, 0.0F) + share;
            if (share > column.largest) {
                column.label = label;
            }
            column.largest = std::max(column.largest, share);
        }
    };
    lane.visit(
        view, static_cast<Time>(std::min(2 / scale, 1e18)),
        [&](const Slice& slice) {
            const double left = xOf(slice.start);
            const double right = xOf(slice.end);
            if (right - left < 4) {
                return cover(left, right, 1, slice.label);
            }
            // The last column is left out, to part it from the next.
            const int end = slice.end > view.end ? width : qRound(right) - 1;
            std::fill(&columns_[qRound(left)], columns_.data() + end, Column{1, 1, slice.label});
            if (right - left >= narrowestCaptioned * ratio) {
                captions_.push_back(
                    {{rect.left() + left / ratio, rect.top() + 0.0, (right - left) / ratio, rect.height() + 0.0},
                     slice.label});
            }
        },
        [&](const Fold& fold) {
            cover(xOf(fold.start), xOf(fold.end),
                  fold.covered / std::max(1.0F, static_cast<float>(fold.end - fold.start)), fold.label);
        });
}

void LanePainter::markPath(LaneId id, double ratio) {
    const std::size_t width = onPath_.size();
    const LaneId stack = id - scene_.trace->lanes[id].depth;
    if (scene_.path && scene_.path->stretches.contains(stack)) {
        const TimeScale scale{scene_.view, 0, static_cast<double>(width)};
        for (std::span<const Range> rest = overlapping(scene_.path->stretches.at(stack), scene_.view); !rest.empty();) {
            const auto column = [&](Time time) { return std::clamp<double>(scale.x(time), 0, width - 1.0); };
            const auto last = static_cast<std::size_t>(column(rest[0].end));
            std::fill(&onPath_[static_cast<std::size_t>(column(rest[0].start))], &onPath_[last] + 1, 1);
            rest = {std::ranges::upper_bound(rest.subspan(1), scale.time(last + ratio), {}, &Range::end), rest.end()};
        }
    }
}

void LanePainter::colour(LaneId id, double ratio) {
    const std::size_t width = columns_.size();
    onPath_.assign(width, static_cast<char>(!scene_.path));
    markPath(id, ratio);
    const QRgb background = colours_.background.rgb();
    pixels_.resize(width);
    for (std::size_t x = 0; x < width; ++x) {
        const Column& column = columns_[x];
        if (column.covered < 0) {
            pixels_[x] = background;
            continue;
        }
        // A column is paler the less of it is covered, but even the thinnest slice shows.
        const bool faded = onPath_[x] == 0 || (scene_.search && !scene_.search->matches(column.label));
        const auto weight = static_cast<unsigned>(140 + 116 * std::min(column.covered, 1.0F));
        pixels_[x] = mix(fills_[column.label], background, faded ? weight / 4 : weight);
    }
}

void LanePainter::drawLane(QPainter& painter, const QRect& rect, LaneId id) {
    const Lane& lane = scene_.trace->lanes[id];
    const bool raster = isRaster(painter);
    const double ratio = raster ? painter.device()->devicePixelRatio() : 1;
    measure(lane, rect, ratio);
    if (lane.instants) {
        return drawInstants(painter, rect);
    }
    colour(id, ratio);
    const QRectF body(rect.left(), rect.top() + 1, static_cast<double>(pixels_.size()) / ratio, rect.height() - 1);
    drawPixels(painter, body);
    if (scene_.path && lane.depth == 0) {
        drawPath(painter, body);
    }
    for (Caption& caption : captions_) {
        const auto middle = static_cast<std::size_t>((caption.box.center().x() - rect.left()) * ratio);
        caption.faded = pixels_[middle] != fills_[caption.label];
        drawCaption(painter, caption, ratio, raster);
    }
}

void LanePainter::drawPixels(QPainter& painter, const QRectF& body) const {
    if (isRaster(painter)) {
        return painter.drawImage(body, QImage(reinterpret_cast<const uchar*>(pixels_.data()),
                                              static_cast<int>(pixels_.size()), 1, QImage::Format_RGB32));
    }
    forEachRun(pixels_, body, [&](const QRectF& box, QRgb fill) {
        if (fill != colours_.background.rgb()) {
            painter.fillRect(box, QColor(fill));
        }
    });
}

void LanePainter::drawPath(QPainter& painter, const QRectF& body) const {
    forEachRun(onPath_, body, [&](const QRectF& box, char onPath) {
        if (onPath != 0) {
            painter.fillRect(QRectF(box.left(), box.top() - 1, box.width(), 3), colours_.critical);
        }
    });
}

std::vector<char> LanePainter::matchesIn(const std::vector<LaneId>& lanes, std::size_t width) const {
    std::vector<char> found(width, static_cast<char>(!scene_.search));
    if (!scene_.search) {
        return found;
    }
    const TimeScale scale{scene_.view, 0, static_cast<double>(width)};
    const auto column = [&](Time time) { return static_cast<int>(std::clamp<double>(scale.x(time), 0, width - 1.0)); };
    const auto mark = [&](const auto& part) {
        if (scene_.search->matches(part.label)) {
            std::fill(found.begin() + column(part.start), found.begin() + column(part.end) + 1, 1);
        }
    };
    for (const LaneId lane : lanes) {
        scene_.trace->lanes[lane].visit(scene_.view, scene_.view.length() / static_cast<Time>(width / 4 + 1), mark,
                                        mark);
    }
    return found;
}

void LanePainter::drawSummary(QPainter& painter, const TrackRow& row) {
    const RankSummary& summary = scene_.outline->ranks[row.index];
    const double ratio = isRaster(painter) ? painter.device()->devicePixelRatio() : 1;
    const auto width = static_cast<std::size_t>(std::ceil(scene_.bandOf(row, 0).width() * ratio));
    bands_.assign(width, {});
    summary.measure(scene_.view, bands_);
    onPath_.assign(width, static_cast<char>(!scene_.path));
    for (const LaneId lane : summary.lanes()) {
        markPath(lane, ratio);
    }
    const std::vector<char> matches = matchesIn(summary.lanes(), width);
    const QRgb background = colours_.background.rgb();
    pixels_.resize(width);
    for (std::size_t band = 0; band < bandCount; ++band) {
        const QRgb fill = colours_.ofBand(band).rgb();
        float total = 0;
        for (std::size_t x = 0; x < width; ++x) {
            const float covered = std::min(bands_[x][band], 1.0F);
            total += covered;
            const auto weight = static_cast<unsigned>(covered > 0 ? 41 + static_cast<int>(215.5F * covered) : 0);
            pixels_[x] = mix(fill, background, onPath_[x] != 0 && matches[x] != 0 ? weight : weight / 4);
        }
        drawPixels(painter, scene_.bandOf(row, band));
        // Lengths are easier to compare than shades, so these bars show a slow rank even from afar.
        QRect bar = scene_.totalOf(row, band);
        bar.setWidth(qRound(static_cast<float>(bar.width()) * total / static_cast<float>(width)));
        painter.fillRect(bar, QColor(fill));
    }
    if (scene_.path) {
        drawPath(painter, scene_.bandOf(row, 0).translated(0, -1));
    }
}

void LanePainter::drawInstants(QPainter& painter, const QRect& rect) const {
    const double ratio = static_cast<double>(columns_.size()) / rect.width();
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    for (std::size_t x = 0; x < columns_.size(); ++x) {
        if (columns_[x].covered >= 0) {
            const bool faded = scene_.search && !scene_.search->matches(columns_[x].label);
            const QPointF tip(rect.left() + (static_cast<double>(x) + 0.5) / ratio, rect.top() + 3);
            const QPointF corners[] = {tip, tip + QPointF(4, rect.height() - 6), tip + QPointF(-4, rect.height() - 6)};
            painter.setBrush(faded ? colours_.grid : colours_.measurement);
            painter.drawConvexPolygon(corners, 3);
            x += static_cast<std::size_t>(5 * ratio);
        }
    }
    painter.restore();
}

QColor LanePainter::inkOf(bool faded) const {
    // A faded fill is near the background, which may be dark.
    return faded ? mix(colours_.muted.rgb(), colours_.background.rgb(), 190) : colours_.caption.rgb();
}

LanePainter::Text LanePainter::makeText(const QString& text, double ratio, bool faded) const {
    QTextLayout layout(text, scene_.font);
    layout.beginLayout();
    const QTextLine line = layout.createLine();
    layout.endLayout();
    Text made{text, QPixmap((QSizeF(line.naturalTextWidth() + 1, scene_.rowHeight) * ratio).toSize())};
    for (int i = 1; i <= text.size(); ++i) {
        made.ends.push_back(static_cast<float>(line.cursorToX(i)));
    }
    std::ranges::sort(made.ends); // Some scripts run from right to left.
    made.picture.setDevicePixelRatio(ratio);
    made.picture.fill(Qt::transparent);
    QPainter painter(&made.picture);
    painter.setPen(inkOf(faded));
    layout.draw(&painter, {0, 2});
    return made;
}

void LanePainter::drawCaption(QPainter& painter, const Caption& caption, double ratio, bool asPicture) {
    constexpr std::size_t mostTexts = 2000;
    auto& [names, ellipsis] = texts_[caption.faded ? 1 : 0];
    if (ellipsis.picture.devicePixelRatio() != ratio || ellipsis.ends.empty() || names.size() > mostTexts) {
        names.clear();
        ellipsis = makeText("…", ratio, caption.faded);
    }
    const auto [entry, isNew] = names.try_emplace(caption.label);
    if (isNew) {
        const QString name = shownName(toQt(scene_.trace->labels[caption.label].name), 160);
        entry->second = makeText(name.isEmpty() ? " " : name, ratio, caption.faded);
    }
    const Text& text = entry->second;
    const double room = caption.box.width() - 2 * padding;
    const double whole = text.ends.back();
    const auto fitting = [&](double width) { return std::ranges::upper_bound(text.ends, width) - text.ends.begin(); };
    // The characters before `head` are drawn, and those from `tail`. A few characters say more if they stay together.
    auto head = std::ssize(text.ends);
    auto tail = head;
    if (whole > room) {
        const double left = room - ellipsis.ends.back();
        head = fitting(left);
        if (head < 3) {
            return;
        }
        if (head >= 8) {
            head = std::max<std::ptrdiff_t>(1, fitting(0.6 * left));
            tail = std::min(tail, fitting(whole - (left - text.ends[head - 1])) + 1);
        }
    }
    QPointF corner(std::round(caption.box.left() + padding), caption.box.top());
    if (!asPicture) {
        painter.setPen(inkOf(caption.faded));
        painter.drawText(corner + QPointF(0, 2 + painter.fontMetrics().ascent()),
                         whole > room ? text.whole.left(head) + "…" + text.whole.mid(tail) : text.whole);
        return;
    }
    const auto drawPart = [&](const QPixmap& picture, double from, double to) {
        const double width = std::round(to) - std::round(from);
        if (width > 0) {
            painter.drawPixmap(
                corner, picture,
                QRectF(std::round(std::round(from) * ratio), 0, std::round(width * ratio), picture.height()));
            corner.rx() += width;
        }
    };
    drawPart(text.picture, 0, text.ends[head - 1]);
    if (whole > room) {
        drawPart(ellipsis.picture, 0, ellipsis.ends.back());
        drawPart(text.picture, text.ends[tail - 1], whole);
    }
}

void LanePainter::drawCounter(QPainter& painter, const QRect& rect, const Counter& counter) const {
    const Extremes all = counter.extremes(0, counter.samples.size());
    const double low = std::min(0.0, all.least);
    const double high = std::max(0.0, all.most);
    const auto yOf = [&](double value) {
        return rect.bottom() -
               (high > low ? static_cast<int>(std::lround((value - low) / (high - low) * (rect.height() - 5))) : 0);
    };
    const QColor fill(mix(colours_.measurement.rgb(), colours_.background.rgb(), 60));
    const TimeScale scale = scene_.scale();
    const int right =
        static_cast<int>(std::clamp<double>(scale.x(scene_.trace->span.end) + 1, rect.left(), rect.right() + 1));
    const int zero = yOf(0);
    // Each turn draws a column that holds samples, and then the level stretch up to the next.
    std::size_t passed = counter.countUntil(scene_.view.start);
    for (int x = rect.left(); x < right;) {
        const std::size_t until = counter.countUntil(scale.time(x + 1));
        int end = x + 1;
        if (until == passed) {
            const double next = passed < counter.samples.size() ? scale.x(counter.samples[passed].time) : right;
            end = std::max(end, static_cast<int>(std::min<double>(next, right)));
        }
        if (until > 0) {
            const Extremes here = counter.extremes(std::max<std::size_t>(passed, 1) - 1, until);
            const int top = yOf(here.most);
            const int bottom = yOf(here.least);
            painter.fillRect(x, std::min(bottom, zero), end - x, std::abs(zero - bottom) + 1, fill);
            painter.fillRect(x, top, end - x, bottom - top + 1, colours_.measurement);
        }
        passed = until;
        x = end;
    }
}

} // namespace tutti
