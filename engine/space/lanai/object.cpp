#include "space/lanai/object.h"

#include "core/text.h"

#include <bit>
#include <fmt/format.h>
#include <limits>

namespace tutti::lanai {

struct Object::Contents {
    std::string text;
    std::vector<Object> items;
    Fault fault;
    // A range's arithmetic is unsigned, where wrapping is defined and gives the right signed answer.
    std::uint64_t start = 0;
    std::uint64_t step = 0;
    std::size_t length = 0;
    std::size_t weight = 0;
    int depth = 0;
};

void checkListLength(std::size_t length) {
    if (length > maxListLength) {
        throw Fault{.cause = fmt::format("a list may hold at most {} items", withThousands(maxListLength)),
                    .limit = true};
    }
}

Object::Object(Type type, Contents contents)
    : type_(type), contents_(std::make_shared<const Contents>(std::move(contents))) {}

Object Object::real(double value) {
    return {Type::Float, std::bit_cast<std::int64_t>(value)};
}

Object Object::string(std::string text) {
    const std::size_t length = text.size();
    checkListLength(length);
    return {Type::String, Contents{.text = std::move(text), .length = length, .weight = length}};
}

Object Object::sequence(Type type, std::vector<Object> items) {
    Contents contents{.length = items.size(), .weight = items.size()};
    for (const Object& item : items) {
        if (item.contents_) {
            contents.weight += item.contents_->weight;
            contents.depth = std::max(contents.depth, item.contents_->depth + 1);
        }
    }
    checkListLength(contents.weight);
    if (contents.depth > maxNesting) {
        throw Fault{.cause = fmt::format("lists may nest at most {} deep", maxNesting), .limit = true};
    }
    contents.items = std::move(items);
    return {type, std::move(contents)};
}

Object Object::range(std::int64_t start, std::int64_t stop, std::int64_t step) {
    if (step == 0) {
        throw Fault{"the step of a range must not be zero"};
    }
    Contents contents{.start = static_cast<std::uint64_t>(start), .step = static_cast<std::uint64_t>(step)};
    const auto end = static_cast<std::uint64_t>(stop);
    if (step > 0 && start < stop) {
        contents.length = (end - contents.start - 1) / contents.step + 1;
    } else if (step < 0 && start > stop) {
        contents.length = (contents.start - end - 1) / (0 - contents.step) + 1;
    }
    if (contents.length > std::numeric_limits<std::int64_t>::max()) {
        throw Fault{"overflow: the length of this range does not fit in 64 bits"};
    }
    return {Type::Range, std::move(contents)};
}

Object Object::failed(Fault fault) {
    return {Type::Failed, Contents{.fault = std::move(fault)}};
}

Object Object::fromValue(const Value& value) {
    if (const auto* flag = std::get_if<bool>(&value)) {
        return boolean(*flag);
    }
    if (const auto* number = std::get_if<std::int64_t>(&value)) {
        return integer(*number);
    }
    if (const auto* number = std::get_if<double>(&value)) {
        return real(*number);
    }
    return string(std::get<std::string>(value));
}

const char* Object::typeName() const {
    static constexpr const char* names[] = {"nothing", "an error", "None",   "a boolean", "an integer",
                                            "a float", "a string", "a list", "a tuple",   "a range"};
    return names[static_cast<int>(type_)];
}

std::int64_t Object::expected(const char* what) const {
    throw Fault{fmt::format("expected {}, not {}", what, typeName())};
}

double Object::asReal() const {
    if (!isNumber()) {
        expected("a number");
    }
    return type_ == Type::Float ? std::bit_cast<double>(bits_) : static_cast<double>(bits_);
}

Value Object::asValue() const {
    switch (type_) {
    case Type::Bool:
        return bits_ != 0;
    case Type::Int:
        return bits_;
    case Type::Float:
        return asReal();
    case Type::String:
        return text();
    default:
        return expected("a number, a string or a boolean");
    }
}

std::size_t Object::length() const {
    if (!isSequence() && type_ != Type::String) {
        expected("a list, a tuple or a range");
    }
    return contents_->length;
}

bool Object::otherTruth() const {
    return type_ == Type::Float ? asReal() != 0 : contents_ && contents_->length > 0;
}

const std::string& Object::text() const {
    return contents_->text;
}

const Fault& Object::fault() const {
    return contents_->fault;
}

Object Object::item(std::size_t index) const {
    if (type_ == Type::Range) {
        return integer(static_cast<std::int64_t>(contents_->start + index * contents_->step));
    }
    return type_ == Type::String ? string(text().substr(index, 1)) : contents_->items[index];
}

std::vector<Object> Object::items() const {
    checkListLength(length());
    std::vector<Object> all(length());
    for (std::size_t i = 0; i < all.size(); ++i) {
        all[i] = item(i);
    }
    return all;
}

bool Object::rangeContains(std::int64_t value) const {
    const bool rising = static_cast<std::int64_t>(contents_->step) > 0;
    const auto start = static_cast<std::int64_t>(contents_->start);
    if (rising ? value < start : value > start) {
        return false;
    }
    const std::uint64_t offset = static_cast<std::uint64_t>(value) - contents_->start;
    const std::uint64_t distance = rising ? offset : 0 - offset;
    const std::uint64_t stride = rising ? contents_->step : 0 - contents_->step;
    return stride > 0 && distance % stride == 0 && distance / stride < contents_->length;
}

std::size_t Object::weight() const {
    return contents_ ? contents_->weight : 0;
}

} // namespace tutti::lanai
