#include "gui/space/space_page.h"

#include "core/text.h"
#include "gui/editor/editor_tabs.h"
#include "gui/shell/session.h"
#include "gui/space/configuration_pane.h"
#include "gui/space/funnel_view.h"
#include "gui/space/map_pane.h"
#include "gui/space/parameter_table.h"
#include "gui/widgets/invitation.h"
#include "gui/widgets/labels.h"
#include "gui/widgets/layouts.h"
#include "gui/widgets/notice_bar.h"
#include "gui/widgets/splitters.h"
#include "hardware/presets.h"
#include "plots/qt_text.h"

#include <QtWidgets>

namespace tutti {

SpacePage::SpacePage(Session& session)
    : Page(session, {"space", tr("Space"), "lanai.md#the-space-page"}), workspace_(session.workspace()),
      views_(new QStackedWidget), count_(new ElidedLabel(TextStyle::Figure)), note_(new ElidedLabel(TextStyle::Muted)),
      sizes_(new QComboBox), limits_(new ElidedComboBox), editors_(new EditorTabs), parameters_(new ParameterTable),
      funnel_(new FunnelView), panes_(new QTabWidget),
      configuration_(new ConfigurationPane(analysis_, [this] { return inspectionTarget(); })) {
    views_->addWidget(
        new Invitation(tr("No space to show"),
                       {tr("Start a project from your kernel, or open a project, a LANAI space or a T1 file.")},
                       {makeActionButton(session.project->newProject), makeActionButton(session.open)}));
    views_->addWidget(makeEditingView());
    setLayout(makeColumn({views_}));

    typing_.setSingleShot(true);
    typing_.setInterval(20);
    connect(&typing_, &QTimer::timeout, this, &SpacePage::analyse);
    connect(editors_, &EditorTabs::edited, this, [this](const CodeEditor* editor) {
        if (editor == editors_->find(spaceFile_)) {
            typing_.start();
        }
    });
    connect(limits_, &QComboBox::activated, this, &SpacePage::retarget);
    connect(sizes_, &QComboBox::activated, &typing_, qOverload<>(&QTimer::start));
    connect(&analysis_, &SpaceAnalysis::counted, this, &SpacePage::showFacts);
    connect(&analysis_, &SpaceAnalysis::failed, this, &SpacePage::showFailure);
    connect(&analysis_, &SpaceAnalysis::funnelled, funnel_, &FunnelView::setStages);
    connect(parameters_, &ParameterTable::lineWanted, this, &SpacePage::goToLine);
    connect(funnel_, &FunnelView::lineWanted, this, &SpacePage::goToLine);
    connect(configuration_, &ConfigurationPane::lineWanted, this, &SpacePage::goToLine);
    connect(&configuration_->inspection(), &InspectionBar::compiled, this, &SpacePage::showErrors);
    connectSession();
}

void SpacePage::connectSession() {
    auto* compiling = new QAction(tr("&Compile One Configuration"), this);
    compiling->setShortcut(Qt::CTRL | Qt::Key_B);
    compiling->setEnabled(false);
    menuActions.emplace(Menu::Run, compiling);
    connect(compiling, &QAction::triggered, this, &SpacePage::compile);
    connect(&session_, &Session::workspaceChanged, this, [this, compiling] { // The editors stay open.
        compiling->setEnabled(workspace_.project.has_value());
        advice_->hide();
        if (editors_->count() == 0) {
            spaceFile_.clear();
        }
        retarget();
    });
    connect(session_.devices, &DevicesDock::changed, this, &SpacePage::followTarget);
    connect(&session_, &Session::idleChanged, this, &SpacePage::allowRuns);
    connect(&session_, &Session::compilerErrorsChosen, this, &SpacePage::showErrors);
    connect(&session_, &Session::tuningAdvised, this, [this](const Path& space, const QString& reason) {
        goTo({space});
        advice_->say(reason, tr("Tune It"), [this, kernel = session_.kernel()] {
            advice_->hide();
            emit session_.tuningWanted(kernel);
        });
    });
    connect(session_.project, &ProjectActions::created, this, [this](const QString& file) {
        connect(&session_, &Session::opened, this, &Page::wanted, Qt::SingleShotConnection);
        emit session_.openWanted(file);
    });
}

QWidget* SpacePage::makeEditingView() {
    count_->setObjectName("count");
    note_->setObjectName("countNote");
    sizes_->setAccessibleName(tr("Size"));
    sizes_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    limits_->setObjectName("limits");
    limits_->setAccessibleName(tr("Limits"));
    limits_->setToolTip(tr("Where limits such as max_threads_per_block come from"));
    limits_->addItem(tr("Limits of the chosen device"));
    for (const GpuPreset& preset : gpuPresets()) {
        limits_->addItem(tr("Limits of %1").arg(toQt(preset.name)), toQt(preset.id));
    }
    auto* top = new QGridLayout;
    top->setVerticalSpacing(0);
    top->addWidget(count_, 0, 0);
    top->addWidget(sizes_, 0, 1);
    top->addWidget(limits_, 0, 2);
    top->addWidget(note_, 1, 0, 1, 3);
    top->setColumnStretch(0, 1);

    panes_->setObjectName("views");
    panes_->addTab(funnel_, tr("Funnel"));
    panes_->addTab(new MapPane(analysis_), tr("Map"));
    panes_->addTab(configuration_, tr("Why Is It Out?"));
    QSplitter* side = makeSplitter("spaceViews", Qt::Vertical, framed(parameters_), panes_, 38);
    QSplitter* both = makeSplitter("spaceEditors", Qt::Horizontal, editors_, side, 57);
    advice_ = new NoticeBar("advice");
    return makePanel(makeColumn({advice_, top, {both, 1}}));
}

Page::Claim SpacePage::claimTo(const Workspace& workspace) const {
    const bool onlyASpace =
        !workspace.space.empty() || (workspace.project && workspace.project->kernels.front().obstacle);
    return onlyASpace ? Claim::OnlyASpace : Claim::None;
}

CodeEditor* SpacePage::editor() const {
    return editors_->current();
}

std::optional<Path> SpacePage::unsavedFile() const {
    return editors_->hasChanges() ? std::optional(workspace_.file()) : std::nullopt;
}

void SpacePage::followTarget() {
    const std::optional<DeviceInfo> device = session_.device();
    if (session_.kernel() != kernel_ || (device ? device->id : "") != (chosenDevice_ ? chosenDevice_->id : "")) {
        kernel_ = session_.kernel();
        chosenDevice_ = device;
        retarget();
    }
}

void SpacePage::allowRuns() {
    configuration_->inspection().setRunnable(session_.idle() && device() && !device()->isPreset() &&
                                             !device()->isRemote());
}

std::optional<DeviceInfo> SpacePage::device() const {
    return limits_->currentIndex() > 0 ? presetDevice(limits_->currentData().toString().toStdString()) : chosenDevice_;
}

/// The one for the device or, if it has none, for the chosen one, or else the first.
const Implementation* SpacePage::implementation() const {
    if (!workspace_.project) {
        return nullptr;
    }
    const std::vector<ProjectKernel>& kernels = workspace_.project->kernels;
    const auto named = std::ranges::find(kernels, kernel_, &ProjectKernel::name);
    const ProjectKernel& kernel = named != kernels.end() ? *named : kernels.front();
    for (const std::optional<DeviceInfo>& candidate : {device(), chosenDevice_}) {
        if (const Implementation* found = candidate ? kernel.implementationFor(*candidate) : nullptr) {
            return found;
        }
    }
    return &kernel.implementations.front();
}

bool SpacePage::hasNoSpace() const {
    return implementation() != nullptr && implementation()->outline && !workspace_.project->isT1;
}

void SpacePage::retarget() {
    const Implementation* current = implementation();
    const Path before = std::exchange(
        spaceFile_, current != nullptr ? SpaceSource::of(*workspace_.project, *current, {}).file : workspace_.space);
    if (before != spaceFile_) { // If it has an error, the last space's figures must not stand in.
        parameters_->setParameters({}, nullptr);
        funnel_->setStages({});
    }
    const int size = before == spaceFile_ ? sizes_->currentIndex() : 0;
    sizes_->clear();
    if (current != nullptr) {
        for (const NamedValues& values : current->sizes) {
            sizes_->addItem(toQt(toText(values)));
        }
    }
    sizes_->setCurrentIndex(std::clamp(size, 0, std::max(sizes_->count() - 1, 0)));
    sizes_->setVisible(sizes_->count() > 1);
    configuration_->reset(current != nullptr ? current->defaults : NamedValues());
    configuration_->inspection().setVisible(current != nullptr);
    allowRuns();
    const bool hasSource = current != nullptr && !current->function.source.empty();
    const Path source =
        hasSource ? (workspace_.project->folder() / current->function.source).lexically_normal() : Path();
    try {
        if ((std::exchange(sourceFile_, source) != source || before != spaceFile_) && !spaceFile_.empty()) {
            editors_->closeUnchanged();
            if (!hasNoSpace()) { // The project's file has its editor on the Graph page.
                editors_->setCurrentWidget(&editors_->open(spaceFile_));
            }
            if (hasSource) {
                editors_->open(source);
            }
        }
    } catch (const Error& error) {
        emit failed(error);
    }
    views_->setCurrentIndex(spaceFile_.empty() ? 0 : 1);
    typing_.start();
}

void SpacePage::analyse() {
    if (spaceFile_.empty()) {
        analysis_.cancel();
        return;
    }
    const Implementation* current = implementation();
    const CodeEditor* editor = editors_->find(spaceFile_);
    SpaceRequest request{SpaceSource{editor != nullptr ? editor->file() : spaceFile_},
                         workspace_.project && workspace_.project->isT1, device()};
    request.source.text = editor != nullptr ? std::optional(editor->content()) : std::nullopt;
    request.source.outline = hasNoSpace() ? current->outline : std::nullopt;
    request.source.size = current != nullptr ? current->sizes.at(sizes_->currentIndex()) : NamedValues();
    analysis_.start(request);
}

void SpacePage::showFacts(const SpaceFacts& facts) {
    const bool empty = facts.whole.exact && facts.whole.valid == 0;
    QString number = toQt(facts.whole.describe());
    number[0] = number[0].toUpper();
    count_->setText(
        empty ? tr("No configuration is valid")
              : (facts.whole.valid == 1 ? tr("%1 valid configuration") : tr("%1 valid configurations")).arg(number));
    note_->setText(empty ? tr("Because %1.").arg(toQt(facts.whyEmpty))
                         : tr("%1 has %2 and %3.%4")
                               .arg(toQt(spaceFile_.filename()), toQt(counted(facts.parameters.size(), "parameter")),
                                    toQt(counted(facts.space->conditions().size(), "condition")),
                                    facts.counting      ? tr(" Counting…")
                                    : facts.whole.exact ? ""
                                                        : tr(" It is too large to count, and can still be searched.")));
    if (hasNoSpace()) {
        note_->setText(
            tr("This kernel has no parameters. To tune it, name a LANAI file as its space in Project Settings."));
    }
    CodeEditor* editor = editors_->find(spaceFile_);
    std::vector<Warning> warnings = facts.warnings;
    for (const Space::Condition& condition : facts.emptying) {
        warnings.push_back({{facts.space->file(), condition.line},
                            facts.emptying.size() == 1 ? "this removes every configuration"
                                                       : "with the others marked, this removes every configuration"});
    }
    if (editor != nullptr) {
        editor->showProblems({}, warnings);
    }
    parameters_->setParameters(facts.parameters, facts.space->isLanai() ? editor : nullptr);
    parameters_->setEnabled(true);
    funnel_->setEnabled(true);
}

void SpacePage::showFailure(const Error& error) {
    count_->setText(error.where().line > 0 ? tr("Error on line %1").arg(error.where().line)
                                           : tr("The space cannot be counted"));
    note_->setText(toQt(error.cause()));
    if (CodeEditor* editor = editors_->find(spaceFile_)) {
        editor->showProblems({error}, {});
    }
    parameters_->setEnabled(false); // They show the last text that had no error.
    funnel_->setEnabled(false);
}

InspectionTarget SpacePage::inspectionTarget() {
    if (!device() || !editors_->saveAll()) {
        throw Error::failure(device() ? "The files must be saved first." : "Choose a device or a preset first.");
    }
    return {workspace_.project.value().file, workspace_.project->kernels.size() > 1 ? kernel_ : "", *device(),
            implementation()->sizes.at(sizes_->currentIndex())};
}

void SpacePage::compile() {
    emit wanted();
    panes_->setCurrentWidget(configuration_);
    configuration_->inspection().compile();
}

bool SpacePage::goTo(const Location& where) try {
    emit wanted();
    CodeEditor& editor = editors_->open(where.file);
    views_->setCurrentIndex(1);
    editors_->setCurrentWidget(&editor);
    editor.goTo(where.line, where.column);
    return true;
} catch (const Error& error) {
    emit failed(error);
    return true;
}

void SpacePage::goToLine(int line) {
    goTo({spaceFile_, line});
}

void SpacePage::showErrors(const std::vector<Error>& errors) {
    if (!errors.empty()) {
        goTo(errors.front().where());
    }
    for (CodeEditor* editor : editors_->editors()) {
        if (editor != editors_->find(spaceFile_)) {
            editor->showProblems(errors, {});
        }
    }
}

} // namespace tutti
