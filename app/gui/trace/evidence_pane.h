// A pane with a table whose rows stand for places in a trace.
#pragma once

#include "gui/trace/trace_pane.h"
#include "trace/analysis/tables.h"

namespace tutti {

class TableView;

/// More rows would make sorting and filtering hold up the window.
constexpr std::size_t mostTableRows = 50'000;

/// A table as a pane shows it.
struct TableContent {
    QString sentence;
    trace::EvidenceTable table;
    /// For each row, the family of slices that it is about, or `none`. It may be empty.
    std::vector<trace::FamilyId> families;
    /// For each row, if the table has a histogram beside it.
    std::vector<trace::NameStatistics> statistics;
};

/// The rows can be sorted and filtered, and choosing one shows its evidence.
class EvidencePane : public TracePane {
    Q_OBJECT

public:
    EvidencePane(const QString& name, const AnalysisJob& analysis);

signals:
    void statisticsChosen(const tutti::trace::NameStatistics& statistics);

protected:
    /// With no rows, only the sentence shows. If the columns are the same, so is the order that the user chose.
    void setContent(TableContent content);
    void clear() override { setContent({}); }
    /// It holds the view, and is hidden while there are no rows.
    QWidget& rows() const { return *rows_; }

private:
    std::optional<Subject> subjectOf(const QModelIndex& index) const;
    trace::FamilyId familyOf(std::size_t row) const;

    TableContent content_;
    /// Those of the last table that had rows, to which the sort indicator refers.
    std::vector<Table::Column> sortedColumns_;
    TableView* view_;
    QWidget* rows_;
    QLineEdit* filter_;
};

} // namespace tutti
