// The settings of the next sweep: the same ones that `tutti tune` takes.
#pragma once

#include "tune/tune_project.h"

#include <QWidget>

class QCheckBox;
class QComboBox;
class QDoubleSpinBox;
class QLineEdit;
class QSpinBox;

namespace tutti {

class PolicyBox;
class PolicyCatalogue;

class OptionsBar : public QWidget {
    Q_OBJECT

public:
    explicit OptionsBar(const PolicyCatalogue& policies);

    /// The chosen kernel stays so, if the project has it.
    void setProject(const Project& project);
    void setKernel(const std::string& kernel);
    void clearSettings();
    void setStrategy(const std::string& strategy);
    std::string kernel() const;
    /// All but the devices. `added` are the files that may serve as priors. Throws if the settings cannot be read.
    TuneRequest request(const std::vector<Path>& added = {}) const;

signals:
    void kernelChanged();

private:
    QWidget* makeMoreButton();

    QComboBox* kernel_;
    PolicyBox* strategy_;
    QSpinBox* budget_;
    QSpinBox* seed_;
    QSpinBox* samples_;
    QSpinBox* jobs_;
    QDoubleSpinBox* timeout_;
    QDoubleSpinBox* compileTimeout_;
    QDoubleSpinBox* timeLimit_;
    QCheckBox* retryFailed_;
    QCheckBox* remeasure_;
    QComboBox* caches_;
    QLineEdit* settings_;
    QLineEdit* objectives_;
    QLineEdit* limits_;
    QLineEdit* counters_;
    QComboBox* ownPriors_;
    QCheckBox* addedPriors_;
};

} // namespace tutti
