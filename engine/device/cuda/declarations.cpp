#include "device/cuda/declarations.h"

#include "core/lists.h"
#include "device/c_scanning.h"

#include <iterator>
#include <optional>
#include <unordered_set>

namespace tutti::cuda {
namespace {

/// Words whose brackets hold no parameters.
bool takesOperand(std::string_view word) {
    return isAnyOf(word, {"__attribute__", "__attribute", "__declspec", "alignas", "decltype", "__decltype", "typeof",
                          "__typeof", "__typeof__", "asm", "__asm", "__asm__", "explicit", "__underlying_type"});
}

class DeclarationReader {
public:
    explicit DeclarationReader(std::span<const SourceToken> tokens) : tokens_(tokens) {}

    std::vector<Declaration> read() {
        std::vector<Declaration> all;
        for (std::size_t start = 0; start < tokens_.size();) {
            if (const std::size_t next = skipScopeMark(start); next > start) {
                start = next;
                continue;
            }
            Declaration& declaration = all.emplace_back();
            const Head head = readHead(start);
            const auto [end, hasSeveralBlocks] = endOf(head);
            declaration.tokens = tokens_.subspan(start, end - start);
            const auto names = hasSeveralBlocks && at(head.stop) != "(" ? std::nullopt : namesOf(head, start, end);
            declaration.isAlwaysNeeded = !names;
            declaration.names = names.value_or(Names());
            if (names && tokens_[start].inSystemHeader && at(start) == "template") {
                declaration.onlyWith = classMatchedBy(head, start);
            }
            start = end;
        }
        return all;
    }

private:
    using Names = std::vector<std::string_view>;

    /// A declaration up to the bracket or sign that follows its name.
    struct Head {
        std::size_t stop = 0;
        std::size_t afterName = 0;
        std::string_view name;      ///< The last one.
        std::string_view qualifier; ///< The name before its ::.
        std::string_view key;       ///< "struct", "enum" or their like.
        std::string_view tag;       ///< What the key names.
        bool isTypedef = false;
        bool isUsing = false;
        bool isInstantiation = false;
        bool isClear = true;
    };

    std::string_view at(std::size_t place) const { return place < tokens_.size() ? tokens_[place].text : ""; }
    bool isName(std::size_t place) const { return place < tokens_.size() && tokens_[place].isName; }
    bool opens(std::size_t place) const { return nestingOfToken(at(place)) > 0; }

    /// The place after the token, or after the brackets that it opens.
    std::size_t after(std::size_t place) const {
        for (int depth = 0; place < tokens_.size();) {
            depth += nestingOfToken(tokens_[place++].text);
            if (depth <= 0) {
                break;
            }
        }
        return place;
    }

    /// The place after a template's <...>, or nothing if a < among them was a comparison.
    std::optional<std::size_t> afterAngles(std::size_t place) const {
        for (int depth = 0; place < tokens_.size() && !isAnyOf(at(place), {";", "}"}); place = after(place)) {
            if (at(place) == "{" && at(place + 1) != "}") {
                break;
            }
            if (at(place) == "<" && (depth == 0 || isName(place - 1))) {
                ++depth;
            } else if (at(place) == ">" && --depth == 0) {
                return place + 1;
            }
        }
        return std::nullopt;
    }

    std::size_t skipScopeMark(std::size_t start) {
        if (at(start) == "}" || at(start) == ";") {
            return start + 1;
        }
        if (at(start) == "extern" && at(start + 1).starts_with('"') && at(start + 2) == "{") {
            return start + 3;
        }
        std::size_t place = start + (at(start) == "inline" ? 1 : 0);
        if (at(place) != "namespace") {
            return start;
        }
        for (; place < tokens_.size() && !isAnyOf(at(place), {"{", "=", ";"}); place = after(place)) {
            namespaces_.insert(at(place));
        }
        return at(place) == "{" ? place + 1 : start;
    }

    Head readHead(std::size_t place) const {
        Head head;
        while (place < tokens_.size()) {
            const std::string_view word = at(place);
            if ((takesOperand(word) && at(place + 1) == "(") || (word == "[" && at(place + 1) == "[")) {
                place = after(word == "[" ? place : place + 1);
            } else if (word == "<") {
                const std::optional<std::size_t> next = afterAngles(place);
                head.isClear = head.isClear && next.has_value();
                place = next.value_or(place + 1);
            } else if (word == "operator" || opens(place) || isAnyOf(word, {";", "=", ":", ",", "}"})) {
                break;
            } else {
                readWord(head, place++);
            }
        }
        head.stop = place;
        return head;
    }

    void readWord(Head& head, std::size_t place) const {
        const std::string_view word = at(place);
        const bool isQualified =
            place > 0 && (at(place - 1) == "::" || (place > 1 && at(place - 1) == "~" && at(place - 2) == "::"));
        if (word == "template") {
            head.isInstantiation = head.isInstantiation || (at(place + 1) != "<" && !isQualified);
        } else if (word == "typedef") {
            head.isTypedef = true;
        } else if (word == "using") {
            head.isUsing = true;
        } else if (word == "requires" || word == "namespace") {
            head.isClear = false;
        } else if (isAnyOf(word, {"struct", "class", "union", "enum"})) {
            head.key = head.key.empty() ? word : head.key;
            head.name = {};
        } else if (isName(place) && word != "final") {
            if (!head.key.empty() && (head.name.empty() || (isQualified && head.name == head.tag))) {
                head.tag = word;
            }
            head.qualifier = isQualified ? head.name : "";
            head.name = word;
            head.afterName = place + 1;
        }
    }

    bool definesType(const Head& head) const {
        return !head.key.empty() && head.name == head.tag && isAnyOf(at(head.stop), {"{", ":"});
    }

    /// Also tells whether it has more blocks than it should, as when two declarations were taken for one.
    std::pair<std::size_t, bool> endOf(const Head& head) const {
        bool needsSemicolon = definesType(head) || head.isTypedef || head.isUsing || at(head.stop) == "=";
        int blocks = 0;
        std::size_t place = head.stop;
        while (place < tokens_.size() && !isAnyOf(at(place), {";", "}"})) {
            const bool isBlock = at(place) == "{";
            const bool isRequirement = isBlock && isInRequirement(head.stop, place);
            place = after(place);
            blocks += isBlock ? 1 : 0;
            // No declaration begins with a sign, apart from these.
            const bool anotherBegins =
                (isName(place) && at(place) != "catch") || isAnyOf(at(place), {"}", "::", "[", ""});
            if (isBlock && !isRequirement && !needsSemicolon && anotherBegins) {
                return {place, blocks > 1};
            }
        }
        return {std::max(place + (at(place) == ";" ? 1 : 0), head.stop), blocks > 1};
    }

    /// Whether the brace opens the body of a requires-expression, as in `requires requires (T t) { ... }`.
    bool isInRequirement(std::size_t start, std::size_t brace) const {
        std::size_t word = brace - 1;
        for (std::size_t place = start; place < brace && at(brace - 1) == ")"; place = after(place)) {
            word = place - 1;
        }
        return brace > 1 && word > 0 && word < brace && at(word) == "requires" &&
               (word + 1 == brace || isAnyOf(at(word - 1), {"requires", "&&", "||"}));
    }

    /// Whether a comma after the first declarator brings another. One among a template's arguments also counts.
    bool declaresSeveral(std::size_t place, std::size_t end) const {
        for (; place < end; place = after(place)) {
            if (at(place) == ",") {
                return true;
            }
        }
        return false;
    }

    Names namesBetween(std::size_t place, std::size_t end) const {
        Names names;
        for (; place < end; place = takesOperand(at(place)) ? after(place + 1) : place + 1) {
            if (isName(place) && !takesOperand(at(place))) {
                names.push_back(at(place));
            }
        }
        return names;
    }

    /// Nothing if it must stay.
    std::optional<Names> namesOf(const Head& head, std::size_t start, std::size_t end) {
        const std::string_view stop = at(head.stop);
        const bool inLibrary = tokens_[start].inSystemHeader && tokens_[end - 1].inSystemHeader;
        if (head.isInstantiation) {
            return Names(); // What is used is instantiated anyway.
        }
        if (!head.isClear) {
            return std::nullopt;
        }
        if (head.name == "static_assert" || head.name == "_Static_assert") {
            return inLibrary ? std::optional(Names()) : std::nullopt;
        }
        if (definesType(head)) {
            return namesOfType(head, end);
        }
        if (stop == "operator") {
            return head.isUsing ? std::nullopt : namesOfOperator(head, end, inLibrary);
        }
        if (stop == "(" && isAnyOf(at(head.stop + 1), {"*", "&", "("})) { // A pointer to a function or an array.
            const bool isPlain = at(head.stop + 1) != "(" && isName(head.stop + 2) && at(head.stop + 3) == ")";
            return isPlain && !declaresSeveral(head.stop, end) ? std::optional(Names{at(head.stop + 2)}) : std::nullopt;
        }
        // Brackets may also stand round the name itself, as in `int (max)(int, int)`.
        if (head.name.empty() ||
            (stop == "(" && isAnyOf(at(after(head.stop)), {"(", "["}) && at(after(head.stop) + 1) != "[")) {
            return std::nullopt;
        }
        const bool mayHaveSeveral = at(end - 1) == ";" && at(start) != "template" && !(head.isUsing && stop == "=");
        if (mayHaveSeveral && declaresSeveral(head.stop, end)) {
            return std::nullopt;
        }
        if (head.isTypedef || (head.isUsing && stop == "=") || (head.name == head.tag && stop == ";")) {
            types_.insert(head.name);
            (head.key.empty() || head.isTypedef || head.isUsing ? aliases_ : classes_).insert(head.name);
        }
        if (head.isUsing || head.qualifier.empty() ||
            (namespaces_.contains(head.qualifier) && !types_.contains(head.qualifier))) {
            return Names{head.name};
        }
        // A member goes with its class. What else the qualifier may be, such as an alias, is not followed.
        if (!classes_.contains(head.qualifier) || aliases_.contains(head.qualifier)) {
            return std::nullopt;
        }
        return namespaces_.contains(head.qualifier) ? Names{head.qualifier, head.name} : Names{head.qualifier};
    }

    std::optional<Names> namesOfType(const Head& head, std::size_t end) {
        std::size_t body = head.stop;
        while (body < end && at(body) != "{") {
            body = after(body);
        }
        Names names = namesBetween(head.key == "enum" ? body : after(body), end);
        if (head.tag.empty() && names.empty()) {
            return std::nullopt; // The members of such a union are the namespace's.
        }
        if (head.isTypedef) {
            std::ranges::copy(namesBetween(after(body), end), std::inserter(types_, types_.end()));
        }
        if (!head.tag.empty()) {
            names.push_back(head.tag);
            types_.insert(head.tag);
            classes_.insert(head.tag);
        }
        return names;
    }

    /// Code does not name an operator. A library's is for its own types, so is needed only along with one of those.
    std::optional<Names> namesOfOperator(const Head& head, std::size_t end, bool inLibrary) const {
        if (at(head.stop - 1) == "::" && classes_.contains(head.name) && !namespaces_.contains(head.name)) {
            return Names{head.name};
        }
        std::size_t open = head.stop + 2;
        while (open < end && at(open) != "(") {
            ++open;
        }
        if (!inLibrary || isAnyOf(at(head.stop + 1), {"new", "delete"})) {
            return std::nullopt;
        }
        if (at(head.stop + 1) == "\"\"") {
            return Names(); // Code with such a literal then fails to compile, and never means something else.
        }
        const Names classes =
            thoseWhere(namesBetween(open, after(open)), [this](auto name) { return classes_.contains(name); });
        if (!classes.empty()) {
            return classes;
        }
        const Names types = thoseWhere(namesBetween(open, after(open)),
                                       [this](std::string_view name) { return types_.contains(name); });
        return types.empty() ? std::nullopt : std::optional(types);
    }

    /// The C of a specialisation `hash<C<T>>`, or of a function template `swap(C<T>&, C<T>&)`. Neither can be chosen
    /// in code that has no C.
    std::string_view classMatchedBy(const Head& head, std::size_t start) const {
        const bool isFunction = at(head.stop) == "(" && head.afterName == head.stop && at(start + 2) != ">";
        if (!isFunction && (!definesType(head) || at(head.afterName) != "<")) {
            return {};
        }
        const Names parameters = namesBetween(start, afterAngles(start + 1).value_or(start));
        for (std::size_t place = head.afterName + 1; place < tokens_.size(); ++place) {
            while (isAnyOf(at(place), {"const", "::"}) || (at(place + 1) == "::" && namespaces_.contains(at(place)))) {
                ++place;
            }
            const std::string_view name = at(place);
            const bool isTemplate = at(place + 1) == "<";
            bool isPlain = classes_.contains(name) && !aliases_.contains(name) && !contains(parameters, name) &&
                           (isTemplate || !isFunction);
            for (; !isAnyOf(at(place), {",", ")", ">", ";", ""});
                 place = at(place) == "<" ? afterAngles(place).value_or(tokens_.size()) : after(place)) {
                isPlain = isPlain && !isAnyOf(at(place), {"::", "=", "*=", "&=", ".", "...", "(", "{"});
            }
            if (at(place) != "," || isPlain) {
                return isPlain && !at(place).empty() ? name : "";
            }
        }
        return {};
    }

    std::span<const SourceToken> tokens_;
    std::unordered_set<std::string_view> namespaces_;
    std::unordered_set<std::string_view> types_; ///< Classes and aliases.
    std::unordered_set<std::string_view> classes_;
    std::unordered_set<std::string_view> aliases_;
};

} // namespace

std::vector<Declaration> declarationsIn(std::span<const SourceToken> tokens) {
    return DeclarationReader(tokens).read();
}

} // namespace tutti::cuda
