// Lists to choose from: a set of results, a column, or an objective.
#pragma once

#include "gui/results/result_library.h"
#include "gui/widgets/labels.h"
#include "store/analysis/view.h"

class QHBoxLayout;

namespace tutti {

/// It shows and sets the library's current set.
QComboBox* makeSetBox(ResultLibrary& library);
/// Puts a field in a row, after its label.
void addLabelled(QHBoxLayout& row, const QString& label, QWidget* field, int stretch = 0);

class ColumnBox : public ElidedComboBox {
public:
    explicit ColumnBox(const char* name);

    /// The choice stays if the ranking has such a column.
    void offer(const Ranking& ranking);
    /// Nothing until one has been chosen.
    std::optional<std::size_t> column() const;
    void setColumn(std::size_t column) { setCurrentIndex(static_cast<int>(column)); }
};

class ObjectiveBox : public ElidedComboBox {
public:
    explicit ObjectiveBox(const char* name);

    /// The lowest and the highest of each column, after an empty choice if `none` names one.
    void offer(const std::vector<std::string>& columns, const QString& none = {});
    std::optional<Objective> objective() const;
    /// False if it is not on offer.
    bool setObjective(const std::optional<Objective>& objective);
};

} // namespace tutti
