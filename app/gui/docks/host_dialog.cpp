#include "gui/docks/host_dialog.h"

#include "core/error.h"
#include "core/text.h"
#include "gui/widgets/labels.h"
#include "plots/qt_text.h"

#include <QtWidgets>

namespace tutti {

HostDialog::HostDialog(const std::optional<Host>& before, QWidget* parent) : QDialog(parent) {
    setWindowTitle(before ? tr("Edit Host") : tr("Add Host"));
    setMinimumWidth(480);
    auto* form = new QFormLayout(this);
    form->addRow(
        makeParagraph(tr("The host needs this version of Tutti, and ssh must reach it without asking for a password."),
                      TextStyle::Muted));

    const Host shown = before.value_or(Host{.program = ""});
    const auto addField = [form](const char* name, const QString& label, const QString& hint, const std::string& text) {
        auto* field = new QLineEdit(toQt(text));
        field->setObjectName(name);
        field->setPlaceholderText(hint);
        form->addRow(label, field);
        return [field] { return field->text().toStdString(); };
    };
    const auto ssh = addField("ssh", tr("&SSH name"), tr("such as node7 or me@node7"), shown.ssh);
    const auto prefix =
        addField("prefix", tr("&Prefix"), tr("none, or such as srun --gpus=1"), shellLine(shown.prefix));
    const auto program = addField("program", tr("P&rogram"), tr("tutti, on the host's PATH"), shown.program);
    const auto name = addField("name", tr("&Name here"), tr("the SSH name"), shown.name);

    QLabel* trouble = makeParagraph({});
    trouble->setObjectName("trouble");
    form->addRow(trouble);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Save | QDialogButtonBox::Cancel);
    form->addRow(buttons);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(buttons, &QDialogButtonBox::accepted, this, [=, this] {
        try {
            const Host host = Host::of(ssh(), prefix(), program(), name());
            addHost(host);
            if (before && before->name != host.name) {
                removeHost(before->name);
            }
            accept();
        } catch (const Error& error) {
            trouble->setText(tr("It is not saved: %1.").arg(toQt(error.what())));
            resize(width(), form->totalHeightForWidth(width()));
        }
    });
}

} // namespace tutti
