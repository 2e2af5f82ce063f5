// Tells a forked child that something is its parent's. It has that thing's memory, and none of its threads.
#pragma once

namespace tutti {

class ForkWatch {
public:
    ForkWatch();

    /// Whether this process was forked after the watch was made. It costs no system call.
    bool inChild() const;

private:
    unsigned forks_;
};

} // namespace tutti
