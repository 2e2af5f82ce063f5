#include "gui/trace/instances_pane.h"

#include "core/text.h"
#include "gui/widgets/labels.h"
#include "plots/qt_text.h"
#include "plots/timeline/time_scale.h"

#include <QtWidgets>

namespace tutti {

struct FoundInstances {
    std::shared_ptr<const trace::Trace> trace;
    /// Each after what it is sorted by.
    std::vector<std::pair<Time, trace::SliceRef>> slices;
    Time total = 0;
};

namespace {

enum InstanceColumn { StartColumn, LengthColumn, TrackColumn, NameColumn, InstanceColumnCount };

struct InstanceQuery {
    trace::FamilyId family;
    trace::Range range;
    /// The track's path or the slice's own name must hold it.
    QString filter;
    int sortedBy;
    bool isDescending;
};

/// By label: its place among the family's names in their order, or -1 if it is of another family.
std::vector<int> placesOfNames(const trace::Trace& trace, trace::FamilyId family) {
    std::vector<trace::LabelId> own;
    for (trace::LabelId label = 0; label < trace.labels.size(); ++label) {
        if (trace.labels[label].family == family) {
            own.push_back(label);
        }
    }
    std::ranges::sort(own, {}, [&](trace::LabelId label) -> const std::string& { return trace.labels[label].name; });
    std::vector<int> places(trace.labels.size(), -1);
    for (int place = 0; place < std::ssize(own); ++place) {
        places[own[place]] = place;
    }
    return places;
}

FoundInstances findInstances(const std::shared_ptr<const trace::Trace>& trace, const InstanceQuery& query,
                             const std::stop_token& stop) {
    const auto passes = [&](const std::string& text) {
        return query.filter.isEmpty() || toQt(text).contains(query.filter, Qt::CaseInsensitive);
    };
    const std::vector<int> places = placesOfNames(*trace, query.family);
    std::vector<bool> namePasses(places.size());
    for (trace::LabelId label = 0; label < places.size(); ++label) {
        namePasses[label] = places[label] >= 0 && passes(trace->labels[label].name);
    }
    FoundInstances found{trace};
    for (trace::LaneId id = 0; id < trace->lanes.size(); ++id) {
        throwIfStopped(stop);
        const trace::Lane& lane = trace->lanes[id];
        const bool trackPasses = passes(trace->pathOf(lane.track));
        for (const trace::Slice& slice : lane.touching(query.range)) {
            const bool onlyTouches =
                slice.length() > 0 && (slice.end == query.range.start || slice.start == query.range.end);
            if (places[slice.label] >= 0 && !onlyTouches && (trackPasses || namePasses[slice.label])) {
                const Time keys[] = {slice.start, slice.length(), lane.track, places[slice.label]};
                found.slices.emplace_back(query.isDescending ? -keys[query.sortedBy] : keys[query.sortedBy],
                                          trace->refOf(id, slice));
                trace::addTo(found.total, slice.length());
            }
        }
    }
    throwIfStopped(stop);
    std::ranges::sort(found.slices);
    return found;
}

} // namespace

/// It makes a cell's text only when that is drawn. The pane sorts and filters, in the background.
class InstancesPane::Model : public QAbstractTableModel {
public:
    using QAbstractTableModel::QAbstractTableModel;

    void setInstances(FoundInstances instances) {
        beginResetModel();
        instances_ = std::move(instances);
        shown_ = std::min(batch, instances_.slices.size());
        endResetModel();
    }
    trace::SliceRef sliceOf(const QModelIndex& index) const { return instances_.slices.at(index.row()).second; }

    int rowCount(const QModelIndex& parent) const override { return parent.isValid() ? 0 : static_cast<int>(shown_); }
    int columnCount(const QModelIndex& parent) const override { return parent.isValid() ? 0 : InstanceColumnCount; }
    bool canFetchMore(const QModelIndex& parent) const override {
        return !parent.isValid() && shown_ < instances_.slices.size();
    }
    void fetchMore(const QModelIndex& parent) override {
        if (canFetchMore(parent)) {
            const std::size_t more = std::min(shown_ + batch, instances_.slices.size());
            beginInsertRows({}, static_cast<int>(shown_), static_cast<int>(more) - 1);
            shown_ = more;
            endInsertRows();
        }
    }

    QVariant data(const QModelIndex& cell, int role) const override {
        if (!cell.isValid()) {
            return {};
        }
        if (role == Qt::DisplayRole) {
            return shownName(textOf(cell));
        }
        if (role == Qt::ToolTipRole && cell.column() >= TrackColumn) {
            return literalHtml(nameInLines(textOf(cell)));
        }
        return role == Qt::TextAlignmentRole ? headerData(cell.column(), Qt::Horizontal, role) : QVariant();
    }

    QVariant headerData(int column, Qt::Orientation orientation, int role) const override {
        if (orientation == Qt::Horizontal && role == Qt::DisplayRole) {
            return QStringList{tr("Start"), tr("Length"), tr("Track"), tr("Name")}.value(column);
        }
        return role == Qt::TextAlignmentRole
                   ? (Qt::AlignVCenter | (column < TrackColumn ? Qt::AlignRight : Qt::AlignLeft)).toInt()
                   : QVariant();
    }

private:
    /// A view's header keeps a record for each row, so millions at once would hold up the window.
    static constexpr std::size_t batch = 200'000;

    QString textOf(const QModelIndex& cell) const {
        const trace::Trace& trace = *instances_.trace;
        const trace::SliceRef slice = sliceOf(cell);
        switch (cell.column()) {
        case StartColumn:
            return toQt(showExactly(trace[slice].start - trace.span.start));
        case LengthColumn:
            return toQt(formatDuration(trace[slice].length()));
        case TrackColumn:
            return toQt(trace.pathOf(trace.trackOf(slice)));
        default:
            return toQt(trace.labelOf(slice).name);
        }
    }

    FoundInstances instances_;
    std::size_t shown_ = 0;
};

InstancesPane::InstancesPane(const AnalysisJob& analysis)
    : TracePane(tr("Instances"), analysis), model_(new Model(this)), view_(new QTableView), filter_(addFilter()) {
    view_->setAccessibleName(tr("Instances"));
    view_->setModel(model_);
    makeRowList(*view_);
    view_->setTextElideMode(Qt::ElideMiddle);
    view_->setColumnWidth(StartColumn, 130);
    view_->setColumnWidth(TrackColumn, 280);
    QHeaderView* header = view_->horizontalHeader();
    header->setStretchLastSection(true);
    header->setSortIndicatorShown(true);
    header->setSortIndicator(StartColumn, Qt::AscendingOrder);
    addSubjectActions(*view_, [this] { return subjectOf(view_->currentIndex()); });
    setBody(view_);

    connect(&analysis, &AnalysisJob::rangeChanged, this, &InstancesPane::invalidate);
    connect(header, &QHeaderView::sortIndicatorChanged, this, &InstancesPane::invalidate);
    connect(filter_, &QLineEdit::textChanged, this, &InstancesPane::invalidate);
    const auto choose = [this](const QModelIndex& index) { emit evidenceChosen(*subjectOf(index)->evidence); };
    connect(view_, &QTableView::clicked, this, choose);
    connect(view_, &QTableView::activated, this, choose);
}

std::optional<TracePane::Subject> InstancesPane::subjectOf(const QModelIndex& index) const {
    if (!index.isValid()) {
        return std::nullopt;
    }
    const trace::Trace& trace = *analysis_.outline()->trace;
    const trace::SliceRef slice = model_->sliceOf(index);
    return Subject{toQt(trace.labelOf(slice).name), trace::none, trace::Evidence::of(trace, slice)};
}

void InstancesPane::setFamily(trace::FamilyId family) {
    clear();
    filter_->clear();
    family_ = family;
    invalidate();
}

void InstancesPane::clear() {
    family_ = trace::none;
    model_->setInstances({});
    say({});
}

void InstancesPane::refresh() {
    if (family_ == trace::none) {
        return say(tr("To list the slices of one name, choose List Instances on a slice, a row or a box."));
    }
    const std::shared_ptr<const trace::Trace> trace = analysis_.outline()->trace;
    const QHeaderView& header = *view_->horizontalHeader();
    const InstanceQuery query{family_, analysis_.range().value_or(trace::allTime), filter_->text().trimmed(),
                              header.sortIndicatorSection(), header.sortIndicatorOrder() == Qt::DescendingOrder};
    const QString name = shownName(toQt(trace->families[family_].name), 70);
    say(tr("Looking for %1…").arg(name));
    compute([trace, query](const std::stop_token& stop) { return findInstances(trace, query, stop); },
            [this, name](FoundInstances found) {
                say(tr("%1 of %2, %3 in all.")
                        .arg(toQt(counted(found.slices.size(), "instance")), name, toQt(formatDuration(found.total))));
                model_->setInstances(std::move(found));
                view_->scrollToTop();
            });
}

} // namespace tutti
