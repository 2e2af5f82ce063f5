// Shows the manual.
#pragma once

#include <QTextBrowser>

namespace tutti {

class ManualWindow : public QTextBrowser {
public:
    explicit ManualWindow(QWidget* parent);

    /// The title and the file of each page, by title.
    static QMap<QString, QString> contents();

    /// Such as "graphs.md#the-graph-page".
    void showPage(const QString& place);

protected:
    QVariant loadResource(int type, const QUrl& name) override;
    void doSetSource(const QUrl& name, QTextDocument::ResourceType type) override;
};

} // namespace tutti
