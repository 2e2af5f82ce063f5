// Runs work on another thread, and hands its result or its error back to the GUI thread.
#pragma once

#include "core/error.h"
#include "core/run_control.h"

#include <QFutureWatcher>
#include <QtConcurrentRun>
#include <memory>
#include <variant>

namespace tutti {

/// Neither callback runs once `owner` is gone. `work` may outlive it, so it must own what it uses.
template <typename Work, typename Done, typename Failed>
void inBackground(QObject* owner, Work work, Done done, Failed failed) {
    using Outcome = std::shared_ptr<std::variant<std::invoke_result_t<Work>, Error>>;
    auto* watcher = new QFutureWatcher<Outcome>(owner);
    QObject::connect(watcher, &QFutureWatcherBase::finished, owner, [watcher, done, failed] {
        watcher->deleteLater();
        const Outcome outcome = watcher->result();
        if (const Error* error = std::get_if<Error>(outcome.get())) {
            failed(*error);
        } else {
            done(std::move(std::get<0>(*outcome)));
        }
    });
    // Jobs mostly wait for files and processes, so a long one must not hold up the others on a small machine.
    QThreadPool* pool = QThreadPool::globalInstance();
    pool->setMaxThreadCount(std::max(pool->maxThreadCount(), 16));
    watcher->setFuture(QtConcurrent::run(pool, [work] {
        using Held = typename Outcome::element_type;
        try {
            return std::make_shared<Held>(work());
        } catch (const Error& error) {
            return std::make_shared<Held>(error);
        } catch (const Stopped&) {
            return std::make_shared<Held>(Error::failure("It was cancelled."));
        } catch (const std::exception& problem) {
            return std::make_shared<Held>(Error::failure(problem.what()));
        }
    }));
}

} // namespace tutti
