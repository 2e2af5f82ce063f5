#include "gui/tune/details_pane.h"

#include "device/diagnostics.h"
#include "gui/widgets/labels.h"
#include "gui/widgets/layouts.h"
#include "plots/qt_text.h"
#include "plots/samples_plot.h"
#include "store/result_reader.h"

namespace tutti {

namespace {

QPlainTextEdit* makeText(const char* name, const QString& title) {
    auto* text = new QPlainTextEdit;
    text->setObjectName(name);
    text->setAccessibleName(title);
    text->setReadOnly(true);
    text->setFrameShape(QFrame::NoFrame);
    text->setPlaceholderText(QObject::tr("Select a row or a point to see its details."));
    return text;
}

QWidget* stacked(QWidget* text, QWidget* buttons) {
    QVBoxLayout* layout = makeColumn({{text, 1}, buttons});
    layout->setSpacing(3);
    return makePanel(layout, {3, 3, 3, 3});
}

} // namespace

DetailsPane::DetailsPane()
    : samples_(new SamplesPlot), log_(makeText("log", tr("Log"))),
      goToError_(makeButton("goToError", tr("Go to the Error"))), variant_(makeText("variant", tr("Variant"))),
      inspection_(new InspectionBar([this] { return target_; }, false)), title_(makeLabel({}, TextStyle::Muted)) {
    log_->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    addTab(samples_, tr("Samples"));
    addTab(stacked(log_, goToError_), tr("Log"));
    addTab(stacked(variant_, inspection_), tr("Variant"));
    title_->setContentsMargins(0, 0, 4, 4);
    title_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    title_->setMinimumWidth(title_->fontMetrics().horizontalAdvance(tr("Number %1").arg(1'000'000)));
    setCornerWidget(title_);
    connect(goToError_, &QPushButton::clicked, this, [this] { emit errorsChosen(errors_); });
    connect(inspection_, &InspectionBar::said, this,
            [this](const QString& text) { variant_->setPlainText(tr("%1\n\nAs stored:\n%2").arg(text, facts_)); });
    showNothing();
}

void DetailsPane::setProject(const Path& file) {
    target_.project = file;
    inspection_->setVisible(!file.empty());
}

void DetailsPane::showNothing() {
    loading_.cancel();
    title_->clear();
    log_->clear();
    variant_->clear();
    goToError_->hide();
    inspection_->setEnabled(false);
    setTabEnabled(indexOf(samples_), false);
}

void DetailsPane::showResult(const Path& database, const Experiment& experiment, std::int64_t id, std::size_t number) {
    loading_.start([=](const std::stop_token&) { return ResultReader(database).details(experiment, id); },
                   [=, this](const FullResult& result) {
                       title_->setText(tr("Number %1").arg(number));
                       fill(experiment, result);
                   },
                   [this](const Error& error) {
                       showNothing();
                       log_->setPlainText(error.what());
                   });
}

void DetailsPane::fill(const Experiment& experiment, const FullResult& result) {
    log_->setPlainText(result.log.empty() ? tr("The compiler and the kernel printed nothing.") : toQt(result.log));
    errors_ = target_.project.empty() ? std::vector<Error>() : errorsInLog(result.log, target_.project.parent_path());
    goToError_->setVisible(!errors_.empty());
    variant_->setPlainText(facts_ = factLines(experiment, result));
    target_ = {target_.project,
               experiment.kernel,
               experiment.device,
               experiment.size,
               {},
               withNames(experiment.parameters, result.configuration)};
    inspection_->setEnabled(true);
    samples_->setSamples(result.samples, result.clocks.throttledSamples);
    // A failure has only a log to show. Otherwise the user's choice of tab stands.
    const bool hadSamples = isTabEnabled(indexOf(samples_));
    setTabEnabled(indexOf(samples_), result.ok());
    if (result.ok() != hadSamples) {
        setCurrentIndex(result.ok() ? 0 : 1);
    }
}

} // namespace tutti
