#include "capture/python_hooks.h"

namespace tutti::capture {
namespace {

constexpr std::pair<const char*, std::string_view> packageModules[] = {
#include "package_modules.text"
};

} // namespace

Path writePythonHooks(const Path& parent) {
    Path folder = absolute(parent) / "python";
    const Path package = folder / "tutti_probe"; // Not "tutti", which the program may import itself.
    if (create_directories(package)) {
        saveFile(package / "__init__.py", "", AtomicFile::Sync::No);
        for (const auto& [name, text] : packageModules) {
            saveFile(package / name, text, AtomicFile::Sync::No);
        }
        saveFile(folder / "sitecustomize.py", "import tutti_probe._hooks\ntutti_probe._hooks.start()\n",
                 AtomicFile::Sync::No);
    }
    return folder;
}

} // namespace tutti::capture
