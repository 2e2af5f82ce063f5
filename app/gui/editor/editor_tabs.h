// The files that are open for editing, one on each tab.
#pragma once

#include "gui/editor/code_editor.h"
#include "gui/jobs/file_watch.h"

#include <QTabWidget>

namespace tutti {

/// A file that changes on disk is read again, unless it has unsaved changes here.
class EditorTabs : public QTabWidget {
    Q_OBJECT

public:
    EditorTabs();

    /// Its editor, which is added behind the others if need be. Throws if the file cannot be read.
    CodeEditor& open(const Path& file);
    CodeEditor* find(const Path& file) const;
    CodeEditor* current() const { return qobject_cast<CodeEditor*>(currentWidget()); }
    std::vector<CodeEditor*> editors() const;

    bool hasChanges() const;
    /// Each is false if changes are left unsaved that the user wants.
    bool saveAll();
    /// It closes all of them or none.
    static bool closeAll(const std::vector<EditorTabs*>& sets);
    void closeUnchanged();

signals:
    void edited(tutti::CodeEditor* editor);
    void changesChanged();
    /// It was opened with the unsaved changes that a crash had left.
    void recovered(const tutti::Path& file);
    /// It was saved here or changed elsewhere.
    void changedOnDisk(const tutti::Path& file);

private:
    bool save(CodeEditor& editor);
    bool settle(const std::vector<CodeEditor*>& closing);
    void reload(const Path& file);

    FileWatch watch_;
    std::map<Path, std::string> onDisk_; ///< The hash of what each editor last read or wrote.
};

} // namespace tutti
