#include "gui/tune/options_bar.h"

#include "core/text.h"
#include "gui/plugins/policy_box.h"

#include <QtWidgets>

namespace tutti {
namespace {

/// Its lowest value, 0, shows as `unset` if that is given, and then leaves the choice to the project.
template <typename Box>
Box* makeBox(const char* name, int most, const QString& unset) {
    auto* box = new Box;
    box->setObjectName(name);
    box->setRange(0, most);
    box->setSpecialValueText(unset);
    return box;
}

QDoubleSpinBox* makeSecondsBox(const char* name, const QString& unset) {
    auto* box = makeBox<QDoubleSpinBox>(name, 1'000'000, unset);
    box->setDecimals(1);
    box->setSuffix(" s");
    return box;
}

std::optional<std::size_t> countIn(const QSpinBox* box) {
    return box->value() > 0 ? std::optional<std::size_t>(box->value()) : std::nullopt;
}

std::optional<Nanoseconds> timeIn(const QDoubleSpinBox* box) {
    return box->value() > 0 ? std::optional(fromSeconds(box->value())) : std::nullopt;
}

std::vector<std::string> itemsIn(const QLineEdit* field) {
    std::vector<std::string> items;
    for (const QString& item : field->text().split(',')) {
        if (!item.trimmed().isEmpty()) {
            items.push_back(item.trimmed().toStdString());
        }
    }
    return items;
}

} // namespace

OptionsBar::OptionsBar(const PolicyCatalogue& policies)
    : kernel_(new QComboBox), strategy_(new PolicyBox(policies, PolicyKind::Strategy, {})),
      budget_(makeBox<QSpinBox>("budget", 99'999'999, tr("default"))),
      seed_(makeBox<QSpinBox>("seed", 999'999'999, {})),
      samples_(makeBox<QSpinBox>("samples", 10'000, tr("project's"))),
      jobs_(makeBox<QSpinBox>("jobs", 1024, tr("one for each core"))),
      timeout_(makeSecondsBox("timeout", tr("project's"))),
      compileTimeout_(makeSecondsBox("compileTimeout", tr("project's"))),
      timeLimit_(makeSecondsBox("timeLimit", tr("project's"))),
      retryFailed_(new QCheckBox(tr("Retry stored &failures"))),
      remeasure_(new QCheckBox(tr("Measure stored results &again"))), caches_(new QComboBox), settings_(new QLineEdit),
      objectives_(new QLineEdit), limits_(new QLineEdit), counters_(new QLineEdit), ownPriors_(new QComboBox),
      addedPriors_(new QCheckBox(tr("Use the files added on the Results pa&ge as priors"))) {
    kernel_->setAccessibleName(tr("Kernel"));
    kernel_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    connect(kernel_, &QComboBox::activated, this, &OptionsBar::kernelChanged);
    strategy_->setObjectName("strategy");
    strategy_->setPolicy("auto");
    budget_->setToolTip(tr("How many configurations to try on each device. The default is the project's budget or, for "
                           "an exhaustive search, the whole space."));
    budget_->setSingleStep(10);
    settings_->setObjectName("settings");
    settings_->setPlaceholderText(tr("NAME=VALUE …"));
    settings_->setToolTip(tr("Replaces sizes or constants, or pins parameters. Separate them with spaces."));
    settings_->setMinimumWidth(110);

    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(kernel_);
    const auto add = [layout](const QString& text, QWidget* field, int stretch = 0) {
        auto* label = new QLabel(text);
        label->setBuddy(field);
        layout->addWidget(label);
        layout->addWidget(field, stretch);
        layout->addSpacing(8);
    };
    add(tr("&Strategy"), strategy_);
    add(tr("&Budget"), budget_);
    add(tr("Se&t"), settings_, 1);
    layout->addWidget(makeMoreButton());
}

QWidget* OptionsBar::makeMoreButton() {
    auto* panel = new QWidget;
    auto* form = new QFormLayout(panel);
    objectives_->setObjectName("objectives");
    objectives_->setPlaceholderText(tr("such as time_ms, error"));
    limits_->setObjectName("limits");
    limits_->setPlaceholderText(tr("such as registers < 64"));
    counters_->setObjectName("counters");
    counters_->setPlaceholderText(tr("such as energy, PAPI_L2_TCM"));
    counters_->setToolTip(tr("Further columns: energy, PAPI's events and CUPTI's metrics"));
    ownPriors_->addItems({tr("as at the first run"), tr("the latest"), tr("none")});
    ownPriors_->setToolTip(tr("Which of the project's results from other devices and sizes guide auto"));
    caches_->setObjectName("caches");
    caches_->addItems({tr("project's"), tr("warm"), tr("cold")});
    caches_->setToolTip(tr("Cold empties the caches before each launch. Finalists are timed both ways."));
    addedPriors_->setObjectName("addedPriors");
    form->addRow(tr("&Objectives"), objectives_);
    form->addRow(tr("L&imits"), limits_);
    form->addRow(tr("Co&unters"), counters_);
    form->addRow(tr("Own &priors"), ownPriors_);
    form->addRow(addedPriors_);
    form->addRow(tr("See&d"), seed_);
    form->addRow(tr("Sa&mples"), samples_);
    form->addRow(tr("Cac&hes"), caches_);
    form->addRow(tr("&Run time-out"), timeout_);
    form->addRow(tr("&Compile time-out"), compileTimeout_);
    form->addRow(tr("Compile &jobs"), jobs_);
    form->addRow(tr("Time &limit"), timeLimit_);
    for (QCheckBox* box : {retryFailed_, remeasure_}) {
        form->addRow(box);
    }

    auto* button = new QPushButton(tr("&More"));
    auto* menu = new QMenu(button);
    auto* action = new QWidgetAction(menu);
    action->setDefaultWidget(panel);
    menu->addAction(action);
    button->setMenu(menu);
    return button;
}

void OptionsBar::setProject(const Project& project) {
    const QString chosen = kernel_->currentText();
    kernel_->clear();
    for (const ProjectKernel& kernel : project.kernels) {
        kernel_->addItem(toQt(kernel.name));
    }
    kernel_->setCurrentText(chosen);
    kernel_->setVisible(project.kernels.size() > 1);
}

void OptionsBar::setKernel(const std::string& kernel) {
    kernel_->setCurrentText(toQt(kernel));
    emit kernelChanged();
}

void OptionsBar::clearSettings() {
    for (QLineEdit* field : {settings_, objectives_, limits_, counters_}) {
        field->clear();
    }
}

void OptionsBar::setStrategy(const std::string& strategy) {
    strategy_->setPolicy(strategy);
}

std::string OptionsBar::kernel() const {
    return kernel_->currentText().toStdString();
}

TuneRequest OptionsBar::request(const std::vector<Path>& added) const {
    return {.kernel = kernel_->count() > 1 ? kernel() : "",
            .settings = Setting::parseAll(settings_->text().toStdString()),
            .runLimit = timeIn(timeout_),
            .compileLimit = timeIn(compileTimeout_),
            .samples = countIn(samples_),
            .objectives = itemsIn(objectives_),
            .limits = itemsIn(limits_),
            .counters = itemsIn(counters_),
            .flushCache = caches_->currentIndex() > 0 ? std::optional(caches_->currentIndex() == 2) : std::nullopt,
            .sweep = {.strategy = strategy_->chosen().text,
                      .priors = addedPriors_->isChecked() ? added : std::vector<Path>(),
                      .ownPriors = static_cast<OwnPriors>(ownPriors_->currentIndex()),
                      .budget = countIn(budget_),
                      .seed = static_cast<std::uint64_t>(seed_->value()),
                      .compileJobs = static_cast<unsigned>(jobs_->value()),
                      .timeLimit = timeIn(timeLimit_),
                      .retryFailed = retryFailed_->isChecked(),
                      .remeasure = remeasure_->isChecked()}};
}

} // namespace tutti
