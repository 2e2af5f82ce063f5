#include "graph/run_board.h"

#include "core/error.h"

#include <fcntl.h>
#include <sys/mman.h>

namespace tutti {

RunBoard::RunBoard(std::size_t tasks, const std::string& path)
    : tasks_(tasks), bytes_(sizeof(Head) + tasks * sizeof(std::atomic<TaskStatus>)) {
    if (path.empty()) {
        file_.emplace(std::string(bytes_, '\0'));
    }
    const FileDescriptor descriptor(open((path.empty() ? file_->path() : path).c_str(), O_RDWR | O_CLOEXEC));
    mapping_ = mmap(nullptr, bytes_, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor.get(), 0);
    if (mapping_ == MAP_FAILED) {
        throw Error::failure("cannot share memory with a worker: " + systemMessage(errno));
    }
}

RunBoard::~RunBoard() {
    munmap(mapping_, bytes_);
}

} // namespace tutti
