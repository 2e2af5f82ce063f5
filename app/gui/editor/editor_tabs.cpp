#include "gui/editor/editor_tabs.h"

#include "core/hash.h"
#include "core/text_start.h"
#include "device/kernel_spec.h"
#include "gui/editor/draft.h"
#include "gui/widgets/discarding.h"
#include "plots/qt_text.h"

#include <QtWidgets>
#include <algorithm>

namespace tutti {
namespace {

constexpr std::size_t maxEditedBytes = 16 * mebibyte;

CodeEditor::Syntax syntaxOf(const Path& file, const std::string& text) {
    const std::string ending = file.extension();
    if (languageOfFile(file) == Language::Triton) {
        return CodeEditor::Syntax::Python;
    }
    if (languageOfFile(file) || ending.starts_with(".h") || ending == ".inc" || text.find("#include") != text.npos) {
        return CodeEditor::Syntax::Kernel;
    }
    return file.extension() == ".tutti" || opensWith(text, "{/") ? CodeEditor::Syntax::Json : CodeEditor::Syntax::Lanai;
}

} // namespace

EditorTabs::EditorTabs() : watch_([this](const Path& file) { reload(file); }) {
    setTabsClosable(true);
    setElideMode(Qt::ElideNone);
    connect(this, &QTabWidget::tabCloseRequested, this, [this](int index) {
        if (CodeEditor* editor = editors().at(index); settle({editor})) {
            delete editor;
            emit changesChanged();
            emit edited(nullptr);
        }
    });
}

std::vector<CodeEditor*> EditorTabs::editors() const {
    std::vector<CodeEditor*> all(count());
    for (int index = 0; index < count(); ++index) {
        all[index] = qobject_cast<CodeEditor*>(widget(index));
    }
    return all;
}

CodeEditor* EditorTabs::find(const Path& file) const {
    for (CodeEditor* editor : editors()) {
        if (std::error_code absent; editor->file() == file || equivalent(editor->file(), file, absent)) {
            return editor;
        }
    }
    return nullptr;
}

CodeEditor& EditorTabs::open(const Path& file) {
    if (CodeEditor* known = find(file)) {
        return *known;
    }
    const std::string text = readFile(file, maxEditedBytes);
    auto* editor = new CodeEditor(file, syntaxOf(file, text));
    editor->setContent(text);
    onDisk_[file] = contentHash(text);
    watch_.watch(file);
    const QString name = toQt(file.filename()).replace('&', "&&");
    setTabToolTip(addTab(editor, name), literalHtml(toQt(file)));
    connect(editor, &QsciScintilla::textChanged, this, [this, editor] { emit edited(editor); });
    connect(editor, &QsciScintilla::modificationChanged, this, [this, editor, name](bool modified) {
        setTabText(indexOf(editor), modified ? name + " •" : name);
        if (!modified) { // Undo may have led back to a text that is no longer the file's.
            QTimer::singleShot(0, editor, [this, editor] { reload(editor->file()); });
        }
        emit changesChanged();
    });
    // Whoever opened it is not ready to hear of edits yet.
    QTimer::singleShot(0, editor, [this, file, draft = new Draft(*editor)] {
        if (draft->recover()) {
            emit recovered(file);
        }
    });
    return *editor;
}

void EditorTabs::reload(const Path& file) try {
    CodeEditor* editor = find(file);
    if (editor == nullptr) {
        watch_.forget(file);
    } else if (!editor->isModified()) {
        const std::string text = readFile(editor->file(), maxEditedBytes);
        onDisk_[editor->file()] = contentHash(text);
        if (text != editor->content()) {
            editor->setContent(text);
            emit changedOnDisk(editor->file());
        }
    }
} catch (const Error&) {
    return; // It is gone, and the editor still has it.
}

bool EditorTabs::hasChanges() const {
    return std::ranges::any_of(editors(), &QsciScintilla::isModified);
}

bool EditorTabs::save(CodeEditor& editor) try {
    const Path& file = editor.file();
    if (exists(file) && contentHash(readFile(file, maxEditedBytes)) != onDisk_[file] && !mayReplace(this, file)) {
        return false;
    }
    saveFile(file, editor.content());
    onDisk_[file] = contentHash(editor.content());
    editor.setModified(false);
    emit changedOnDisk(file);
    return true;
} catch (const Error& error) {
    QMessageBox::warning(this, tr("Save"), literalHtml(error.what()));
    return false;
}

bool EditorTabs::saveAll() {
    return std::ranges::all_of(editors(),
                               [this](CodeEditor* editor) { return !editor->isModified() || save(*editor); });
}

bool EditorTabs::settle(const std::vector<CodeEditor*>& closing) {
    return std::ranges::all_of(closing, [this](CodeEditor* editor) {
        if (!editor->isModified()) {
            return true;
        }
        const auto answer =
            QMessageBox::question(this, tr("Unsaved Changes"),
                                  literalHtml(tr("Save the changes to %1?").arg(toQt(editor->file().filename()))),
                                  QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel, QMessageBox::Save);
        return answer == QMessageBox::Discard || (answer == QMessageBox::Save && save(*editor));
    });
}

void EditorTabs::closeUnchanged() {
    for (const CodeEditor* editor : editors()) {
        if (!editor->isModified()) {
            delete editor;
        }
    }
}

bool EditorTabs::closeAll(const std::vector<EditorTabs*>& sets) {
    if (!std::ranges::all_of(sets, [](EditorTabs* tabs) { return tabs->settle(tabs->editors()); })) {
        return false;
    }
    for (EditorTabs* tabs : sets) {
        qDeleteAll(tabs->editors());
        emit tabs->changesChanged();
    }
    return true;
}

} // namespace tutti
