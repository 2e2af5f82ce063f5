// A sentence across a page, with one button, that shows only while there is something to say.
#pragma once

#include "gui/widgets/labels.h"
#include "gui/widgets/layouts.h"
#include "gui/widgets/theme.h"

#include <QBoxLayout>
#include <QPushButton>

namespace tutti {

class NoticeBar : public QFrame {
public:
    explicit NoticeBar(const QString& name = "notice") {
        asCard(this)->setObjectName(name);
        text_->setObjectName(name + "Text");
        text_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
        button_->setObjectName(name + "Button");
        auto* icon = new QLabel;
        icon->setPixmap(themedIcon("warning", 0xe69f00).pixmap({18, 18}, devicePixelRatio()));
        fillWith(*this, makeRow({icon, {text_, 1}, button_}), {8, 4, 4, 4});
        connect(button_, &QPushButton::clicked, this, [this] {
            const std::function<void()> act = act_; // It may say something else.
            act();
        });
        hide();
    }

    void say(const QString& text, const QString& button, std::function<void()> act) {
        text_->setText(text);
        button_->setText(button);
        act_ = std::move(act);
        show();
    }

private:
    QLabel* text_ = makeParagraph({});
    QPushButton* button_ = new QPushButton;
    std::function<void()> act_;
};

} // namespace tutti
