// .npy and raw files, and compilers' logs.
#include "core/random.h"
#include "device/clocks.h"
#include "device/diagnostics.h"
#include "kernel/plan/data_file.h"
#include "support/support.h"

using namespace tutti;
using namespace tutti::test;
using namespace std::string_literals;

namespace {

/// As NumPy's format description lays it out.
std::string npy(const std::string& dtype, const std::string& shape, const std::string& data, bool fortran = false) {
    const std::string header = "{'descr': '" + dtype + "', 'fortran_order': " + (fortran ? "True" : "False") +
                               ", 'shape': " + shape + ", }  \n";
    return "\x93NUMPY\x01\x00"s + static_cast<char>(header.size()) + '\0' + header + data;
}

} // namespace

class DataFileTest : public QObject {
    Q_OBJECT

private slots:
    void convertsTypesAndByteOrders() {
        QCOMPARE(decodeNpy(npy("<i2", "(2,)", "\x01\x02\xff\xff"), ElementType::Int16, "f"), "\x01\x02\xff\xff");
        QCOMPARE(decodeNpy(npy(">i2", "(1, 2)", "\x00\x05\xff\xfe"s), ElementType::Int8, "f"), "\x05\xfe");
        QCOMPARE(decodeNpy(npy("<f8", "()", "\0\0\0\0\0\0\xf8\x3f"s), ElementType::Float16, "f"), "\x00\x3e"s); // 1.5
        QCOMPARE(decodeNpy(npy("|b1", "(2, 2)", "\1\0\0\1"s, true), ElementType::UInt8, "f"), "\1\0\0\1"s);
    }

    void aFortranOrderedArrayIsReadRowByRow() {
        // What NumPy saves for np.asfortranarray(np.arange(97, 109, dtype="u1").reshape(2, 3, 2)).
        const std::string file = npy("|u1", "(2, 3, 2)", "agciekbhdjfl", true);
        QCOMPARE(decodeNpy(file, ElementType::UInt8, "f"), "abcdefghijkl");
        QCOMPARE(decodeNpy(file, ElementType::UInt8, "f", NpyOrder::Stored), "agciekbhdjfl");
    }

    void refusesWhatItCannotRead() {
        const std::vector<std::pair<std::string, std::string>> cases{
            {npy("<i2", "(3,)", "abcd"), "cut short: its shape has 3 numbers, and it holds 2"},
            {npy("<i2", "(1,)", "\x00\x01"s), "number 0 in it is 256, which the type uint8 cannot hold"},
            {npy("|O", "(1,)", ""), "dtype 'O'"},
            {npy("<i2", "(99999999999, 99999999999)", ""), "damaged or too large"},
            {"\x93NUMPY\x01\x00\xff"s, "header is cut short"}};
        for (const auto& refusal : cases) {
            CHECK_CONTAINS(errorOf([&] { decodeNpy(refusal.first, ElementType::UInt8, "f"); }), refusal.second);
        }
        const TemporaryFolder folder;
        saveFile(folder.path() / "raw", "1.5\n2.5\n3.5\n");
        CHECK_CONTAINS(errorOf([&] { readDataFile(folder.path() / "raw", ElementType::Float32); }), "numbers as text");
        saveFile(folder.path() / "raw", "12345");
        CHECK_CONTAINS(errorOf([&] { readDataFile(folder.path() / "raw", ElementType::Float32); }),
                       "raw: its 5 bytes are not");
    }

    void damageIsRefusedOrRead() {
        for (std::uint64_t seed = 0; seed < 3000; ++seed) {
            Random random(seed);
            std::string bytes = npy(">f4", "(2, 3)", std::string(24, 'A'));
            bytes.replace(random.below(bytes.size()), random.below(4), random.below(3),
                          static_cast<char>(random.next()));
            const std::string outcome =
                errorOf([&] { QVERIFY(decodeNpy(bytes, ElementType::Float64, "f").size() <= 8 * bytes.size()); });
            QVERIFY(outcome == "no error" || outcome.starts_with("f: "));
        }
    }

    void findsErrorsInEachCompilersLog() {
        const TemporaryFolder folder;
        saveFile(folder.path() / "a b.cu", "");
        const std::vector<Error> errors =
            errorsInLog("a b.cu:3:9: error: gcc\na b.cu:4:1: warning: no\ngone.c:1:1: error: no\n"
                        "a b.cu(5): error: nvrtc\nerror: a b.cu:6:2: pocl\n",
                        folder.path());
        QCOMPARE(errors.size(), 3U);
        CHECK_CONTAINS(errors[0].what(), "/a b.cu:3:9: gcc");
        CHECK_CONTAINS(errors[1].what(), "/a b.cu:5: nvrtc");
        CHECK_CONTAINS(errors[2].what(), "/a b.cu:6:2: pocl");
    }

    void readsAmdClocksFromTheKernelsFiles() {
        const TemporaryFolder folder;
        const Path sensors = folder.path() / "0000:c1:00.0/hwmon/hwmon3";
        create_directories(sensors);
        saveFile(sensors / "freq1_input", "1700000000\n");
        saveFile(sensors / "freq2_input", "1600000000\n");
        const Clocks clocks = ClockMonitor("0000:c1:00.0", folder.path()).read().value();
        QVERIFY(clocks.coreMegahertz == 1700 && clocks.memoryMegahertz == 1600);
    }
};

QTEST_GUILESS_MAIN(DataFileTest)
#include "data_file_test.moc"
