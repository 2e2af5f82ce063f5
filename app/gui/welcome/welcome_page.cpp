#include "gui/welcome/welcome_page.h"

#include "gui/editor/draft.h"
#include "gui/program/program_steps.h"
#include "gui/shell/session.h"
#include "gui/widgets/invitation.h"
#include "gui/widgets/labels.h"
#include "gui/widgets/layouts.h"
#include "gui/widgets/notice_bar.h"
#include "gui/widgets/theme.h"
#include "partition/file/scenario_file.h"
#include "plots/qt_text.h"

#include <QtWidgets>
#include <memory>

namespace tutti {
namespace {

constexpr const char* recentKey = "projects/recent";
constexpr int mostRecent = 6;
/// Between the files of one entry, which were opened as one thing.
constexpr QChar recentSeparator = u'\x1e';

/// A button as large as the labels in it.
class CardButton : public QPushButton {
public:
    QSize sizeHint() const override { return layout()->sizeHint(); }
    QSize minimumSizeHint() const override { return layout()->minimumSize(); }
};

QLayout* makeHeader() {
    auto* logo = new QLabel;
    logo->setPixmap(themedIcon("tutti").pixmap({64, 64}, logo->devicePixelRatio()));
    auto* words = new QVBoxLayout;
    words->setSpacing(0);
    words->addWidget(makeLabel("Tutti", TextStyle::Title));
    words->addWidget(
        makeLabel(QObject::tr("Tune kernels, run them as graphs across CPUs and GPUs, and see where the time goes."),
                  TextStyle::Muted));
    QHBoxLayout* header = makeRow({logo, {words, 1}});
    header->setSpacing(16);
    return header;
}

QVBoxLayout* addColumn(QHBoxLayout* columns, const QString& title, int share = 5) {
    auto* column = new QVBoxLayout;
    auto* items = new QVBoxLayout;
    column->setSpacing(8);
    column->addWidget(makeLabel(title, TextStyle::Heading));
    column->addLayout(items);
    column->addStretch();
    columns->addLayout(column, share);
    return items;
}

} // namespace

WelcomePage::WelcomePage(Session& session)
    : Page(session, {"welcome", tr("Welcome"), "window.md"}), notice_(new NoticeBar("recovery")) {
    const std::vector<Project>& examples = session.project->examples();
    auto* buttons = new QHBoxLayout;
    buttons->setSpacing(8);
    auto* record = new QAction(themedIcon("trace"), tr("Record a Program…"), this);
    connect(record, &QAction::triggered, this, [this] { askToRecord(session_, window()); });
    for (QAction* action : {session.project->newProject, session.open, session.project->fromTemplate, record}) {
        buttons->addWidget(makeActionButton(action));
    }
    buttons->addSpacing(8);

    auto* columns = new QHBoxLayout;
    QVBoxLayout* kernels = addColumn(columns, tr("Kernels to tune"));
    QVBoxLayout* graphs = addColumn(columns, tr("Task graphs"));
    for (const Project& example : examples) {
        QLabel* description = makeParagraph(toQt(example.description), TextStyle::Muted);
        QVBoxLayout* column = example.graph ? graphs : kernels;
        column->addWidget(makeCard(toQt(example.name), description, toQt(example.file)));
    }
    buttons->addWidget(
        makeLabel(examples.empty() ? tr("No examples are installed.") : tr("Or open an example, then press Run."),
                  TextStyle::Muted));
    buttons->addStretch();
    QVBoxLayout* scenarios = addColumn(columns, tr("GPU sharing"), 3);
    for (const partition::Scenario& example : exampleScenarios()) {
        auto* topic = new ElidedLabel(TextStyle::Muted);
        topic->setText(toQt(example.description).section(':', 0, 0));
        QWidget* card = makeCard(toQt(example.name), topic, toQt(example.file));
        card->setToolTip(literalHtml(toQt(example.description)));
        scenarios->addWidget(card);
    }
    recent_ = addColumn(columns, tr("Recent"), 4);
    showRecent();

    QWidget* body = makePanel(makeColumn({notice_, makeHeader(), buttons, {columns, 1}}), {28, 24, 28, 12});
    body->layout()->setSpacing(18);
    body->setMaximumWidth(1300);
    auto* area = new QScrollArea;
    area->setWidget(body);
    area->setWidgetResizable(true);
    area->setAlignment(Qt::AlignHCenter);
    area->setFrameShape(QFrame::NoFrame);
    area->setFocusPolicy(Qt::NoFocus);
    fillWith(*this, makeColumn({area}));
    connect(&session, &Session::opened, this, &WelcomePage::remember);
    offerRecovery();
}

QWidget* WelcomePage::makeCard(const QString& title, QWidget* detail, const QString& file) {
    auto* card = asCard(new CardButton);
    card->setAccessibleName(title);
    card->setCursor(Qt::PointingHandCursor);
    card->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    auto* heading = new ElidedLabel(TextStyle::Heading);
    heading->setText(title);
    fillWith(*card, makeColumn({heading, detail}), {14, 10, 14, 10});
    card->layout()->setSpacing(3);
    connect(card, &QPushButton::clicked, this, [this, file] {
        if (!file.contains(recentSeparator)) {
            emit session_.openWanted(file);
            return;
        }
        std::vector<Path> files;
        std::ranges::transform(file.split(recentSeparator), std::back_inserter(files), toPath);
        emit session_.openTogetherWanted(files);
    });
    return card;
}

void WelcomePage::offerRecovery() {
    const QStringList files = QSettings().value(Draft::unsavedKey).toStringList();
    if (files.isEmpty() || !Draft::isAnyLeft()) {
        return;
    }
    QStringList names;
    for (const QString& file : files) {
        names.append(QFileInfo(file).fileName());
    }
    notice_->say(tr("Tutti ended with unsaved changes in %1.").arg(names.join(tr(" and "))), tr("Recover Them"),
                 [this, files] {
                     for (const QString& file : files) {
                         emit session_.openWanted(file);
                     }
                 });
}

void WelcomePage::remember(const Path& file, const std::vector<Path>& others) {
    if (file.empty()) {
        return;
    }
    QStringList files = QSettings().value(recentKey).toStringList();
    notice_->hide();
    QString entry = toQt(file);
    for (const Path& other : others) {
        entry += recentSeparator + toQt(other);
    }
    files.removeAll(entry);
    files.prepend(entry);
    QSettings().setValue(recentKey, files.mid(0, mostRecent));
    showRecent();
}

void WelcomePage::showRecent() {
    while (const std::unique_ptr<QLayoutItem> item{recent_->takeAt(0)}) {
        item->widget()->hide();
        item->widget()->deleteLater();
    }
    for (const QString& file : QSettings().value(recentKey).toStringList()) {
        auto* place = new ElidedLabel(TextStyle::Muted, Qt::ElideLeft);
        const QFileInfo first(file.section(recentSeparator, 0, 0));
        const qsizetype others = file.count(recentSeparator);
        place->setText(first.path());
        recent_->addWidget(
            makeCard(first.fileName() + (others > 0 ? tr(" and %1 more").arg(others) : QString()), place, file));
    }
    if (recent_->count() == 0) {
        recent_->addWidget(makeLabel(tr("Nothing has been opened yet."), TextStyle::Muted));
    }
}

} // namespace tutti
