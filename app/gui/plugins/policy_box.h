// A list to choose a policy from. It follows the catalogue, and also holds whatever the project has written.
#pragma once

#include "gui/plugins/policy_catalogue.h"
#include "gui/widgets/labels.h"
#include "plots/qt_text.h"

#include <QWheelEvent>

namespace tutti {

class PolicyBox : public ElidedComboBox {
public:
    /// `none` is the title of the empty choice, if there is one.
    PolicyBox(const PolicyCatalogue& catalogue, PolicyKind kind, QString none)
        : catalogue_(catalogue), kind_(kind), none_(std::move(none)) {
        setSizeAdjustPolicy(AdjustToMinimumContentsLengthWithIcon);
        setMinimumContentsLength(8);
        setMaxVisibleItems(24);
        connect(&catalogue, &PolicyCatalogue::listChanged, this, [this] { setPolicy(chosen().text); });
        connect(&catalogue, &PolicyCatalogue::parametersChanged, this, [this] { setPolicy(chosen().text); });
        setPolicy({});
    }

    ChosenPolicy chosen() const { return {currentData().toString().toStdString(), kind_}; }

    void setPolicy(const std::string& text) {
        clear();
        if (!none_.isEmpty()) {
            addItem(none_, QString(""));
        }
        for (const std::string& known : catalogue_.textsOf(kind_)) {
            addItem(toQt(known), toQt(known));
        }
        if (!text.empty() && findData(toQt(text)) < 0) {
            addItem(toQt(text), toQt(text));
        }
        setCurrentIndex(text.empty() ? 0 : findData(toQt(text)));
    }

protected:
    /// Scrolling past it must not edit the project.
    void wheelEvent(QWheelEvent* event) override { event->ignore(); }

private:
    const PolicyCatalogue& catalogue_;
    PolicyKind kind_;
    QString none_;
};

} // namespace tutti
