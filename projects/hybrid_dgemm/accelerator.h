// The second device: a GPU through OpenCL or, where there is none, OpenCL's CPU device.
#pragma once

#include "product.h"

#include <CL/cl.h>
#include <memory>
#include <string>

class Accelerator {
public:
    /// Each of the three matrices has up to `capacity` doubles. Throws std::runtime_error, as every call does.
    /// `asGpu` gives a CPU the GPU's kernel.
    Accelerator(std::size_t capacity, bool asGpu);

    const std::string& name() const { return name_; }
    bool isCpu() const { return isCpu_; }
    /// Page-locked memory for the three matrices, one after another.
    double* pinnedMemory() const { return pinned_; }

    /// Copies A and B in, multiplies, and copies C out. With 0 groups, it uses the whole device.
    void multiply(const Product& product, std::size_t groups);

private:
    template <typename Handle>
    using Owned = std::shared_ptr<std::remove_pointer_t<Handle>>;

    void build(cl_device_id device);
    Owned<cl_mem> allocate(cl_mem_flags flags, std::size_t doubles) const;

    std::string name_;
    bool isCpu_ = false;
    bool asGpu_ = true;
    Owned<cl_context> context_;
    Owned<cl_command_queue> queue_;
    Owned<cl_kernel> kernel_;
    Owned<cl_mem> matrices_[3];
    Owned<cl_mem> pinnedBuffer_;
    double* pinned_ = nullptr;
};
