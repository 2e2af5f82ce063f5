// The selected configuration: its samples and its log.
#pragma once

#include "core/files.h"
#include "store/records.h"

#include <QTabWidget>

class QLabel;
class QPlainTextEdit;

namespace tutti {

class SamplesPlot;

class DetailsPane : public QTabWidget {
public:
    explicit DetailsPane(QWidget* parent = nullptr);

    /// Reads them in the background. `number` is the result's in the table.
    void showResult(const Path& database, const Experiment& experiment, std::int64_t id, std::size_t number);
    void showNothing();
    bool loading() const { return loading_; }

private:
    void fill(const Experiment& experiment, const FullResult& result);

    SamplesPlot* samples_;
    QPlainTextEdit* log_;
    QLabel* title_;
    int request_ = 0;
    bool loading_ = false;
};

} // namespace tutti
