#include "cli/interrupt.h"

#include <csignal>

namespace tutti::cli {

InterruptHandler::InterruptHandler(RunControl& control) {
    sigset_t signals;
    sigemptyset(&signals);
    for (const int signal : {SIGINT, SIGTERM, SIGUSR2}) {
        sigaddset(&signals, signal);
    }
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    thread_ = std::jthread([&control, signals](const std::stop_token& closing) {
        const std::stop_callback wake(closing, [self = pthread_self()] { pthread_kill(self, SIGUSR2); });
        int signal = 0;
        while (sigwait(&signals, &signal) == 0 && !closing.stop_requested()) {
            control.stop();
        }
    });
}

} // namespace tutti::cli
