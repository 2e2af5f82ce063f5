// One configuration's samples in the order taken, with their median and quartiles.
#pragma once

#include "plots/plot.h"

namespace tutti {

class SamplesPlot : public Plot {
public:
    explicit SamplesPlot(QWidget* parent = nullptr);

    void setSamples(std::vector<Nanoseconds> samples, const std::vector<std::size_t>& throttled = {});
    std::size_t sampleCount() const { return samples_.size(); }
    QString readOut(QPointF position) const override;

protected:
    void fitAxes() override;
    void restyle() override;

private:
    std::vector<Nanoseconds> samples_;
    QCPGraph* lower_;
    QCPGraph* upper_;
    QCPGraph* median_;
    QCPGraph* points_;
    QCPGraph* throttled_;
};

} // namespace tutti
