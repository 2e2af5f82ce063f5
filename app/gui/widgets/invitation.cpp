#include "gui/widgets/invitation.h"

#include "gui/widgets/labels.h"

#include <QtWidgets>

namespace tutti {

QPushButton* makeActionButton(QAction* action, const QString& text) {
    auto* button = new QPushButton(action->icon(), text.isEmpty() ? action->text().remove('&') : text);
    button->setMinimumSize(button->sizeHint().expandedTo({110, 0}) + QSize(20, 10));
    button->setEnabled(action->isEnabled());
    QObject::connect(action, &QAction::enabledChanged, button, &QWidget::setEnabled);
    QObject::connect(button, &QPushButton::clicked, action, &QAction::trigger);
    return button;
}

Invitation::Invitation(const QString& title, const QStringList& hints, const QList<QPushButton*>& buttons)
    : title_(makeLabel({}, TextStyle::Figure)), hints_(makeLabel({}, TextStyle::Muted)) {
    auto* layout = new QVBoxLayout(asCard(this));
    layout->setSpacing(12);
    layout->addStretch(2);
    for (QLabel* label : {title_, hints_}) {
        label->setAlignment(Qt::AlignCenter);
        label->setWordWrap(true);
        layout->addWidget(label);
    }
    auto* row = new QHBoxLayout;
    row->setAlignment(Qt::AlignCenter);
    for (QPushButton* button : buttons) {
        row->addWidget(button);
    }
    layout->addLayout(row);
    layout->addStretch(3);
    setText(title, hints);
}

void Invitation::setText(const QString& title, const QStringList& hints) {
    title_->setText(title);
    hints_->setText(hints.join('\n'));
}

} // namespace tutti
