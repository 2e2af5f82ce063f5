// A table of plain text, whose cells may be edited.
#pragma once

#include <QTableView>
#include <functional>

namespace tutti {

class TextTableView : public QTableView {
public:
    /// Told what was typed into a cell. The cell changes only by the next setTable().
    using Edit = std::function<void(int row, int column, const std::string& typed)>;

    TextTableView(const char* name, const QString& title, Edit edit = {});

    /// The first row is the header. If the shape is the same, the selection stays.
    void setTable(std::vector<std::vector<std::string>> table);
    /// A longer text is shortened, and shown whole as a tool tip.
    void setWidestColumn(int pixels) { widest_ = pixels; }
    /// For the header's columns.
    void setColumnTips(const QStringList& tips);
    /// Each row begins with the colour of that number.
    void setRowColours(std::vector<std::size_t> colours);
    std::optional<std::size_t> chosenRow() const;

private:
    class Model;
    Model* model_;
    int widest_ = 420;
};

} // namespace tutti
