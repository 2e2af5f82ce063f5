#include "gui/editor/code_editor.h"

#include "device/device_info.h"
#include "gui/editor/find_field.h"
#include "gui/widgets/focus.h"
#include "plots/colours.h"
#include "plots/qt_text.h"
#include "space/editing.h"

#include <QApplication>
#include <QDragEnterEvent>
#include <QFontDatabase>
#include <QMimeData>
#include <QRegularExpression>
#include <Qsci/qsciabstractapis.h>
#include <Qsci/qscilexercpp.h>
#include <Qsci/qscilexerpython.h>

namespace tutti {
namespace {

// Scintilla numbers its styles and indicators; these are past the lexers' own.
constexpr int errorStyle = 200;
constexpr int warningStyle = 201;
constexpr int errorIndicator = 20;
constexpr int warningIndicator = 21;

/// Offered beside the words of the text itself.
class Vocabulary : public QsciAbstractAPIs {
public:
    explicit Vocabulary(QsciLexer* lexer) : QsciAbstractAPIs(lexer) {
        for (const std::string& word : lanaiWords()) {
            words_.append(toQt(word).section('.', -1));
        }
        for (const NamedValue& constant : constantsOf({})) {
            words_.append(toQt(constant.name));
        }
    }

    void updateAutoCompletionList(const QStringList& context, QStringList& list) override {
        for (const QString& word : words_) {
            if (!context.isEmpty() && word.startsWith(context.last()) && word != context.last() &&
                !list.contains(word)) {
                list.append(word);
            }
        }
    }

    QStringList callTips(const QStringList& /*context*/, int /*commas*/, QsciScintilla::CallTipsStyle /*style*/,
                         QList<int>& /*shifts*/) override {
        return {};
    }

private:
    QStringList words_;
};

class KernelLexer : public QsciLexerCPP {
public:
    using QsciLexerCPP::QsciLexerCPP;

    const char* keywords(int set) const override {
        return set == 2 ? "__global__ __device__ __shared__ __constant__ __restrict__ __launch_bounds__ __syncthreads "
                          "__kernel __global __local __constant kernel global local restrict constexpr barrier"
                        : QsciLexerCPP::keywords(set);
    }

    /// Which branches are compiled depends on parameters, so none is greyed out.
    void refreshProperties() override {
        QsciLexerCPP::refreshProperties();
        emit propertyChanged("lexer.cpp.track.preprocessor", "0");
    }
};

} // namespace

CodeEditor::CodeEditor(Path file, Syntax syntax)
    : file_(std::move(file)), syntax_(syntax), find_(new FindField(*this)) {
    setAccessibleName(tr("Editor of %1").arg(toQt(file_.filename())));
    setUtf8(true);
    setFrameShape(QFrame::NoFrame);
    if (syntax == Syntax::Lanai) {
        setLexer(new QsciLexerPython(this));
        new Vocabulary(lexer()); // The lexer owns it.
    } else if (syntax == Syntax::Python) {
        setLexer(new QsciLexerPython(this));
    } else {
        setLexer(new KernelLexer(this));
    }
    setIndentationsUseTabs(false);
    setTabWidth(4);
    setAutoIndent(true);
    setBackspaceUnindents(true);
    setBraceMatching(SloppyBraceMatch);
    setAutoCompletionSource(AcsAll);
    setAutoCompletionThreshold(3);
    setAnnotationDisplay(AnnotationBoxed);
    setCaretLineVisible(true);
    setMarginLineNumbers(0, true);
    setMarginWidth(1, 6);
    setExtraAscent(1);
    setExtraDescent(1);
    setScrollWidth(1);
    setScrollWidthTracking(true);
    indicatorDefine(SquiggleIndicator, errorIndicator);
    indicatorDefine(SquiggleIndicator, warningIndicator);
    applyColours();
}

void CodeEditor::applyColours() {
    const QPalette shades = QApplication::palette();
    const Colours colours(shades);
    const QFont fixed = QFontDatabase::systemFont(QFontDatabase::FixedFont);
    QsciLexer& styles = *lexer();
    styles.setDefaultPaper(colours.background);
    styles.setDefaultColor(colours.text);
    styles.setPaper(colours.background);
    styles.setColor(colours.text);
    styles.setFont(fixed);
    using Python = QsciLexerPython;
    using Cpp = QsciLexerCPP;
    const auto paint = [&](const QColor& colour, const QList<int>& python, const QList<int>& others) {
        for (const int style : syntax_ == Syntax::Lanai || syntax_ == Syntax::Python ? python : others) {
            styles.setColor(colour, style);
        }
    };
    paint(colours.muted, {Python::Comment, Python::CommentBlock},
          {Cpp::Comment, Cpp::CommentLine, Cpp::CommentDoc, Cpp::CommentLineDoc});
    paint(colours.measurement, {Python::Keyword}, {Cpp::Keyword, Cpp::KeywordSet2});
    paint(colours.of(Status::RuntimeError), {Python::Number}, {Cpp::Number});
    paint(colours.best,
          {Python::SingleQuotedString, Python::DoubleQuotedString, Python::TripleDoubleQuotedString,
           Python::TripleSingleQuotedString, Python::SingleQuotedFString, Python::DoubleQuotedFString},
          {Cpp::SingleQuotedString, Cpp::DoubleQuotedString});
    paint(colours.of(Status::WrongResult), {Python::Decorator}, {Cpp::PreProcessor});

    setMarginsFont(fixed);
    setMarginWidth(0, "00000");
    setMarginsBackgroundColor(shades.alternateBase().color());
    setMarginsForegroundColor(colours.muted);
    setCaretForegroundColor(colours.text);
    setCaretLineBackgroundColor(shades.window().color());
    setSelectionBackgroundColor(shades.highlight().color());
    setSelectionForegroundColor(shades.highlightedText().color());
    setMatchedBraceBackgroundColor(shades.mid().color());
    setMatchedBraceForegroundColor(colours.text);
    for (const bool error : {true, false}) {
        const QColor colour = colours.of(error ? Status::RuntimeError : Status::CompileError);
        const int style = error ? errorStyle : warningStyle;
        setIndicatorForegroundColor(colour, error ? errorIndicator : warningIndicator);
        SendScintilla(SCI_STYLESETFORE, style, colour);
        SendScintilla(SCI_STYLESETBACK, style, shades.alternateBase().color());
        SendScintilla(SCI_STYLESETFONT, style, font().family().toUtf8().constData());
        SendScintilla(SCI_STYLESETSIZE, style, fixed.pointSize());
    }
}

void CodeEditor::changeEvent(QEvent* event) {
    QsciScintilla::changeEvent(event);
    if (event->type() == QEvent::PaletteChange && lexer() != nullptr &&
        lexer()->defaultPaper() != QApplication::palette().base().color()) {
        applyColours();
    }
}

void CodeEditor::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Escape && !isListActive()) {
        moveFocusOn(*this, !event->modifiers().testFlag(Qt::ShiftModifier));
    } else {
        QsciScintilla::keyPressEvent(event);
    }
}

/// A file is for the window to open.
void CodeEditor::dragEnterEvent(QDragEnterEvent* event) {
    if (event->mimeData()->hasUrls()) {
        event->ignore();
    } else {
        QsciScintilla::dragEnterEvent(event);
    }
}

void CodeEditor::askToFind() {
    find_->start();
}

std::string CodeEditor::content() const {
    return {static_cast<const char*>(SendScintillaPtrResult(SCI_GETCHARACTERPOINTER)),
            static_cast<std::size_t>(length())};
}

void CodeEditor::setContent(const std::string& bytes) {
    const bool first = length() == 0;
    const int top = firstVisibleLine();
    const long caret = SendScintilla(SCI_GETCURRENTPOS);
    setEolMode(bytes.find("\r\n") != std::string::npos ? EolWindows : EolUnix);
    SendScintilla(SCI_SETTARGETRANGE, 0UL, static_cast<long>(length()));
    SendScintilla(SCI_REPLACETARGET, bytes.size(), bytes.data());
    SendScintilla(SCI_GOTOPOS, caret);
    setFirstVisibleLine(top);
    if (first) {
        SendScintilla(SCI_EMPTYUNDOBUFFER);
    }
    SendScintilla(SCI_SETSAVEPOINT);
}

std::string CodeEditor::lineBytes(int line) const {
    const auto* all = static_cast<const char*>(SendScintillaPtrResult(SCI_GETCHARACTERPOINTER));
    return line < 1 || line > lines() ? std::string()
                                      : std::string(all + SendScintilla(SCI_POSITIONFROMLINE, line - 1),
                                                    all + SendScintilla(SCI_GETLINEENDPOSITION, line - 1));
}

void CodeEditor::replaceInLine(int line, std::size_t start, std::size_t length, const std::string& bytes) {
    const unsigned long from = SendScintilla(SCI_POSITIONFROMLINE, line - 1) + start;
    beginUndoAction();
    SendScintilla(SCI_SETTARGETRANGE, from, static_cast<long>(from + length));
    SendScintilla(SCI_REPLACETARGET, bytes.size(), bytes.data());
    endUndoAction();
}

void CodeEditor::changeTo(const std::string& bytes) {
    const std::string old = content();
    const auto [oldStart, newStart] = std::ranges::mismatch(old, bytes);
    const auto [oldEnd, newEnd] =
        std::mismatch(old.rbegin(), std::reverse_iterator(oldStart), bytes.rbegin(), std::reverse_iterator(newStart));
    replaceInLine(1, oldStart - old.begin(), oldEnd.base() - oldStart, {newStart, newEnd.base()});
}

void CodeEditor::showLine(int line) {
    setCursorPosition(std::clamp(line, 1, lines()) - 1, 0);
    SendScintilla(SCI_VERTICALCENTRECARET);
}

void CodeEditor::goTo(int line, int column) {
    if (line > 0) {
        const int index = std::min(line, lines()) - 1;
        setCursorPosition(index, std::clamp<int>(column - 1, 0, toQt(lineBytes(index + 1)).size()));
        SendScintilla(SCI_VERTICALCENTRECARET);
    }
    setFocus();
}

void CodeEditor::mark(const Location& where, const std::string& text, bool error) {
    const int line = std::min(where.line, lines());
    if (std::error_code absent; line < 1 || (Path(where.file) != file_ && !equivalent(where.file, file_, absent)) ||
                                !annotation(line - 1).isEmpty()) {
        return;
    }
    // From the place to the end of its word or, with no column, the whole line.
    const QString own = toQt(lineBytes(line));
    const int size = static_cast<int>(own.size());
    const int start = std::clamp(where.column - 1, 0, std::max(size - 1, 0));
    static const QRegularExpression boundary(R"(\W|$)");
    const int end = where.column > 0 ? static_cast<int>(own.indexOf(boundary, start + 1)) : size;
    fillIndicatorRange(line - 1, start, line - 1, std::max(start, end), error ? errorIndicator : warningIndicator);
    static const QRegularExpression width("(.{40,66}) (?=.{8})");
    annotate(line - 1, toQt(text).left(600).replace(width, "\\1\n"), error ? errorStyle : warningStyle);
}

void CodeEditor::showProblems(const std::vector<Error>& errors, const std::vector<Warning>& warnings) {
    clearAnnotations();
    for (const int indicator : {errorIndicator, warningIndicator}) {
        SendScintilla(SCI_SETINDICATORCURRENT, indicator);
        SendScintilla(SCI_INDICATORCLEARRANGE, 0UL, static_cast<long>(length()));
    }
    for (const Error& error : errors) {
        mark(error.where(), error.cause(), true);
    }
    for (const Warning& warning : warnings) {
        mark(warning.where, warning.text, false);
    }
}

} // namespace tutti
