// The space's parameters. Plain lists and ranges can be edited here, which edits the text.
#pragma once

#include "space/space.h"

#include <QPointer>
#include <QTableWidget>

namespace tutti {

class CodeEditor;

class ParameterTable : public QTableWidget {
    Q_OBJECT

public:
    enum Column { NameColumn, ValuesColumn, CountColumn };

    ParameterTable();

    /// `editor` holds the LANAI text that they come from, or is null.
    void setParameters(const std::vector<Space::Declaration>& parameters, CodeEditor* editor);

signals:
    void lineWanted(int line);

private:
    void writeBack(const QTableWidgetItem* cell);

    std::vector<int> lines_;
    QPointer<CodeEditor> editor_;
};

} // namespace tutti
