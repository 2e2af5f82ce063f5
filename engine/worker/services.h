// The registry of what a worker, or one channel of an agent, can be asked.
//
// A service is one header with its requests, and one function that adds their handlers here.
// app/cli/worker_services.cpp lists those functions. A request that nothing handles is answered with an error.
#pragma once

#include "core/duration.h"
#include "worker/message.h"

#include <functional>
#include <map>
#include <memory>

namespace tutti {

class Services {
public:
    /// `handler` takes the request, and returns its reply if it has one. What it throws goes back as an error.
    template <typename Request, typename Handler>
    void on(Handler handler) {
        onArrival<Request>([handler](Request request) {
            return [handler, request = std::move(request)]() mutable { return handler(std::move(request)); };
        });
    }

    /// For a request whose work can begin ahead of its turn. `start` is called as the request arrives, and returns a
    /// function that gives the reply when the turn has come.
    template <typename Request, typename Starter>
    void onArrival(Starter start) {
        starters_[typeid(Request).name()] = [start](std::string body) -> Work {
            return [finish = start(decode<Request>(std::move(body)))]() mutable {
                if constexpr (std::is_void_v<decltype(finish())>) {
                    finish();
                    return std::string();
                } else {
                    return encode<ReplyTo<Request>>(finish());
                }
            };
        };
    }

    /// For a service that has state. The request Opening makes a new Service, from itself and `extras`, in place of any
    /// earlier one. Each of Requests goes to its answer().
    template <typename Service, typename Opening, typename... Requests, typename... Extras>
    void host(Extras... extras) {
        const auto service = std::make_shared<std::optional<Service>>();
        on<Opening>([service, extras...](Opening opening) { service->emplace(std::move(opening), extras...); });
        (on<Requests>([service](Requests request) {
             if (!*service) {
                 refuseUnopened(typeid(Requests).name());
             }
             return (*service)->answer(std::move(request));
         }),
         ...);
    }

    /// Takes a request as it arrives. The function that is returned does its work, and gives a reply or an error.
    std::function<Message()> accept(Message request) const;

    /// In a worker: tells the parent how long the request in hand may take from now on.
    std::function<void(Nanoseconds)> setTimeLimit = [](Nanoseconds) {};

private:
    using Work = std::function<std::string()>;

    [[noreturn]] static void refuseUnopened(const char* type);

    std::map<std::string, std::function<Work(std::string)>> starters_; ///< By the request's type.
};

} // namespace tutti
