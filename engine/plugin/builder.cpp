// Builds a policy's source as the template's own is built.
#include "core/cache.h"
#include "core/hash.h"
#include "core/text.h"
#include "plugin/library.h"

namespace tutti {

bool isPolicySource(const Path& file) {
    const std::string ending = lowerCase(file.extension());
    return ending == ".cpp" || ending == ".cc" || ending == ".cxx";
}

bool definesPolicy(const std::string& text) {
    return text.find("TUTTI_POLICY") != std::string::npos || text.find("REGISTER_CUSTOM_POLICY") != std::string::npos;
}

Path buildPlugin(const Path& source, const std::stop_token& stop) {
    if (!definesPolicy(readFile(source, 16 * mebibyte))) {
        throw Error::badInput("this is not a policy's source, which ends with TUTTI_POLICY or REGISTER_CUSTOM_POLICY",
                              {source});
    }
    const Path whole = absolute(source).lexically_normal();
    // CMake would read these as its own syntax.
    if (whole.string().find_first_of(";\"\\$\n") != std::string::npos) {
        throw Error::badInput("CMake cannot build a file whose path holds one of ; \" \\ $", {source});
    }
    const Path folder = writableCache(cacheFolder("plugins")) / contentHash(whole.string() + tuttiPrefix().string());
    const bool qt = findTuttiProgram("tutti-plugin").has_value();
    for (const Command& command :
         {Command{{"cmake", "-S", pluginTemplate(), "-B", folder, "--log-level=WARNING", "-DPOLICY=" + whole.string(),
                   "-DCMAKE_BUILD_TYPE=Release", "-DTutti_DIR=" + (tuttiPrefix() / "lib/cmake/Tutti").string(),
                   qt ? "-UTUTTI_PLUGIN_QT" : "-DTUTTI_PLUGIN_QT=OFF"}},
          Command{{"cmake", "--build", folder, "--parallel", "2"}}}) {
        const Finished finished = runToEnd(command, stop);
        if (!finished.exit.succeeded()) {
            const std::size_t first = finished.output.find(whole.string() + ":");
            throw Error::badInput(
                "it does not build:\n" +
                    abridged(trimmed(finished.output.substr(first == std::string::npos ? 0 : first)), 4000),
                {source});
        }
    }
    return folder / "libpolicy.so";
}

} // namespace tutti
