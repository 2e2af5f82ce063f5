// An editor for LANAI, kernels and project files, with highlighting, completion and errors shown in place.
#pragma once

#include "core/error.h"
#include "core/files.h"

#include <Qsci/qsciscintilla.h>

namespace tutti {

class FindField;

/// Tab indents, so Escape moves the focus on.
class CodeEditor : public QsciScintilla {
    Q_OBJECT

public:
    enum class Syntax { Lanai, Python, Kernel, Json };

    CodeEditor(Path file, Syntax syntax);

    const Path& file() const { return file_; }
    /// Exactly as they are or will be in the file, whatever its encoding.
    std::string content() const;
    /// It can be undone, unless the editor was empty.
    void setContent(const std::string& bytes);
    /// Lines count from 1 in all of these.
    std::string lineBytes(int line) const;
    void replaceInLine(int line, std::size_t start, std::size_t length, const std::string& bytes);
    /// Takes the focus. With a line of 0, the cursor stays where it is.
    void goTo(int line, int column);
    /// As one step that can be undone. Only the part that differs is touched.
    void changeTo(const std::string& bytes);
    /// Scrolls there and marks the line, but leaves the focus where it is.
    void showLine(int line);
    void askToFind();

    /// Replaces those shown before. Any that lie in other files are left out.
    void showProblems(const std::vector<Error>& errors, const std::vector<Warning>& warnings);

protected:
    void changeEvent(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;

private:
    void applyColours();
    void mark(const Location& where, const std::string& text, bool error);

    Path file_;
    Syntax syntax_;
    FindField* find_;
};

} // namespace tutti
