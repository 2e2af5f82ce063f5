#include "gui/tune/details_pane.h"

#include "core/text.h"
#include "gui/jobs/background.h"
#include "gui/widgets/labels.h"
#include "plots/qt_text.h"
#include "plots/samples_plot.h"
#include "store/result_reader.h"
#include "store/summary.h"

namespace tutti {

DetailsPane::DetailsPane(QWidget* parent)
    : QTabWidget(parent), samples_(new SamplesPlot), log_(new QPlainTextEdit), title_(makeLabel({}, TextStyle::Muted)) {
    log_->setObjectName("log");
    log_->setAccessibleName(tr("Log"));
    log_->setReadOnly(true);
    log_->setFrameShape(QFrame::NoFrame);
    log_->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    log_->setPlaceholderText(tr("Select a row or a point to see its samples and its log."));
    addTab(samples_, tr("Samples"));
    addTab(log_, tr("Log"));
    title_->setContentsMargins(0, 0, 4, 4);
    title_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    title_->setMinimumWidth(title_->fontMetrics().horizontalAdvance(tr("Configuration %1").arg(10'000'000)));
    setCornerWidget(title_);
    showNothing();
}

void DetailsPane::showNothing() {
    ++request_;
    loading_ = false;
    title_->clear();
    log_->clear();
    setTabEnabled(indexOf(samples_), false);
}

void DetailsPane::showResult(const Path& database, const Experiment& experiment, std::int64_t id, std::size_t number) {
    loading_ = true;
    const auto current = [this, request = ++request_] {
        loading_ = loading_ && request != request_;
        return request == request_;
    };
    inBackground(
        this, [=] { return ResultReader(database).details(experiment, id); },
        [=, this](const FullResult& result) {
            if (current()) {
                title_->setText(tr("Configuration %1").arg(number));
                fill(experiment, result);
            }
        },
        [=, this](const Error& error) {
            if (current()) {
                showNothing();
                log_->setPlainText(error.what());
            }
        });
}

void DetailsPane::fill(const Experiment& /*experiment*/, const FullResult& result) {
    const std::string said =
        result.log.empty() ? tr("The compiler and the kernel printed nothing.").toStdString() : result.log;
    log_->setPlainText(toQt(said + "\n\n" + shellLine(result.variant.flags) + "\n" + result.variant.launch).trimmed());
    samples_->setSamples(result.samples);
    // A failure has only a log to show. Otherwise the user's choice of tab stands.
    const bool hadSamples = isTabEnabled(indexOf(samples_));
    setTabEnabled(indexOf(samples_), result.ok());
    if (result.ok() && !hadSamples) {
        setCurrentWidget(samples_);
    }
}

} // namespace tutti
