// Keeps a copy of an editor's unsaved text, so that a crash does not lose it.
#pragma once

#include "gui/editor/code_editor.h"

#include <QLockFile>
#include <QTimer>

namespace tutti {

/// It belongs to its editor, and takes the copy with it when that is closed. Of several windows that edit one file,
/// only the first keeps a copy.
class Draft : public QObject {
public:
    /// The setting that lists what was open when changes were last left unsaved.
    static constexpr const char* unsavedKey = "window/unsaved";

    explicit Draft(CodeEditor& editor);
    ~Draft() override;

    /// Whether a dead window has left unsaved changes to that file, or to any.
    static bool isLeftOf(const Path& file);
    static bool isAnyLeft();

    /// Puts what a dead window left into the editor, as a change that can be undone. False if there was nothing.
    bool recover();

private:
    void keep();

    CodeEditor& editor_;
    Path copy_;
    QLockFile lock_;
    QTimer typing_;
    bool owned_ = false; ///< Until recover(), the copy may be all that is left of a dead window's changes.
};

} // namespace tutti
