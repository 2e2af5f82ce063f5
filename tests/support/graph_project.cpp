#include "support/graph_project.h"

#include "core/process.h"

namespace tutti::test {

GraphProject::GraphProject(const std::string& tasks, const std::string& more, const std::string& buffers)
    : cache_("TUTTI_CACHE_DIR", folder() / "cache"), plugins_("TUTTI_PLUGIN_DIR", folder() / "installed") {
    saveFile(folder() / "k.c", R"(
void add(int count, int step, const int* from, int* to) { for (int i = 0; i < count; i++) to[i] = from[i] + step; }
void trouble(int how, volatile int* to) { if (how == 1) *(volatile int*)0 = 1; while (how == 2) to[0]++; }
)");
    saveFile(folder() / "k.cl", R"(
__kernel void add(int count, int step, __global const int* from, __global int* to) {
    to[get_global_id(0)] = from[get_global_id(0)] + step;
})");
    setGraph(tasks, more, buffers);
}

void GraphProject::setGraph(const std::string& tasks, const std::string& more, const std::string& buffers) const {
    const std::string usual =
        R"({"name": "a", "type": "int32", "length": 8, "fill": "i"}, {"name": "b", "type": "int32", "length": 8}, )"
        R"({"name": "c", "type": "int32", "length": 8}, {"name": "d", "type": "int32", "length": 8})";
    saveFile(file(), "{\"tutti\": 1, \"name\": \"Test\", // A comment.\n\"graph\": {\"buffers\": [" +
                         (buffers.empty() ? usual : buffers) + "],\n\"tasks\": [\n" + tasks + "\n]" + more + R"(},
"kernels": [
  {"name": "add", "size": {"n": 8},
   "arguments": [{"name": "count", "type": "int32", "value": "n"}, {"name": "step", "type": "int32", "value": 1},
                 {"name": "from", "type": "int32", "length": "n"},
                 {"name": "to", "type": "int32", "length": "n", "access": "write"}],
   "implementations": [{"source": "k.c"}, {"source": "k.cl", "block": [1], "global": ["n"]}]},
  {"name": "trouble",
   "arguments": [{"name": "how", "type": "int32", "value": 0},
                 {"name": "to", "type": "int32", "length": 8, "access": "read_write"}],
   "implementations": [{"source": "k.c"}]}]}
)");
}

Path GraphProject::writePolicy(const std::string& name, const std::string& body) const {
    Path source = folder() / (name + ".cpp");
    saveFile(source, fmt::format(R"cpp(#include <tutti/policy.hpp>
#include <cstdlib>
#include <stdexcept>
using namespace tutti::policy;
struct Mine : DevicePolicy {{
    DeviceChoice choose(const Situation& situation) override {{ {} }}
}};
TUTTI_POLICY(Mine, R"json({{"name": "{}"}})json")
)cpp",
                                 body, name));
    return source;
}

Path GraphProject::buildPolicy(const std::string& name, const std::string& body) const {
    Path library = folder() / ("lib" + name + ".so");
    if (const std::string log =
            compileAgainstTutti({"c++", "-std=c++17", "-fPIC", "-shared", writePolicy(name, body), "-o", library});
        !log.empty()) {
        throw Error::failure(log);
    }
    return library;
}

std::string compileAgainstTutti(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin() + 1, {"-I", tuttiPrefix() / "include", "-L", tuttiPrefix() / "lib",
                                             "-Wl,-rpath," + (tuttiPrefix() / "lib").string()});
    const Finished built = runToEnd({arguments});
    return built.exit.succeeded() ? "" : built.output + built.exit.describe();
}

} // namespace tutti::test
