// What tasks cost on an NVIDIA GPU, each beside the same work in plain CUDA: chains of tiny kernels, a stencil, uploads,
// and a tiled Cholesky factorisation. Every result is checked. Times are medians of 7 rounds, taken in turns.
//
// Name some of chain, stencil, upload and cholesky to run only those. It writes its kernels to a temporary folder.
#include "../../projects/cholesky/vendor.cu"

#include <tutti/runtime.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <set>

using namespace tutti::runtime;

#define WITH_TEXT(...)                                                                                                 \
    __VA_ARGS__                                                                                                        \
    const char* const kernelText = #__VA_ARGS__;

// clang-format off
WITH_TEXT(
extern "C" __global__ void add(float amount, float* x) { x[threadIdx.x] += amount; }
extern "C" __global__ void blend(long long cycles, const float* left, const float* own, const float* right, float* next) {
    for (const long long start = clock64(); clock64() - start < cycles;) {}
    if (blockIdx.x == 0 && threadIdx.x == 0) *next = (*left + *own + *right) / 3 + 1;
})
// clang-format on

namespace {

using Work = std::function<void()>;
int mistakes = 0;

void expect(bool right, const char* what) {
    if (!right) {
        std::printf("WRONG: %s\n", what);
        ++mistakes;
    }
}

struct Rival {
    Work work;
    Work prepare = [] {};
};

/// Milliseconds for each, after three rounds to warm up.
std::vector<double> timesOf(const std::vector<Rival>& rivals) {
    std::vector<std::vector<double>> times(rivals.size());
    for (int round = -3; round < 7; ++round) {
        for (std::size_t rival = 0; rival < rivals.size(); ++rival) {
            rivals[rival].prepare();
            cudaDeviceSynchronize();
            const auto start = std::chrono::steady_clock::now();
            rivals[rival].work();
            cudaDeviceSynchronize();
            if (round >= 0) {
                times[rival].push_back(std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
            }
        }
    }
    std::vector<double> medians;
    for (std::vector<double>& own : times) {
        std::ranges::sort(own);
        medians.push_back(own[own.size() / 2]);
    }
    return medians;
}

template <typename T>
T* onDevice(std::size_t count) {
    T* made = nullptr;
    cudaMalloc(&made, count * sizeof(T));
    cudaMemset(made, 0, count * sizeof(T));
    return made;
}

Options onGpu() {
    return {.devices = "cuda:0", .history = ""};
}

void chains(const std::string& source, cudaStream_t stream) {
    constexpr int count = 5000;
    std::vector<float> data(256);
    Runtime runtime(onGpu());
    const Memory x = runtime.memory(data);
    const Kernel kernel = runtime.kernel("add", {{source}});
    const Task task(kernel, {256}, {1.0F, inOut(x)});
    Graph graph;
    for (int i = 0; i < count; ++i) graph.add(task);
    float* const plain = onDevice<float>(256);
    const Work launchAll = [&] {
        for (int i = 0; i < count; ++i) add<<<1, 256, 0, stream>>>(1, plain);
    };
    cudaGraph_t captured = nullptr;
    cudaGraphExec_t instance = nullptr;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    launchAll();
    cudaStreamEndCapture(stream, &captured);
    cudaGraphInstantiate(&instance, captured);
    float amount = 1;
    const std::vector<double> ms = timesOf({{launchAll},
                                            {[&] {
                                                for (int i = 0; i < count; ++i) runtime.submit(task);
                                                runtime.fetch(x);
                                            }},
                                            {[&] { // No task repeats another, so each has a mark of its own.
                                                for (int i = 0; i < count; i += 2, ++amount) {
                                                    runtime.submit(Task(kernel, {256}, {amount + 1, inOut(x)}));
                                                    runtime.submit(Task(kernel, {256}, {1 - amount, inOut(x)}));
                                                }
                                                runtime.fetch(x);
                                            }},
                                            {[&] { cudaGraphLaunch(instance, stream); }},
                                            {[&] {
                                                runtime.submit(graph);
                                                runtime.fetch(x);
                                            }}});
    expect(data[0] == 30 * count, "the chains' sum");
    const auto each = [&](int rival) { return 1e3 * ms[rival] / count; };
    std::printf("chain: a stream %.2f us a kernel; tasks %.2f (%.2fx); tasks that all differ %.2f (%.2fx)\n", each(0),
                each(1), ms[1] / ms[0], each(2), ms[2] / ms[0]);
    std::printf("chain: a CUDA graph %.2f us a kernel; a Graph %.2f (%.2fx)\n", each(3), each(4), ms[4] / ms[3]);
}

/// Each kernel has two blocks of 1,024 threads for an eighth of the SMs, and spins for about 50 us.
void stencil(const std::string& source, cudaStream_t stream) {
    constexpr int width = 16;
    constexpr int rows = 100;
    int units = 0;
    int kilohertz = 0;
    cudaDeviceGetAttribute(&units, cudaDevAttrMultiProcessorCount, 0);
    cudaDeviceGetAttribute(&kilohertz, cudaDevAttrClockRate, 0);
    const long long cycles = kilohertz / 1000 * 48LL;
    const int blocks = units / 8 * 2;
    const auto forEachCell = [](auto visit) {
        for (int row = 0; row < rows; ++row) {
            for (int i = 0, old = row % 2 * width; i < width; ++i) {
                visit(old + (i + width - 1) % width, old + i, old + (i + 1) % width, width - old + i);
            }
        }
    };
    std::vector<float> data(2 * width);
    Runtime runtime(onGpu());
    const Memory all = runtime.memory(data);
    const auto cell = [&](int number) { return all.part(number * sizeof(float), sizeof(float)); };
    const Kernel kernel = runtime.kernel("blend", {{source}});
    Range range{blocks * std::size_t{1024}};
    range.block[0] = 1024;
    std::vector<Task> tasks;
    Graph graph;
    forEachCell([&](int left, int own, int right, int next) {
        graph.add(tasks.emplace_back(
            kernel, range, std::vector<Argument>{cycles, in(cell(left)), in(cell(own)), in(cell(right)), out(cell(next))}));
    });
    float* const plain = onDevice<float>(2 * width);
    const std::vector<double> ms =
        timesOf({{[&] {
                     forEachCell([&](int left, int own, int right, int next) {
                         blend<<<blocks, 1024, 0, stream>>>(cycles, plain + left, plain + own, plain + right, plain + next);
                     });
                 }},
                 {[&] {
                     for (const Task& task : tasks) runtime.submit(task);
                     runtime.fetch(all);
                 }},
                 {[&] {
                     runtime.submit(graph);
                     runtime.fetch(all);
                 }}});
    expect(std::count(data.begin(), data.begin() + width, 20.0F * rows) == width, "the stencil's last row");
    std::printf("stencil: a stream %.1f us a kernel; tasks %.2fx faster; a Graph %.2fx faster\n",
                1e3 * ms[0] / width / rows, ms[0] / ms[1], ms[0] / ms[2]);
}

void uploads(const std::string& source) {
    constexpr std::size_t bytes = std::size_t{256} << 20;
    std::vector<float> registered(bytes / 4);
    std::vector<float> data(bytes / 4);
    std::vector<float> loose(bytes / 4, 5);
    float* const plain = onDevice<float>(bytes / 4);
    cudaHostRegister(registered.data(), bytes, 0);
    Runtime runtime(onGpu());
    const Memory x = runtime.memory(data);
    const Memory y = runtime.memory(bytes);
    const Task task(runtime.kernel("add", {{source}}), {256}, {1.0F, inOut(x)});
    const std::vector<double> ms = timesOf({{[&] { cudaMemcpy(plain, registered.data(), bytes, cudaMemcpyHostToDevice); }},
                                            {[&] { runtime.wait(runtime.submit(task)); }, [&] { runtime.changed(x); }},
                                            {[&] { runtime.wait(runtime.submit(Task().upload(loose.data(), y))); }}});
    cudaHostUnregister(registered.data());
    expect(*static_cast<float*>(runtime.fetch(x)) == 1, "the uploaded memory");
    expect(std::memcmp(runtime.fetch(y), loose.data(), bytes) == 0, "the uploaded bytes");
    std::printf("256 MiB: registered memory %.1f GB/s; a Memory %.1f (%.0f%%); Task::upload() %.1f (%.0f%%)\n",
                bytes / ms[0] / 1e6, bytes / ms[1] / 1e6, 100 * ms[0] / ms[1], bytes / ms[2] / 1e6, 100 * ms[0] / ms[2]);
}

/// The factor of this matrix has decay^(i - j) * sqrt(1 - decay^2) below its diagonal, outside the first column.
constexpr double decay = 0.9999;

__global__ void fillMatrix(int n, int top, int left, double* a) {
    for (int j = threadIdx.x; j < n; j += blockDim.x) a[std::size_t{blockIdx.x} * n + j] = pow(decay, abs(top + j - left - int(blockIdx.x)));
}

/// The tiles of the lower triangle as memory, and the graphs that fill them and factorise them.
struct TiledMatrix {
    TiledMatrix(Runtime& runtime, int n, int tile) : tile(tile), count(n / tile) {
        const auto library = [&](const char* name, auto call) {
            return runtime.libraryKernel(name, {StreamVariant("cuda", [call, tile](const StreamCall& given) {
                const auto at = [&](std::size_t place) { return static_cast<double*>(given.address(place)); };
                if (call(tile, at, given, static_cast<cudaStream_t>(given.stream())) != cudaSuccess) throw std::runtime_error("a library call failed");
            })});
        };
        const Kernel fill = library("fill", [](int n, auto at, auto& call, auto stream) {
            fillMatrix<<<n, 256, 0, stream>>>(n, call.template value<int>(1), call.template value<int>(2), at(0));
            return cudaGetLastError();
        });
        const Kernel factor = library("potrf", [](int n, auto at, auto&, auto on) { return potrf(n, at(0), on); });
        const Kernel solve = library("trsm", [](int n, auto at, auto&, auto on) { return trsm(n, at(0), at(1), on); });
        const Kernel square = library("syrk", [](int n, auto at, auto&, auto on) { return syrk(n, at(0), at(1), on); });
        const Kernel update = library("gemm", [](int n, auto at, auto&, auto on) { return gemm(n, at(0), at(1), at(2), on); });
        for (int m = 0; m < count; ++m) {
            for (int k = 0; k <= m; ++k) {
                tiles.push_back(runtime.memory(sizeof(double) * tile * tile));
                filling.add(Task(fill, {1}, {out(tiles.back()), m * tile, k * tile}));
            }
        }
        for (Graph* graph : {&factoring, &factoringAndFetching}) {
            for (int k = 0; k < count; ++k) {
                graph->add(Task(factor, {1}, {inOut(at(k, k))}));
                for (int m = k + 1; m < count; ++m) graph->add(Task(solve, {1}, {in(at(k, k)), inOut(at(m, k))}));
                for (int m = k + 1; m < count; ++m) {
                    graph->add(Task(square, {1}, {in(at(m, k)), inOut(at(m, m))}));
                    for (int j = k + 1; j < m; ++j) graph->add(Task(update, {1}, {in(at(m, k)), in(at(j, k)), inOut(at(m, j))}));
                }
                for (int m = k; m < count && graph == &factoringAndFetching; ++m) graph->add(Task("fetch").host({}, {in(at(m, k))}));
            }
        }
    }

    const Memory& at(int m, int k) const { return tiles[m * (m + 1) / 2 + k]; }

    bool isFactor(Runtime& runtime) const {
        bool right = true;
        for (int k = 0; k < count; ++k) { // The last row depends on every task.
            const double* row = static_cast<double*>(runtime.fetch(at(count - 1, k))) + tile - 1;
            for (int j = k == 0 ? 1 : 0; j < tile; ++j) {
                const double due = std::pow(decay, (count - k) * tile - 1 - j) * std::sqrt(1 - decay * decay);
                right = right && std::abs(row[std::size_t(j) * tile] - due) < 1e-6 * due;
            }
        }
        return right;
    }

    int tile;
    int count;
    std::vector<Memory> tiles;
    Graph filling;
    Graph factoring;
    Graph factoringAndFetching;
};

void cholesky(int n, int tile, cudaStream_t stream) {
    const std::size_t bytes = sizeof(double) * n * n;
    double* const whole = onDevice<double>(bytes / sizeof(double));
    int* const info = onDevice<int>(1);
    double* host = nullptr;
    cudaMallocHost(&host, bytes);
    cusolverDnHandle_t solver = nullptr;
    cusolverDnCreate(&solver);
    cusolverDnSetStream(solver, stream);
    int length = 0;
    cusolverDnDpotrf_bufferSize(solver, CUBLAS_FILL_MODE_LOWER, n, whole, n, &length);
    double* const work = onDevice<double>(length + 1);
    const Work fillWhole = [&] { fillMatrix<<<n, 256, 0, stream>>>(n, 0, 0, whole); };
    const Work solve = [&] { cusolverDnDpotrf(solver, CUBLAS_FILL_MODE_LOWER, n, whole, n, work, length, info); };
    const auto copyTriangle = [&](double* to, const double* from) { // As many bytes as the tiles have.
        for (std::size_t first = 0; first < std::size_t(n); first += tile) {
            cudaMemcpy2DAsync(to + first * (n + 1), sizeof(double) * n, from + first * (n + 1), sizeof(double) * n,
                              sizeof(double) * (n - first), tile, cudaMemcpyDefault, stream);
        }
    };

    Runtime runtime({.devices = "cuda:0,openmp", .cpuWorkers = 2, .history = ""});
    const TiledMatrix matrix(runtime, n, tile);
    const auto run = [&](const Graph& graph) {
        runtime.submit(graph);
        runtime.wait();
    };
    const Work fillOnHost = [&] {
        run(matrix.filling);
        for (const Memory& memory : matrix.tiles) {
            runtime.fetch(memory);
            runtime.changed(memory);
        }
    };
    const std::vector<double> ms = timesOf({{solve, fillWhole},
                                            {[&] { run(matrix.factoring); }, [&] { run(matrix.filling); }},
                                            {[&] {
                                                 copyTriangle(whole, host);
                                                 solve();
                                                 copyTriangle(host, whole);
                                             },
                                             [&] {
                                                 fillWhole();
                                                 copyTriangle(host, whole);
                                             }},
                                            {[&] { run(matrix.factoringAndFetching); }, fillOnHost}});
    expect(matrix.isFactor(runtime), "the factor");
    std::printf("Cholesky of %d, tiles of %d: on the device, cuSOLVER %.1f ms and tasks %.1f (%.0f%%); from the host and "
                "back, %.1f and %.1f (%.2fx faster)\n",
                n, tile, ms[0], ms[1], 100 * ms[0] / ms[1], ms[2], ms[3], ms[2] / ms[3]);
    cudaFreeHost(host);
    cudaFree(whole);
}

} // namespace

int main(int count, char** words) {
    const std::set<std::string> asked(words + 1, words + count);
    const auto wants = [&](const char* name) { return asked.empty() || asked.contains(name); };
    std::string folder = std::filesystem::temp_directory_path() / "gpu_tasks.XXXXXX";
    if (mkdtemp(folder.data()) == nullptr) return 1;
    const std::string source = folder + "/kernels.cu";
    std::ofstream(source) << kernelText;
    cudaStream_t stream = nullptr;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    if (wants("chain")) chains(source, stream);
    if (wants("stencil")) stencil(source, stream);
    if (wants("upload")) uploads(source);
    if (wants("cholesky")) cholesky(16384, 2048, stream);
    std::filesystem::remove_all(folder);
    return mistakes == 0 ? 0 : 1;
}
