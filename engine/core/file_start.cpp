#include "core/file_start.h"

#include "core/json.h"
#include "core/sqlite.h"
#include "core/text.h"
#include "core/text_start.h"

#include <algorithm>
#include <zlib.h>

namespace tutti {
namespace {

/// Notes the outermost keys, up to where the text is cut or broken.
class OuterKeys final : public Json::json_sax_t {
public:
    explicit OuterKeys(FileStart& start) : start_(start) {}

    bool key(std::string& name) override {
        if (depth_ == 1) {
            start_.keys.insert(name);
        }
        return depth_ != 1 || name != "traceEvents"; // Nothing after that changes what the file is.
    }
    bool start_object(std::size_t /*size*/) override { return ++depth_ > 0; }
    bool end_object() override { return --depth_ > 0; }
    bool start_array(std::size_t /*size*/) override { return depth_ > 0; }
    bool end_array() override { return true; }
    bool null() override { return true; }
    bool boolean(bool /*flag*/) override { return true; }
    bool number_integer(std::int64_t /*number*/) override { return true; }
    bool number_unsigned(std::uint64_t /*number*/) override { return true; }
    bool number_float(double /*number*/, const std::string& /*text*/) override { return true; }
    bool string(std::string& /*text*/) override { return true; }
    bool binary(Json::binary_t& /*bytes*/) override { return true; }
    bool parse_error(std::size_t /*byte*/, const std::string& /*token*/, const Json::exception& /*problem*/) override {
        return false;
    }

private:
    FileStart& start_;
    int depth_ = 0;
};

/// As much as can be unpacked: a trace that is cut short still opens.
std::string beginningOf(const Path& path) {
    const std::unique_ptr<gzFile_s, decltype(&gzclose)> file(gzopen(path.c_str(), "rbe"), gzclose);
    std::string text;
    std::array<char, 1 << 14> block{};
    for (int size = 0; file && text.size() < mebibyte && (size = gzread(file.get(), block.data(), block.size())) > 0;) {
        text.append(block.data(), size);
    }
    return text;
}

} // namespace

FileStart FileStart::of(const Path& path) {
    if (!sql::isDatabase(path)) {
        std::error_code absent;
        return of(path, is_regular_file(path, absent) ? beginningOf(path) : "");
    }
    try {
        return ofDatabase(path);
    } catch (const Error&) {
        return {.isDatabase = true}; // Its reader says what is wrong with it.
    }
}

FileStart FileStart::ofDatabase(const Path& path) {
    sql::Database database(path, sql::Database::Mode::Read, {}, "events");
    database.tolerateCut();
    return {.isDatabase = true, .tables = database.tables()};
}

FileStart FileStart::of(const Path& path, std::string_view text) {
    const Path name = lowerCase(path.filename());
    FileStart start{name, (name.extension() == ".gz" ? name.stem() : name).extension(),
                    std::string(text.substr(sizeOfByteOrderMark(text), mebibyte))};
    if (opensWith(start.text, "{/")) {
        OuterKeys keys(start);
        Json::sax_parse(start.text, &keys, Json::input_format_t::json, false, true);
    }
    return start;
}

bool FileStart::isJson() const {
    return opensWith(text, "{") || !keys.empty();
}

bool FileStart::hasAnyKey(std::initializer_list<std::string_view> wanted) const {
    return std::ranges::any_of(wanted, [this](std::string_view key) { return hasKey(key); });
}

bool FileStart::isText() const {
    return !isDatabase && std::string_view(text).substr(0, 4096).find('\0') == std::string::npos;
}

} // namespace tutti
