#include "support/traces.h"

#include "core/text.h"

#include <fmt/format.h>
#include <sstream>

namespace tutti::test {

using namespace trace;

const char* const launchesTrace = R"(
    host main cpu_op          step                  0   100
    host main cuda_runtime    cudaMemcpyAsync       2   4
    host main cuda_runtime    launchA               5   8
    host main cuda_runtime    launchB               9   10
    host main cuda_runtime    launchC               58  60
    host main cuda_runtime    cudaDeviceSynchronize 62  92
    gpu  7    gpu_memcpy      upload                4   20  {"bytes":32000}
    gpu  7    kernel          A                     22  40
    gpu  8    kernel          B                     15  45
    gpu  7    kernel          C                     63  90
    gpu  7    gpu_user_annotation phase             4   95
    > cudaMemcpyAsync upload
    > launchA A
    > launchB B
    > launchC C)";

Trace traceFrom(const std::string& text, const ReadOptions& options) {
    const TemporaryFolder folder;
    AtomicFile file(folder.path() / "in.txt");
    file.write(text);
    file.commit(AtomicFile::Sync::No);
    return readTrace(folder.path() / "in.txt", options);
}

Trace converted(const Trace& trace, const std::string& ending) {
    const TemporaryFolder folder;
    saveTrace(trace, folder.path() / ("out" + ending));
    return readTrace(folder.path() / ("out" + ending));
}

std::string chromeText(const std::string& lines) {
    Json events = Json::array();
    std::map<std::string, Json> named;
    std::istringstream all(lines);
    for (std::string line; std::getline(all, line);) {
        std::istringstream words(line);
        std::string pid;
        std::string tid;
        std::string category;
        std::string name;
        double start = 0;
        double end = 0;
        if (!(words >> pid >> tid >> category)) {
            continue;
        }
        if (pid == ">") {
            const std::size_t id = events.size();
            for (const auto& [slice, phase] : {std::pair(tid, "s"), {category, "f"}}) {
                events.push_back(named.at(slice));
                events.back().update({{"ph", phase}, {"id", id}, {"bp", "e"}, {"cat", "flow"}, {"name", "flow"}});
            }
            continue;
        }
        std::string arguments = "{}";
        words >> name >> start >> end >> arguments;
        events.push_back(named.try_emplace(name, Json{{"pid", pid}, {"tid", tid}, {"ts", start}}).first->second);
        events.back().update({{"pid", pid},
                              {"tid", tid},
                              {"ts", start},
                              {"ph", "X"},
                              {"cat", category},
                              {"name", name},
                              {"dur", end - start},
                              {"args", Json::parse(arguments)}});
    }
    return Json{{"traceEvents", events}}.dump(1);
}

std::string pajeHeader() {
    std::string header;
    for (const char* definition :
         {"DefineStateType Type Alias Type Name", "DefineEntityValue Value Alias Type Name",
          "CreateContainer Create Time Alias Container Name", "DestroyContainer Destroy Time Name",
          "SetState Set Time Container Type Value", "PushState Push Time Container Type Value",
          "PopState Pop Time Container Type", "ResetState Reset Time Container Type",
          "NewEvent Event Time Container Type Value", "SetVariable SetVar Time Container Type Value",
          "AddVariable AddVar Time Container Type Value", "SubVariable SubVar Time Container Type Value",
          "StartLink Start Time StartContainer Type Key", "EndLink End Time EndContainer Type Key"}) {
        const QStringList words = QString(definition).split(' ');
        header += ("%EventDef Paje" + words[0] + ' ' + words[1] + "\n% " + words.mid(2).join(" string\n% ") +
                   " string\n%EndEventDef\n")
                      .toStdString();
    }
    return header + "Type S W State\nType V W Load\nType L 0 Message\n";
}

std::string slicesOf(const Trace& trace, Time unit, bool withDepths) {
    std::vector<std::string> all;
    for (const Lane& lane : trace.lanes) {
        for (const Slice& slice : lane.instants ? std::span<const Slice>() : lane.slices) {
            all.push_back(fmt::format("{}:{}{} {}-{}", trace.tracks[lane.track].name,
                                      std::string(withDepths ? lane.depth : 0, '>'), trace.labels[slice.label].name,
                                      slice.start / unit, slice.end / unit));
        }
    }
    std::ranges::sort(all);
    return join(all, "; ");
}

std::string linksOf(const Trace& trace) {
    std::vector<std::string> all;
    const auto nameAt = [&](const Link::End& end) {
        return end.slice ? trace.labelOf(end.slice).name : trace.tracks[end.track].name;
    };
    std::ranges::transform(trace.links, std::back_inserter(all),
                           [&](const Link& link) { return nameAt(link.from) + '>' + nameAt(link.to); });
    std::ranges::sort(all);
    return join(all, "; ");
}

std::string warningsOf(const Trace& trace) {
    std::string text;
    for (const Warning& warning : trace.warnings) {
        text += located(warning.where, warning.text) + '\n';
    }
    return text;
}

} // namespace tutti::test
