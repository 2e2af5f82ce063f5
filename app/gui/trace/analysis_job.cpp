#include "gui/trace/analysis_job.h"

#include <malloc.h>

namespace tutti {
namespace {

struct AnalyserWithTrace {
    AnalyserWithTrace(std::shared_ptr<const trace::Trace> own, const std::stop_token& stop)
        : trace(std::move(own)), analyser(*trace, stop) {}

    std::shared_ptr<const trace::Trace> trace;
    trace::Analyser analyser;
};

/// Reading a large trace leaves holes in the heap. Each analysis would fill others, and malloc would keep them all.
void returnFreedMemory(const trace::Trace& trace) {
    if (constexpr std::size_t manySlices = 1'000'000; trace.sliceCount() > manySlices) {
        malloc_trim(0);
    }
}

} // namespace

void AnalysisJob::setTrace(std::shared_ptr<const TraceOutline> outline) {
    job_.cancel();
    auto former = std::tuple(std::exchange(outline_, std::move(outline)), std::exchange(analyser_, {}),
                             std::exchange(ofWhole_, {}), std::exchange(ofRange_, {}));
    range_.reset();
    if (outline_) {
        makeAnalyser();
    }
    emit traceChanged();
    // Giving back the memory of a large trace takes many frames' time.
    QThreadPool::globalInstance()->start([held = std::move(former)] {});
}

void AnalysisJob::setRange(std::optional<trace::Range> range) {
    if (std::exchange(range_, range) == range) {
        return;
    }
    ofRange_ = {};
    advance();
    emit rangeChanged();
    emit explanationChanged();
    if (results().measured) {
        emit measured();
    }
}

void AnalysisJob::setStartUp(trace::StartUp startUp) {
    startUp_ = startUp;
    ofRange_.explained.reset();
    ofWhole_.explained.reset();
    if (results().measured) {
        advance();
    }
    emit explanationChanged();
}

std::shared_ptr<const trace::Analysis> AnalysisJob::analysis(Stage stage) const {
    const Results& own = range_ ? ofRange_ : ofWhole_;
    return stage == Stage::Measured ? own.measured : own.explained;
}

void AnalysisJob::advance() {
    if (!analyser_) { // It is being made, and this is called again when it is ready.
        return;
    }
    job_.cancel();
    if (!results().measured) {
        measure();
    } else if (last_ == Stage::Explained && !results().explained) {
        explain();
    }
}

void AnalysisJob::makeAnalyser() {
    job_.start(
        [shown = outline_->trace](const std::stop_token& stop) {
            const auto made = std::make_shared<const AnalyserWithTrace>(shown, stop);
            returnFreedMemory(*shown);
            return std::shared_ptr<const trace::Analyser>(made, &made->analyser);
        },
        [this](const std::shared_ptr<const trace::Analyser>& analyser) {
            analyser_ = analyser;
            advance();
            emit analyserMade();
        },
        [this](const Error& error) { emit failed(error); });
}

void AnalysisJob::measure() {
    job_.start(
        [analyser = analyser_, range = range_.value_or(trace::allTime)](const std::stop_token& stop) {
            returnFreedMemory(analyser->trace()); // The last analysis may have been stopped.
            return std::make_shared<const trace::Analysis>(analyser->measure(range, stop));
        },
        [this](const std::shared_ptr<const trace::Analysis>& analysis) {
            results().measured = analysis;
            emit measured();
            advance();
        },
        [this](const Error& error) { emit failed(error); });
}

void AnalysisJob::explain() {
    job_.start(
        [analyser = analyser_, tables = results().measured, startUp = startUp_](const std::stop_token& stop) {
            auto analysis = std::make_shared<trace::Analysis>(*tables);
            analyser->explain(*analysis, startUp, stop);
            returnFreedMemory(analyser->trace());
            return analysis;
        },
        [this](const std::shared_ptr<const trace::Analysis>& analysis) {
            results().explained = analysis;
            emit explanationChanged();
        },
        [this](const Error& error) { emit failed(error); });
}

} // namespace tutti
