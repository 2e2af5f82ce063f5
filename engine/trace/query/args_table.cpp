// The arguments of slices, as the table `args` and through EXTRACT_ARG().
#include "core/text.h"
#include "trace/query/tables.h"
#include "trace/simdjson.h"

#include <charconv>

namespace tutti::trace::querying {
namespace {

/// The prefix that Perfetto gives to the keys of a JSON trace.
constexpr std::string_view argsPrefix = "args.";

struct SliceArgument {
    std::string key;     ///< Such as "args.grid[0]".
    std::string flatKey; ///< The same without indices.
    const char* type = "null";
    sql::Parameter value;
};

/// So that equal lists are equal texts, however their file was laid out.
std::string withoutSpaces(std::string_view json) {
    std::string tight(json.size() + simdjson::SIMDJSON_PADDING, ' ');
    std::size_t length = 0;
    if (simdjson::minify(json.data(), json.size(), tight.data(), length) != simdjson::SUCCESS) {
        return std::string(json);
    }
    tight.resize(length);
    return tight;
}

/// Reads a slice's JSON object, as far as it is well formed.
class ArgumentReader {
public:
    /// Without a key it finds all values that hold no others. With one it finds that value, whatever it is.
    static std::vector<SliceArgument> read(std::string object, std::optional<std::string_view> wanted = {}) {
        thread_local simdjson::ondemand::parser parser;
        object.reserve(object.size() + simdjson::SIMDJSON_PADDING);
        ArgumentReader reader(wanted);
        simdjson::ondemand::document document;
        simdjson::ondemand::value whole;
        if (parser.iterate(object.data(), object.size(), object.capacity()).get(document) == simdjson::SUCCESS &&
            document.get_value().get(whole) == simdjson::SUCCESS) {
            reader.readMembers(whole, 0);
        }
        return std::move(reader.found_);
    }

private:
    explicit ArgumentReader(std::optional<std::string_view> wanted) : wanted_(wanted) {}

    /// These return whether to go on.
    bool readMembers(simdjson::ondemand::value& value, int depth) {
        simdjson::ondemand::object members;
        if (value.get(members) != simdjson::SUCCESS) {
            return false;
        }
        const std::size_t keyLength = key_.size();
        const std::size_t flatLength = flatKey_.size();
        for (auto member : members) {
            std::string_view name;
            simdjson::ondemand::value held;
            if (member.unescaped_key().get(name) != simdjson::SUCCESS ||
                member.value().get(held) != simdjson::SUCCESS) {
                return false;
            }
            key_.append(".").append(name);
            flatKey_.append(".").append(name);
            if (!readValue(held, depth + 1)) {
                return false;
            }
            key_.resize(keyLength);
            flatKey_.resize(flatLength);
        }
        return true;
    }

    bool readElements(simdjson::ondemand::value& value, int depth) {
        simdjson::ondemand::array elements;
        if (value.get(elements) != simdjson::SUCCESS) {
            return false;
        }
        const std::size_t keyLength = key_.size();
        std::size_t index = 0;
        for (auto element : elements) {
            simdjson::ondemand::value held;
            key_ += fmt::format("[{}]", index++);
            if (element.get(held) != simdjson::SUCCESS || !readValue(held, depth + 1)) {
                return false;
            }
            key_.resize(keyLength);
        }
        return true;
    }

    bool readValue(simdjson::ondemand::value& value, int depth) {
        constexpr int deepest = 32; // What lies deeper stays JSON, so that no file can exhaust the stack.
        if (wanted_ && !wanted_->starts_with(key_)) {
            return true;
        }
        const bool isWanted = wanted_ == key_;
        const std::string_view token = value.raw_json_token();
        const bool isNested = token.starts_with('{') || token.starts_with('[');
        if (isNested && !isWanted && depth < deepest) {
            return token.starts_with('{') ? readMembers(value, depth) : readElements(value, depth);
        }
        if (wanted_ && !isWanted) {
            return true;
        }
        SliceArgument argument{key_, flatKey_};
        if (isNested || token.starts_with('"')) {
            std::string_view text;
            if ((isNested ? simdjson::to_json_string(value).get(text) : value.get(text)) != simdjson::SUCCESS) {
                return false;
            }
            argument.type = "string";
            argument.value = isNested ? withoutSpaces(text) : std::string(text);
        } else {
            readWord(trimmed(token), argument);
        }
        found_.push_back(std::move(argument));
        return !isWanted;
    }

    static void readWord(const std::string& word, SliceArgument& argument) {
        std::int64_t integer = 0;
        const auto [end, problem] = std::from_chars(word.data(), word.data() + word.size(), integer);
        if (problem == std::errc() && end == word.data() + word.size()) {
            argument.type = "int";
            argument.value = integer;
        } else if (word == "true" || word == "false") {
            argument.type = "bool";
            argument.value = std::int64_t(word == "true");
        } else if (const std::optional<double> real = parseNumber(word)) {
            argument.type = "real";
            argument.value = *real;
        } else if (word != "null") { // Python writes NaN and Infinity.
            argument.type = "string";
            argument.value = word;
        }
    }

    std::optional<std::string_view> wanted_;
    std::string key_ = "args";
    std::string flatKey_ = "args";
    std::vector<SliceArgument> found_;
};

std::vector<SliceArgument> argumentsOfSet(const QuerySource& source, std::int64_t set,
                                          std::optional<std::string_view> key) {
    const SliceRef slice = source.numbering.sliceWith(set);
    if (!slice || source.trace[slice].details == 0) {
        return {};
    }
    return ArgumentReader::read(source.trace.details[source.trace[slice].details], key);
}

class ArgsCursor : public RowCursor {
public:
    enum Place { Id, SetId, FlatKey, Key, IntValue, StringValue, RealValue, ValueType, DisplayValue };

    explicit ArgsCursor(const QuerySource& source) : source_(source) {}

    void start(const RowRequest& request) override {
        sets_ = {0, static_cast<std::int64_t>(source_.numbering.idCount()) - 1};
        for (const Condition& condition : request.conditions) {
            sets_.narrow(condition);
        }
        set_ = sets_.least - 1;
        arguments_.clear();
    }

    bool next() override {
        for (++place_; place_ >= arguments_.size(); place_ = 0) {
            if (set_ >= sets_.most) {
                return false;
            }
            throwIfStopped(source_.guard.stop());
            arguments_ = argumentsOfSet(source_, ++set_, std::nullopt);
        }
        return true;
    }

    void read(int column, Answer answer) const override {
        const SliceArgument& argument = arguments_[place_];
        const auto valueIf = [&](bool isOfType) { answer.value(isOfType ? argument.value : nullptr); };
        switch (static_cast<Place>(column)) {
        case Id:
            return answer.integer(rowId());
        case SetId:
            return answer.integer(set_);
        case FlatKey:
            return answer.text(argument.flatKey);
        case Key:
            return answer.text(argument.key);
        case IntValue:
            return valueIf(std::holds_alternative<std::int64_t>(argument.value));
        case StringValue:
            return valueIf(std::holds_alternative<std::string>(argument.value));
        case RealValue:
            return valueIf(std::holds_alternative<double>(argument.value));
        case ValueType:
            return answer.lastingText(argument.type);
        case DisplayValue:
            return answer.value(displayed(argument));
        }
    }

    std::int64_t rowId() const override { return set_ + std::int64_t(place_ * source_.numbering.idCount()); }

private:
    static sql::Parameter displayed(const SliceArgument& argument) {
        if (const auto* integer = std::get_if<std::int64_t>(&argument.value)) {
            return argument.type == std::string_view("bool") ? fmt::to_string(*integer != 0) : fmt::to_string(*integer);
        }
        if (const auto* real = std::get_if<double>(&argument.value)) {
            return fmt::to_string(*real);
        }
        return argument.value;
    }

    const QuerySource& source_;
    Bounds sets_;
    std::int64_t set_ = 0;
    std::vector<SliceArgument> arguments_;
    std::size_t place_ = 0;
};

class ArgsTable : public VirtualTable {
public:
    explicit ArgsTable(const QuerySource& source) : VirtualTable("args", columnSpecs()), source_(source) {}

    std::size_t estimatedRows() const override { return argumentsPerSet * source_.numbering.idCount(); }
    std::unique_ptr<RowCursor> open() override { return std::make_unique<ArgsCursor>(source_); }

private:
    static constexpr std::size_t argumentsPerSet = 8;

    /// In the order of ArgsCursor::Place.
    static std::vector<ColumnSpec> columnSpecs() {
        return {
            {"id", "INTEGER"},         {"arg_set_id", "INTEGER", ColumnSpec::Search::Range, argumentsPerSet},
            {"flat_key", "TEXT"},      {"key", "TEXT"},
            {"int_value", "INTEGER"},  {"string_value", "TEXT"},
            {"real_value", "REAL"},    {"value_type", "TEXT"},
            {"display_value", "TEXT"},
        };
    }

    const QuerySource& source_;
};

} // namespace

void addArgsTable(VirtualTables& tables, const QuerySource& source) {
    tables.push_back(std::make_unique<ArgsTable>(source));
}

sql::Parameter extractArgument(const QuerySource& source, std::int64_t set, std::string_view key) {
    // The bare name comes last, for an argument whose own name begins like a prefix.
    for (const std::string_view prefix : {argsPrefix, std::string_view("debug."), std::string_view()}) {
        if (key.starts_with(prefix)) {
            const std::string wanted = std::string(argsPrefix).append(key.substr(prefix.size()));
            if (std::vector<SliceArgument> found = argumentsOfSet(source, set, wanted); !found.empty()) {
                return std::move(found[0].value);
            }
        }
    }
    return nullptr;
}

} // namespace tutti::trace::querying
