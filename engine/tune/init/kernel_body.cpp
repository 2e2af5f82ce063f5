#include "tune/init/kernel_body.h"

#include "core/lists.h"

#include <algorithm>

namespace tutti::init {
namespace {

/// Whether the tokens ask for a position on the axis, by one of CUDA's variables or OpenCL's functions.
bool asksFor(TokenSpan tokens, std::size_t axis, std::initializer_list<const char*> sources) {
    for (std::size_t i = 0; i + 2 < tokens.size(); ++i) {
        if (contains(sources, tokens[i]) &&
            (tokens[i + 2] == std::string(1, "xyz"[axis]) || tokens[i + 2] == std::to_string(axis))) {
            return true;
        }
    }
    return false;
}

bool isGlobal(TokenSpan tokens, std::size_t axis) {
    return asksFor(tokens, axis, {"blockIdx", "get_global_id", "get_group_id"});
}

bool isFactor(TokenSpan tokens, std::size_t place) {
    return (place > 0 && tokens[place - 1] == "*") || (place + 1 < tokens.size() && tokens[place + 1] == "*");
}

} // namespace

KernelBody::KernelBody(TokenSpan body, const Tokens& sizes) : body_(body), sizes_(sizes.begin(), sizes.end()) {
    for (std::size_t i = 1; i + 1 < body.size(); ++i) {
        const std::string& left = body[i - 1];
        if (body[i] == "=" && isWord(left) && !definitions_.contains(left)) {
            std::size_t end = i + 1;
            while (end < body.size() && body[end] != ";" && body[end] != ",") {
                end = std::min((body[end] == "(" ? closerOf(body, end) : end) + 1, body.size());
            }
            definitions_[left] = body.subspan(i + 1, end - i - 1);
            defined_.push_back(left);
        } else if (body[i] == "<" || body[i] == "<=" || body[i] == ">" || body[i] == ">=") {
            // In "row + k < n", the first name is the position and the second an offset.
            const std::string& variable = i >= 3 && body[i - 2] == "+" && isWord(body[i - 3]) ? body[i - 3] : left;
            if (sizes_.contains(body[i + 1]) && isWord(variable) && (i + 2 == body.size() || body[i + 2] != "*")) {
                bounds_.try_emplace(variable, body[i + 1]);
            }
        }
        const auto clauses = left == "for" ? split(inside(body, i), ";") : std::vector<TokenSpan>();
        if (clauses.size() == 3 && clauses[1].size() > 2 && clauses[1][1].starts_with('<')) {
            Tokens last(clauses[1].begin() + 2, clauses[1].end());
            append(last, {"-", clauses[1][1] == "<" ? "1" : "0"});
            highest_.try_emplace(clauses[1][0], last);
        }
    }
    // A thread's position that is never tested is taken to span the size of its axis.
    for (std::size_t axis = 0; axis < axes() && !sizes.empty(); ++axis) {
        const auto position = std::ranges::find_if(defined_, [&](const std::string& name) {
            return asksFor(definitions_.at(name), axis, {"get_global_id", "blockDim"});
        });
        if (position != defined_.end() && extentOf(axis).empty()) {
            bounds_.try_emplace(*position, sizes[std::min(axis, sizes.size() - 1)]);
        }
    }
}

Tokens KernelBody::inlined(TokenSpan expression, int depth) const {
    constexpr std::size_t longest = 2000;
    Tokens tokens;
    for (std::size_t i = 0; i < expression.size() && tokens.size() < longest; ++i) {
        const std::string& token = expression[i];
        const bool member = i > 0 && expression[i - 1] == ".";
        if (depth < 4 && !member && definitions_.contains(token) && !bounds_.contains(token) &&
            !sizes_.contains(token)) {
            append(tokens, inlined(definitions_.at(token), depth + 1));
        } else {
            tokens.push_back(token);
        }
    }
    return tokens;
}

bool KernelBody::usesAsSize(const std::string& name) const {
    for (std::size_t i = 0; i < body_.size(); ++i) {
        if (body_[i] == "[" && contains(factorsOf(inlined(inside(body_, i))), name)) {
            return true;
        }
    }
    return false;
}

/// "row * width + column" reaches as far as row's bound times width.
Tokens KernelBody::factorsOf(const Tokens& index) const {
    Tokens strides; // Each counts once, so that "(z * ny + y) * nx" and "z * nx * ny + y * nx" both have two.
    Tokens leaders;
    Tokens others;
    for (std::size_t i = 0; i < index.size(); ++i) {
        if (sizes_.contains(index[i]) && isFactor(index, i)) {
            addOnce(strides, index[i]);
        } else if (bounds_.contains(index[i])) {
            Tokens& bounds = isFactor(index, i) ? leaders : others;
            bounds.push_back(bounds_.at(index[i]));
            for (const std::size_t side : {i - 2, i + 2}) { // As in "3 * i".
                if (side < index.size() && index[(side + i) / 2] == "*" && integerOf(index[side]) > 1) {
                    addOnce(strides, index[side]);
                }
            }
        }
    }
    const auto unused = std::ranges::find_if(sizes_, [&](const std::string& size) { return !contains(strides, size); });
    const std::string lead = !leaders.empty() ? leaders.front()
                             : !others.empty() && (strides.empty() || others.front() != strides.front())
                                 ? others.front()
                             : strides.empty()        ? ""
                             : unused != sizes_.end() ? *unused
                                                      : strides.front();
    if (!lead.empty()) {
        strides.insert(strides.begin(), lead);
    }
    return strides;
}

std::vector<TokenSpan> KernelBody::subscriptsOf(const std::string& buffer) const {
    constexpr std::size_t most = 100;
    std::vector<TokenSpan> subscripts;
    for (std::size_t i = 0; i + 1 < body_.size() && subscripts.size() < most; ++i) {
        if (body_[i] == buffer && body_[i + 1] == "[") {
            subscripts.push_back(inside(body_, i + 1));
        }
    }
    return subscripts;
}

Tokens KernelBody::lengthOf(const std::string& buffer) const {
    Tokens longest;
    for (const TokenSpan subscript : subscriptsOf(buffer)) {
        if (const Tokens factors = factorsOf(inlined(subscript)); factors.size() > longest.size()) {
            longest = factors;
        }
    }
    return longest;
}

Tokens KernelBody::highestOf(TokenSpan expression, int depth) const {
    Tokens tokens{"("};
    for (std::size_t i = 0; i < expression.size() && tokens.size() < 200; ++i) {
        const std::string& name = expression[i];
        const bool variable = depth < 4 && !sizes_.contains(name) && definitions_.contains(name);
        const Tokens highest = !variable                           ? Tokens{name}
                               : i > 0 && expression[i - 1] == "-" ? Tokens{"0"}
                               : highest_.contains(name)           ? highestOf(highest_.at(name), depth + 1)
                               : bounds_.contains(name)            ? Tokens{"(", bounds_.at(name), "-", "1", ")"}
                                                                   : highestOf(definitions_.at(name), depth + 1);
        append(tokens, highest);
    }
    tokens.emplace_back(")");
    return tokens;
}

std::vector<Tokens> KernelBody::reachesOf(const std::string& buffer) const {
    std::vector<Tokens> reaches;
    for (const TokenSpan subscript : subscriptsOf(buffer)) {
        const Tokens highest = highestOf(subscript, 0);
        Tokens& reach = reaches.emplace_back(highest.begin() + 1, highest.end() - 1);
        append(reach, {"+", "1"});
    }
    return reaches;
}

bool KernelBody::isIndexedByBlock(const std::string& buffer) const {
    return std::ranges::any_of(subscriptsOf(buffer), [this](TokenSpan subscript) {
        const Tokens index = inlined(subscript);
        return index.size() <= 4 && asksFor(index, 0, {"blockIdx", "get_group_id"});
    });
}

Access KernelBody::accessOf(const std::string& buffer) const {
    bool read = false;
    bool written = false;
    for (std::size_t i = 0; i + 1 < body_.size(); ++i) {
        if (body_[i] != buffer) {
            continue;
        }
        std::size_t after = i + 1;
        while (after + 1 < body_.size() && (body_[after] == "[" || body_[after] == ".")) {
            after = body_[after] == "[" ? closerOf(body_, after) + 1 : after + 2;
        }
        const std::string next = after < body_.size() ? body_[after] : ";";
        const std::string before = i > 0 ? body_[i - 1] : ";";
        const bool escapes = after == i + 1 || before == "&" || before == "++" || before == "--";
        const bool updates =
            next == "++" || next == "--" ||
            (next.size() == 2 && next[1] == '=' && std::string_view("+-*/|&^").find(next[0]) != std::string_view::npos);
        written = written || escapes || updates || next == "=";
        read = read || escapes || next != "=";
    }
    return !written ? Access::Read : read ? Access::ReadWrite : Access::Write;
}

std::size_t KernelBody::axes() const {
    std::size_t axes = 3;
    while (axes > 0 && !isGlobal(body_, axes - 1) && !asksFor(body_, axes - 1, {"threadIdx", "get_local_id"})) {
        --axes;
    }
    return axes;
}

std::string KernelBody::extentOf(std::size_t axis) const {
    for (const std::string& variable : defined_) {
        if (bounds_.contains(variable) && isGlobal(inlined(definitions_.at(variable)), axis)) {
            return bounds_.at(variable);
        }
    }
    return {};
}

Tokens KernelBody::factorsOfBlockIndex(std::size_t axis) const {
    Tokens factors;
    for (const std::string& variable : defined_) {
        const Tokens position = inlined(definitions_.at(variable));
        const bool mixed =
            isGlobal(position, (axis + 1) % 3) || isGlobal(position, (axis + 2) % 3) || contains(position, "[");
        for (std::size_t i = 0; i < position.size() && isGlobal(position, axis) && !mixed && factors.size() < 8; ++i) {
            if (isWord(position[i]) && isFactor(position, i) && (i == 0 || position[i - 1] != ".")) {
                addOnce(factors, position[i]);
            }
        }
    }
    return factors;
}

std::size_t KernelBody::loopDepth() const {
    std::vector<std::size_t> ends; // Of the loops that are open.
    std::size_t deepest = 0;
    for (std::size_t i = 0; i + 1 < body_.size(); ++i) {
        std::erase_if(ends, [i](std::size_t end) { return end < i; });
        const std::vector<TokenSpan> clauses =
            body_[i] == "for" ? split(inside(body_, i + 1), ";") : std::vector<TokenSpan>();
        if (clauses.size() < 2 || clauses[0].empty() || !integerOf(clauses[0].back()) ||
            std::ranges::none_of(clauses[1], [this](const std::string& token) { return sizes_.contains(token); })) {
            continue;
        }
        std::size_t end = closerOf(body_, i + 1);
        while (end < body_.size() && body_[end] != ";" && body_[end] != "}") {
            end = body_[end] == "{" || body_[end] == "(" ? closerOf(body_, end) : end + 1;
        }
        ends.push_back(end);
        deepest = std::max(deepest, ends.size());
    }
    return deepest;
}

} // namespace tutti::init
