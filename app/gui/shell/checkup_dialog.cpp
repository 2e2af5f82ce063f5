#include "gui/shell/checkup_dialog.h"

#include "core/files.h"
#include "gui/jobs/latest_job.h"
#include "gui/widgets/layouts.h"
#include "plots/qt_text.h"

#include <QtWidgets>

namespace tutti {
namespace {

class CheckupDialog : public QDialog {
public:
    explicit CheckupDialog(QWidget* parent) : QDialog(parent) {
        setWindowTitle(QObject::tr("This Machine"));
        setAttribute(Qt::WA_DeleteOnClose);
        auto* text = new QPlainTextEdit;
        text->setObjectName("checkup");
        text->setAccessibleName(windowTitle());
        text->setPlaceholderText(QObject::tr("Checking drivers, compilers and permissions…"));
        text->setReadOnly(true);
        text->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
        auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
        connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
        setLayout(makeColumn({text, buttons}));
        resize(1100, 480);
        // In a process of its own, since it loads vendors' libraries.
        job_.start(
            [](const std::stop_token& stop) {
                return runToEnd({{findTuttiProgram("tutti").value_or("tutti"), "doctor"}}, stop).output;
            },
            [text](const std::string& output) { text->setPlainText(toQt(output)); },
            [text](const Error& error) { text->setPlainText(toQt(error.diagnostic())); });
    }

private:
    LatestJob job_;
};

} // namespace

void showCheckup(QWidget* parent) {
    (new CheckupDialog(parent))->open();
}

} // namespace tutti
