// An OpenCL program for the tests to record and capture. It does what its arguments name, in order, and checks each
// kernel's output. It exits with 9 if one is wrong.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <map>
#include <string>
#include <unistd.h>
#include <vector>

namespace {

constexpr const char* source = R"(
typedef struct { int count; float factor; } Scaling;

kernel void scale(global const float* in, global float* out, Scaling how) {
    for (int i = get_global_id(0) * ITEMS_PER_THREAD, end = i + ITEMS_PER_THREAD; i < end && i < how.count; ++i) {
        out[i] = in[i] * how.factor;
    }
}

kernel void reverse(global const float* in, global float* out, local float* tile) {
    tile[get_local_id(0)] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = tile[get_local_size(0) - 1 - get_local_id(0)];
}

kernel void add(global const float* in, global float* out) {
    out[get_global_id(0)] += in[get_global_id(0)];
}

kernel void mark(global float* out) {
    out[get_global_id(0)] = BLOCK_SIZE;
}

kernel void clear(global float* out) {
    out[get_global_id(0)] = 0;
}

kernel void idle(global float* out) {
    if (out[get_global_id(0)] < -1) {
        out[0] = 0;
    }
}
)";

constexpr const char* options = "-DITEMS_PER_THREAD=1 -D BLOCK_SIZE=8";
constexpr std::size_t length = 1 << 16;

struct Scaling {
    int count;
    float factor;
};

void check(cl_int status) {
    if (status != CL_SUCCESS) {
        std::printf("OpenCL gave the error %d\n", status);
        std::exit(8);
    }
}

float inputAt(std::size_t i) {
    return 4321.5F + static_cast<float>(i % 977);
}

class Program {
public:
    Program() {
        cl_platform_id platform = nullptr;
        check(clGetPlatformIDs(1, &platform, nullptr));
        check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device_, nullptr));
        context_ = clCreateContext(nullptr, 1, &device_, nullptr, nullptr, nullptr);
        queue_ = clCreateCommandQueue(context_, device_, 0, nullptr);
        const char* text = source;
        program_ = clCreateProgramWithSource(context_, 1, &text, nullptr, nullptr);
        check(clBuildProgram(program_, 0, nullptr, options, nullptr, nullptr));
        in_ = clCreateBuffer(context_, 0, length * sizeof(float), nullptr, nullptr);
        out_ = clCreateBuffer(context_, 0, length * sizeof(float), nullptr, nullptr);
        reset();
    }

    /// From here on, the kernels have no source.
    void rebuildFromBinary() {
        std::size_t bytes = 0;
        check(clGetProgramInfo(program_, CL_PROGRAM_BINARY_SIZES, sizeof bytes, &bytes, nullptr));
        std::vector<unsigned char> binary(bytes);
        const unsigned char* data = binary.data();
        check(clGetProgramInfo(program_, CL_PROGRAM_BINARIES, sizeof data, &data, nullptr));
        program_ = clCreateProgramWithBinary(context_, 1, &device_, &bytes, &data, nullptr, nullptr);
        check(clBuildProgram(program_, 0, nullptr, "", nullptr, nullptr));
    }

    /// Compiles and links apart, with a second part or without.
    void relink(std::size_t count) {
        std::array texts{source, "int unused(void) { return 0; }"};
        std::vector<cl_program> parts(count);
        for (std::size_t place = 0; place < count; ++place) {
            parts[place] = clCreateProgramWithSource(context_, 1, &texts.at(place), nullptr, nullptr);
            check(clCompileProgram(parts[place], 0, nullptr, options, 0, nullptr, nullptr, nullptr, nullptr));
        }
        program_ = clLinkProgram(context_, 0, nullptr, nullptr, count, parts.data(), nullptr, nullptr, nullptr);
    }

    /// All launches but the first find their output already right.
    void scale(std::size_t count, float factor, int launches) {
        reset();
        const Scaling how{static_cast<int>(count), factor};
        cl_kernel kernel = kernelWith("scale", {in_, out_});
        check(clSetKernelArg(kernel, 2, sizeof how, &how));
        for (int turn = 0; turn < launches; ++turn) {
            launch(kernel, count, 16);
        }
        expect([&](std::size_t i) { return i < count ? inputAt(i) * factor : 0; });
    }

    void reverse() {
        cl_kernel kernel = kernelWith("reverse", {in_, out_});
        check(clSetKernelArg(kernel, 2, 32 * sizeof(float), nullptr));
        launch(kernel, length, 32);
        expect([](std::size_t i) { return inputAt(i ^ 31U); });
    }

    /// The driver chooses the block, and the work starts in the middle.
    void addFromOffset() {
        launch(kernelWith("add", {in_, out_}), length / 2, 0, length / 2);
        expect([](std::size_t i) { return i < length / 2 ? 0 : inputAt(i); });
    }

    /// Both arguments are parts of one buffer.
    void addWithinBuffer() {
        launch(kernelWith("add", {in_, out_}), length, 8);
        const auto half = [this](std::size_t which) {
            const cl_buffer_region region{which * length * 2, length * 2};
            return clCreateSubBuffer(out_, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, nullptr);
        };
        launch(kernelWith("add", {half(0), half(1)}), length / 2, 16);
        expect([](std::size_t i) { return inputAt(i) + (i < length / 2 ? 0 : inputAt(i - length / 2)); });
    }

    void mark() { launch(kernelWith("mark", {out_}), length, 8); }
    void clear() { launch(kernelWith("clear", {out_}), length, 8); }
    void idle() { launch(kernelWith("idle", {out_}), length, 8); }

private:
    void reset() {
        std::vector<float> values(length);
        check(clEnqueueWriteBuffer(queue_, out_, CL_TRUE, 0, length * 4, values.data(), 0, nullptr, nullptr));
        for (std::size_t i = 0; i < length; ++i) {
            values[i] = inputAt(i);
        }
        check(clEnqueueWriteBuffer(queue_, in_, CL_TRUE, 0, length * 4, values.data(), 0, nullptr, nullptr));
    }

    cl_kernel kernelWith(const char* name, const std::vector<cl_mem>& buffers) {
        cl_kernel kernel = clCreateKernel(program_, name, nullptr);
        for (cl_uint place = 0; place < buffers.size(); ++place) {
            check(clSetKernelArg(kernel, place, sizeof(cl_mem), &buffers[place]));
        }
        return kernel;
    }

    void launch(cl_kernel kernel, std::size_t items, std::size_t block, std::size_t offset = 0) {
        check(clEnqueueNDRangeKernel(queue_, kernel, 1, &offset, &items, block > 0 ? &block : nullptr, 0, nullptr,
                                     nullptr));
        check(clFinish(queue_));
    }

    void expect(const std::function<float(std::size_t)>& answer) {
        std::vector<float> values(length);
        check(clEnqueueReadBuffer(queue_, out_, CL_TRUE, 0, length * 4, values.data(), 0, nullptr, nullptr));
        for (std::size_t i = 0; i < length; ++i) {
            if (values[i] != answer(i)) {
                std::printf("wrong at %zu\n", i);
                std::exit(9);
            }
        }
        std::puts("right");
    }

    cl_device_id device_ = nullptr;
    cl_context context_ = nullptr;
    cl_command_queue queue_ = nullptr;
    cl_program program_ = nullptr;
    cl_mem in_ = nullptr;
    cl_mem out_ = nullptr;
};

} // namespace

/// It leaves its OpenCL objects to the end of the process, as many programs do.
extern "C" int __lsan_is_turned_off() { // NOLINT(bugprone-reserved-identifier,readability-identifier-naming)
    return 1;
}

int main(int count, char** words) {
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    Program program;
    const std::map<std::string, std::function<void()>> actions{
        {"scale", [&] { program.scale(length, 3, 20); }},
        {"scale-by-5", [&] { program.scale(length, 5, 2); }},
        {"scale-most", [&] { program.scale(length / 4 * 3, 2, 20); }},
        {"scale-few", [&] { program.scale(64, 2, 1); }},
        {"reverse", [&] { program.reverse(); }},
        {"offset", [&] { program.addFromOffset(); }},
        {"halves", [&] { program.addWithinBuffer(); }},
        {"mark", [&] { program.mark(); }},
        {"idle", [&] { program.idle(); }},
        {"binary", [&] { program.rebuildFromBinary(); }},
        {"clear", [&] { program.clear(); }},
        {"link", [&] { program.relink(1); }},
        {"link-two", [&] { program.relink(2); }},
        {"crash", [] { std::abort(); }},
        {"fail", [] { std::exit(3); }},
        {"hang", [] { sleep(100); }}};
    for (const char* word : std::vector(words + 1, words + count)) {
        actions.at(word)();
    }
}
