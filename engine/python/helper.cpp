#include "python/helper.h"

#include "core/lists.h"
#include "core/run_control.h"
#include "core/text.h"
#include "device/include_folders.h"
#include "python/interpreter.h"

#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

namespace tutti::python {
namespace {

constexpr std::pair<const char*, std::string_view> helperModules[] = {
#include "helper_modules.text"
};

} // namespace

Helper::Helper(std::optional<Watch> watch) : watch_(std::move(watch)) {
    const Path package = folder_.path() / "tutti_helper";
    create_directory(package);
    for (const auto& [name, text] : helperModules) {
        saveFile(package / name, text, AtomicFile::Sync::No);
    }
    auto [ours, theirs] = makeSocketPair();
    channel_ = std::move(ours);
    // With a fixed seed, the order of a set is the same in every run, and so are inputs that follow it.
    const Command command{{interpreter(), "-u", package / "__main__.py"},
                          {{"PYTHONHASHSEED", "0"}},
                          {"TRITON_INTERPRET", "OMP_PROC_BIND", "PYTHONINSPECT"}};
    try {
        process_.emplace(command,
                         Process::Options{theirs.get(), theirs.get(), printed_.descriptor(), watch_.has_value()});
    } catch (const Error&) {
        Installation::find(); // Its error has advice.
        throw;
    }
}

Json Helper::ask(const Json& request) {
    const std::string line = dumpJson(request) + '\n';
    for (std::string_view rest = line; !rest.empty();) {
        const ssize_t sent = send(channel_.get(), rest.data(), rest.size(), MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR) {
            break; // It has ended, and reading will tell how.
        }
        rest.remove_prefix(std::max<ssize_t>(sent, 0));
    }
    Json answer = Json::parse(receiveLine(), nullptr, false);
    if (!answer.is_object()) {
        lose("gave an answer that cannot be read");
    }
    if (const Json error = answer.value("error", Json()); !error.is_null()) {
        throw Error(error["input"].get<bool>() ? Error::Kind::BadInput : Error::Kind::Failure,
                    {error["file"], error["line"], error["column"]}, abridged(error["text"], 1 << 14));
    }
    return answer;
}

std::string Helper::receiveLine() {
    const Stopwatch waiting;
    std::string line;
    std::array<char, 1 << 16> block{};
    while (!line.ends_with('\n')) {
        if (watch_) {
            throwIfStopped(watch_->stop);
            if (waiting.elapsed() > watch_->limit) {
                lose("did not finish within " + formatWait(watch_->limit));
            }
        }
        if (pollfd readable{channel_.get(), POLLIN, 0}; poll(&readable, 1, watch_ ? 50 : -1) <= 0) {
            continue;
        }
        const ssize_t size = read(channel_.get(), block.data(), block.size());
        if (size == 0 || (size < 0 && errno != EINTR)) {
            lose(process_->wait().describe());
        }
        line.append(block.data(), std::max<ssize_t>(size, 0));
    }
    return line;
}

std::string Helper::takeOutput() {
    constexpr off_t mostKept = 1 << 13; // Of each end.
    const int file = printed_.descriptor();
    const off_t size = lseek(file, 0, SEEK_CUR); // The process shares this position.
    const auto part = [file](off_t start, off_t length) {
        std::string text(length, '\0');
        text.resize(std::max<ssize_t>(pread(file, text.data(), text.size(), start), 0));
        return text;
    };
    const std::string text =
        size <= 2 * mostKept ? part(0, size) : part(0, mostKept) + "\n…\n" + part(size - mostKept, mostKept);
    if (ftruncate(file, 0) == 0) {
        lseek(file, 0, SEEK_SET);
    }
    return trimmed(text);
}

void Helper::lose(const std::string& cause) {
    process_->kill();
    throw HelperLost(trimmed(fmt::format("Python {}.\n{}", cause, takeOutput())));
}

Json requestAbout(const char* task, const Path& file, const std::string& function,
                  const std::vector<std::string>& options) {
    return {{"task", task},
            {"folder", std::filesystem::current_path().string()},
            {"file", file.string()},
            {"function", function},
            {"includes", listOf(includeFoldersIn(options), [](const Path& folder) { return folder.string(); })}};
}

} // namespace tutti::python
