#include "tune/export/c_spelling.h"

#include "core/lists.h"
#include "core/text.h"

#include <algorithm>
#include <fmt/format.h>

namespace tutti {

std::string identifier(std::string name) {
    static const std::string keywords =
        " alignas alignof asm auto bool case catch char class concept const default defined delete do double enum "
        "explicit export extern false float friend goto inline int long mutable namespace new operator private "
        "protected public register requires restrict short signed sizeof static struct switch template this throw true "
        "typedef typename union unsigned using virtual void volatile xor ";
    std::ranges::replace_if(
        name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
    return (std::isdigit(static_cast<unsigned char>(name[0])) != 0 ? "_" : "") + name +
           (keywords.find(" " + name + " ") != std::string::npos ? "_" : "");
}

std::string stringLiteral(const std::string& text) {
    std::string literal = "\"";
    for (const unsigned char byte : text) {
        const bool plain = byte >= ' ' && byte < 127 && byte != '"' && byte != '\\' && byte != '?';
        literal += plain ? std::string(1, static_cast<char>(byte)) : fmt::format("\\{:03o}", byte);
    }
    return literal + '"';
}

void Members::add(const NamedValues& values) {
    for (const auto& [name, value] : values) {
        auto member = std::ranges::find(members_, name, &Member::name);
        if (member == members_.end()) {
            std::string inC = identifier(name);
            while (contains(members_, inC, &Member::inC)) {
                inC += '_';
            }
            member = members_.insert(member, {name, inC});
        }
        member->isText = member->isText || std::holds_alternative<std::string>(value);
        member->isReal = member->isReal || std::holds_alternative<double>(value);
    }
}

std::string Members::each(const char* pattern) const {
    std::string text;
    for (const Member& member : members_) {
        const char* test = member.isText ? "tutti_matches(size_{0}, row->size.{0})" : "size_{0} == row->size.{0}";
        text += fmt::format(fmt::runtime(pattern), fmt::arg("name", member.inC),
                            fmt::arg("type", member.isText   ? "const char*"
                                             : member.isReal ? "double"
                                                             : "long long"),
                            fmt::arg("test", fmt::format(fmt::runtime(test), member.inC)));
    }
    return text;
}

std::string Members::literalFor(const Member& member, const Value* value) {
    if (member.isText) {
        return stringLiteral(value != nullptr ? toText(*value) : "");
    }
    if (value == nullptr) {
        return "0";
    }
    return member.isReal ? fmt::format("{}", *toNumber(*value)) : toMacroBody(*value);
}

std::string Members::initializer(const NamedValues& values) const {
    const std::vector<std::string> literals =
        listOf(members_, [&](const Member& member) { return literalFor(member, findValue(values, member.name)); });
    return "{" + (literals.empty() ? "0" : join(literals, ", ")) + "}";
}

const std::string& Members::nameInC(const std::string& name) const {
    return findBy(members_, &Member::name, name)->inC;
}

std::string Members::literal(const NamedValue& value) const {
    return literalFor(*findBy(members_, &Member::name, value.name), &value.value);
}

} // namespace tutti
