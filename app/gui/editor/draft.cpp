#include "gui/editor/draft.h"

#include "core/hash.h"
#include "plots/qt_text.h"

#include <QFile>

namespace tutti {

Draft::Draft(CodeEditor& editor)
    : QObject(&editor), editor_(editor),
      copy_(cacheFolder() / "drafts" / contentHash(weakly_canonical(editor.file()).string())),
      lock_(toQt(copy_) + ".lock") {
    std::error_code ignored;
    create_directories(copy_.parent_path(), ignored);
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
    if (lock_.isLocked()) {
        QFile::remove(toQt(copy_));
    }
}

bool Draft::recover() try {
    if (std::error_code absent; !lock_.isLocked() || !exists(copy_, absent)) {
        return false;
    }
    editor_.changeTo(readRawFile(copy_, 64 * mebibyte));
    return editor_.isModified();
} catch (const Error&) {
    return false;
}

/// It is only a safety net, so a cache that cannot be written is no error.
void Draft::keep() try {
    if (lock_.isLocked() && editor_.isModified()) {
        AtomicFile file(copy_);
        file.write(editor_.content());
        file.commit(AtomicFile::Sync::No);
    } else if (lock_.isLocked()) {
        QFile::remove(toQt(copy_));
    }
} catch (const Error&) {
    return;
}

} // namespace tutti
