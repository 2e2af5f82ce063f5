// What is proposed for a kernel's source.
#include "core/random.h"
#include "support/test_project.h"
#include "tune/init/proposal.h"

using namespace tutti;
using namespace tutti::test;

namespace {

const std::string product =
    "#include <cuda_fp16.h>\n#define TILE 16\n#define RADIUS 2\n"
    "struct Scale { float by, plus; short lut[RADIUS * 2]; };\n__constant__ float taps[2 * RADIUS + 1], unused[3];\n"
    "// __global__ void old(int n) {}\nnamespace a::b { template <typename T, bool FAST = true>\n"
    "__global__ void __launch_bounds__(512) mm(const __half2* __restrict__ A, T* B, float* C, int M, size_t N, int K, "
    "Scale s) {\n"
    "  extern __shared__ double room[];\n"
    "  int row = blockIdx.y * TILE + threadIdx.y, col = blockIdx.x * TILE + threadIdx.x;\n"
    "  if (row >= M || col >= N) return;\n"
    "  for (int k = 0; k < K; ++k) C[row * N + col] += A[row * K + k].x * B[k * N + col] * taps[0];\n}}\n";

Proposal proposalFor(const TestProject& scratch, const std::string& name, const std::string& source) {
    scratch.write("src/" + name, source);
    return Proposal::of(scratch.folder() / "src" / name, {}, scratch.folder() / "new" / name);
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
            {"name": "A", "type": "float16", "lanes": 2, "length": "M * K"}, {"name": "B", "type": "float32", "length": "K * N"},
            {"name": "C", "type": "float32", "length": "M * N", "access": "read_write"}, {"name": "M", "type": "int32", "value": "M"},
            {"name": "N", "type": "uint64", "value": "N"}, {"name": "K", "type": "int32", "value": "K"},
            {"name": "s", "type": "struct", "fields": [{"name": "by", "type": "float32", "value": 1.5},
                {"name": "plus", "type": "float32", "value": 1.5}, {"name": "lut", "type": "int16", "count": 4, "value": 1}]},
            {"name": "taps", "type": "float32", "length": "2 * 2 + 1", "symbol": true}])")));
        QCOMPARE(dumpJson(kernel["implementations"][0]), dumpJson(Json::parse(R"({
            "source": "../../src/mm.cu", "function": "a::b::mm<float, ${FAST}>", "space": "mm.lanai", "block": ["TILE", "TILE"],
            "global": ["N", "M"], "shared_memory": "8 * threads_per_block", "default": {"FAST": true, "TILE": 16}, "reference": "default"})")));
        CHECK_CONTAINS(proposal.space, "threads_per_block > 512");
        QCOMPARE(errorOf([&] { proposal.check(); }), "no error");
    }

    void proposalsTuneAsTheyAre() {
        const TestProject scratch("");
        const std::vector<std::pair<std::string, std::string>> sources{
            {"add.cl", "\xEF\xBB\xBF#ifndef ITEMS\r\n#define ITEMS 1\r\n#endif\r\n__kernel void add(__global float* c, "
                       "__global const float4* a, const uint n) {\r\n"
                       "int i = (get_group_id(0) * block_size_x + get_local_id(0)) * ITEMS;\r\n"
                       "for (int k = 0; k < ITEMS; k++) if (i + k < n) c[i + k] = a[i + k].w; }"},
            {"turn.c",
             "typedef struct { double by; } options;\nstatic int least(int a, int b) { return a < b ? a : b; }\n"
             "void turn_ref(int n, int m, options o, const double* in, double* out) { for (int i = 0; i < n * m; ++i) "
             "out[i % m * n + i / m] = o.by * in[i]; }\n"
             "void turn(int n, int m, options o, const double* in, double* out) { for (int b = 0; b < n; b += BLOCK)\n"
             "for (int j = 0; j < m; ++j) for (int i = b; i < least(b + BLOCK, n); ++i) out[j * n + i] = o.by * in[i * "
             "m + j]; }"},
            {"plain.cpp", "#include <cstdint>\nextern \"C\" { void twice(std::int64_t n, std::uint8_t x[]) { for (long "
                          "i = 0; i < n; ++i) x[i] *= 2; } }"}};
        for (const auto& [name, source] : sources) {
            const Proposal proposal = proposalFor(scratch, name, source);
            proposal.save();
            RunControl control;
            const DeviceOutcome outcome =
                tuneProject(Project::load(proposal.file), {.settings = {{"n", "100"}}, .sweep = {.budget = 3}}, control)
                    .devices.at(0);
            QCOMPARE(name + outcome.summary.counts.describe() + outcome.firstFailure, name + "3 ok");
            QVERIFY(outcome.summary.experiment.verified());
            QCOMPARE(textOf(scratch.folder() / "src" / name), source);
            CHECK_CONTAINS(errorOf([&] { proposal.save(); }), "exists already");
        }
        CHECK_CONTAINS(textOf(scratch.folder() / "new/turn.c/turn.tutti"), R"("reference": {"function": "turn_ref"})");
    }

    void followsMacrosHalosAndReductions() {
        const TestProject scratch("");
        const auto kernelOf = [&](const std::string& name, const std::string& source) {
            return proposalFor(scratch, name, source).project["kernels"][0];
        };
        const Json halo = kernelOf(
            "a.c", "#define AT(i, j) ((i) * (w + 2) + (j))\n#ifndef NB\n#define NB 4\n#endif\n"
                   "void blur(int w, int h, const float* in, float* out) {\n#pragma omp parallel for num_threads(NB)\n"
                   "for (int y = 0; y < h; ++y) for (int x = 0; x < w; ++x) out[y * w + x] = in[AT(y + 2, x + 2)]; }");
        Space sizes("w = 10\nh = 5", "test");
        QCOMPARE(toText(sizes.evaluate(sizes.addFormula(halo["arguments"][2]["length"], {}))), "84"); // 12 × 7.
        QCOMPARE(dumpJson(halo["implementations"][0]["default"]), "{\"NB\":4}");

        const Json partial = kernelOf("b.cl", "kernel void sum(int n, global const float* x, global float* part) {\n"
                                              "int i = get_global_id(0); if (i < n) part[get_group_id(0)] = x[i]; }");
        QVERIFY(!partial["implementations"][0].contains("reference"));
        const Json turn =
            kernelOf("c.cu", "#define TILE 32\n#define BLOCK_ROWS 8\n__global__ void turn(float* a, int w, int h) {\n"
                             "int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * TILE + threadIdx.y;\n"
                             "for (int j = 0; j < TILE; j += BLOCK_ROWS) a[(y + j) * w + x] = 0; }");
        QVERIFY(turn["implementations"][0]["global"][1] == "(h + TILE - 1) // TILE * BLOCK_ROWS");
    }

    void saysWhyThereIsNoKernel() {
        const TestProject scratch("");
        CHECK_CONTAINS(errorOf([&] { proposalFor(scratch, "k.cu", "void host(int n) {}"); }),
                       "k.cu: it defines no __global__ function");
        CHECK_CONTAINS(errorOf([&] { proposalFor(scratch, "k.txt", ""); }), "its ending must tell its language");
        CHECK_CONTAINS(errorOf([&] { Proposal::of(scratch.folder() / "work.c", "other"); }),
                       "no kernel 'other', only work");
    }

    void damagedSourceGivesAProposalOrAnError() {
        const TestProject scratch("");
        for (std::uint64_t seed = 0; seed < 300; ++seed) {
            Random random(seed);
            std::string text = product;
            for (int edit = 0; edit < 4; ++edit) {
                text.replace(random.below(text.size()), random.below(9), 1, "(){}[]<>,;#\"*=\n\\"[random.below(16)]);
            }
            const std::string outcome = errorOf([&] { proposalFor(scratch, "k.cu", text); });
            QVERIFY2(outcome == "no error" || outcome.find("k.cu: ") != std::string::npos, outcome.c_str());
        }
    }
};

QTEST_GUILESS_MAIN(InitTest)
#include "init_test.moc"
