#include "gui/space/configuration_pane.h"

#include "gui/widgets/layouts.h"
#include "gui/widgets/theme.h"
#include "plots/qt_text.h"

#include <QtWidgets>

namespace tutti {

ConfigurationPane::ConfigurationPane(SpaceAnalysis& analysis, const std::function<InspectionTarget()>& target)
    : analysis_(analysis), typed_(new QLineEdit), reasons_(new QListWidget), output_(new QPlainTextEdit) {
    inspection_ = new InspectionBar(
        [this, target] {
            InspectionTarget whole = target();
            whole.values = Setting::valuesOf(typed_->text().toStdString());
            return whole;
        },
        true);
    typed_->setObjectName("configuration");
    typed_->setAccessibleName(tr("Configuration"));
    typed_->setPlaceholderText(tr("NAME=VALUE … to ask why it is out"));
    reasons_->setObjectName("reasons");
    reasons_->setAccessibleName(tr("Why it is out"));
    reasons_->setWordWrap(true);
    reasons_->setIconSize({16, 16});
    reasons_->setMinimumHeight(44);
    output_->setObjectName("inspected");
    output_->setAccessibleName(tr("What compiling or running it gave"));
    output_->setReadOnly(true);
    output_->hide();
    fillWith(*this, makeColumn({typed_, {reasons_, 1}, inspection_, {output_, 3}}), {6, 6, 6, 6});

    connect(typed_, &QLineEdit::textEdited, this,
            [this](const QString& text) { analysis_.explain(text.toStdString()); });
    connect(&analysis, &SpaceAnalysis::counted, this, &ConfigurationPane::propose);
    connect(&analysis, &SpaceAnalysis::explained, this, &ConfigurationPane::showReasons);
    connect(&analysis, &SpaceAnalysis::notExplained, this, [this](const Error& error) {
        reasons_->clear();
        new QListWidgetItem(themedIcon("warning", 0xe69f00), toQt(error.cause()), reasons_);
    });
    connect(reasons_, &QListWidget::itemActivated, this,
            [this](const QListWidgetItem* item) { emit lineWanted(item->data(Qt::UserRole).toInt()); });
    connect(inspection_, &InspectionBar::said, output_, &QPlainTextEdit::setPlainText);
    connect(inspection_, &InspectionBar::said, output_, &QWidget::show);
}

void ConfigurationPane::reset(const NamedValues& defaults) {
    defaults_ = defaults;
    typed_->setModified(false);
    output_->hide();
}

void ConfigurationPane::propose(const SpaceFacts& facts) {
    if (!typed_->isModified() && facts.example) {
        NamedValues values = withNames(facts.space->parameters(), *facts.example);
        for (auto& [name, value] : values) {
            if (const Value* usual = findValue(defaults_, name)) {
                value = *usual;
            }
        }
        typed_->setText(toQt(Setting::textOf(values)));
        typed_->setCursorPosition(0);
    }
    analysis_.explain(typed_->text().toStdString());
}

void ConfigurationPane::showReasons(const std::vector<Exclusion>& exclusions) {
    reasons_->clear();
    for (const Exclusion& exclusion : exclusions) {
        auto* item = new QListWidgetItem(
            themedIcon("error", 0xd55e00),
            tr("Line %1: %2").arg(exclusion.where.line).arg(toQt(exclusion.name + " " + exclusion.text)), reasons_);
        item->setData(Qt::UserRole, exclusion.where.line);
    }
    if (exclusions.empty()) {
        reasons_->addItem(tr("It is in the space. Change a value to ask why another is out."));
    }
}

} // namespace tutti
