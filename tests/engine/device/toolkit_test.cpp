// Finding NVIDIA's toolkit in its many layouts, choosing what suits a GPU, and spelling options for its compilers.
#include "core/lists.h"
#include "core/text.h"
#include "device/backends.h"
#include "device/cuda/compiler_options.h"
#include "device/cuda/installations.h"
#include "device/cuda/toolkit.h"
#include "device/diagnostics.h"
#include "device/include_folders.h"
#include "support/support.h"

#include <fmt/format.h>
#include <list>
#include <sys/utsname.h>

using namespace tutti;
using namespace tutti::test;

namespace {

#ifdef CUDA_DOUBLE
const std::string driverDouble = CUDA_DOUBLE;
#else
const std::string driverDouble;
#endif

/// A folder for installations, and an environment that names none.
class Machine {
public:
    Machine() {
        for (const char* name :
             {"CUDA_HOME", "CUDA_PATH", "LD_LIBRARY_PATH", "VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONPATH", "NVHPC_ROOT"}) {
            set(name, "");
        }
        set("PATH", "/usr/bin:/bin");
        set("HOME", "home");
    }
    ~Machine() {
        while (!variables_.empty()) {
            variables_.pop_back();
        }
    }
    Machine(const Machine&) = delete;
    Machine& operator=(const Machine&) = delete;

    Path operator/(const std::string& path) const { return weakly_canonical(root_.path()) / path; }

    /// A relative value starts from the folder.
    void set(const char* name, const std::string& value) {
        variables_.emplace_back(name, value.empty() ? "" : (*this / value).string());
    }

    void write(const std::string& path, const std::string& text = {}) const {
        create_directories((*this / path).parent_path());
        saveFile(*this / path, text, AtomicFile::Sync::No);
        permissions(*this / path, std::filesystem::perms::owner_all);
    }

    void addNvrtc(const std::string& folder, int major, int minor) const {
        const std::string library = textOf(NVRTC_DOUBLE);
        write(fmt::format("{}/libnvrtc.so.{}", folder, major == 11 ? "11.2" : std::to_string(major)), library);
        write(fmt::format("{}/libnvrtc-builtins.so.{}.{}", folder, major, minor), library);
    }

    void addNvcc(const std::string& root, const std::string& release, const std::string& codes) const {
        write(
            root + "/bin/nvcc",
            fmt::format("#!/bin/sh\n[ $1 = --version ] && echo 'release, V{}' || printf '%s\\n' {}\n", release, codes));
    }

private:
    TemporaryFolder root_;
    std::list<ScopedVariable> variables_;
};

DeviceInfo gpu(const std::string& architecture, int driver) {
    return {
        .backend = "cuda", .architecture = architecture, .driver = fmt::format("libcuda.so.1 (interface {})", driver)};
}

std::string forNvrtc(const std::string& options) {
    return shellLine(cuda::CompilerOptions(wordsOf(options)).forNvrtc());
}

std::string forNvcc(const std::string& options) {
    return join(cuda::CompilerOptions(wordsOf(options)).forNvcc(), " ");
}

} // namespace

class ToolkitTest : public QObject {
    Q_OBJECT

private slots:
    void findsEachLayout() {
        struct Layout {
            const char* variable;
            std::string value;
            std::string libraries;
            std::string headers;
        };
        utsname system{};
        uname(&system);
        const std::string target = fmt::format("targets/{}-linux", system.machine);
        const std::string wheels = "v[1]/lib/python3.12/site-packages/nvidia";
        const std::string sdk = "opt/nvidia/hpc_sdk/Linux_x86_64/24.5/cuda/12.4";
        const std::vector<Layout> layouts{
            {"CUDA_HOME", "", "usr/local/cuda/lib64", "usr/local/cuda/include"},
            {"CUDA_HOME", "", "usr/local/cuda-12.4/lib64", "usr/local/cuda-12.4/include"},
            {"CUDA_HOME", "", fmt::format("usr/lib/{}-linux-gnu", system.machine), "usr/include"},
            {"CUDA_HOME", "", sdk + "/lib64", sdk + "/include"},
            {"CUDA_HOME", "", "home/.local/lib/python3.9/site-packages/nvidia/cu12/lib",
             "home/.local/lib/python3.9/site-packages/nvidia/cu12/include"},
            {"CUDA_PATH", "kit/", "kit/lib64", "kit/include"},
            {"CONDA_PREFIX", "env", "env/" + target + "/lib", "env/" + target + "/include"},
            {"VIRTUAL_ENV", "v[1]", wheels + "/cuda_nvrtc/lib", wheels + "/cuda_runtime/include"},
            {"CUDA_HOME", wheels + "/cuda_nvrtc", wheels + "/cuda_nvrtc/lib", wheels + "/cuda_runtime/include"},
            {"CUDA_HOME", wheels, wheels + "/cu13/lib", wheels + "/cu13/include"},
            {"PYTHONPATH", "target", "target/nvidia/cuda_nvrtc/lib", "target/nvidia/cuda_runtime/include"},
            {"LD_LIBRARY_PATH", "kit/lib64", "kit/lib64", "kit/include"}};
        for (const Layout& layout : layouts) {
            Machine machine;
            machine.set("PATH", "bin");
            machine.set(layout.variable, layout.value);
            machine.write(layout.libraries + "/libnvrtc.so.12");
            machine.write(layout.headers + "/cuda_runtime.h");
            const std::vector<cuda::Installation> found = cuda::findInstallations(machine / "");
            QVERIFY2(found.size() == 1, layout.libraries.c_str());
            QCOMPARE(found[0].filesOf("nvrtc").at(0).string(),
                     (machine / layout.libraries / "libnvrtc.so.12").string());
            QCOMPARE(found[0].headers.at(0).string(), (machine / layout.headers).string());
        }
    }

    void followsALinkToNvccAndAsksPythonLast() {
        Machine machine;
        machine.addNvcc("kit", "12.4.1", "sm_20");
        create_directories(machine / "bin");
        create_symlink(machine / "kit/bin/nvcc", machine / "bin/nvcc");
        machine.write("bin/python3", "#!/bin/sh\necho " + (machine / "elsewhere").string() + "\n");
        machine.addNvrtc("elsewhere/nvidia/cuda_nvrtc/lib", 12, 1);
        machine.set("PATH", "bin");
        QCOMPARE(cuda::findNvcc(gpu("sm_20", 12040)).program, machine / "kit/bin/nvcc");
        QCOMPARE(cuda::findNvrtc(gpu("sm_20", 12040)).version, cuda::Version(12, 1));
    }

    void choosesWhatSuitsTheGpuAndTheDriver() {
        Machine machine;
        machine.addNvrtc("new/lib64", 13, 0);
        machine.addNvcc("new", "13.0.88", "sm_75 sm_90");
        machine.write("new/lib64/libcupti.so.13");
        machine.set("CUDA_HOME", "new");
        const auto compilerOf = [](const DeviceInfo& device) { return cudaBackend().compilerOf(device); };
        // Stored results are known by this text.
        QCOMPARE(compilerOf(gpu("sm_90", 13000)),
                 fmt::format("NVRTC 13.0 (libnvrtc.so.13, {} bytes); nvcc 13.0.88", textOf(NVRTC_DOUBLE).size()));
        const std::string tooNew = errorOf([&] { compilerOf(gpu("sm_20", 13000)); });
        CHECK_CONTAINS(tooNew,
                       "NVRTC 13.0 in " + (machine / "new/lib64").string() + " is too new to compile for sm_20");
        CHECK_CONTAINS(errorOf([&] { compilerOf(gpu("sm_990", 13000)); }), "is too old to compile for sm_990");
        const std::string oldDriver = errorOf([&] { compilerOf(gpu("sm_90", 10020)); });
        CHECK_CONTAINS(oldDriver, "needs a driver for CUDA 13, and this driver is for CUDA 10");

        machine.addNvrtc("env/lib", 11, 8);
        machine.addNvcc("env", "11.8.89", "sm_20 sm_90");
        machine.write("env/lib/libcupti.so.11.8");
        machine.write("env/lib/stubs/libcuda.so");
        machine.set("CONDA_PREFIX", "env");
        const DeviceInfo old = gpu("sm_20", 13000);
        CHECK_CONTAINS(compilerOf(gpu("sm_90", 13000)), "NVRTC 13.0");
        CHECK_CONTAINS(compilerOf(old), "NVRTC 11.8");
        CHECK_CONTAINS(compilerOf(old), ", since CUDA_HOME's NVRTC 13.0 is too new to compile for sm_20; nvcc 11.8.89");
        CHECK_CONTAINS(compilerOf(gpu("sm_90", 11080)), "NVRTC 11.8");
        QCOMPARE(cuda::libraryFolders(old).front(), machine / "env/lib");
        QVERIFY(contains(cuda::libraryFolders(old), machine / "env/lib/stubs"));
        QCOMPARE(cuda::findCupti(gpu("sm_90", 13000)), machine / "new/lib64/libcupti.so.13");
        QCOMPARE(cuda::findCupti(gpu("sm_90", 11080)).filename(), "libcupti.so.11.8");
        QCOMPARE(cuda::findCupti(old).filename(), "libcupti.so.11.8");

        machine.set("CUDA_HOME", "env");
        QCOMPARE(cuda::findNvrtc(gpu("sm_90", 13000)).version, cuda::Version(11, 8));
        QCOMPARE(cuda::findCupti(gpu("sm_90", 13000)), machine / "env/lib/libcupti.so.11.8");
        QCOMPARE(cuda::nvccCommand(gpu("sm_90", 13000), {"-arch=sm_80", "-O3"}),
                 (std::vector<std::string>{machine / "env/bin/nvcc", "-gencode=arch=compute_90,code=sm_90", "-O3"}));
    }

    void refusesAHomeThatHoldsNoToolkit() {
        Machine machine;
        machine.set("CUDA_HOME", "kit");
        const auto error = [] { return errorOf([] { cuda::findNvrtc(gpu("sm_20", 13000)); }); };
        CHECK_CONTAINS(error(), "CUDA_HOME is " + (machine / "kit").string() + ", which is not");
        machine.write("kit/README");
        CHECK_CONTAINS(error(), "holds neither NVRTC");
        machine.write("kit/lib/libnvrtc.so.12", "damaged");
        CHECK_CONTAINS(error(), "libnvrtc.so.12 cannot be used");
    }

    void theDoctorAndASweepTellOfAGpuThatNoCompilerKnows() {
        if (driverDouble.empty()) {
            QSKIP("The CUDA toolkit is not installed.");
        }
        Machine machine;
        machine.set("LD_LIBRARY_PATH", driverDouble);
        const ScopedVariable generation("CUDA_DOUBLE_GENERATION", "2");
        machine.addNvrtc("new/lib64", 13, 0);
        machine.set("CUDA_HOME", "new");
        const Output doctor = runTutti({"doctor"});
        const Output sweep =
            runTutti({"tune", sourcePath("projects/gemm"), "--device", "cuda:0", "--db", machine / "results.sqlite"});
        QCOMPARE(doctor.status, 1);
        QVERIFY(sweep.status != 0);
        for (const std::string& text : {doctor.out, sweep.errors}) {
            CHECK_CONTAINS(text, "is too new to compile for sm_20");
            CHECK_CONTAINS(text, "pip install nvidia-cuda-nvrtc-cu11");
        }
        machine.addNvrtc("v/lib/python3.12/site-packages/nvidia/cuda_nvrtc/lib", 11, 8);
        machine.set("VIRTUAL_ENV", "v");
        CHECK_CONTAINS(runTutti({"doctor"}).out, "compiler: NVRTC 11.8");
    }

    void theTargetIsAlwaysOneThatTheGpuLoads() {
        const auto target = [](const char* architecture, const char* options, cuda::Version version = {13, 0}) {
            return cuda::CompilerOptions(wordsOf(options)).target(architecture, version);
        };
        QCOMPARE(target("sm_90", ""), "sm_90a");
        QCOMPARE(target("sm_103", "-arch=native"), "sm_103a");
        QCOMPARE(target("sm_120", "-arch sm_90a -code sm_90a"), "sm_120a");
        QCOMPARE(target("sm_86", "-gencode arch=compute_90a,code=sm_90a"), "sm_86");
        QCOMPARE(target("sm_90", "--generate-code=arch=compute_90,code=[compute_90,sm_90]"), "sm_90");
        QCOMPARE(target("sm_90", "-gencode=arch=compute_90,code=sm_90 -gencode arch=compute_90a,code=sm_90a"),
                 "sm_90a");
        QCOMPARE(target("sm_100", "--gpu-architecture=sm_100f"), "sm_100f");
        QCOMPARE(target("sm_90", "-arch=sm_90a", {11, 8}), "sm_90");
    }

    void eachCompilerGetsItsOwnSpelling() {
        const std::string cmake =
            "-forward-unknown-to-host-compiler -DA=1,B=2 -isystem /a -I /b -O3 -g -std c++20 "
            "--generate-code=arch=compute_80,code=[compute_80,sm_80] -Xcompiler=-fPIC,-DC -fno-common "
            "-MD -MT k.o -MF k.d -x cu -rdc=true -c -o k.o";
        QCOMPARE(forNvrtc(cmake), "-DA=1 -DB=2 -I/b -std=c++20 -DC -I/a");
        QCOMPARE(forNvcc(cmake), "-forward-unknown-to-host-compiler -DA=1 -DB=2 -isystem=/a -I/b -O3 -g -std=c++20 "
                                 "-Xcompiler=-fPIC,-DC -Xcompiler=-fno-common -rdc=true");
        QCOMPARE(forNvrtc("-Xptxas -O2,-v,-dlcm=ca --maxrregcount 64 -lineinfo -lcublas -L /l more.cu -Wall -t4 "
                          "--expt-relaxed-constexpr --use_fast_math -include p.h -fmadd=false"),
                 "-Xptxas=-O2 -Xptxas=-dlcm=ca -maxrregcount=64 -lineinfo --use_fast_math -include=p.h -fmadd=false");
        QCOMPARE(forNvcc("-default-device --device-int128 --include-path=/a '--define-macro=T=pair<A,B>' -pthread"),
                 "-I/a -DT=pair<A\\,B> -Xcompiler=-pthread");
    }

    void readsAFileOfOptions() {
        const Machine machine;
        machine.write("includes.rsp", "-I\"/a b\" -isystem=/c\n-isystem /d\n");
        const std::vector<std::string> options{"--options-file", "includes.rsp"};
        QCOMPARE(includeFoldersIn(withOptionFilesRead(options, machine / "")), (std::vector<Path>{"/a b", "/c", "/d"}));
        QCOMPARE(shellLine(cuda::CompilerOptions(options, machine / "").forNvrtc()), "'-I/a b' -I/c -I/d");
        CHECK_CONTAINS(errorOf([&] { withOptionFilesRead(options, machine / "other"); }), "includes.rsp");
    }

    void namesAMissingHeader() {
        for (const char* log :
             {"k.c:1:10: fatal error: a/b.h: No such file or directory", "error: /k.cl:1:10: 'a/b.h' file not found",
              "k.hip:1:10: fatal error: 'a/b.h' file not found",
              "k.cu(1): catastrophic error: cannot open source file \"a/b.h\""}) {
            CHECK_CONTAINS(adviceOnMissingHeader(log),
                           "The header a/b.h was not found. Add the folder that holds it to \"includes\"");
        }
        QCOMPARE(adviceOnMissingHeader("cc1: fatal error: k.c: No such file or directory"), "");
    }
};

QTEST_GUILESS_MAIN(ToolkitTest)
#include "toolkit_test.moc"
