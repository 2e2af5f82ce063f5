#include "worker/remote/ssh_connection.h"

#include "core/files.h"
#include "core/lists.h"
#include "core/process.h"
#include "core/text.h"
#include "worker/remote/agent.h"

#include <algorithm>
#include <fmt/format.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace tutti {
namespace {

using namespace std::chrono_literals;

/// The host's shell reads the last word, which holds nothing but the user's own prefix and program.
Command sshCommand(const Host& host) {
    std::vector<std::string> remote = host.prefix;
    append(remote, {host.program, "agent"});
    for (std::string& word : remote) {
        word = word.starts_with("~/") ? "~/" + shellLine({word.substr(2)}) : shellLine({word});
    }
    Command command{wordsOf(environmentVariable("TUTTI_SSH").value_or("ssh"))};
    append(command.arguments,
           {"-T", "-o", "BatchMode=yes", "-o", "ServerAliveInterval=15", "--", host.ssh, join(remote, " ")});
    return command;
}

class SshConnection : public AgentConnection {
public:
    SshConnection(Host host, std::function<void(const Warning&)> warn, bool ownGroup)
        : AgentConnection(host.name), host_(std::move(host)), warn_(std::move(warn)) {
        auto [input, theirInput] = makeSocketPair();
        auto [output, theirOutput] = makeSocketPair();
        auto [errors, theirErrors] = makeSocketPair();
        ssh_.emplace(sshCommand(host_),
                     Process::Options{theirInput.get(), theirOutput.get(), theirErrors.get(), ownGroup});
        input_ = std::move(input);
        output_ = std::move(output);
        errors_ = std::move(errors);
        thread_ = std::jthread([this](const std::stop_token& closing) { converse(closing); });
    }

private:
    void transmit(Message message) override {
        const std::string bytes = framed(message);
        const std::scoped_lock lock(outboxMutex_);
        outbox_ += bytes;
        eventfd_write(wake_.get(), 1);
    }

    void converse(const std::stop_token& closing) {
        const std::stop_callback wake(closing, [this] { eventfd_write(wake_.get(), 1); });
        try {
            while (!closing.stop_requested()) {
                exchange();
                keepAlive();
            }
            input_ = FileDescriptor();
            awaitEnd(greeted_ ? 3s : 0s); // For the agent to clear up.
        } catch (const Error& error) {
            lose(error);
        }
        ssh_->kill();
    }

    void exchange() {
        if (greeted_ && unsent_.empty()) {
            const std::scoped_lock lock(outboxMutex_);
            unsent_ = sending_ = std::exchange(outbox_, {});
        }
        std::array<pollfd, 4> ends{{{output_.get(), POLLIN, 0},
                                    {errors_.get(), POLLIN, 0},
                                    {wake_.get(), POLLIN, 0},
                                    {unsent_.empty() ? -1 : input_.get(), POLLOUT, 0}}};
        poll(ends.data(), ends.size(), 1000);
        eventfd_t wakings = 0;
        eventfd_read(wake_.get(), &wakings);
        readErrors();
        if (ends[3].revents != 0) {
            const ssize_t sent = send(input_.get(), unsent_.data(), unsent_.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
            unsent_.remove_prefix(sent >= 0 ? sent : errno == EAGAIN ? 0 : unsent_.size());
        }
        if (ends[0].revents != 0 && !(greeted_ ? messages_.readFrom(output_.get()) : readGreeting())) {
            throw ending();
        }
        while (auto answer = nextAnswer()) {
            deliver(std::move(*answer));
        }
    }

    std::optional<Message> nextAnswer() try { return messages_.next(); } catch (const Error&) {
        throw Error::failure(fmt::format("what comes from {} is garbled; its prefix must start one copy of the "
                                         "program, and pass the output on unchanged",
                                         name()));
    }

    void keepAlive() {
        if (greeted_ && sincePing_.elapsed() > heartbeat) {
            sincePing_.restart();
            post(0, {Message::Kind::Ping});
        } else if (!greeted_ && warn_ && sincePing_.elapsed() > 10s) {
            std::exchange(warn_, {})({{}, trimmed(fmt::format("still waiting for {}\n{}", name(), said_))});
        }
    }

    static std::optional<std::string> readSome(const FileDescriptor& from) {
        std::string block(1 << 14, '\0');
        const ssize_t size = recv(from.get(), block.data(), block.size(), MSG_DONTWAIT);
        block.resize(std::max<ssize_t>(size, 0));
        return size > 0 || (size < 0 && errno == EAGAIN) ? std::optional(block) : std::nullopt;
    }

    void readErrors() {
        if (const auto text = readSome(errors_)) {
            said_ = abridged(said_ + *text, 4000);
        } else {
            errors_ = FileDescriptor();
        }
    }

    /// Skips whatever the host's login scripts print. False at the end.
    bool readGreeting() {
        const auto text = readSome(output_);
        line_ += text.value_or("");
        for (std::size_t end = 0; !greeted_ && (end = line_.find('\n')) != line_.npos; line_.erase(0, end + 1)) {
            greeted_ = line_.starts_with(agentGreeting);
            if (!greeted_) {
                said_ = abridged(said_ + line_.substr(0, end + 1), 4000);
            } else if (const std::string version = line_.substr(0, end).substr(agentGreeting.size());
                       version != agentVersion) {
                throw Error::failure(fmt::format("'{}' on {} is version {}, and this is {}; install the same one there",
                                                 host_.program, name(), version, agentVersion));
            }
        }
        line_ = abridged(line_, 4000);
        if (greeted_) {
            said_.clear();
        }
        return text.has_value();
    }

    void awaitEnd(Nanoseconds most) {
        const auto ended = [this] {
            siginfo_t info{};
            return waitid(P_PID, ssh_->id(), &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
        };
        for (const Stopwatch waited; !ended() && waited.elapsed() < most; readSome(output_)) {
            std::this_thread::sleep_for(2ms);
        }
    }

    std::string causeOfEnd(const Exit& exit) const {
        if (greeted_) {
            return fmt::format("the connection to {} was lost. What was measured is stored", name());
        }
        if (exit.code == 255) {
            return fmt::format("cannot reach {}; `ssh {}` must work without asking anything", name(), host_.ssh);
        }
        const std::string program = trimmed(shellLine(host_.prefix) + " " + host_.program);
        if (exit.code == 126 || exit.code == 127) {
            return fmt::format("cannot start '{}' on {}; install Tutti there, or give the host the program's path",
                               program, name());
        }
        return fmt::format("'{}' on {} did not answer as Tutti {} does, and {}", program, name(), TUTTI_VERSION,
                           exit.describe());
    }

    Error ending() {
        awaitEnd(2s);
        const Exit exit = ssh_->kill();
        readErrors();
        return Error::failure(trimmed(causeOfEnd(exit) + "\n" + trimmed(said_ + line_)));
    }

    Host host_;
    std::function<void(const Warning&)> warn_;
    std::optional<Process> ssh_;
    FileDescriptor input_;
    FileDescriptor output_;
    FileDescriptor errors_;
    FileDescriptor wake_{eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
    std::mutex outboxMutex_;
    std::string outbox_;
    std::string sending_;
    std::string_view unsent_;
    bool greeted_ = false;
    std::string line_;
    std::string said_; ///< By ssh, the host's shell and the prefix.
    MessageBuffer messages_;
    Stopwatch sincePing_;
    std::jthread thread_;
};

} // namespace

std::shared_ptr<AgentConnection> connectTo(const Host& host, std::function<void(const Warning&)> warn) {
    return std::make_shared<SshConnection>(host, std::move(warn), true);
}

std::shared_ptr<AgentConnection> connectFromWorker(const Host& host) {
    return std::make_shared<SshConnection>(host, nullptr, false);
}

Discovery discoverOn(AgentConnection& connection, const std::stop_token& stop) {
    Discovery found = connection.ask(0, SurveyMachine(), stop).found;
    for (DeviceInfo& device : found.devices) {
        device = seenFromAfar(device, connection.name());
    }
    return found;
}

std::vector<HostDiscovery> discoverOnHosts(const std::vector<Host>& hosts, const std::stop_token& stop) {
    std::stop_source givenUp;
    const std::stop_callback passOn(stop, [&] { givenUp.request_stop(); });
    std::vector<std::future<HostDiscovery>> answers;
    answers.reserve(hosts.size());
    for (const Host& host : hosts) {
        answers.push_back(std::async(std::launch::async, [&]() -> HostDiscovery {
            try {
                return {discoverOn(*connectTo(host), givenUp.get_token()), host};
            } catch (const Error& error) {
                return {{}, host, error.what()};
            } catch (const Stopped&) {
                return {{}, host, fmt::format("{} did not answer in 30 s; it may be waiting in a queue", host.name)};
            }
        }));
    }
    const auto deadline = std::chrono::steady_clock::now() + 30s;
    std::ranges::for_each(answers, [&](const auto& answer) { answer.wait_until(deadline); });
    givenUp.request_stop();
    std::vector<HostDiscovery> found = listOf(answers, [](auto& answer) { return answer.get(); });
    throwIfStopped(stop);
    return found;
}

} // namespace tutti
