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
    thread_ = std::jthread([this, &control, signals](const std::stop_token& closing) {
        const std::stop_callback wake(closing, [self = pthread_self()] { pthread_kill(self, SIGUSR2); });
        while (!closing.stop_requested()) {
            if (siginfo_t sent{}; sigwaitinfo(&signals, &sent) > 0 && !closing.stop_requested()) {
                signal_ = sent.si_code == SI_KERNEL ? 0 : sent.si_signo;
                control.stop();
            }
        }
    });
}

} // namespace tutti::cli
