#include "device/symbol_names.h"

#include <cxxabi.h>
#include <memory>

namespace tutti {
namespace {

/// Reads the items of the list that opens at `place`, and leaves `place` past its end.
std::vector<std::string> itemsAt(std::string_view text, std::size_t& place) {
    std::vector<std::string> items{""};
    int depth = 0;
    for (++place; place < text.size(); ++place) {
        const char letter = text[place];
        if (std::string_view("<({[").find(letter) != std::string_view::npos) {
            ++depth;
        } else if (std::string_view(">)}]").find(letter) != std::string_view::npos && depth-- == 0) {
            ++place;
            break;
        }
        if (letter == ',' && depth == 0) {
            items.emplace_back();
        } else if (letter != ' ' || !items.back().empty()) {
            items.back() += letter;
        }
    }
    for (std::string& item : items) {
        item.erase(item.find_last_not_of(' ') + 1);
    }
    std::erase(items, "");
    return items;
}

} // namespace

std::string demangled(const std::string& name) {
    const std::unique_ptr<char, void (*)(void*)> plain(
        name.starts_with("_Z") ? abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr) : nullptr, std::free);
    return plain ? plain.get() : name;
}

std::string plainName(const std::string& symbol) {
    std::string name = demangled(symbol);
    for (const char* scope : {"(anonymous namespace)", "_INTERNAL_"}) {
        for (std::size_t start = name.find(scope); start != std::string::npos; start = name.find(scope, start)) {
            const std::size_t end = name.find("::", start);
            if (end == std::string::npos) {
                break;
            }
            name.erase(start, end + 2 - start);
        }
    }
    return name;
}

FunctionName FunctionName::of(const std::string& name) {
    const std::string text = plainName(name);
    FunctionName parts;
    std::size_t place = 0;
    while (place < text.size()) {
        if (text[place] == '(') {
            parts.parameters = itemsAt(text, place);
            break;
        }
        if (text[place] == '<') {
            parts.templateArguments = itemsAt(text, place);
        } else if (text[place] != ' ') {
            parts.qualified += text[place++];
        } else if (++place < text.size() && text[place] != '(' && text[place] != '<') {
            parts = {}; // What came before was the type that it returns.
        }
    }
    return parts;
}

std::string FunctionName::bare() const {
    return qualified.substr(qualified.rfind(':') + 1);
}

std::string FunctionName::instance() const {
    std::string text = qualified;
    for (std::size_t place = 0; place < templateArguments.size(); ++place) {
        text += (place == 0 ? "<" : ", ") + templateArguments[place];
    }
    return templateArguments.empty() ? text : text + ">";
}

} // namespace tutti
