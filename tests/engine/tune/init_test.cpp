// What is proposed for a kernel's source, and what trying it shows.
#include "core/random.h"
#include "support/test_project.h"
#include "tune/init/proposal.h"

using namespace tutti;
using namespace tutti::test;

namespace {

const std::string product = R"(#include <cuda_fp16.h>
#define TILE 16
#define RADIUS 2
struct Scale { float by, plus; short lut[RADIUS * 2]; };
__constant__ float taps[2 * RADIUS + 1], unused[3];
// __global__ void old(int n) {}
namespace a::b { template <typename T, bool FAST = true>
__global__ void __launch_bounds__(512) mm(const __half2* __restrict__ A, T* B, float* C, int M, size_t N, int K, Scale s) {
  int row = blockIdx.y * TILE + threadIdx.y, col = blockIdx.x * TILE + threadIdx.x;
  if (row >= M || col >= N) return;
  for (int k = 0; k < K; ++k) C[row * N + col] += A[row * K + k].x * B[k * N + col] * taps[0];
}})";

const std::string lookUp = R"(#include <cooperative_groups.h>
namespace cg = cooperative_groups;
template <class T> T up(T a, T b) { return (a + b - 1) / b; }
template <int ITEMS> __global__ void look(float* out, const int* which, const float* table, int rows, int width) {
  static_assert(ITEMS <= 8 && ITEMS % 2 == 0);
#if defined(SLOW) || __CUDA_ARCH__ < 700
  rows = 0;
#endif
  for (int k = 0; k < ITEMS; ++k) {
    const int i = (blockIdx.x * ITEMS + k) * blockDim.x + threadIdx.x;
    if (i < rows * width) out[i] = table[which[i / width] * width + i % width];
  }
}
__global__ void other(float* x) { const int threads = 3; x[threadIdx.x] = threads; }
#define LAUNCH(kernel, grid, block, ...) kernel<<<grid, block>>>(__VA_ARGS__)
void run(float* o, const int* w, const float* t, int r, int c, int threads) {
  constexpr int each = 4;
  LAUNCH(look<each>, up(r * c, threads * each), threads, o, w, t, r, c);
}
int main(int argc, char** argv) {
  int tokens = 3000, channels = 96, words = 777;
  if (argc > 1) tokens = atoi(argv[1]);
  std::vector<int> chosen(tokens);
  for (int i = 0; i < tokens; ++i) chosen[i] = rand() % words;
  float *out, *table; int* which;
  cudaMalloc(&out, tokens * channels * sizeof(float));
  cudaMalloc(&table, sizeof(*table) * words * channels);
  cudaMalloc((void**)&which, tokens * sizeof(int));
  cudaMemcpy(which, chosen.data(), tokens * sizeof(int), cudaMemcpyHostToDevice);
  run(out, which, table, tokens, channels, 128);
})";

Proposal proposalFor(const TestProject& scratch, const std::string& name, const std::string& source,
                     ProposalRequest request = {.tried = false}) {
    scratch.write("a/b/src/" + name, source);
    request.source = scratch.folder() / "a/b/src" / name;
    request.folder = scratch.folder() / "a/b/new" / name;
    return Proposal::of(request, RunControl());
}

const Json& implementationIn(const Proposal& proposal) {
    return proposal.project["kernels"][0]["implementations"][0];
}

/// The values of one key, for the arguments that have it.
std::string eachOf(const Proposal& proposal, const char* key) {
    Json values = Json::array();
    for (const Json& argument : proposal.project["kernels"][0]["arguments"]) {
        if (argument.contains(key)) {
            values.push_back(argument[key]);
        }
    }
    return dumpJson(values);
}

std::string launchIn(const Proposal& proposal) {
    Json launch = Json::object();
    for (const char* key : {"block", "grid", "global", "shared_memory", "cluster", "cooperative"}) {
        if (implementationIn(proposal).contains(key)) {
            launch[key] = implementationIn(proposal)[key];
        }
    }
    return dumpJson(launch);
}

} // namespace

class InitTest : public QObject {
    Q_OBJECT

private slots:
    void readsACudaSignature() {
        const TestProject scratch("");
        const Proposal proposal = proposalFor(scratch, "mm.cu", product);
        const Json& kernel = proposal.project["kernels"][0];
        QCOMPARE(dumpJson(kernel["arguments"]), dumpJson(Json::parse(R"([
            {"name": "A", "type": "float16", "lanes": 2, "length": "M * K"}, {"name": "B", "type": "float32", "length": "N * K"},
            {"name": "C", "type": "float32", "length": "M * N", "access": "read_write"}, {"name": "M", "type": "int32", "value": "M"},
            {"name": "N", "type": "uint64", "value": "N"}, {"name": "K", "type": "int32", "value": "K"},
            {"name": "s", "type": "struct", "fields": [{"name": "by", "type": "float32", "value": 1.5},
                {"name": "plus", "type": "float32", "value": 1.5}, {"name": "lut", "type": "int16", "value": 1, "count": 4}]},
            {"name": "taps", "type": "float32", "length": 5, "symbol": true}])")));
        QCOMPARE(dumpJson(implementationIn(proposal)), dumpJson(Json::parse(R"({
            "source": "../../src/mm.cu", "function": "a::b::mm<float, ${FAST}>", "space": "mm.lanai", "block": ["TILE", "TILE"],
            "global": ["N", "M"], "default": {"FAST": true, "TILE": 16}, "reference": "default"})")));
        CHECK_CONTAINS(proposal.space, "TILE * TILE > 512");
        QCOMPARE(errorOf([&] { proposal.check(); }), "no error");
    }

    void followsTheHostFromMainToTheLaunch() {
        const TestProject scratch("");
        const Proposal kernel = proposalFor(scratch, "k.cu", lookUp, {.function = "look", .tried = false});
        QCOMPARE(dumpJson(kernel.project["kernels"][0]["size"]), R"({"rows":3000,"width":96,"words":777})");
        QCOMPARE(eachOf(kernel, "length"), R"(["rows * width","rows","width * words"])");
        QCOMPARE(eachOf(kernel, "indices"), R"(["words"])");
        QCOMPARE(launchIn(kernel),
                 "{\"block\":[\"threads\"],\"grid\":[\"(rows * width + ITEMS * threads - 1) // (ITEMS * threads)\"]}");
        QCOMPARE(dumpJson(implementationIn(kernel)["default"]), R"({"ITEMS":4,"threads":128})");
        QCOMPARE(dumpJson(implementationIn(kernel)["macros"]),
                 "[]"); // As a macro, `threads` would break the other kernel.
        CHECK_CONTAINS(kernel.space, "ITEMS = [2, 4, 8]\n");
        CHECK_CONTAINS(kernel.space, "return ITEMS % 2 != 0");
        QVERIFY(kernel.guesses.empty());
        QCOMPARE(errorOf([&] { kernel.check(); }), "no error");

        const Proposal launcher = proposalFor(scratch, "k.cu", lookUp);
        QCOMPARE(dumpJson(implementationIn(launcher)["launcher"]), "\"run\"");
        QCOMPARE(dumpJson(implementationIn(launcher)["default"]), R"({"threads":128})");
        QCOMPARE(eachOf(launcher, "length"), R"(["r * c","r","c * words"])");
        QCOMPARE(errorOf([&] { launcher.check(); }), "no error");
    }

    void readsEachWayToLaunch_data() {
        QTest::addColumn<QString>("host");
        QTest::addColumn<QString>("launch");
        const char* plain = R"({"block":["block_size"],"global":["n"]})";
        QTest::newRow("literals") << "k<<<(n + 255) / 256, 256>>>(x, n);" << plain;
        QTest::newRow("ceil") << "k<<<(int)ceil(n / 256.0), dim3(256, 1)>>>(x, n);" << plain;
        QTest::newRow("hip") << "hipLaunchKernelGGL(k, dim3((n + 63) / 64), dim3(64), 0, 0, x, n);" << plain;
        QTest::newRow("cooperative")
            << "void* a[] = {&x, &n}; cudaLaunchCooperativeKernel((void*)k, (n + 63) / 64, 64, a);"
            << R"({"block":["block_size"],"global":["n"],"cooperative":true})";
        QTest::newRow("cluster") << "cudaLaunchConfig_t c = {}; c.gridDim = n / 64; c.blockDim = 64; "
                                    "cudaLaunchAttribute a[1]; a[0].val.clusterDim.x = 2;"
                                    "c.attrs = a; cudaLaunchKernelEx(&c, k, x, n);"
                                 << "{\"block\":[\"block_size\"],\"grid\":[\"n // block_size\"],\"cluster\":[2]}";
    }

    void readsEachWayToLaunch() {
        QFETCH(QString, host);
        QFETCH(QString, launch);
        const TestProject scratch("");
        const Proposal proposal = proposalFor(scratch, "k.cu",
                                              "__global__ void k(float* x, int n) { int i = blockIdx.x * blockDim.x + "
                                              "threadIdx.x; if (i < n) x[i] *= 2; }\n"
                                              "void go(float* x, int n) {" +
                                                  host.toStdString() + "}",
                                              {.function = "k", .tried = false});
        QCOMPARE(launchIn(proposal), launch.toStdString());
        CHECK_CONTAINS(proposal.space, "[32, 64, 128, 256, 512, 1024]");
    }

    void numbersInALaunchFollowTheParametersThatTheyStandFor() {
        const TestProject scratch("");
        const Proposal proposal = proposalFor(scratch, "k.cu", R"(
            template <int BM, int BN, int TM> __global__ void k(float* c, int rows, int cols) {
              c += blockIdx.y * BM * cols + blockIdx.x * BN;
              for (int i = 0; i < TM; ++i) c[(threadIdx.x / BN * TM + i) * cols + threadIdx.x % BN] = i; }
            int main() { float* c; const int r = 512, w = 1024; cudaMalloc(&c, 4 * r * w); k<64, 64, 8><<<dim3(w / 64, r / 64), 512>>>(c, r, w); })");
        QCOMPARE(launchIn(proposal), "{\"block\":[\"BN * (BM // TM)\",1],\"grid\":[\"cols // BN\",\"rows // BM\"]}");
        QCOMPARE(dumpJson(implementationIn(proposal)["default"]), R"({"BM":64,"BN":64,"TM":8})");
    }

    void readsATensorMap() {
        const TestProject scratch("");
        const Proposal proposal = proposalFor(scratch, "k.cu", R"(
            template <int ROWS> __global__ void k(const __grid_constant__ CUtensorMap map, float* out, int n) {
              fetch(&map); out[blockIdx.x * ROWS + threadIdx.x] = 1; }
            void go(half* a, float* out, int n) { constexpr int tile = 64; CUtensorMap map;
              uint64_t shape[] = {128, (uint64_t)n}, strides[] = {128 * sizeof(half)}; uint32_t box[] = {32, tile}, steps[] = {1, 1};
              cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT16, 2, a, shape, strides, box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE,
                                     CU_TENSOR_MAP_SWIZZLE_64B, CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
              k<tile><<<n / tile, tile>>>(map, out, n); })",
                                              {.function = "k", .tried = false});
        QCOMPARE(dumpJson(proposal.project["kernels"][0]["arguments"][1]),
                 R"({"name":"map","type":"tensor_map","to":"a","shape":["n",128],"box":["ROWS",32],"swizzle":64})");
        QCOMPARE(eachOf(proposal, "length"), R"(["128 * n","n"])");
        QCOMPARE(errorOf([&] { proposal.check(); }), "no error");
    }

    void aHeaderTakesItsLaunchAndFlagsFromItsIncluder() {
        const TestProject scratch("");
        scratch.write("a/b/include/sizes.h", "#define SIDE (2 * HALF)\n");
        scratch.write("a/b/build/flags", "-I../include\n-std=c++17");
        scratch.write("a/b/build/compile_commands.json",
                      dumpJson(Json::array({{{"directory", scratch.folder() / "a/b/build"},
                                             {"file", "../runner.cu"},
                                             {"command", "nvcc @flags -DHALF=512 -DGONE -UGONE -c ../runner.cu"}}})));
        scratch.write("a/b/runner.cu", R"(#include <sizes.h>
            typedef double real;
            #include "src/turn.cuh"
            int main() { real *a, *b; int side = SIDE; cudaMalloc(&a, side * side * 8); cudaMalloc(&b, side * side * 8);
                         turn<32><<<dim3(side / 32, side / 32), dim3(32, 32)>>>(a, b, side); })");
        const Proposal proposal =
            proposalFor(scratch, "turn.cuh",
                        "template <int TILE> __global__ void turn(const real* in, real* out, int n) {\n"
                        "int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * TILE + threadIdx.y; out[x * n + y] "
                        "= in[y * n + x]; }",
                        {.compileCommands = scratch.folder() / "a/b/build", .tried = false});
        QCOMPARE(launchIn(proposal), "{\"block\":[\"TILE\",\"TILE\"],\"grid\":[\"n // TILE\",\"n // TILE\"]}");
        QCOMPARE(eachOf(proposal, "length"), R"(["n * n","n * n"])");
        QCOMPARE(eachOf(proposal, "type"), R"(["float64","float64","int32"])");
        QCOMPARE(dumpJson(proposal.project["kernels"][0]["size"]), R"({"n":1024})");
        QCOMPARE(dumpJson(implementationIn(proposal)["includes"]), R"(["../../include"])");
        QCOMPARE(dumpJson(implementationIn(proposal)["options"]), R"(["-std=c++17","-DHALF=512"])");
        CHECK_CONTAINS(proposal.wrapper, "typedef double real;\n#include \"../../src/turn.cuh\"");
        CHECK_CONTAINS(proposal.space, "n % TILE != 0");
        QCOMPARE(errorOf([&] { proposal.check(); }), "no error");
    }

    void worksOutLengthsAndLaunchesFromIndexing() {
        const TestProject scratch("");
        const Proposal halo = proposalFor(
            scratch, "a.c",
            "#define AT(i, j) ((i) * (w + 2) + (j))\n#ifndef NB\n#define NB 4\n#endif\n"
            "void blur(int w, int h, const float* in, float* out) {\n#pragma omp parallel for num_threads(NB)\n"
            "for (int y = 0; y < h; ++y) for (int x = 0; x < w; ++x) out[y * w + x] = in[AT(y + 2, x + 2)]; }");
        Space sizes("w = 10\nh = 5", "test");
        const Json& length = halo.project["kernels"][0]["arguments"][2]["length"];
        QCOMPARE(toText(sizes.evaluate(sizes.addFormula(length, {}))), "84"); // 12 × 7.
        QCOMPARE(dumpJson(implementationIn(halo)["default"]), "{\"NB\":4}");

        const Proposal turn =
            proposalFor(scratch, "c.cu",
                        "#define TILE 32\n#define BLOCK_ROWS 8\n__global__ void turn(float* a, int w, int h) {\n"
                        "int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * TILE + threadIdx.y;\n"
                        "for (int j = 0; j < TILE; j += BLOCK_ROWS) a[(y + j) * w + x] = 0; }");
        QCOMPARE(
            launchIn(turn),
            "{\"block\":[\"TILE\",\"BLOCK_ROWS\"],\"grid\":[\"(w + TILE - 1) // TILE\",\"(h + TILE - 1) // TILE\"]}");
        QCOMPARE(eachOf(turn, "length"), R"(["w * h"])");

        const Proposal partial =
            proposalFor(scratch, "b.cl",
                        "kernel void sum(int n, global const float* x, global float* part) {\n"
                        "int i = get_global_id(0); if (i < n && get_local_id(0) == 0) part[get_group_id(0)] = x[i]; }");
        CHECK_CONTAINS(partial.space, "block_size_x = [256]\n"); // Another size would give another output.
    }

    void aSizeThatTheProgramReadsIsOneSizeAtEachUse() {
        const TestProject scratch("");
        for (const std::string setUp :
             {"int n; readSize(); ", "int n = 1; for (int d = 0; d < t.dim(); ++d) n *= t.size(d);"}) {
            const Proposal proposal = proposalFor(scratch, "k.cu",
                                                  R"(
                __global__ void k(float* x, int n) { x[blockIdx.x * blockDim.x + threadIdx.x] = n; }
                void go(Tensor t, float* x) { )" + setUp +
                                                      " int blocks = n / 128; k< < <blocks, 128> > >(x,\u00a0n); }");
            QCOMPARE(implementationIn(proposal).value("/grid/0"_json_pointer, ""), "n // block_size");
            QCOMPARE(eachOf(proposal, "length"), R"(["n"])");
        }
    }

    void readsAnExtensionOfPyTorch() {
        const TestProject scratch("");
        scratch.write("torch/ATen/ATen.h", "#define blockIdx misread\n");
        const Proposal proposal = proposalFor(scratch, "k.cu", R"(#include <ATen/ATen.h>
            template <int WIDTH, typename Out> __global__ void k(Out* best, const float* x, int k, long row_stride, long col_stride) {
              for (int i = 0; i < k; ++i) best[blockIdx.x * k + i] = x[blockIdx.x * row_stride + (WIDTH - 1) * col_stride];
            }
            void go(at::Tensor best, at::Tensor x) {
              const int width = x.size(1), topk = best.size(1);
              #define CASE(W) case W: k<W><<<x.size(0), 1>>>(best.data_ptr<short>(), x.data_ptr<float>(), topk, W, 1); break;
              switch (width) { CASE(1) CASE(96) CASE(768) }
            })",
                                              {.includeFolders = {scratch.folder() / "torch"}, .tried = false});
        QCOMPARE(dumpJson(implementationIn(proposal)["function"]), R"("k<${WIDTH}, short>")");
        QCOMPARE(dumpJson(implementationIn(proposal)["default"]), R"({"WIDTH":768})");
        QCOMPARE(proposal.project["kernels"][0]["size"].value("k", 0), 8);
    }

    void aPointerPastAHaloGetsTheElementsBeforeIt() {
        const TestProject scratch("");
        const std::string start =
            "__global__ void k(const float* x, float* y, int n) { int i = blockIdx.x * 256 + threadIdx.x;";
        const std::string end = "} void go(Tensor t, float* x, float* y, int n) { k<<<n / 256, 256>>>(x + 2, y, n); }";
        const auto lengthsFor = [&](const std::string& statement) {
            const Proposal proposal = proposalFor(scratch, "k.cu", start + statement + end);
            proposal.check();
            return eachOf(proposal, "length") + eachOf(proposal, "offset");
        };
        QCOMPARE(lengthsFor("y[i] = x[i - 2] + x[i + 2];"), R"(["n + 4","n"][2])");
        QCOMPARE(lengthsFor("y[i] = i > 1 ? x[i - 2] + x[i] : 0;"), R"(["n","n"][])");
        QCOMPARE(lengthsFor("unsigned j = i - 2; y[i] = j < n ? x[j] + x[i] : 0;"), R"(["n","n"][])");
    }

    void aLogarithmThatTheHostCountsFollowsTheSize() {
        const TestProject scratch("");
        const Proposal proposal = proposalFor(scratch, "k.cu", R"(
            __global__ void k(float* x, int n, int bits) { x[blockIdx.x] = n >> bits; }
            void go(Tensor t, float* x, int n) { int bits = 0; while (bits < 32 && (1 << bits) < n) ++bits; k<<<n, 1>>>(x, n, bits); })");
        QCOMPARE(eachOf(proposal, "value"), "[\"n\",\"math.ceil(math.log2(n))\"]");
        QVERIFY(implementationIn(proposal).contains("reference"));
        QCOMPARE(errorOf([&] { proposal.check(); }), "no error");
    }

    void guessedSizesLeaveNoInputUnread() {
        const TestProject scratch("");
        const Proposal proposal = proposalFor(scratch, "k.cu", R"(
            __global__ void k(const float* a, const float* b, float* both, int na, int n) {
              int i = blockIdx.x * blockDim.x + threadIdx.x;
              if (i < n) both[i] = i < na ? a[i] : b[i - na];
            })");
        QCOMPARE(eachOf(proposal, "length"), R"(["na","n - na","n"])");
        const Json& size = proposal.project["kernels"][0]["size"];
        QCOMPARE(2 * size.value("na", 0), size.value("n", 1));
    }

    void aLaunchIsReadPastOverloadsForVectorsAndSizesInMemory() {
        const TestProject scratch("");
        const Proposal proposal = proposalFor(scratch, "k.cu", R"(
            int2 min(int2 a, int2 b) { return make_int2(a.x, b.y); }
            __global__ void k(float* x, int n) { for (int i = blockIdx.x * 96 + threadIdx.x; i < n; i += gridDim.x * 96) x[i] = 1; }
            void go(float* x, int n) { k<<<min(n, 500), 96>>>(x, n); }
            int main() { int* sizes = new int[4]; load(sizes); go(load(), sizes[0]); })",
                                              {.function = "k", .tried = false});
        QCOMPARE(dumpJson(implementationIn(proposal)["grid"]), "[\"min(n, 500)\"]");
    }

    void aBoundInsideAFormulaStaysASize() {
        const TestProject scratch("");
        const Proposal proposal = proposalFor(scratch, "k.cu", R"(
            __global__ void k(const float* x, float* y, int n, int valid) {
              int i = blockIdx.x * blockDim.x + threadIdx.x;
              if (i < n) for (int t = 0; t < min(3, (valid - i) / 2); ++t) y[i] += x[i + t];
            })");
        QVERIFY(proposal.project["kernels"][0]["size"].value("valid", 0) >=
                proposal.project["kernels"][0]["size"].value("n", 1));
    }

    void theGridFollowsABlockOnAnotherAxis() {
        const TestProject scratch("");
        const Proposal proposal = proposalFor(scratch, "k.cu", R"(
            __global__ void k(float* y, int rows) { y[(blockIdx.x * blockDim.y + threadIdx.y) * 32 + threadIdx.x] = rows; }
            void go(Tensor t, float* y, int rows) { k<<<rows / 4, dim3(32, 4)>>>(y, rows); })");
        QCOMPARE(implementationIn(proposal).value("/grid/0"_json_pointer, ""), "rows // block_size_y");
    }

    void aLaunchThatCannotBeTrustedIsNotVerified() {
        const TestProject scratch("");
        const std::vector<std::pair<std::string, std::string>> cases{
            {"__global__ void k(float* x, int n) { int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) x[i] *= "
             "2; }\n"
             "void go(float* x, int n) { k<<<n / 512, 256>>>(x, n); }",
             "the grid leaves out a part of x"},
            {"__global__ void k(float* x) { x[threadIdx.x] = 1; }", "nothing in the source tells the size of a block"},
            {"__global__ void k(float* x, Thing t) { x[blockIdx.x] = t.value; }", "the type of t, Thing, is unknown"},
            {"__global__ void k(float* x) { x[blockIdx.x * blockDim.x + threadIdx.x] = 1; }\n"
             "void go(float* x, int steps) { k<<<(1 << steps) / 256, 256>>>(x); }",
             "the launch has no threads"},
            {"__global__ void k(float* x, int n, int bits) { x[threadIdx.x] = n >> bits; }\n"
             "void go(float* x, int n) { int bits = 0; while (bits < 32 && bits * bits < n) ++bits;\n"
             "  k<<<1, 256>>>(x, n, bits); }",
             "the host computes bits in a loop"},
            {"__global__ void k(float* x, int n) { x[blockIdx.x] = n; }\n"
             "void go(float* x, int n) { if (n % 7 == 3 && n > 100) k<<<n, 1>>>(x, n); }",
             "the program makes this launch only if"},
            {"__global__ void k(float* x, int half_step) { x[threadIdx.x + half_step] = 1; }\n"
             "void go(float* x, int half_step) { k<<<1, 256>>>(x, half_step); }",
             "leave it almost nothing to do"}};
        for (const auto& [source, cause] : cases) {
            const Proposal proposal = proposalFor(scratch, "k.cu", source, {.function = "k", .tried = false});
            QVERIFY(!implementationIn(proposal).contains("reference"));
            CHECK_CONTAINS(proposal.notes.back(), cause);
        }
    }

    void proposalsTuneAsTheyAre() {
        const TestProject scratch("");
        const std::vector<std::pair<std::string, std::string>> sources{
            {"add.cl", "\xEF\xBB\xBF#ifndef ITEMS\r\n#define ITEMS 1\r\n#endif\r\n__kernel void add(__global float* c, "
                       "__global const float4* a, const uint n) {\r\n"
                       "int i = (get_group_id(0) * block_size_x + get_local_id(0)) * ITEMS;\r\n"
                       "for (int k = 0; k < ITEMS; k++) if (i + k < n) c[i + k] = a[i + k].w; }"},
            {"turn.c", R"(#include <stdlib.h>
                #include <string.h>
                typedef struct { double by; } options;
                static int least(int a, int b) { return a < b ? a : b; }
                void turn_ref(int n, int m, options o, const double* in, double* out) { out[0] = in[0]; }
                void slowly(int n, int m, options o, const double* in, double* out) {
                    for (int i = 0; i < n * m; ++i) out[i % m * n + i / m] = o.by * in[i]; }
                void turn(int n, int m, options o, const double* in, double* out) { for (int b = 0; b < n; b += BLOCK)
                    for (int j = 0; j < m; ++j) for (int i = b; i < least(b + BLOCK, n); ++i) out[j * n + i] = o.by * in[i * m + j]; }
                int main(void) { int n = 300, m = 400; options o = {2};
                    double *a = malloc(8 * n * m), *b = malloc(8 * n * m), *c = malloc(8 * n * m);
                    turn(n, m, o, a, b); slowly(n, m, o, a, c); return memcmp(b, c, 8 * n * m); })"},
            {"halo.c", "void smooth(int n, const float* x, float* y) { for (int i = 0; i < n; ++i) y[i] = x[i - 1] + "
                       "x[i + 1]; }"},
            {"plain.cpp", "#include <cstdint>\nextern \"C\" { void twice(std::int64_t n, std::uint8_t x[]) { for (long "
                          "i = 0; i < n; ++i) x[i] *= 2; } }"}};
        for (const auto& [name, source] : sources) {
            const Proposal proposal = proposalFor(scratch, name, source, {.tried = name == "turn.c"});
            proposal.save();
            RunControl control;
            const DeviceOutcome outcome =
                tuneProject(Project::load(proposal.file), {.settings = {{"n", "100"}}, .sweep = {.budget = 3}}, control)
                    .devices.at(0);
            QCOMPARE(name + outcome.summary.counts.describe() + outcome.firstFailure, name + "3 ok");
            QVERIFY(outcome.summary.experiment.verified());
            QCOMPARE(textOf(scratch.folder() / "a/b/src" / name), source);
            CHECK_CONTAINS(errorOf([&] { proposal.save(); }), "exists already");
        }
        CHECK_CONTAINS(textOf(scratch.folder() / "a/b/new/halo.c/smooth.tutti"), R"("offset": 1)");
        CHECK_CONTAINS(textOf(scratch.folder() / "a/b/new/turn.c/turn.tutti"),
                       R"("reference": {"function": "slowly"})");
    }

    void theTrialMendsWhatReadingMissed() {
        const TestProject scratch("");
        const Proposal mended = proposalFor(scratch, "k.c", R"(#include <math.h>
            #ifndef POWER
            #define POWER 2
            #endif
            void k(const float* x, float* y) { for (int i = 0; i < 4000; ++i) y[i] = POWER * acoshf(1 + x[i]) * acoshf(1 + x[3999 - i]); })",
                                            {});
        QCOMPARE(mended.trial.text + mended.trial.log, mended.trial.text);
        CHECK_CONTAINS(mended.trial.text, "It wrote all of each output.");
        QCOMPARE(eachOf(mended, "random"), "[[0.1,1]]");
        CHECK_CONTAINS(mended.space, "POWER = [2]\n");
        QVERIFY(implementationIn(mended).contains("reference"));

        const Proposal gaps =
            proposalFor(scratch, "g.c", "void k(float* y) { for (int i = 0; i < 4000; i += 4) y[i] = i; }", {});
        CHECK_CONTAINS(gaps.trial.log, "the reference wrote 25% of 'y'");
        QVERIFY(!implementationIn(gaps).contains("reference"));

        scratch.write("a/b/third/lost.h", "");
        const Proposal lost = proposalFor(scratch, "l.c", "#include \"lost.h\"\nvoid k(float* y) { y[0] = 1; }", {});
        QCOMPARE(std::string(nameOf(lost.trial.outcome)), "compile_error");
        CHECK_CONTAINS(lost.trial.text, "The header lost.h was not found. Name its folder with -I, as in -I ");
        CHECK_CONTAINS(lost.trial.text, "a/b/third");
    }

    void saysWhatIsWrongWithItsInput() {
        const TestProject scratch("");
        const auto errorFor = [&](const std::string& name, const std::string& source, const ProposalRequest& request) {
            return errorOf([&] { proposalFor(scratch, name, source, request); });
        };
        CHECK_CONTAINS(errorFor("k.cu", "void host(int n) {}", {}), "k.cu: it defines no __global__ function");
        CHECK_CONTAINS(errorFor("k.txt", "", {}), "its ending must tell its language");
        CHECK_CONTAINS(errorFor("k.cu", lookUp, {.function = "lost"}), "no kernel 'lost', only look, other, run");
        CHECK_CONTAINS(errorFor("k.cu", lookUp, {.includeFolders = {"nowhere"}}), "nowhere: there is no such folder");
        CHECK_CONTAINS(errorFor("k.cu", lookUp, {.defines = {"=4"}}), "'=4' must be NAME or NAME=VALUE");
        const ProposalRequest built{.compileCommands = scratch.folder() / "c.json"};
        for (const auto& [text, cause] : {std::pair("[", "c.json: it is not JSON"),
                                          {R"([{"file": 1}])", "c.json: entry 1 needs"},
                                          {"[]", "c.json: it has no entry for"}}) {
            scratch.write("c.json", text);
            CHECK_CONTAINS(errorFor("k.cu", lookUp, built), cause);
        }
    }

    void damagedSourceGivesAProposalOrAnError() {
        const TestProject scratch("");
        for (std::uint64_t seed = 0; seed < 120; ++seed) {
            Random random(seed);
            std::string text = seed % 2 == 0 ? product : lookUp;
            for (int edit = 0; edit < 4; ++edit) {
                text.replace(random.below(text.size()), random.below(9), 1, "(){}[]<>,;#\"*=\n\\-0/"[random.below(19)]);
            }
            const std::string outcome = errorOf([&] { proposalFor(scratch, "k.cu", text); });
            QVERIFY2(outcome == "no error" || outcome.find("k.cu:") != std::string::npos, outcome.c_str());
        }
    }
};

QTEST_GUILESS_MAIN(InitTest)
#include "init_test.moc"
