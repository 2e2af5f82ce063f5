#include "gui/trace/findings_pane.h"

#include "gui/widgets/labels.h"
#include "plots/qt_text.h"
#include "trace/analysis/tables.h"

#include <QCheckBox>
#include <QTextBrowser>

namespace tutti {

FindingsPane::FindingsPane(AnalysisJob& analysis)
    : TracePane(tr("Findings"), analysis), text_(makeLinkedText(tr("Findings"))),
      startUp_(new QCheckBox(tr("Include start-up"))) {
    startUp_->setObjectName("startUp");
    startUp_->setToolTip(tr("Count the time before the program's steps settle, such as loading and compiling"));
    text_->document()->setDocumentMargin(4);
    addControl(startUp_);
    setBody(text_);
    connect(startUp_, &QCheckBox::toggled, &analysis,
            [&analysis](bool on) { analysis.setStartUp(on ? trace::StartUp::Included : trace::StartUp::LeftOut); });
    connect(&analysis, &AnalysisJob::explanationChanged, this, &FindingsPane::invalidate);
    connect(text_, &QTextBrowser::anchorClicked, this,
            [this](const QUrl& link) { emit evidenceChosen(findings_.at(link.path().toInt()).evidence); });
}

void FindingsPane::clear() {
    text_->clear();
    findings_.clear();
    say(tr("Analysing…"));
}

void FindingsPane::refresh() {
    const std::shared_ptr<const trace::Analysis> analysis = analysis_.analysis(AnalysisJob::Stage::Explained);
    if (!analysis) {
        return clear();
    }
    findings_ = analysis->findings;
    QString html;
    for (int i = 0; i < std::ssize(findings_); ++i) {
        html += QString("<li style='margin-bottom: 7px'>%1 <a href='%2'>%3</a></li>")
                    .arg(toQt(findings_[i].sentence).toHtmlEscaped(), QString::number(i), tr("Show"));
    }
    text_->setHtml("<ol style='-qt-list-indent: 0; margin-left: 26px'>" + html + "</ol>");
    if (const std::string leftOut = describeStartUp(*analysis); !leftOut.empty()) {
        say(toQt(leftOut));
    } else if (findings_.empty()) {
        say(tr("There is no work to analyse: no slice here takes time."));
    } else {
        say(tr("The most time at stake comes first."));
    }
}

} // namespace tutti
