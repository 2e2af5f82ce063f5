// Background work of which only the latest counts: starting it again stops what ran before, and drops its result.
#pragma once

#include "gui/jobs/background.h"

namespace tutti {

class LatestJob : public QObject {
public:
    ~LatestJob() override { cancel(); }

    bool running() const { return running_; }

    void cancel() {
        std::exchange(stop_, {}).request_stop();
        running_ = false;
    }

    /// `work` takes a stop token.
    template <typename Work, typename Done, typename Failed>
    void start(Work work, Done done, Failed failed) {
        cancel();
        running_ = true;
        const auto ifLatest = [this, stop = stop_.get_token()](auto take) {
            return [this, stop, take](auto outcome) {
                if (!stop.stop_requested()) {
                    running_ = false;
                    take(std::move(outcome));
                }
            };
        };
        inBackground(
            this, [work, stop = stop_.get_token()] { return work(stop); }, ifLatest(done), ifLatest(failed));
    }

private:
    std::stop_source stop_;
    bool running_ = false;
};

} // namespace tutti
