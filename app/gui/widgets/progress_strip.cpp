#include "gui/widgets/progress_strip.h"

#include "gui/widgets/labels.h"
#include "gui/widgets/layouts.h"

#include <QtWidgets>

namespace tutti {

ProgressStrip::ProgressStrip() : title_(new ElidedLabel(TextStyle::Normal, Qt::ElideMiddle)), bar_(new QProgressBar) {
    QPushButton* cancel = makeButton("cancelTrace", tr("Cancel"));
    bar_->setAccessibleName(tr("Progress"));
    fillWith(*this, makeRow({{title_, 1}, {bar_, 2}, cancel}));
    hide();

    timer_.setInterval(100);
    connect(&timer_, &QTimer::timeout, this, [this] {
        const double share = *share_;
        bar_->setRange(0, share > 0 && share < 1 ? 100 : 0); // Otherwise it shows only that work goes on.
        bar_->setValue(static_cast<int>(100 * share));
        show();
    });
    connect(cancel, &QPushButton::clicked, this, &ProgressStrip::cancel);
}

void ProgressStrip::cancel() {
    job_.cancel();
    end();
}

void ProgressStrip::begin(const QString& title) {
    share_ = std::make_shared<std::atomic<double>>(0);
    title_->setText(title);
    timer_.start();
}

void ProgressStrip::end() {
    timer_.stop();
    hide();
}

} // namespace tutti
