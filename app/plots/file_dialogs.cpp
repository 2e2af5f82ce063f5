#include "plots/file_dialogs.h"

#include <QFileDialog>
#include <QFileIconProvider>

namespace tutti {
namespace {

class IconsByName : public QFileIconProvider {
public:
    using QFileIconProvider::icon;
    QIcon icon(const QFileInfo& file) const override { return icon(file.isDir() ? Folder : File); }
    QString type(const QFileInfo& file) const override { return file.isDir() ? QObject::tr("Folder") : file.suffix(); }
};

QString ask(QWidget* parent, const QString& title, const QString& start, const QStringList& filters, bool saving) {
    IconsByName icons;
    QFileDialog dialog(parent, title);
    dialog.setOption(QFileDialog::DontUseNativeDialog);
    dialog.setIconProvider(&icons);
    dialog.setNameFilters(filters);
    dialog.setAcceptMode(saving ? QFileDialog::AcceptSave : QFileDialog::AcceptOpen);
    dialog.setFileMode(saving ? QFileDialog::AnyFile : QFileDialog::ExistingFile);
    dialog.setDirectory(saving ? QFileInfo(start).absolutePath() : start);
    if (saving) {
        const auto followFilter = [&](const QString& filter) {
            dialog.setDefaultSuffix(filter.section("*.", 1).chopped(filter.contains("*.") ? 1 : 0));
        };
        QObject::connect(&dialog, &QFileDialog::filterSelected, followFilter);
        followFilter(filters.first());
        dialog.selectFile(QFileInfo(start).fileName());
    }
    dialog.resize(760, 480);
    return dialog.exec() == QDialog::Accepted ? dialog.selectedFiles().value(0) : QString();
}

} // namespace

QString askFileToOpen(QWidget* parent, const QString& title, const QString& folder, const QStringList& filters) {
    return ask(parent, title, folder, filters, false);
}

QString askFileToSave(QWidget* parent, const QString& title, const QString& proposal, const QStringList& filters) {
    return ask(parent, title, proposal, filters, true);
}

} // namespace tutti
