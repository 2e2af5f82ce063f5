// Reads rocprofv3's own JSON. For each process it has tables of names, and then lists of records that refer to them.
#include "core/lists.h"
#include "trace/formats/json_stream.h"
#include "trace/formats/rocprof_records.h"
#include "trace/simdjson.h"

#include <set>
#include <unordered_map>

namespace tutti::trace {
namespace {

/// A value that may be absent, in which case so are its members.
using JsonItem = simdjson::simdjson_result<simdjson::dom::element>;

/// An id is a number, or an object with one as its "handle".
std::optional<std::int64_t> numberIfAny(JsonItem item) {
    std::int64_t number = 0;
    const bool found = item.get(number) == simdjson::SUCCESS || item["handle"].get(number) == simdjson::SUCCESS;
    return found ? std::optional(number) : std::nullopt;
}

std::int64_t numberIn(JsonItem item) {
    return numberIfAny(item).value_or(0);
}

std::string_view textIn(JsonItem item) {
    std::string_view text;
    return item.get(text) == simdjson::SUCCESS ? text : std::string_view();
}

std::vector<JsonItem> itemsIn(JsonItem item) {
    std::vector<JsonItem> items;
    if (simdjson::dom::array array; item.get(array) == simdjson::SUCCESS) {
        items.reserve(array.size());
        for (simdjson::dom::element element : array) {
            items.emplace_back(simdjson::dom::element(element));
        }
    }
    return items;
}

std::array<std::int64_t, 3> sidesIn(JsonItem item) {
    return {numberIn(item["x"]), numberIn(item["y"]), numberIn(item["z"])};
}

class RocprofJsonReader {
public:
    explicit RocprofJsonReader(Input& input)
        : input_(input), json_(input), builder_("rocprofv3", input.path()), records_(builder_) {}

    Trace read() && {
        try {
            while (!json_.atEnd()) { // Files may have been joined.
                json_.forEachMember([this](const std::string& key) {
                    if (key == "rocprofiler-sdk-tool") {
                        json_.forEachElement([this] { readProcess(); });
                    } else {
                        json_.skip();
                    }
                });
            }
        } catch (const JsonStream::Break& cut) {
            takeHeldRecords();
            builder_.markTruncated(cut.cause);
        }
        records_.finish();
        return std::move(builder_).finish(input_.options().stop);
    }

private:
    struct Symbol {
        std::string name;
        std::optional<std::int64_t> vectorRegisters;
        std::optional<std::int64_t> accumulationRegisters;
        std::optional<std::int64_t> scalarRegisters;
    };
    struct Domain {
        std::string name;
        std::vector<std::string> operations;
    };
    struct HeldRecord {
        std::string list;
        std::size_t number;
        std::string text;
    };
    using Texts = std::unordered_map<std::int64_t, std::string>;
    struct Run {
        RocprofRecords::Owner owner;
        std::set<std::string> sections;
        std::unordered_map<std::int64_t, std::int64_t> agents; ///< The numbers of their handles.
        std::unordered_map<std::int64_t, Symbol> symbols;
        std::vector<Domain> domains;
        Texts messages;
        Texts ranges;
        Texts counters;
        std::vector<HeldRecord> held;
    };

    JsonItem parse(std::string_view text) { return parser_.parse(text.data(), text.size()); }

    void forEachItem(const std::function<void(JsonItem)>& take) {
        json_.forEachElement([&] { take(parse(json_.value())); });
    }

    void readProcess() {
        run_ = Run();
        run_.owner.run = runs_++;
        json_.forEachMember([this](const std::string& key) {
            readSection(key);
            run_.sections.insert(key);
        });
        takeHeldRecords();
    }

    void readSection(const std::string& key) {
        if (key == "metadata") {
            readMetadata(parse(json_.value()));
        } else if (key == "agents") {
            forEachItem([this](JsonItem agent) { readAgent(agent); });
        } else if (key == "counters") {
            forEachItem([this](JsonItem counter) { run_.counters[numberIn(counter["id"])] = textIn(counter["name"]); });
        } else if (key == "strings") {
            json_.forEachMember([this](const std::string& table) { readStrings(table); });
        } else if (key == "kernel_symbols") {
            forEachItem([this](JsonItem symbol) { readSymbol(symbol); });
        } else if (key == "buffer_records" || key == "callback_records") {
            json_.forEachMember([this](const std::string& list) { readRecords(list); });
        } else {
            json_.skip();
        }
    }

    void readMetadata(JsonItem metadata) {
        run_.owner.process = numberIn(metadata["pid"]);
        run_.owner.host = hosts_.get(textIn(metadata["node"]["hostname"]), [this] { return hosts_.size(); });
        records_.nameProcess(run_.owner, textIn(metadata["command"].at(0)));
    }

    void readAgent(JsonItem agent) {
        constexpr std::int64_t cpuType = 1;
        const std::int64_t number = numberIfAny(agent["logical_node_id"])
                                        .value_or(numberIfAny(agent["node_id"]).value_or(std::ssize(run_.agents)));
        run_.agents[numberIn(agent["id"])] = number;
        const std::string_view product = textIn(agent["product_name"]);
        if (numberIn(agent["type"]) != cpuType) {
            records_.describeGpu(run_.owner.host, number,
                                 std::string(product.empty() ? textIn(agent["name"]) : product),
                                 numberIn(agent["cu_count"]));
        }
    }

    void readStrings(const std::string& table) {
        const auto into = [this](Texts& texts) {
            forEachItem([&texts](JsonItem entry) { texts[numberIn(entry["key"])] = textIn(entry["value"]); });
        };
        if (table == "buffer_records") {
            forEachItem([this](JsonItem kind) {
                Domain& domain = run_.domains.emplace_back();
                domain.name = textIn(kind["kind"]);
                domain.operations = listOf<std::string>(itemsIn(kind["operations"]),
                                                        [](JsonItem name) { return std::string(textIn(name)); });
            });
        } else if (table == "marker_api") {
            into(run_.messages);
        } else if (table == "correlation_id") {
            json_.forEachMember([&](const std::string& /*external*/) { into(run_.ranges); });
        } else {
            json_.skip();
        }
    }

    void readSymbol(JsonItem item) {
        Symbol& symbol = run_.symbols[numberIfAny(item["kernel_id"]).value_or(std::ssize(run_.symbols))];
        for (const char* key : {"formatted_kernel_name", "demangled_kernel_name", "kernel_name"}) {
            if (symbol.name.empty()) {
                symbol.name = textIn(item[key]);
            }
        }
        symbol.vectorRegisters = numberIfAny(item["arch_vgpr_count"]);
        symbol.accumulationRegisters = numberIfAny(item["accum_vgpr_count"]);
        symbol.scalarRegisters = numberIfAny(item["sgpr_count"]);
    }

    void readRecords(const std::string& list) {
        const bool ofKernels = list == "kernel_dispatch" || list == "counter_collection";
        if (!ofKernels && list != "memory_copy" && !list.ends_with("_api")) {
            return json_.skip();
        }
        // The names come first, unless a program has sorted the keys.
        const bool named = run_.sections.contains(ofKernels ? "kernel_symbols" : "strings");
        std::size_t number = 0;
        json_.forEachElement([&] {
            if (named) {
                takeRecord(list, ++number, json_.value());
            } else {
                run_.held.push_back({list, ++number, std::string(json_.value())});
            }
        });
    }

    void takeHeldRecords() {
        std::ranges::stable_partition(run_.held, [](const auto& held) { return held.list == "counter_collection"; });
        for (const HeldRecord& held : std::exchange(run_.held, {})) {
            takeRecord(held.list, held.number, held.text);
        }
    }

    void takeRecord(const std::string& list, std::size_t number, std::string_view text) {
        const JsonItem item = parse(text);
        const char* fault = item.error() != simdjson::SUCCESS ? "it is not valid JSON"
                            : list == "kernel_dispatch"       ? records_.add(kernelOf(item, item))
                            : list == "counter_collection"    ? takeCounters(item)
                            : list == "memory_copy"           ? takeCopy(item)
                                                              : takeCall(list, item);
        if (fault != nullptr) {
            builder_.skip(none, fmt::format("record {} of {}: {}", number, list, fault));
        }
    }

    template <typename Record>
    Record recordOf(JsonItem item) const {
        Record record;
        record.owner = run_.owner;
        if (const std::optional<std::int64_t> start = numberIfAny(item["start_timestamp"])) {
            record.times = {*start, numberIn(item["end_timestamp"])};
        }
        record.thread = numberIn(item["thread_id"]);
        record.correlation = numberIn(item["correlation_id"]["internal"]);
        return record;
    }

    std::int64_t agentOf(JsonItem id) const {
        const auto known = run_.agents.find(numberIn(id));
        return known != run_.agents.end() ? known->second : numberIn(id);
    }

    /// A record of counters keeps its kernel's data one level down.
    RocprofRecords::Kernel kernelOf(JsonItem outer, JsonItem item) {
        auto kernel = recordOf<RocprofRecords::Kernel>(item);
        const JsonItem info = item["dispatch_info"];
        const std::int64_t id = numberIn(info["kernel_id"]);
        Symbol& symbol = run_.symbols[id];
        if (symbol.name.empty()) {
            symbol.name = fmt::format("kernel {}", id);
        }
        kernel.name = symbol.name;
        kernel.thread = numberIn(outer["thread_id"]);
        kernel.agent = agentOf(info["agent_id"]);
        kernel.queue = numberIn(info["queue_id"]);
        kernel.stream = numberIn(outer["stream_id"]);
        kernel.dispatch = numberIn(info["dispatch_id"]);
        kernel.workItems = sidesIn(info["grid_size"]);
        kernel.workgroup = sidesIn(info["workgroup_size"]);
        kernel.vectorRegisters = symbol.vectorRegisters;
        kernel.accumulationRegisters = symbol.accumulationRegisters;
        kernel.scalarRegisters = symbol.scalarRegisters;
        kernel.localBytes = numberIfAny(info["group_segment_size"]);
        kernel.scratchBytes = numberIfAny(info["private_segment_size"]);
        const auto range = run_.ranges.find(numberIn(item["correlation_id"]["external"]));
        if (range != run_.ranges.end()) {
            kernel.range = range->second;
        }
        return kernel;
    }

    const char* takeCounters(JsonItem item) {
        const RocprofRecords::Kernel kernel = kernelOf(item, item["dispatch_data"]);
        for (JsonItem sample : itemsIn(item["records"])) {
            const auto name = run_.counters.find(numberIn(sample["counter_id"]));
            if (double value = 0; name != run_.counters.end() && sample["value"].get(value) == simdjson::SUCCESS) {
                records_.count(run_.owner, kernel.dispatch, name->second, value);
            }
        }
        // Older versions give these records no times.
        return kernel.times == Range() ? nullptr : records_.addCounted(kernel);
    }

    std::string_view operationOf(JsonItem item) const {
        const auto kind = static_cast<std::uint64_t>(numberIn(item["kind"]));
        const auto operation = static_cast<std::uint64_t>(numberIn(item["operation"]));
        if (kind < run_.domains.size() && operation < run_.domains[kind].operations.size()) {
            return run_.domains[kind].operations[operation];
        }
        return textIn(item["operation"]);
    }

    const char* takeCopy(JsonItem item) {
        auto copy = recordOf<RocprofRecords::Copy>(item);
        copy.name = operationOf(item);
        copy.source = agentOf(item["src_agent_id"]);
        copy.destination = agentOf(item["dst_agent_id"]);
        copy.stream = numberIn(item["stream_id"]);
        copy.bytes = numberIfAny(item["bytes"]);
        return records_.add(copy);
    }

    const char* takeCall(const std::string& list, JsonItem item) {
        auto call = recordOf<RocprofRecords::Call>(item);
        call.domain = list;
        call.name = operationOf(item);
        const auto message = list == "marker_api" ? run_.messages.find(call.correlation) : run_.messages.end();
        if (message != run_.messages.end()) {
            call.name = message->second;
        } else if (call.name.empty()) {
            call.name = list;
        }
        return records_.add(call);
    }

    Input& input_;
    JsonStream json_;
    TraceBuilder builder_;
    RocprofRecords records_;
    simdjson::dom::parser parser_;
    NameMap<std::size_t> hosts_;
    std::int64_t runs_ = 0;
    Run run_;
};

} // namespace

bool isRocprofJson(const FileStart& start) {
    return start.hasKey("rocprofiler-sdk-tool");
}

Trace readRocprofJson(Input& input) {
    return RocprofJsonReader(input).read();
}

} // namespace tutti::trace
