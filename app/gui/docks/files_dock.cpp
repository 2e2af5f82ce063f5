#include "gui/docks/files_dock.h"

#include "gui/widgets/theme.h"
#include "plots/qt_text.h"

#include <QListWidget>

namespace tutti {

FilesDock::FilesDock() : QDockWidget(tr("Project Files")), list_(new QListWidget) {
    setObjectName("files");
    list_->setAccessibleName(windowTitle());
    list_->setFrameShape(QFrame::NoFrame);
    list_->setSpacing(2);
    list_->setIconSize({16, 16});
    list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    list_->setTextElideMode(Qt::ElideMiddle);
    setWidget(list_);
    connect(list_, &QListWidget::itemActivated, this,
            [this](const QListWidgetItem* item) { emit chosen(toPath(item->data(Qt::UserRole).toString())); });
    setFiles({}, {});
}

void FilesDock::setFiles(const Path& folder, const std::vector<Path>& files) {
    list_->clear();
    for (const Path& file : files) {
        auto* item = new QListWidgetItem(themedIcon("file"), toQt(file.lexically_proximate(folder)), list_);
        item->setData(Qt::UserRole, toQt(file));
        item->setToolTip(literalHtml(tr("%1\nDouble-click to edit it.").arg(toQt(file))));
    }
    if (files.empty()) {
        (new QListWidgetItem(tr("No project is open."), list_))->setFlags(Qt::NoItemFlags);
    }
}

} // namespace tutti
