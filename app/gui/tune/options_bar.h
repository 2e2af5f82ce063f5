// The settings of the next sweep: the same ones that `tutti tune` takes.
#pragma once

#include "project/tuning.h"

#include <QWidget>

class QCheckBox;
class QComboBox;
class QDoubleSpinBox;
class QLineEdit;
class QSpinBox;

namespace tutti {

class OptionsBar : public QWidget {
    Q_OBJECT

public:
    explicit OptionsBar(QWidget* parent = nullptr);

    /// The chosen kernel stays so, if the project has it.
    void setProject(const Project& project);
    void clearSettings();
    std::string kernel() const;
    /// All but the devices. Throws if the settings cannot be read.
    TuneRequest request() const;

signals:
    void kernelChanged();

private:
    QWidget* makeMoreButton();

    QComboBox* kernel_;
    QComboBox* strategy_;
    QSpinBox* budget_;
    QSpinBox* seed_;
    QSpinBox* samples_;
    QSpinBox* jobs_;
    QDoubleSpinBox* timeout_;
    QDoubleSpinBox* compileTimeout_;
    QDoubleSpinBox* timeLimit_;
    QCheckBox* retryFailed_;
    QCheckBox* remeasure_;
    QCheckBox* flushCache_;
    QLineEdit* settings_;
};

} // namespace tutti
