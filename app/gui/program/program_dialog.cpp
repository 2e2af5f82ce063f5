#include "gui/program/program_dialog.h"

#include "core/text.h"
#include "gui/shell/session.h"
#include "gui/widgets/labels.h"
#include "gui/widgets/layouts.h"
#include "plots/file_dialogs.h"
#include "plots/qt_text.h"

#include <QtWidgets>
#include <fmt/format.h>

namespace tutti {
namespace {

constexpr const char* commandKey = "program/command";
constexpr const char* folderKey = "program/folder";
/// It may hold secrets, so it is the application's property, and is never saved.
constexpr const char* environmentKey = "programEnvironment";

/// Whether the line has pipes, redirections, variables or patterns outside single quotes.
bool needsShell(QString line) {
    static const QRegularExpression quoted(R"('[^']*')");
    static const QRegularExpression shellsOwn(R"([|&;<>$`*?]|(^|\s)~|^\s*\w+=)");
    return line.remove(quoted).contains(shellsOwn);
}

Path expanded(const QString& typed) {
    const QString text = typed.trimmed();
    return toPath(text == "~" || text.startsWith("~/") ? QDir::homePath() + text.mid(1) : text);
}

} // namespace

QPlainTextEdit* makeTerminalText(const char* name, const QString& text) {
    auto* view = new QPlainTextEdit(text);
    view->setObjectName(name);
    view->setReadOnly(true);
    view->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    return view;
}

ProgramDialog::ProgramDialog(Session& session, QWidget* parent, const QString& title, const QString& purpose,
                             const QString& verb)
    : QDialog(parent), session_(session), form_(new QFormLayout), fields_(makePanel(form_)), tabs_(new QTabWidget),
      output_(makeTerminalText("programOutput")), status_(makeParagraph({})), busy_(new QProgressBar),
      start_(makeButton("startProgram", verb)), stop_(makeButton("stopProgram", tr("&Stop"))),
      close_(makeButton("closeProgram", tr("Close"))) {
    setObjectName("programDialog");
    setWindowTitle(title);
    setAttribute(Qt::WA_DeleteOnClose);
    command_ = addField("command", tr("&Command"), tr("as in a terminal, such as ./train --steps 10"), [this] {
        const QString file = askFileToOpen(this, tr("Choose a Program"), toQt(folder()), {tr("All files (*)")});
        return file.isEmpty() ? file : toQt(shellLine({file.toStdString()}));
    });
    folder_ = addField("programFolder", tr("&Folder"), tr("where it runs"), [this] {
        return QFileDialog::getExistingDirectory(this, tr("Choose a Folder"), toQt(folder()),
                                                 QFileDialog::ShowDirsOnly | QFileDialog::DontUseNativeDialog);
    });
    environment_ = addField("environment", tr("&Environment"), tr("NAME=VALUE, separated by spaces"));
    command_->setText(QSettings().value(commandKey).toString());
    folder_->setText(QSettings().value(folderKey, QDir::currentPath()).toString());
    environment_->setText(qApp->property(environmentKey).toString());

    output_->setAccessibleName(tr("The program's output"));
    output_->setPlaceholderText(tr("What the program prints appears here."));
    output_->setMaximumBlockCount(10'000);
    tabs_->addTab(output_, tr("Output"));
    tabs_->setTabBarAutoHide(true);
    tabs_->setDocumentMode(true);
    status_->setObjectName("programStatus");
    status_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    busy_->setRange(0, 0);
    busy_->setFixedWidth(90);
    setLayout(makeColumn({makeParagraph(purpose, TextStyle::Muted),
                          fields_,
                          {tabs_, 1},
                          makeRow({busy_, {status_, 1}, start_, stop_, close_})}));
    start_->setDefault(true);
    resize(780, 580);

    connect(start_, &QPushButton::clicked, this, &ProgramDialog::start);
    connect(stop_, &QPushButton::clicked, &job_, &ProgramJob::stop);
    connect(close_, &QPushButton::clicked, this, &ProgramDialog::reject);
    connect(&job_, &ProgramJob::stateChanged, this, &ProgramDialog::showState);
    connect(&job_, &ProgramJob::progressed, status_, &QLabel::setText);
    connect(&job_, &ProgramJob::ended, status_, &QLabel::setText);
    connect(&job_, &ProgramJob::failed, this, &ProgramDialog::showError);
    connect(&job_, &ProgramJob::printed, this, [this](const QString& text) {
        output_->moveCursor(QTextCursor::End);
        output_->insertPlainText(text);
    });
    showState();
}

void ProgramDialog::reject() {
    if (job_.idle()) {
        QDialog::reject();
    } else {
        job_.stop();
    }
}

void ProgramDialog::setProgram(const capture::UserProgram& program) {
    command_->setText(toQt(shellLine(program.arguments)));
    folder_->setText(toQt(program.folder));
}

QLineEdit* ProgramDialog::addField(const char* name, const QString& label, const QString& hint,
                                   const std::function<QString()>& choose) {
    auto* field = new QLineEdit;
    field->setObjectName(name);
    field->setPlaceholderText(hint);
    auto* heading = new QLabel(label);
    heading->setBuddy(field);
    QHBoxLayout* row = makeRow({{field, 1}});
    if (choose) {
        auto* button = new QPushButton(tr("Choose…"));
        button->setAutoDefault(false);
        connect(button, &QPushButton::clicked, field, [field, choose] {
            const QString chosen = choose();
            field->setText(chosen.isEmpty() ? field->text() : chosen);
        });
        row->addWidget(button);
    }
    form_->addRow(heading, row);
    return field;
}

Path ProgramDialog::folder() const {
    return std::filesystem::current_path() / expanded(folder_->text());
}

Path ProgramDialog::pathIn(const QLineEdit& field) const {
    const Path typed = expanded(field.text());
    return typed.empty() ? typed : (folder() / typed).lexically_normal();
}

Path ProgramDialog::unusedPath(const std::string& stem, const std::string& ending) const {
    Path path = folder() / (stem + ending);
    std::error_code absent;
    for (int number = 2; exists(path, absent); ++number) {
        path = folder() / fmt::format("{}-{}{}", stem, number, ending);
    }
    return path.lexically_normal();
}

capture::UserProgram ProgramDialog::typedProgram() const {
    const std::string line = command_->text().toStdString();
    capture::UserProgram program{
        needsShell(command_->text()) ? std::vector<std::string>{"sh", "-c", line} : wordsOf(line), folder()};
    if (program.arguments.empty()) {
        throw Error::badInput("type the command that runs the program");
    }
    for (const std::string& word : wordsOf(environment_->text().toStdString())) {
        const std::size_t sign = word.find('=');
        if (sign == 0 || sign == word.npos) {
            throw Error::badInput(fmt::format("in the environment, '{}' is not NAME=VALUE", word));
        }
        program.environment[word.substr(0, sign)] = word.substr(sign + 1);
    }
    return program;
}

void ProgramDialog::start() try {
    delete tabs_->widget(1);
    if (!session_.idle()) {
        throw Error::failure("another job is running, and would disturb the program's times; stop it first");
    }
    if (const ProgramJob::Work work = workFor(typedProgram())) {
        QSettings().setValue(commandKey, command_->text());
        QSettings().setValue(folderKey, folder_->text());
        qApp->setProperty(environmentKey, environment_->text());
        output_->clear();
        job_.start(work);
    }
} catch (const Error& error) {
    showError(error);
}

void ProgramDialog::showState() {
    fields_->setEnabled(job_.idle());
    start_->setEnabled(job_.idle());
    close_->setEnabled(job_.idle());
    stop_->setEnabled(job_.state() == ProgramJob::State::Running);
    busy_->setVisible(!job_.idle());
}

void ProgramDialog::showStatus(const QString& text) {
    status_->setText(text);
}

void ProgramDialog::showOutcome(const QString& title, QWidget* outcome) {
    tabs_->setCurrentIndex(tabs_->addTab(outcome, title));
}

void ProgramDialog::showError(const Error& error) {
    showOutcome(tr("Problem"), makeTerminalText("programProblem", toQt(error.diagnostic())));
}

} // namespace tutti
