// What the dialogs that run a user's program share: its command, folder and environment, its output, and Stop.
#pragma once

#include "gui/program/program_job.h"

#include <QDialog>

class QFormLayout;
class QLabel;
class QLineEdit;
class QPlainTextEdit;
class QProgressBar;
class QTabWidget;

namespace tutti {

class Session;

class ProgramDialog : public QDialog {
public:
    /// While the program runs, it stops that instead.
    void reject() override;

protected:
    /// It begins with the program that any of these dialogs last ran, and is deleted when it closes.
    ProgramDialog(Session& session, QWidget* parent, const QString& title, const QString& purpose, const QString& verb);

    /// From the dialog's own fields. It may throw. An empty answer starts nothing.
    virtual ProgramJob::Work workFor(const capture::UserProgram& program) = 0;

    void setProgram(const capture::UserProgram& program);
    /// With a function to `choose` its text, it has a button for that.
    QLineEdit* addField(const char* name, const QString& label, const QString& hint,
                        const std::function<QString()>& choose = {});
    /// A relative path starts from the program's folder. It is empty if the field is.
    Path pathIn(const QLineEdit& field) const;
    /// In the program's folder, and not there yet.
    Path unusedPath(const std::string& stem, const std::string& ending) const;
    void showStatus(const QString& text);
    /// In a tab beside the output.
    void showOutcome(const QString& title, QWidget* outcome);

    Session& session_;
    QFormLayout* const form_;

private:
    Path folder() const;
    capture::UserProgram typedProgram() const;
    void start();
    void showState();
    void showError(const Error& error);

    ProgramJob job_;
    QLineEdit* command_ = nullptr;
    QLineEdit* folder_ = nullptr;
    QLineEdit* environment_ = nullptr;
    QWidget* fields_;
    QTabWidget* tabs_;
    QPlainTextEdit* output_;
    QLabel* status_;
    QProgressBar* busy_;
    QPushButton* start_;
    QPushButton* stop_;
    QPushButton* close_;
};

/// A read-only text in the fixed font.
QPlainTextEdit* makeTerminalText(const char* name, const QString& text = {});

} // namespace tutti
