#include "gui/trace/query_pane.h"

#include "core/text.h"
#include "gui/trace/table_contents.h"
#include "gui/widgets/labels.h"
#include "gui/widgets/layouts.h"
#include "gui/widgets/splitters.h"
#include "plots/qt_text.h"
#include "trace/query/query.h"

#include <QtWidgets>

namespace tutti {
namespace {

TableContent contentOfQuery(const trace::Trace& trace, const std::string& text, const std::stop_token& stop) {
    const Stopwatch watch;
    const trace::QueryResult result = runQuery(trace, text, {.mostRows = mostTableRows, .stop = stop});
    trace::EvidenceTable table{tableOf(result)};
    table.evidence.reserve(result.slices.size());
    for (const trace::SliceRef slice : result.slices) {
        table.evidence.push_back(slice ? std::optional(trace::Evidence::of(trace, slice)) : std::nullopt);
    }
    const QString sentence = result.isCut ? QObject::tr("The first %1, in %2.") : QObject::tr("%1, in %2.");
    return contentOfSlices(
        trace, sentence.arg(toQt(counted(result.rows.size(), "row")), toQt(formatDuration(watch.elapsed()))),
        std::move(table));
}

} // namespace

QueryPane::QueryPane(const AnalysisJob& analysis)
    : EvidencePane(tr("Query"), analysis), editor_(new QPlainTextEdit), error_(makeParagraph({})),
      run_(makeButton("runQuery", tr("Run"), tr("Run the query (Ctrl+Enter)"))),
      cancel_(makeButton("cancelQuery", tr("Cancel"), tr("Stop the query"))) {
    editor_->setObjectName("sql");
    editor_->setAccessibleName(tr("SQL query"));
    editor_->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    editor_->setFrameShape(QFrame::NoFrame);
    editor_->setTabChangesFocus(true);
    editor_->setPlainText(toQt(trace::queryExamples().front().text));
    editor_->installEventFilter(this);
    error_->setObjectName("queryError");
    error_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    error_->setAlignment(Qt::AlignTop);
    error_->setMargin(8);
    error_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    for (QPushButton* button : {run_, cancel_, makeExamples()}) {
        addLeadingControl(button);
    }
    setBody(makeSplitter("traceQuery", Qt::Horizontal, framed(editor_), makePanel(makeColumn({error_, &rows()})), 40));

    connect(run_, &QPushButton::clicked, this, &QueryPane::run);
    connect(cancel_, &QPushButton::clicked, this, &QueryPane::cancel);
    connect(editor_, &QPlainTextEdit::textChanged, this, [this] { editor_->setExtraSelections({}); });
}

QPushButton* QueryPane::makeExamples() {
    auto* menu = new QMenu(this);
    for (const trace::QueryExample& example : trace::queryExamples()) {
        menu->addAction(toQt(example.title), this, [this, text = toQt(example.text)] {
            editor_->selectAll(); // Unlike setPlainText(), this lets Undo bring the user's own query back.
            editor_->insertPlainText(text);
            run();
        });
    }
    QPushButton* button = makeButton("queryExamples", tr("Examples"));
    button->setMenu(menu);
    return button;
}

bool QueryPane::eventFilter(QObject* /*editor*/, QEvent* event) {
    if (event->type() != QEvent::KeyPress && event->type() != QEvent::ShortcutOverride) {
        return false;
    }
    const auto* key = static_cast<QKeyEvent*>(event);
    if ((key->key() != Qt::Key_Return && key->key() != Qt::Key_Enter) ||
        !key->modifiers().testFlag(Qt::ControlModifier)) {
        return false;
    }
    event->accept();
    if (event->type() == QEvent::KeyPress) {
        run();
    }
    return true;
}

void QueryPane::clear() {
    cancel_->setEnabled(false);
    error_->hide();
    setContent({tr("A query reads the whole trace, whatever range is selected. Times are in nanoseconds.")});
}

void QueryPane::run() {
    cancel_->setEnabled(true);
    error_->hide();
    editor_->setExtraSelections({});
    say(tr("Running…"));
    job_.start([trace = analysis_.outline()->trace, text = editor_->toPlainText().toStdString()](
                   const std::stop_token& stop) { return contentOfQuery(*trace, text, stop); },
               [this](TableContent content) {
                   cancel_->setEnabled(false);
                   setContent(std::move(content));
               },
               [this](const Error& error) { showError(error); });
}

void QueryPane::cancel() {
    job_.cancel();
    cancel_->setEnabled(false);
    setContent({tr("The query was cancelled.")});
}

void QueryPane::showError(const Error& error) {
    cancel_->setEnabled(false);
    setContent({tr("The query failed.")});
    const Location& where = error.where();
    error_->setText(where.line > 0 ? tr("Line %1: %2").arg(QString::number(where.line), toQt(error.cause()))
                                   : toQt(error.cause()));
    error_->show();
    const QTextBlock line = editor_->document()->findBlockByNumber(where.line - 1);
    if (!line.isValid()) {
        return;
    }
    QTextEdit::ExtraSelection mark{QTextCursor(line), {}};
    mark.cursor.setPosition(line.position() + std::clamp(where.column - 1, 0, line.length() - 1));
    mark.cursor.movePosition(where.column > 0 ? QTextCursor::EndOfWord : QTextCursor::EndOfBlock,
                             QTextCursor::KeepAnchor);
    mark.format.setBackground(translucent(Colours(palette()).critical, 0.35F));
    editor_->setExtraSelections({mark});
}

} // namespace tutti
