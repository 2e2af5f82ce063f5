#include "gui/widgets/progress_strip.h"

#include "gui/widgets/labels.h"

#include <QtWidgets>

namespace tutti {

ProgressStrip::ProgressStrip(QWidget* parent)
    : QWidget(parent), title_(new ElidedLabel(TextStyle::Normal, Qt::ElideMiddle)), bar_(new QProgressBar) {
    auto* cancel = new QPushButton(tr("Cancel"));
    cancel->setObjectName("cancelTrace");
    bar_->setAccessibleName(tr("Progress"));
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(title_, 1);
    layout->addWidget(bar_, 2);
    layout->addWidget(cancel);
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
