// The back ends that run on a CPU, number formats, and the search for headers.
#include "device/backends.h"
#include "device/division.h"
#include "doctor/conformance.h"
#include "doctor/selftest.h"
#include "kernel/source/source_files.h"
#include "support/support.h"
#include "worker/discovery.h"

#include <algorithm>
#include <cmath>

using namespace tutti;
using namespace tutti::test;

class DeviceTest : public QObject {
    Q_OBJECT

private slots:
    void openMpConforms() {
        const DeviceInfo device = describeDevice("openmp:0");
        for (const SelftestCase& test : conformanceCases(device)) {
            QCOMPARE(errorOf([&] { test.run(device); }), "no error");
        }
    }

    void openClConforms() { // In a worker, since its compiler leaks.
        int cases = 0;
        selftest(
            findDevice("opencl:0"),
            [&](const std::string& name, const std::optional<std::string>& failure) {
                ++cases;
                QCOMPARE(name + failure.value_or(""), name);
            },
            SelftestScope::BackEnd);
        QCOMPARE(cases, 15 + (isDivisible(findDevice("opencl:0")) ? 1 : 0));
    }

    void aMissingBackEndSaysHowToGetIt() {
        const TemporaryFolder empty;
        const ScopedVariable noPlatforms("OCL_ICD_VENDORS", empty.path());
        const Discovery found = discoverDevices();
        const auto missing = std::ranges::find(found.missing, "opencl", &MissingBackend::backend);
        QVERIFY(missing != found.missing.end());
        CHECK_CONTAINS(missing->reason, "pocl-opencl-icd");
        CHECK_CONTAINS(errorOf([] { findDevice("OpenMP:3"); }), "there is no device openmp:3: openmp has 1 device");
        CHECK_CONTAINS(errorOf([] { findDevice("metal:0"); }), "unknown back end 'metal'");
    }

    void halfPrecisionHasIeeeBits() {
        const auto bits = [](ElementType type, long double value) {
            std::uint16_t stored = 0;
            storeElement(type, value, reinterpret_cast<std::byte*>(&stored));
            return stored;
        };
        QCOMPARE(bits(ElementType::Float16, 1), 0x3c00);
        QCOMPARE(bits(ElementType::Float16, -65504), 0xfbff);
        QCOMPARE(bits(ElementType::Float16, 65520), 0x7c00);
        QCOMPARE(bits(ElementType::Float16, 0x1p-24), 0x0001);
        QCOMPARE(bits(ElementType::Float16, 1 + 0x1p-11), 0x3c00); // A tie goes to the even neighbour.
        QCOMPARE(bits(ElementType::BFloat16, 3.140625), 0x4049);
        for (const ElementType type : {ElementType::Float16, ElementType::BFloat16}) {
            for (int pattern = 0; pattern <= 0xffff; ++pattern) {
                const auto stored = static_cast<std::uint16_t>(pattern);
                const long double value = loadElement(type, reinterpret_cast<const std::byte*>(&stored));
                QVERIFY(std::isnan(value) || bits(type, value) == stored);
            }
        }
    }

    void theSourceHashCoversHeaders() {
        const TemporaryFolder folder;
        const auto write = [&](const char* name, const char* text) { saveFile(folder.path() / name, text); };
        create_directory(folder.path() / "lib");
        write("k.c",
              "#include \"lib/a.h\"\n #  include <c.h>\n#define LATE \"d.h\"\n#include LATE\n#include <stdio.h>\n");
        write("lib/a.h", "#include \"b.h\"\n");
        write("lib/b.h", "#include \"a.h\"\n");
        for (const char* name : {"lib/c.h", "d.h", "e.h", "unused.h"}) {
            write(name, "");
        }
        const auto scan = [&] { return SourceFiles(folder.path(), "k.c", {"-I", "lib", "-include", "e.h"}); };
        const SourceFiles first = scan();
        write("unused.h", "x");
        QCOMPARE(scan().hash(), first.hash());
        QCOMPARE(errorOf([&] { first.checkUnchanged(); }), "no error");
        for (const char* name : {"lib/b.h", "lib/c.h", "d.h", "e.h"}) {
            const std::string before = scan().hash();
            write(name, "changed");
            QVERIFY2(scan().hash() != before, name);
        }
    }
};

QTEST_GUILESS_MAIN(DeviceTest)
#include "device_test.moc"
