// A CUDA or HIP graph. It is built node by node: a capture would fail if the program waited for the device meanwhile.
#include "core/error.h"
#include "core/lists.h"
#include "device/gpu/gpu_device.h"
#include "device/gpu/gpu_stream.h"

#include <algorithm>

namespace tutti::gpu {
namespace {

class GpuGraph : public LaunchGraph, Queue {
public:
    explicit GpuGraph(const Driver& driver) : driver_(driver) {
        Handle made = nullptr;
        driver_.check(driver_.createGraph(&made, 0), "make a graph");
        graph_.reset(made);
    }

    Queue& addPiece(std::span<const std::size_t> after) override {
        std::vector<Handle> nodes;
        for (const std::size_t piece : after) {
            append(nodes, ends_.at(piece));
        }
        std::ranges::sort(nodes);
        nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end()); // The driver refuses an edge twice.
        ends_.push_back(std::move(nodes));
        return *this;
    }

    void complete() override {
        Handle made = nullptr;
        driver_.check(driver_.instantiateGraph(&made, graph_.get(), nullptr, nullptr, 0), "make a graph");
        instance_.reset(made);
        graph_.reset();
        ends_ = {};
    }

    void start(Queue& queue) override {
        driver_.check(driver_.launchGraph(instance_.get(), queue.handle()), "launch a graph");
    }

private:
    QueueEvent launch(std::span<const KernelCall> calls) override {
        for (const KernelCall& call : calls) {
            ends_.back() = {addLaunchNode(call, graph_.get(), ends_.back())};
        }
        return QueueEvent();
    }

    static Error refusal() { return Error::failure("only launches can be part of a graph"); }
    QueueEvent write(const BufferRange& /*to*/, const std::byte* /*from*/) override { throw refusal(); }
    QueueEvent read(const BufferRange& /*from*/, std::byte* /*to*/) override { throw refusal(); }
    QueueEvent fill(const BufferRange& /*range*/, std::byte /*value*/) override { throw refusal(); }
    QueueEvent copy(const BufferRange& /*to*/, const BufferRange& /*from*/) override { throw refusal(); }

    const Driver& driver_;
    Owned graph_{nullptr, driver_.destroyGraph};
    Owned instance_{nullptr, driver_.destroyGraphInstance};
    /// By piece, the nodes after which it has ended. A piece with no launch passes on those that it follows.
    std::vector<std::vector<Handle>> ends_;
};

} // namespace

std::unique_ptr<LaunchGraph> makeLaunchGraph(const Driver& driver) {
    return std::make_unique<GpuGraph>(driver);
}

} // namespace tutti::gpu
