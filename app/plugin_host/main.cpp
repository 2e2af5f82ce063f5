// tutti-plugin LIBRARY: prints a Qt plugin's metadata, without loading it, or else why this Qt cannot use it.
#include <QJsonDocument>
#include <QJsonObject>
#include <QPluginLoader>
#include <cstdio>

int main(int argc, char** argv) {
    if (argc != 2) {
        std::puts("usage: tutti-plugin LIBRARY");
        return 2;
    }
    const QPluginLoader loader(QString::fromLocal8Bit(argv[1]));
    const QJsonObject metadata = loader.metaData();
    if (metadata.isEmpty()) {
        std::printf("Qt cannot use this library: %s\n", qUtf8Printable(loader.errorString()));
        return 1;
    }
    const int version = metadata["version"].toInt();
    const int major = version >> 16;
    const int minor = version >> 8 & 0xff;
    if (major != QT_VERSION_MAJOR || minor > QT_VERSION_MINOR) {
        std::printf("this plugin was built with Qt %d.%d, and this Tutti has Qt %d.%d; build it again\n", major, minor,
                    QT_VERSION_MAJOR, QT_VERSION_MINOR);
        return 1;
    }
    std::puts(QJsonDocument(metadata).toJson(QJsonDocument::Compact).constData());
}
