#include "gui/trace/slice_details.h"

#include "gui/widgets/labels.h"
#include "gui/widgets/theme.h"
#include "plots/qt_text.h"

#include <QTextBrowser>

namespace tutti {

using namespace trace;

namespace {

constexpr std::size_t mostOfEach = 100;

QString escaped(const std::string& text, std::size_t limit = 2000) {
    return toQt(shortName(text, limit)).toHtmlEscaped();
}

class Facts {
public:
    explicit Facts(const QPalette& palette) : muted_(palette.placeholderText().color().name()) {}

    /// Both are HTML.
    void add(const QString& name, const QString& value) {
        rows_ += QString("<tr><td width='42%' style='color: %1; padding-right: 6px'>%2</td><td>%3</td></tr>")
                     .arg(muted_, name, value);
    }
    QString html() const { return "<table width='100%' cellspacing='0' cellpadding='1'>" + rows_ + "</table>"; }

private:
    QString muted_;
    QString rows_;
};

QString keysHtml(Facts facts) {
    facts.add(QObject::tr("Click, arrows"), QObject::tr("Select a slice"));
    facts.add(QObject::tr("Wheel, W, S"), QObject::tr("Zoom"));
    facts.add(QObject::tr("Drag, A, D"), QObject::tr("Pan"));
    facts.add(QObject::tr("Shift+drag, R"), QObject::tr("Select a range"));
    facts.add(QObject::tr("F, Home"), QObject::tr("Fit the selection or all"));
    facts.add(QObject::tr("Space, P"), QObject::tr("Fold or pin a track"));
    facts.add(QObject::tr("M, [, ]"), QObject::tr("Add or go to a marker"));
    return QString("<b>%1</b>%2").arg(QObject::tr("No slice is selected"), facts.html());
}

QString sliceHtml(const Trace& trace, SliceRef ref, Facts facts) {
    const Slice& slice = trace[ref];
    const Label& label = trace.labelOf(ref);
    const auto linkTo = [&trace](SliceRef other) {
        return QString("<a href='%1/%2'>%3</a>")
            .arg(QString::number(other.lane), QString::number(other.index), escaped(trace.labelOf(other).name, 60));
    };
    facts.add(QObject::tr("Start"), toQt(showExactly(slice.start - trace.span.start)));
    if (!trace.lanes[ref.lane].instants) {
        facts.add(QObject::tr("Duration"), toQt(showExactly(slice.length())));
    }
    if (!trace.childrenOf(ref).empty()) {
        facts.add(QObject::tr("Self time"), toQt(showExactly(trace.selfTime(ref))));
    }
    facts.add(QObject::tr("Track"), escaped(trace.pathOf(trace.trackOf(ref))));
    if (!label.category.empty()) {
        facts.add(QObject::tr("Category"), escaped(label.category));
    }
    if (const SliceRef parent = trace.parentOf(ref)) {
        facts.add(QObject::tr("Inside"), linkTo(parent));
    }
    const std::vector<std::uint32_t> links = trace.linksOf(ref);
    for (const std::uint32_t index : std::span(links).first(std::min(links.size(), mostOfEach))) {
        const Link& link = trace.links[index];
        const bool incoming = link.to.slice == ref;
        const Link::End& far = incoming ? link.from : link.to;
        facts.add(incoming ? QObject::tr("After") : QObject::tr("Before"),
                  far.slice ? linkTo(far.slice) : escaped(trace.pathOf(far.track)));
    }
    const std::vector<Member> members = membersOf(trace.details[slice.details]);
    for (const Member& member : std::span(members).first(std::min(members.size(), mostOfEach))) {
        facts.add(escaped(member.key, 60), escaped(member.value));
    }
    const bool isLong = label.name.size() > 120;
    if (isLong) {
        facts.add(QObject::tr("Full name"), escaped(label.name, 20'000));
    }
    return "<b>" + escaped(label.name, isLong ? 80 : 120) + "</b>" + facts.html();
}

} // namespace

QWidget* makeSliceDetails(Timeline& timeline) {
    QTextBrowser* text = makeLinkedText(QObject::tr("Details"));
    const auto write = [text, &timeline] {
        if (const Scene* scene = timeline.scene()) {
            const Facts facts(text->palette());
            text->setHtml(scene->selected ? sliceHtml(*scene->trace, scene->selected, facts) : keysHtml(facts));
        }
    };
    QObject::connect(&timeline, &Timeline::selectionChanged, text, write);
    onThemeChange(*text, write);
    QObject::connect(text, &QTextBrowser::anchorClicked, &timeline, [&timeline](const QUrl& link) {
        const SliceRef slice{link.path().section('/', 0, 0).toUInt(), link.path().section('/', 1).toUInt()};
        timeline.showEvidence(Evidence::of(*timeline.scene()->trace, slice), false);
    });
    return text;
}

} // namespace tutti
