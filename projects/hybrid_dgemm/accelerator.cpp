#include "accelerator.h"

#include <fstream>
#include <stdexcept>
#include <vector>

namespace {

constexpr std::size_t tile = 64;

void check(cl_int code, const char* what) {
    if (code != CL_SUCCESS) {
        throw std::runtime_error(std::string("OpenCL cannot ") + what + ": error " + std::to_string(code));
    }
}

std::pair<cl_device_id, bool> findDevice() {
    std::vector<cl_platform_id> platforms(16);
    cl_uint count = 0;
    clGetPlatformIDs(platforms.size(), platforms.data(), &count);
    platforms.resize(std::min<std::size_t>(count, platforms.size()));
    for (const cl_device_type type : {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_CPU}) {
        for (cl_platform_id platform : platforms) {
            cl_device_id device = nullptr;
            cl_device_fp_config doubles = 0;
            if (clGetDeviceIDs(platform, type, 1, &device, nullptr) == CL_SUCCESS &&
                clGetDeviceInfo(device, CL_DEVICE_DOUBLE_FP_CONFIG, sizeof doubles, &doubles, nullptr) == CL_SUCCESS &&
                doubles != 0) {
                return {device, type == CL_DEVICE_TYPE_CPU};
            }
        }
    }
    throw std::runtime_error("no OpenCL device has double precision; install a GPU's driver, or PoCL");
}

} // namespace

Accelerator::Accelerator(std::size_t capacity, bool asGpu) {
    const auto [device, isCpu] = findDevice();
    isCpu_ = isCpu;
    asGpu_ = asGpu || !isCpu;
    char name[256] = {};
    clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name - 1, name, nullptr);
    name_ = name;

    cl_int code = CL_SUCCESS;
    context_.reset(clCreateContext(nullptr, 1, &device, nullptr, nullptr, &code), clReleaseContext);
    check(code, "open the device");
    queue_.reset(clCreateCommandQueue(context_.get(), device, 0, &code), clReleaseCommandQueue);
    check(code, "make a queue");
    build(device);
    for (Owned<cl_mem>& matrix : matrices_) {
        matrix = allocate(CL_MEM_READ_WRITE, capacity);
    }
    // Mapping such a buffer is how OpenCL hands out page-locked memory.
    pinnedBuffer_ = allocate(CL_MEM_ALLOC_HOST_PTR, 3 * capacity);
    pinned_ = static_cast<double*>(clEnqueueMapBuffer(queue_.get(), pinnedBuffer_.get(), CL_TRUE,
                                                      CL_MAP_READ | CL_MAP_WRITE, 0, 3 * capacity * sizeof(double), 0,
                                                      nullptr, nullptr, &code));
    check(code, "map page-locked memory");
}

void Accelerator::build(cl_device_id device) {
    const std::string file = asGpu_ ? SOURCES "/dgemm_gpu.cl" : SOURCES "/dgemm_cpu.cl";
    std::string source;
    if (!std::getline(std::ifstream(file), source, '\0')) {
        throw std::runtime_error("cannot read " + file);
    }
    const char* text = source.c_str();
    cl_int code = CL_SUCCESS;
    const Owned<cl_program> program(clCreateProgramWithSource(context_.get(), 1, &text, nullptr, &code),
                                    clReleaseProgram);
    check(code, "take the kernel's source");
    check(clBuildProgram(program.get(), 1, &device, "-w", nullptr, nullptr), "build the kernel");
    kernel_.reset(clCreateKernel(program.get(), "dgemm", &code), clReleaseKernel);
    check(code, "find the kernel");
}

Accelerator::Owned<cl_mem> Accelerator::allocate(cl_mem_flags flags, std::size_t doubles) const {
    cl_int code = CL_SUCCESS;
    cl_mem buffer = clCreateBuffer(context_.get(), flags, doubles * sizeof(double), nullptr, &code);
    check(code, "allocate a matrix");
    return {buffer, clReleaseMemObject};
}

void Accelerator::multiply(const Product& p, std::size_t groups) {
    if (p.rows == 0 || p.columns == 0) {
        return;
    }
    const std::size_t origin[3] = {};
    const std::size_t pitch = p.pitch * sizeof(double);
    const auto upload = [&](cl_mem buffer, const double* matrix, std::size_t rows, std::size_t columns) {
        const std::size_t region[3] = {columns * sizeof(double), rows, 1};
        check(clEnqueueWriteBufferRect(queue_.get(), buffer, CL_FALSE, origin, origin, region, pitch, 0, pitch, 0,
                                       matrix, 0, nullptr, nullptr),
              "copy a matrix in");
    };
    upload(matrices_[0].get(), p.a, p.rows, p.depth);
    upload(matrices_[1].get(), p.b, p.depth, p.columns);

    cl_uint place = 0;
    for (const std::size_t size : {p.rows, p.columns, p.depth, p.pitch}) {
        const auto number = static_cast<cl_int>(size);
        check(clSetKernelArg(kernel_.get(), place++, sizeof number, &number), "pass a size");
    }
    for (const Owned<cl_mem>& matrix : matrices_) {
        cl_mem buffer = matrix.get();
        check(clSetKernelArg(kernel_.get(), place++, sizeof(cl_mem), &buffer), "pass a matrix");
    }
    const std::size_t tiles = ((p.rows + tile - 1) / tile) * ((p.columns + tile - 1) / tile);
    const std::size_t items = asGpu_ ? 256 : 1;
    const std::size_t all = items * (groups > 0 ? groups : tiles);
    check(clEnqueueNDRangeKernel(queue_.get(), kernel_.get(), 1, nullptr, &all, &items, 0, nullptr, nullptr), "launch");

    const std::size_t region[3] = {p.columns * sizeof(double), p.rows, 1};
    check(clEnqueueReadBufferRect(queue_.get(), matrices_[2].get(), CL_TRUE, origin, origin, region, pitch, 0, pitch, 0,
                                  p.c, 0, nullptr, nullptr),
          "copy the result out");
}
