#include "gui/trace/slice_facts.h"

#include "plots/qt_text.h"

#include <QObject>
#include <QUrl>

namespace tutti {
namespace {

constexpr std::size_t mostOfEach = 100;

QString escaped(const std::string& text, qsizetype limit = 2000) {
    return shownName(toQt(text), limit).toHtmlEscaped();
}

template <typename List>
auto firstFew(const List& list) {
    return std::span(list).first(std::min(list.size(), mostOfEach));
}

class Facts {
public:
    explicit Facts(const QPalette& palette) : muted_(palette.placeholderText().color().name()) {}

    /// Both are HTML.
    void add(const QString& name, const QString& value) {
        rows_ += QString("<tr><td width='36%' style='color: %1; padding-right: 6px'>%2</td><td>%3</td></tr>")
                     .arg(muted_, name, value);
    }
    QString html() const { return "<table width='100%' cellspacing='0' cellpadding='1'>" + rows_ + "</table>"; }

private:
    QString muted_;
    QString rows_;
};

class SliceFacts : public Facts {
public:
    SliceFacts(const trace::Trace& trace, trace::SliceRef slice, const QPalette& palette)
        : Facts(palette), trace_(trace), slice_(slice) {}

    void addTimes() {
        add(QObject::tr("Start"), toQt(showExactly(trace_[slice_].start - trace_.span.start)));
        if (!trace_.lanes[slice_.lane].instants) {
            add(QObject::tr("Duration"), toQt(showExactly(trace_[slice_].length())));
        }
        if (!trace_.childrenOf(slice_).empty()) {
            add(QObject::tr("Self time"), toQt(showExactly(trace_.selfTime(slice_))));
        }
    }

    void addWaiting(const trace::Collectives& collectives) {
        const std::size_t members = collectives.matchOf(slice_).size();
        if (members > 1) {
            const Time waiting = collectives.waitingIn(slice_);
            add(QObject::tr("Waiting"), toQt(showExactly(waiting)));
            add(QObject::tr("Transfer"), toQt(showExactly(trace_[slice_].length() - waiting)));
        } else if (trace_.labelOf(slice_).isCollective) {
            add(QObject::tr("Waiting"), QObject::tr("Unknown: no other device has its match"));
        }
    }

    /// Those that waited least come first, since the others waited for them.
    void addMatch(const trace::Collectives& collectives) {
        std::vector<std::pair<Time, trace::SliceRef>> others;
        for (const trace::Collectives::Member& member : collectives.matchOf(slice_)) {
            if (member.slice != slice_) {
                others.emplace_back(collectives.waitingIn(member.slice), member.slice);
            }
        }
        std::ranges::sort(others);
        QString heading = QObject::tr("Matches");
        for (const auto& [waiting, other] : firstFew(others)) {
            const trace::TrackId stream = trace_.trackOf(other);
            const trace::TrackId device =
                trace_.tracks[stream].parent != trace::Trace::root ? trace_.tracks[stream].parent : stream;
            const QString link = linkTo(other, trace_.nameOf(device));
            add(std::exchange(heading, {}), waiting > 0
                                                ? QObject::tr("%1 waits %2").arg(link, toQt(formatDuration(waiting)))
                                                : QObject::tr("%1 does not wait").arg(link));
        }
    }

    void addOperator(const trace::Launches& launches) {
        const bool isOperator = roleOf(trace_.labelOf(slice_)) == trace::Role::Operator;
        const trace::SliceRef launcher =
            isDeviceWork(trace_.labelOf(slice_).kind) ? launches.operatorOf(slice_) : trace::SliceRef();
        if (launcher) {
            add(QObject::tr("Operator"), linkTo(launcher));
        }
        const std::string shapes = launcher || isOperator ? launches.shapesOf(launcher ? launcher : slice_).text() : "";
        if (!shapes.empty()) {
            add(QObject::tr("Shapes"), escaped(shapes, 400));
        }
    }

    /// The ranges and then the Python frames round the launch, each with the innermost first.
    void addStack(const trace::Launches& launches) {
        std::vector<trace::SliceRef> stack =
            isDeviceWork(trace_.labelOf(slice_).kind) ? launches.stackOf(slice_) : std::vector<trace::SliceRef>();
        std::ranges::reverse(stack);
        for (const trace::Role role : {trace::Role::Range, trace::Role::Frame}) {
            QString heading = role == trace::Role::Range ? QObject::tr("In ranges") : QObject::tr("Python frames");
            for (const trace::SliceRef outer : firstFew(stack)) {
                if (roleOf(trace_.labelOf(outer)) == role) {
                    add(std::exchange(heading, {}), linkTo(outer));
                }
            }
        }
    }

    void addPlace() {
        add(QObject::tr("Track"), escaped(trace_.pathOf(trace_.trackOf(slice_))));
        if (const std::string& category = trace_.labelOf(slice_).category; !category.empty()) {
            add(QObject::tr("Category"), escaped(category));
        }
        if (const trace::SliceRef parent = trace_.parentOf(slice_)) {
            add(QObject::tr("Inside"), linkTo(parent));
        }
    }

    void addArrows(const std::vector<std::uint32_t>& links) {
        for (const std::uint32_t index : firstFew(links)) {
            const trace::Link& link = trace_.links[index];
            const bool isLaunch = link.from.slice && link.to.slice && isCall(trace_.labelOf(link.from.slice).kind) &&
                                  isDeviceWork(trace_.labelOf(link.to.slice).kind);
            if (link.to.slice == slice_) {
                add(isLaunch ? QObject::tr("Launched by") : QObject::tr("Follows"), linkTo(link.from));
            } else {
                add(isLaunch ? QObject::tr("Launches") : QObject::tr("Leads to"), linkTo(link.to));
            }
        }
    }

    void addArguments() {
        const std::vector<trace::Member> members = trace::membersOf(trace_.details[trace_[slice_].details]);
        for (const trace::Member& member : firstFew(members)) {
            add(escaped(member.key, 60), escaped(member.value));
        }
    }

private:
    /// Qt reads a title as HTML, so it is escaped once as that and once as an attribute.
    QString linkTo(trace::SliceRef other, const std::string& text) const {
        const QString tip = literalHtml(nameInLines(toQt(trace_.labelOf(other).name)));
        return QString("<a href=\"%1/%2\" title=\"%3\">%4</a>")
            .arg(QString::number(other.lane), QString::number(other.index), tip.toHtmlEscaped(), escaped(text, 56));
    }
    QString linkTo(trace::SliceRef other) const { return linkTo(other, trace_.labelOf(other).name); }
    QString linkTo(const trace::Link::End& end) const {
        return end.slice ? linkTo(end.slice) : escaped(trace_.pathOf(end.track));
    }

    const trace::Trace& trace_;
    trace::SliceRef slice_;
};

} // namespace

QString selectedSliceHtml(const Scene& scene, const trace::Analyser* analyser, const QPalette& palette) {
    constexpr qsizetype longestTitle = 76;
    SliceFacts facts(*scene.trace, scene.selected, palette);
    facts.addTimes();
    if (analyser != nullptr) {
        facts.addWaiting(analyser->collectives());
        facts.addOperator(analyser->launches());
    }
    facts.addPlace();
    facts.addArrows(scene.linksOfSelected());
    if (analyser != nullptr) {
        facts.addMatch(analyser->collectives());
        facts.addStack(analyser->launches());
    }
    facts.addArguments();
    const std::string& name = scene.trace->labelOf(scene.selected).name;
    if (std::ssize(name) > longestTitle) {
        facts.add(QObject::tr("Full name"), withoutMiddle(toQt(name), 20'000).toHtmlEscaped());
    }
    return QString("<a title=\"%1\"><b>%2</b></a><br><a href='%3'>%4</a> &nbsp; <a href='%5'>%6</a>")
               .arg(literalHtml(nameInLines(toQt(name))).toHtmlEscaped(), escaped(name, longestTitle), instancesLink,
                    QObject::tr("List instances"), copyNameLink, QObject::tr("Copy name")) +
           facts.html();
}

QString timelineKeysHtml(const QPalette& palette) {
    Facts facts(palette);
    facts.add(QObject::tr("Click, arrows"), QObject::tr("Select a slice"));
    facts.add(QObject::tr("Wheel, W, S"), QObject::tr("Zoom"));
    facts.add(QObject::tr("Drag, A, D"), QObject::tr("Pan"));
    facts.add(QObject::tr("Shift+drag, R"), QObject::tr("Select a range"));
    facts.add(QObject::tr("F, Home"), QObject::tr("Fit the selection or all"));
    facts.add(QObject::tr("Space, P"), QObject::tr("Fold or pin a track"));
    facts.add(QObject::tr("M, [, ]"), QObject::tr("Add or go to a marker"));
    facts.add(QObject::tr("I, Ctrl+C"), QObject::tr("List instances, copy the name"));
    facts.add(QObject::tr("Alt+Left"), QObject::tr("Go back"));
    return QString("<b>%1</b>%2").arg(QObject::tr("No slice is selected"), facts.html());
}

trace::SliceRef sliceOfLink(const QUrl& link) {
    return {link.path().section('/', 0, 0).toUInt(), link.path().section('/', 1).toUInt()};
}

} // namespace tutti
