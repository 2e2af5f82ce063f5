#include "device/gpu/launch_thread.h"

#include "core/spinning.h"

namespace tutti::gpu {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t ringLength = 128;

/// The other thread may need this core, so a long wait gives it up.
template <typename Done>
void spinOrYieldUntil(Done done) {
    while (!done() && !spinUntil(done, 200ns, 50us)) {
        std::this_thread::yield();
    }
}

} // namespace

LaunchThread::~LaunchThread() {
    {
        const std::scoped_lock lock(mutex_);
        closing_ = true;
    }
    woken_.notify_one();
    if (thread_.joinable()) {
        thread_.join();
    }
}

bool LaunchThread::wantsLaunch() {
    constexpr int burst = 8;
    quickLaunches_ = sinceLaunch_.elapsed() < 100us ? std::min(quickLaunches_ + 1, burst) : 0;
    sinceLaunch_.restart();
    return quickLaunches_ == burst || !hasMade(sent());
}

LaunchThread::Call& LaunchThread::next() {
    check();
    if (!thread_.joinable()) {
        calls_.resize(ringLength);
        thread_ = std::thread(&LaunchThread::serve, this);
    }
    if (sent() - knownMade_ == ringLength) {
        spinOrYieldUntil([this] { return hasFailed() || hasMade(sent() - ringLength + 1); });
        check();
        knownMade_ = made_;
    }
    return calls_[sent() % ringLength];
}

void LaunchThread::send() {
    ++sent_;
    if (asleep_) {
        const std::scoped_lock lock(mutex_);
        asleep_ = false;
        woken_.notify_one();
    }
}

void LaunchThread::make(Call::Kind kind, Handle stream, Handle target, std::uint32_t value) {
    if (hasMade(sent())) {
        Call call{kind, value, stream, target};
        driver_.check(perform(call), "run the kernel");
        return;
    }
    Call& call = next();
    call.kind = kind;
    call.value = value;
    call.stream = stream;
    call.target = target;
    send();
}

void LaunchThread::finish() {
    spinOrYieldUntil([this] { return hasMade(sent()) || hasFailed(); });
    check();
}

int LaunchThread::perform(Call& call) const {
    switch (call.kind) {
    case Call::Kind::RecordEvent:
        return driver_.recordEvent(call.target, call.stream);
    case Call::Kind::WaitForEvent:
        return driver_.holdUntilEvent(call.stream, call.target, 0);
    case Call::Kind::WriteValue:
        return driver_.writeValue(call.stream, reinterpret_cast<Address>(call.target), call.value, 0);
    case Call::Kind::Launch:
        break;
    }
    PlainLaunch& launch = call.launch;
    std::array<void*, sizeof launch.offsets> arguments{};
    for (std::size_t place = 0; place < launch.count; ++place) {
        arguments[place] = &launch.bytes[launch.offsets[place]];
    }
    return driver_.launch(launch.function, launch.grid[0], launch.grid[1], launch.grid[2], launch.block[0],
                          launch.block[1], launch.block[2], launch.sharedBytes, call.stream, arguments.data(), nullptr);
}

void LaunchThread::serve() {
    driver_.activate(ordinal_);
    for (std::uint64_t made = 0; !closing_;) {
        const auto hasWork = [&] { return sent_ != made; };
        if (!hasWork() && !spinUntil(hasWork, 200ns, 100us)) {
            std::unique_lock lock(mutex_);
            asleep_ = true;
            woken_.wait(lock, [&] { return closing_ || hasWork() || !asleep_; });
            asleep_ = false;
            continue;
        }
        for (const std::uint64_t sent = sent_; made < sent; made_.store(++made, std::memory_order_release)) {
            if (made + 1 < sent) { // Another core wrote it.
                const Call& after = calls_[(made + 1) % ringLength];
                __builtin_prefetch(&after);
                __builtin_prefetch(&after.launch.bytes);
            }
            if (const int code = perform(calls_[made % ringLength]); code != 0) {
                failure_ = code;
                return;
            }
        }
    }
}

} // namespace tutti::gpu
