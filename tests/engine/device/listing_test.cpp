// Listings of machine code, and their diffs.
#include "core/lists.h"
#include "core/random.h"
#include "core/text.h"
#include "core/text_diff.h"
#include "support/test_project.h"
#include "tune/explain/variant_diff.h"
#include "worker/discovery.h"

#include <fmt/format.h>

using namespace tutti;
using namespace tutti::test;

namespace {

std::string outlineOf(const Listing& listing) {
    return join(listOf(listing.instructions,
                       [](const Instruction& one) {
                           return fmt::format("{}:{} {} {}", one.file, one.line, labelOf(one.kind), one.loops);
                       }),
                "|");
}

/// With SQUARE, line 4 multiplies in a loop. Without it, that line is empty.
constexpr const char* loopBody = "    float sum = 0;\n"
                                 "    for (int k = 0; k < n; ++k) {\n"
                                 "        if (SQUARE) sum += in[k] * in[k];\n"
                                 "    }\n"
                                 "    out[0] = sum;\n}\n";

VariantDiff diffOfSquares(const std::string& file, const std::string& head, const DeviceInfo& device) {
    TestProject project("SQUARE = [0, 1]");
    project.write(file, head + " work(int n, const float* in, float* out) {\n" + loopBody);
    project.edit([&](Json& kernel) {
        Json& implementation = kernel["implementations"][0] = {{"source", file}, {"space", "work.lanai"}};
        if (device.isPreset()) {
            implementation.update({{"block", {32}}, {"grid", {1}}});
        }
    });
    DiffRequest request{.device = device};
    request.values = {Setting::valuesOf("SQUARE=0"), Setting::valuesOf("SQUARE=1")};
    return VariantDiff::of(Project::load(project.folder()), request, RunControl());
}

void checkSquares(const VariantDiff& diff, const std::string& file) {
    const auto multipliesInLoop = [&](const Instruction& one) {
        const bool computes = one.kind == InstructionKind::Arithmetic || one.kind == InstructionKind::ScalarArithmetic;
        return computes && one.loops > 0 && one.file == file && one.line == 4;
    };
    QVERIFY(std::ranges::none_of(diff.listings[0].instructions, multipliesInLoop));
    QVERIFY2(std::ranges::any_of(diff.listings[1].instructions, multipliesInLoop), outlineOf(diff.listings[1]).c_str());
    CHECK_CONTAINS(diff.text(), file + ":4  if (SQUARE) sum += in[k] * in[k];");
    CHECK_CONTAINS(csvOf(diff.changesByLine()), file + ",4,0,");
    for (std::size_t side = 0; side < 2; ++side) { // Every instruction stands in one row, in order.
        std::size_t next = 0;
        for (const VariantDiff::Row& row : diff.rows) {
            QVERIFY(!row.places.at(side) || row.places.at(side) == next++);
        }
        QCOMPARE(next, diff.listings.at(side).instructions.size());
    }
}

} // namespace

class ListingTest : public QObject {
    Q_OBJECT

private slots:
    void sassAndPtxGiveTheSameOutline() {
        for (const char* name : {"sass.txt", "ptx.txt"}) {
            const Listing listing = Listing::parse(textOf(sourcePath("tests/data/listings") / name), {"k"});
            QCOMPARE(outlineOf(listing), "/src/k.cu:3 loads 0|/src/k.cu:5 arithmetic 1|/src/k.cu:5 local memory 1|"
                                         "/src/k.cu:5 branches 1|/src/k.cu:7 stores 0|/src/k.cu:7 branches 0");
            const InstructionMix mix = InstructionMix::of(listing);
            QCOMPARE(mix[InstructionKind::Local], 64.0 / 195);
            QCOMPARE(std::pair(mix.widestLoad, mix.widestStore), std::pair(16, 1));
        }
    }

    void aRarePathIsNoPartOfItsLoop() {
        const Listing listing = Listing::parse("0000000000000000 <k>:\n"
                                               "   0:\txor %ebx,%ebx\n"
                                               "   2:\tvsubss (%rbx),%xmm0,%xmm0\n"
                                               "   4:\tvmulss 0x40(%rip),%xmm0,%xmm0\n"
                                               "   6:\tja e <k+0xe>\n"
                                               "   8:\tjne 2 <k+0x2>\n"
                                               "   a:\tjne 0 <k+0x0>\n"
                                               "   c:\tret\n"
                                               "   e:\tvmovss %xmm0,(%rsp)\n"
                                               "  10:\tjne 2 <k+0x2>\n");
        QCOMPARE(listOf(listing.instructions, [](const Instruction& one) { return one.loops; }),
                 (std::vector{1, 2, 2, 2, 2, 1, 0, 0, 0}));
        QCOMPARE(InstructionMix::of(listing).arithmeticPerAccess, 2.0);
    }

    void aDamagedListingIsReadAsFarAsItGoes() {
        Random random(1);
        for (int turn = 0; turn < 300; ++turn) {
            std::string text = textOf(sourcePath("tests/data/listings") / (turn % 2 == 0 ? "sass.txt" : "ptx.txt"));
            for (int change = 0; change < 4; ++change) {
                text.replace(random.below(text.size()), random.below(9), text.substr(random.below(text.size()), 12));
            }
            const Listing listing = Listing::parse(text, {"k"});
            QVERIFY(std::ssize(listing.instructions) <= std::ranges::count(text, '\n') + 1);
            const InstructionMix mix = InstructionMix::of(listing);
            QVERIFY(mix.count == 0 || std::abs(std::reduce(mix.shares.begin(), mix.shares.end()) - 1) < 1e-9);
        }
    }

    void anEditScriptTurnsOneListIntoTheOther() {
        Random random(2);
        for (int turn = 0; turn < 30; ++turn) {
            std::array<std::vector<std::string>, 2> lists;
            for (std::vector<std::string>& list : lists) {
                std::generate_n(std::back_inserter(list), random.below(12),
                                [&] { return std::to_string(random.below(4)); });
            }
            std::array<std::size_t, 2> next{};
            for (const char step : editScript(lists[0], lists[1])) {
                QVERIFY(step != '=' || lists[0].at(next[0]) == lists[1].at(next[1]));
                next[0] += step != '+' ? 1 : 0;
                next[1] += step != '-' ? 1 : 0;
            }
            QCOMPARE(next, (std::array{lists[0].size(), lists[1].size()}));
        }
    }

    void aDiffOfHostCodeLeadsToTheSourceLine() {
        const VariantDiff diff = diffOfSquares("sum.c", "void", findDevice("openmp:0"));
        if (diff.listings[1].set != InstructionSet::X86) {
            QSKIP("Its code is for x86-64.");
        }
        checkSquares(diff, "sum.c");
    }

    void aChangedConstantIsADifference() {
        const TestProject project("T = [1, 4]\nUNUSED = [0, 1]", "usleep(16000 / T);");
        const auto diffWith = [&](const std::string& values) {
            DiffRequest request{.device = findDevice("openmp:0")};
            request.values = {Setting::valuesOf("T=1 UNUSED=0"), Setting::valuesOf(values)};
            return VariantDiff::of(Project::load(project.folder()), request, RunControl());
        };
        CHECK_CONTAINS(diffWith("T=4 UNUSED=0").text(), "work.c:7  usleep(16000 / T);");
        CHECK_CONTAINS(diffWith("T=1 UNUSED=1").notes.at(0), "Both have the same instructions");
    }

    void aDiffOfAmdCodeLeadsToTheSourceLine() {
        const VariantDiff diff = diffOfSquares("sum.hip", "extern \"C\" __global__ void", presetDevice("mi250x"));
        QCOMPARE(nameOf(diff.listings[1].set), "AMD's ISA");
        checkSquares(diff, "sum.hip");
    }

    void aDiffOfNvidiaCodeLeadsToTheSourceLine() {
        if (errorOf([] { withCompiler(presetDevice("h100")); }) != "no error") {
            QSKIP("NVRTC is not installed.");
        }
        const VariantDiff diff = diffOfSquares("sum.cu", "extern \"C\" __global__ void", presetDevice("h100"));
        QCOMPARE(diff.listings[1].set, diff.notes.empty() ? InstructionSet::Sass : InstructionSet::Ptx);
        checkSquares(diff, "sum.cu");
    }
};

QTEST_GUILESS_MAIN(ListingTest)
#include "listing_test.moc"
