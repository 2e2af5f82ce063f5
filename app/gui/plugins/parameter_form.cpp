#include "gui/plugins/parameter_form.h"

#include "gui/widgets/labels.h"
#include "plots/qt_text.h"

#include <QtWidgets>

namespace tutti {
namespace {

using Typed = std::function<void(const QString&)>;

QWidget* makeParameterField(const PluginParameter& parameter, const Value& value, const Typed& typed) {
    if (const bool* on = std::get_if<bool>(&value)) {
        auto* box = new QCheckBox;
        box->setChecked(*on);
        QObject::connect(box, &QCheckBox::toggled, box, [typed](bool now) { typed(now ? "true" : "false"); });
        return box;
    }
    if (!parameter.choices.empty()) {
        auto* box = new ElidedComboBox;
        std::ranges::for_each(parameter.choices, [box](const std::string& choice) { box->addItem(toQt(choice)); });
        box->setCurrentText(toQt(toText(value)));
        QObject::connect(box, &QComboBox::currentTextChanged, box, typed);
        return box;
    }
    auto* line = new QLineEdit(toQt(toText(value)));
    QObject::connect(line, &QLineEdit::textEdited, line, typed);
    return line;
}

} // namespace

QWidget* makeParameterForm(const Plugin& plugin, const NamedValues& values,
                           const std::function<void(const NamedValues&)>& changed) {
    auto* form = new QWidget;
    auto* rows = new QFormLayout(form);
    rows->setContentsMargins({});
    rows->setVerticalSpacing(4);
    rows->setRowWrapPolicy(QFormLayout::WrapLongRows);
    QLabel* complaint = makeLabel({});
    complaint->setObjectName("complaint");
    complaint->setWordWrap(true);
    const auto current = std::make_shared<NamedValues>(values);
    for (std::size_t place = 0; place < values.size(); ++place) {
        const PluginParameter& parameter = plugin.parameters[place];
        QWidget* field = makeParameterField(parameter, values[place].value, [=](const QString& text) {
            try {
                (*current)[place].value = parameterValue(parameter, text.trimmed().toStdString(), plugin.name);
                complaint->hide();
                changed(*current);
            } catch (const Error& error) {
                complaint->setText(toQt(error.cause()));
                complaint->show();
            }
        });
        field->setObjectName(toQt(parameter.name));
        field->setAccessibleName(field->objectName());
        field->setMinimumWidth(60);
        field->setToolTip(literalHtml(toQt(parameter.description)));
        rows->addRow(makeLabel(field->objectName()), field);
    }
    rows->addRow(complaint);
    complaint->hide();
    return form;
}

} // namespace tutti
