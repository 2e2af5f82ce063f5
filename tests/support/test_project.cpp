#include "support/test_project.h"

#include "store/result_reader.h"

namespace tutti::test {

TestProject::TestProject(const std::string& space, const std::string& body)
    : folder_(root_.path() / "a projèct"), cache_("TUTTI_CACHE_DIR", root_.path() / "cache"), kernel_(Json::parse(R"({
          "name": "work", "size": {"n": 256}, "samples": 3, "flops": "n",
          "arguments": [{"name": "n", "type": "int32", "value": "n"},
                        {"name": "in", "type": "float32", "length": "n"},
                        {"name": "out", "type": "float32", "length": "n", "access": "write"}],
          "implementations": [{"source": "work.c", "space": "work.lanai", "reference": {"source": "reference.c"}}]
      })")) {
    create_directory(folder_);
    write("work.lanai", space);
    write("reference.c", "void work(int n, const float* in, float* out) { while (n--) out[n] = 2 * in[n]; }\n");
    setBody(body);
    edit([](Json&) {});
}

void TestProject::write(const std::string& name, const std::string& text) const {
    create_directories((folder_ / name).parent_path());
    saveFile(folder_ / name, text);
}

void TestProject::setBody(const std::string& body) const {
    write("work.c", "#include <stdio.h>\n#include <stdlib.h>\n#include <sys/stat.h>\n#include <unistd.h>\n"
                    "void work(int n, const float* in, float* out) {\n"
                    "    for (int i = 0; i < n; ++i) out[i] = in[i] + in[i];\n" +
                        body + "\n}\n");
}

void TestProject::edit(const std::function<void(Json&)>& change) {
    change(kernel_);
    write("work.tutti", dumpJson({{"tutti", 1}, {"kernels", Json::array({kernel_})}}, 1));
}

SweepOutcome TestProject::tune(const SweepObserver& observer) const {
    RunControl control;
    return tune(control, observer);
}

SweepOutcome TestProject::tune(RunControl& control, const SweepObserver& observer) const {
    return tuneProject(Project::load(folder_), request, control, observer);
}

std::vector<FullResult> TestProject::results() const {
    return resultsIn(database());
}

std::size_t TestProject::rows() const {
    return exists(database()) ? results().size() : 0;
}

std::vector<FullResult> resultsIn(const Path& database) {
    const ResultReader reader(database);
    const std::vector<Experiment> experiments = reader.experiments();
    std::vector<FullResult> results;
    if (!experiments.empty()) {
        for (const Result& result : reader.results(experiments.back())) {
            results.push_back(reader.details(experiments.back(), result.id));
        }
    }
    return results;
}

} // namespace tutti::test
