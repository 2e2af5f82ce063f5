// What the Results page says about files: which is being read, and what a CSV leaves for the user to settle.
#pragma once

#include "gui/results/result_library.h"

#include <QFrame>

class QComboBox;
class QLabel;
class QPushButton;

namespace tutti {

class FileBar : public QFrame {
    Q_OBJECT
public:
    explicit FileBar(ResultLibrary& library);

private:
    void showState();

    ResultLibrary& library_;
    std::vector<std::pair<Ambiguity, ResultLibrary::Source>> questions_;
    QTimer delay_;
    QLabel* text_;
    QComboBox* choices_;
    QPushButton* read_;
};

} // namespace tutti
