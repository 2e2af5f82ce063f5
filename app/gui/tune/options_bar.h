// The settings of the next sweep: the same ones that `tutti tune` takes.
#pragma once

#include "project/tuning.h"

#include <QWidget>

class QComboBox;
class QDoubleSpinBox;
class QLineEdit;
class QSpinBox;

namespace tutti {

class OptionsBar : public QWidget {
    Q_OBJECT

public:
    explicit OptionsBar(QWidget* parent = nullptr);

    void setProject(const Project& project);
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
    QLineEdit* settings_;
};

} // namespace tutti
