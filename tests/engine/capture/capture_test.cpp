// `tutti capture` and `tutti confirm`, on a program that checks its own kernels' outputs.
#include "capture/capture_record.h"
#include "capture/confirmation.h"
#include "device/symbol_names.h"
#include "program_runs.h"
#include "python/interpreter.h"
#include "worker/discovery.h"

using namespace tutti;
using namespace tutti::test;

class CaptureTest : public QObject {
    Q_OBJECT

private slots:
    void cleanup() { remove_all(folder_); }

    void aWinnerTakesThePlaceOfTheLaunchesThatMatch() {
        const Output captured = capture("scale", "scale scale-few");
        QCOMPARE(captured.status, 0);
        QVERIFY(captured.json()["verified"] == true);
        QCOMPARE(captured.json()["shapes"].size(), 1U);
        const std::string in = readRawFile(folder_ / "data/in.bin", mebibyte);
        QCOMPARE(in.size(), 4U * 65536);
        QCOMPARE(loadElement(ElementType::Float32, &std::as_bytes(std::span(in))[4000]), 4321.5L + 1000 % 977);
        CHECK_CONTAINS(confirm("scale").errors, "has not been tuned");

        QCOMPARE(tune({"ITEMS_PER_THREAD=4", "block_size=32"}).status, 0);
        const Output confirmed = confirm("scale scale-by-5 scale-few");
        QCOMPARE(confirmed.status, 0);
        const Json answer = confirmed.json();
        QCOMPARE(answer["launches"].get<int>(), 23);
        QCOMPARE(answer["replaced"].get<int>(), 22); // The factor may differ, and the count may not.
        QVERIFY(answer["before_ms"] > 0 && answer["after_ms"] > 0 && answer["predicted_after_ms"] > 0);
        CHECK_CONTAINS(answer["notes"].dump(), "Left as they were: 1 of the launches");
        CHECK_CONTAINS(answer["winners"].dump(), "-DITEMS_PER_THREAD=4");
        QCOMPARE(lacking(confirmed.errors, "right\nright\nright\n"), "");
        QVERIFY(confirmed.errors.find("wrong") == std::string::npos);

        const Output other = confirm("scale-most");
        QCOMPARE(other.status, 1);
        QCOMPARE(other.json()["replaced"].get<int>(), 0);
    }

    void theSwapReallyHappens() {
        QCOMPARE(capture("scale", "scale").status, 0);
        edit("scale.cl", "* how.factor", "* 3"); // Right for what was captured, and for nothing else.
        QCOMPARE(tune({"ITEMS_PER_THREAD=2", "block_size=16"}).status, 0);
        const Output confirmed = confirm("scale-by-5");
        QCOMPARE(confirmed.status, 1);
        CHECK_CONTAINS(confirmed.errors, "with it the program exited with status 9; do not use this winner");
    }

    void anOutputThatWasAlreadyRightIsStillVerified() {
        QCOMPARE(capture("scale", "scale", {"--launch", "7"}).status, 0);
        edit("scale.cl", "i < how.count", "i < how.count - 1");
        const Output tuned = tune({"ITEMS_PER_THREAD=1", "block_size=16"});
        QCOMPARE(tuned.status, 1);
        CHECK_CONTAINS(tuned.out + tuned.errors, "out[65535] was never written");
    }

    void aMacroThatChangesTheAnswerCannotWin() {
        QCOMPARE(capture("mark", "mark").status, 0);
        QCOMPARE(tune({"BLOCK_SIZE=16"}).status, 1);
        QVERIFY(confirm("mark").status != 0);
    }

    void costlyShapesBecomeSizes() {
        QCOMPARE(capture("scale", "scale scale-most").json()["shapes"].size(), 2U);
        QCOMPARE(tune({"ITEMS_PER_THREAD=2", "block_size=64"}).status, 0);
        const Output confirmed = confirm("scale-most scale");
        QCOMPARE(confirmed.status, 0);
        QCOMPARE(confirmed.json()["replaced"].get<int>(), 40);
    }

    void awkwardLaunchesGoAllTheWay_data() {
        QTest::addColumn<QString>("kernel");
        QTest::addColumn<QString>("actions");
        QTest::addColumn<QString>("launch");
        QTest::newRow("local memory") << "reverse"
                                      << "reverse"
                                      << "1";
        QTest::newRow("an offset, and the driver's block") << "add"
                                                           << "offset"
                                                           << "1";
        QTest::newRow("parts of one buffer") << "add"
                                             << "halves"
                                             << "2";
        QTest::newRow("zeros over zeros") << "clear"
                                          << "clear"
                                          << "1";
        QTest::newRow("linked") << "scale"
                                << "link scale-by-5"
                                << "1";
        QTest::newRow("linked from two parts") << "scale"
                                               << "link-two scale-by-5"
                                               << "1";
        QTest::newRow("no source") << "scale"
                                   << "binary scale-by-5"
                                   << "2";
    }

    void awkwardLaunchesGoAllTheWay() {
        QFETCH(const QString, kernel);
        QFETCH(const QString, actions);
        QFETCH(const QString, launch);
        const Output captured =
            capture(kernel.toStdString(), actions.toStdString(), {"--launch", launch.toStdString()});
        QVERIFY2(captured.status == 0 && captured.json()["verified"] == true, captured.errors.c_str());
        QCOMPARE(runTutti({"tune", folder_, "--budget", "3", "--device", "opencl:0"}).status, 0);
        const Output confirmed = confirm(actions.toStdString());
        QVERIFY2(confirmed.status == 0 && confirmed.json()["replaced"] >= 1, confirmed.errors.c_str());
    }

    void onlyItsOwnerCanReadACapture() {
        using std::filesystem::perms;
        const ScopedVariable secret("PROGRAM_TOKEN", "hush-hush");
        QCOMPARE(capture("scale", "scale").status, 0);
        for (const Path& path : {folder_, folder_ / "data/in.bin", folder_ / "capture.json"}) {
            QCOMPARE(status(path).permissions() & (perms::group_all | perms::others_all), perms::none);
        }
        QVERIFY(textOf(folder_ / "capture.json").find("hush") == std::string::npos);
    }

    void aRefusalSaysWhyAndLeavesNothing() {
        const auto refusal = [this](const Output& run) { return run.status == 0 || exists(folder_) ? "" : run.errors; };
        const std::string misspelt = refusal(capture("scael", "scale reverse"));
        CHECK_CONTAINS(misspelt, "never launched 'scael'");
        CHECK_CONTAINS(misspelt, "\n  reverse (");
        CHECK_CONTAINS(refusal(capture("scale", "scale", {"--launch", "21"})), "the kernel ran 20 times");
        CHECK_CONTAINS(refusal(capture("scale", "scale", {"--limit", "0.0001"})), "--limit");
        CHECK_CONTAINS(refusal(capture("idle", "idle")), "changes no memory");
        create_directory(folder_);
        saveFile(folder_ / "mine.txt", "kept");
        QCOMPARE(capture("scale", "scale").status, 2);
        QCOMPARE(textOf(folder_ / "mine.txt"), "kept");
    }

    void theFirstVersionOfItsFilesOpens() {
        const Path stored = sourcePath("tests/data/capture_v1");
        Project project;
        project.file = stored / "dense.tutti";
        const auto record = capture::CaptureRecord::of(project);
        const auto confirmed = capture::Confirmation::in(stored).value();
        QCOMPARE(record.shapes.at(0).launches, 100U);
        QCOMPARE(confirmed.replaced, 100U);
        create_directory(folder_);
        record.save(folder_);
        confirmed.save(folder_);
        for (const char* name : {"capture.json", "confirmation.json"}) {
            QCOMPARE(Json::parse(textOf(folder_ / name)).dump(), Json::parse(textOf(stored / name)).dump());
        }
        project.file = folder_ / "dense.tutti";
        edit("capture.json", "\"shapes\"", "\"shape\"");
        CHECK_CONTAINS(errorOf([&] { capture::CaptureRecord::of(project); }), "it is damaged");
    }

    void allOfItWorksOnAGpu() {
        if (discoverDevices({}, {"cuda"}).devices.empty()) {
            QSKIP("There is no GPU.");
        }
        const Finished finished =
            runToEnd({{python::interpreter(), "-B", sourcePath("tests/app/python/capture_on_gpu.py")},
                      {{"TUTTI_PROGRAM", tuttiPrefix() / "bin/tutti"}}});
        QVERIFY2(finished.exit.succeeded(), finished.output.c_str());
    }

    void aSymbolComesApartIntoItsNames() {
        const FunctionName name = FunctionName::of("_ZN2ns4gemmILi64EfEEvPKT0_PS1_i");
        QCOMPARE(name.qualified, "ns::gemm");
        QCOMPARE(join(name.templateArguments, "|"), "64|float");
        QCOMPARE(join(name.parameters, "|"), "float const*|float*|int");
        QCOMPARE(FunctionName::of("void (anonymous namespace)::sum<std::pair<int, int> >(int)").bare(), "sum");
    }

private:
    Output capture(const std::string& kernel, const std::string& actions, std::vector<std::string> words = {}) const {
        words.insert(words.begin(), {"capture", "--json", "--kernel", kernel, "-o", folder_});
        return runTutti(onProgram(words, actions));
    }

    Output tune(const std::vector<std::string>& settings) const {
        std::vector<std::string> words{"tune", folder_, "--device", "opencl:0"};
        for (const std::string& setting : settings) {
            append(words, std::vector<std::string>{"--set", setting});
        }
        return runTutti(words);
    }

    Output confirm(const std::string& actions) const {
        return runTutti(onProgram({"confirm", folder_, "--json", "--rounds", "1"}, actions));
    }

    void edit(const char* name, const char* from, const char* to) const {
        const std::string text = textOf(folder_ / name);
        CHECK_CONTAINS(text, from);
        saveFile(folder_ / name, replaced(text, from, to));
    }

    TemporaryFolder scratch_;
    Path folder_ = scratch_.path() / "project";
};

QTEST_GUILESS_MAIN(CaptureTest)
#include "capture_test.moc"
