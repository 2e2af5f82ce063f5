#include "kernel/plan/data_file.h"

#include "core/error.h"
#include "core/text.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <fmt/format.h>
#include <map>
#include <numeric>
#include <utility>

namespace tutti {
namespace {

constexpr std::string_view npyMagic = "\x93NUMPY";

const std::map<std::string_view, ElementType>& npyTypes() {
    using enum ElementType;
    // NumPy knows none of the last three types. These are the names that ml_dtypes gives them.
    static const std::map<std::string_view, ElementType> types{
        {"i1", Int8},    {"i2", Int16},  {"i4", Int32},    {"i8", Int64},      {"u1", UInt8},
        {"u2", UInt16},  {"u4", UInt32}, {"u8", UInt64},   {"f2", Float16},    {"f4", Float32},
        {"f8", Float64}, {"b1", Bool},   {"V2", BFloat16}, {"V1", Float8E4M3}, {"f1", Float8E5M2}};
    return types;
}

/// The header is a Python dictionary, of which NumPy writes only a few forms.
class NpyHeader {
public:
    NpyHeader(std::string_view content, std::string file) : file_(std::move(file)) {
        const std::size_t version = content.size() >= 12 ? static_cast<unsigned char>(content[6]) : 1;
        if (version < 1 || version > 3) {
            refuse(fmt::format("it has version {} of the .npy format, and Tutti reads 1 to 3", version));
        }
        const std::size_t start = version == 1 ? 10 : 12;
        std::size_t length = 0;
        for (std::size_t byte = std::min(start, content.size()); byte-- > 8;) {
            length = length << 8 | static_cast<unsigned char>(content[byte]);
        }
        if (content.size() < start + length) {
            refuse("its .npy header is cut short");
        }
        text_ = content.substr(start, length);
        data = content.substr(start + length);
    }

    [[noreturn]] void refuse(const std::string& cause) const { throw Error::badInput(cause, {file_}); }

    /// What follows the key, from an opening character up to its closing one.
    std::string_view field(const std::string& key, std::string_view openers, std::string_view closers) const {
        const std::size_t found = std::min(text_.find("'" + key + "'"), text_.find('"' + key + '"'));
        const std::size_t open = found == text_.npos ? found : text_.find_first_not_of(": \t", found + key.size() + 2);
        const std::size_t close = open == text_.npos ? open : text_.find_first_of(closers, open + 1);
        if (close == text_.npos || openers.find(text_[open]) == openers.npos) {
            refuse(fmt::format("its .npy header has no simple '{}'; arrays of records are not supported", key));
        }
        return text_.substr(open + 1, close - open - 1);
    }

    std::vector<std::size_t> shape() const {
        std::vector<std::size_t> extents;
        std::size_t product = 1;
        for (std::string_view rest = field("shape", "(", ")"); !rest.empty();) {
            std::size_t extent = 1;
            const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), extent);
            const bool separator = end == rest.data() && std::string_view(", L").find(rest[0]) != rest.npos;
            if ((error != std::errc() && !separator) || __builtin_mul_overflow(product, extent, &product)) {
                refuse("the shape in its .npy header is damaged or too large");
            }
            if (extent != 1) {
                extents.push_back(extent);
            }
            rest.remove_prefix(separator ? 1 : end - rest.data());
        }
        return extents;
    }

    std::size_t count() const {
        const std::vector<std::size_t> extents = shape();
        return std::accumulate(extents.begin(), extents.end(), std::size_t{1}, std::multiplies());
    }

    bool isFortranOrdered() const {
        const std::size_t key = text_.find("fortran_order");
        const std::size_t value = key == text_.npos ? key : text_.find_first_not_of("'\": \t", key + 13);
        return value != text_.npos && text_.substr(value).starts_with("True");
    }

    std::string_view data;

private:
    std::string file_;
    std::string_view text_;
};

/// Reorders items that are stored with the first index running fastest, so that the last does.
std::string inRowOrder(std::string_view stored, const std::vector<std::size_t>& shape, std::size_t itemBytes) {
    std::vector<std::size_t> strides(shape.size());
    std::exclusive_scan(shape.begin(), shape.end(), strides.begin(), itemBytes, std::multiplies());
    std::vector<std::size_t> index(shape.size());
    std::string ordered;
    ordered.reserve(stored.size());
    for (std::size_t from = 0; ordered.size() < stored.size();) {
        ordered += stored.substr(from, itemBytes);
        for (std::size_t axis = shape.size(); axis-- > 0;) {
            from += strides[axis];
            if (++index[axis] < shape[axis]) {
                break;
            }
            from -= strides[axis] * std::exchange(index[axis], 0);
        }
    }
    return ordered;
}

} // namespace

std::string decodeNpy(std::string_view content, ElementType type, const std::string& file, NpyOrder order) {
    const NpyHeader header(content, file);
    std::string_view descr = header.field("descr", "'\"", "'\"");
    const bool swapped = descr.starts_with(std::endian::native == std::endian::little ? '>' : '<');
    descr.remove_prefix(descr.find_first_of("<>|=") == 0 ? 1 : 0);
    // A complex number is its two parts.
    const std::size_t parts = descr == "c8" || descr == "c16" ? 2 : 1;
    const auto known = npyTypes().find(descr == "c8" ? "f4" : descr == "c16" ? "f8" : descr);
    if (known == npyTypes().end()) {
        header.refuse(fmt::format("its dtype '{:.20}' is not a number type that kernels take", descr));
    }
    const ElementType stored = descr == "V1" && type == ElementType::Float8E5M2 ? type : known->second;
    const std::size_t size = traitsOf(stored).size;
    if (const std::size_t held = header.data.size() / (parts * size); held < header.count()) {
        header.refuse(fmt::format("it is cut short: its shape has {}, and it holds {}",
                                  counted(header.count(), "number"), withThousands(held)));
    }
    const std::size_t count = header.count() * parts;
    std::string_view data = header.data.substr(0, count * size);
    std::string reordered;
    if (order == NpyOrder::Rows && header.isFortranOrdered()) {
        data = reordered = inRowOrder(data, header.shape(), parts * size);
    }
    if (stored == type && !swapped) {
        return std::string(data);
    }
    std::string converted(count * traitsOf(type).size, '\0');
    for (std::size_t i = 0; i < count; ++i) {
        std::array<std::byte, 8> bytes{};
        data.copy(reinterpret_cast<char*>(bytes.data()), size, i * size);
        std::reverse(bytes.begin(), bytes.begin() + (swapped ? size : 0));
        const long double number = loadElement(stored, bytes.data());
        if (!fitsIn(type, number)) {
            header.refuse(fmt::format("number {} in it is {}, which the type {} cannot hold", i,
                                      static_cast<double>(number), traitsOf(type).name));
        }
        storeElement(type, number, reinterpret_cast<std::byte*>(&converted[i * traitsOf(type).size]));
    }
    return converted;
}

std::string encodeNpy(std::string_view numbers, ElementType type) {
    constexpr std::size_t headerBytes = 118; // With the 10 before it, a multiple of 64.
    const auto named = std::ranges::find(npyTypes(), type, [](const auto& entry) { return entry.second; });
    std::string header = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({},), }}",
                                     std::endian::native == std::endian::little ? '<' : '>', named->first,
                                     numbers.size() / traitsOf(type).size);
    header.resize(headerBytes - 1, ' ');
    std::string file(npyMagic);
    file += {'\x01', '\0', static_cast<char>(headerBytes), '\0'};
    return file.append(header).append("\n").append(numbers);
}

std::string readDataFile(const Path& file, ElementType type, NpyOrder order) {
    // Raw numbers can begin like anything, gzip's two bytes included, so a third is required of that.
    std::string content = readRawFile(file, maxDataBytes);
    if (content.starts_with("\x1f\x8b\x08")) {
        content = readFile(file, maxDataBytes);
    }
    if (content.starts_with(npyMagic)) {
        return decodeNpy(content, type, file, order);
    }
    if (file.extension() == ".npy" || file.extension() == ".npz") {
        throw Error::badInput("it is not a .npy file; write one array with numpy.save()", {file});
    }
    if (traitsOf(type).size > 1 && content.size() > 8 &&
        content.find_first_not_of("0123456789+-.eE,; \t\r\n") == content.npos) {
        throw Error::badInput("it holds numbers as text; write them with numpy.save(), or as raw bytes", {file});
    }
    if (content.size() % traitsOf(type).size != 0) {
        throw Error::badInput(fmt::format("its {} are not a whole number of {} values", counted(content.size(), "byte"),
                                          traitsOf(type).name),
                              {file});
    }
    return content;
}

} // namespace tutti
