#include "gui/editor/draft.h"

#include "core/cache.h"
#include "core/hash.h"
#include "plots/qt_text.h"

#include <QDir>
#include <QFile>

namespace tutti {
namespace {

Path draftFolder() {
    return cacheFolder("drafts");
}

Path draftOf(const Path& file) {
    std::error_code ignored;
    return draftFolder() / contentHash(weakly_canonical(file, ignored).string());
}

bool isAbandoned(const Path& copy) {
    QLockFile lock(toQt(copy) + ".lock");
    lock.setStaleLockTime(0);
    return QFile::exists(toQt(copy)) && lock.tryLock();
}

} // namespace

bool Draft::isLeftOf(const Path& file) {
    return isAbandoned(draftOf(file));
}

bool Draft::isAnyLeft() {
    return std::ranges::any_of(QDir(toQt(draftFolder())).entryList(QDir::Files), [](const QString& name) {
        return !name.contains('.') && isAbandoned(draftFolder() / toPath(name));
    });
}

Draft::Draft(CodeEditor& editor)
    : QObject(&editor), editor_(editor), copy_(draftOf(editor.file())), lock_(toQt(copy_) + ".lock") {
    lock_.setStaleLockTime(0); // Only the death of its owner frees it.
    lock_.tryLock();
    typing_.setSingleShot(true);
    typing_.setInterval(500);
    connect(&typing_, &QTimer::timeout, this, &Draft::keep);
    const auto keepSoon = [this] {
        if (!typing_.isActive()) {
            typing_.start();
        }
    };
    connect(&editor, &QsciScintilla::textChanged, this, keepSoon);
    connect(&editor, &QsciScintilla::modificationChanged, this, [this](bool modified) {
        if (!modified) {
            keep();
        }
    });
}

Draft::~Draft() {
    if (owned_) {
        QFile::remove(toQt(copy_));
    }
}

bool Draft::recover() try {
    owned_ = lock_.isLocked();
    if (std::error_code absent; !owned_ || !exists(copy_, absent)) {
        return false;
    }
    editor_.changeTo(readRawFile(copy_, 64 * mebibyte));
    return editor_.isModified();
} catch (const Error&) {
    return false;
}

/// It is only a safety net, so a cache that cannot be written is no error.
void Draft::keep() try {
    if (owned_ && editor_.isModified()) {
        AtomicFile file(copy_, AtomicFile::Readers::OnlyOwner);
        file.write(editor_.content());
        file.commit(AtomicFile::Sync::No);
    } else if (owned_) {
        QFile::remove(toQt(copy_));
    }
} catch (const Error&) {
    return;
}

} // namespace tutti
