// The part of the parser that reads what stands outside functions.
#include "core/lists.h"
#include "tune/init/syntax/parser.h"

namespace tutti::evidence {

void Parser::readDeclarations() {
    at_ = 0;
    declarationsUntil(tokens_.size(), "", nullptr);
}

void Parser::declarationsUntil(std::size_t end, const std::string& scope, Record* owner) {
    while (at_ < end) {
        const std::size_t start = at_;
        try {
            inTemplate_ = false;
            declaration({.scope = scope, .first = start}, owner);
        } catch (const Unreadable&) {
            at_ = start;
            skipStatement();
        }
    }
    at_ = std::min(end + 1, tokens_.size());
}

void Parser::namespaceBody(const std::string& scope) {
    std::string inner = scope;
    while (wordAt()) {
        declarations_.namespaces.insert(peek());
        inner += takeWord() + "::";
        accept("::");
    }
    expect("{");
    declarationsUntil(partners_[at_ - 1], inner, nullptr);
}

/// Whether a struct or an enum with a body starts here.
bool Parser::definesType() const {
    if (!isAnyOf(peek(), {"struct", "class", "union", "enum"})) {
        return false;
    }
    for (std::size_t i = at_; i < std::min(tokens_.size(), at_ + 100); ++i) {
        const std::string& text = tokens_[i].text;
        if (text == "(" && isAnyOf(tokens_[i - 1].text, {"alignas", "__align__", "__attribute__"})) {
            i = partners_[i];
        } else if (isAnyOf(text, {"{", ";", "(", "="})) {
            return text == "{";
        }
    }
    return false;
}

void Parser::declaration(Declared declared, Record* owner) {
    const Deeper deeper(*this);
    if (accept(";") || accept("}")) {
        return;
    }
    if (isAnyOf(peek(), {"public", "private", "protected"}) && peek(1) == ":") {
        at_ += 2;
        return;
    }
    if (accept("namespace")) {
        namespaceBody(declared.scope);
        return;
    }
    if (peek() == "extern" && peek(2) == "{") {
        at_ += 2;
        namespaceBody(declared.scope);
        return;
    }
    if (peek() == "static_assert" || peek() == "_Static_assert") {
        Node assertion = expression();
        if (owner == nullptr) {
            declarations_.assertions.push_back(std::move(assertion));
        }
        return;
    }
    while (accept("template")) {
        if (!accept("<")) {
            Attributes ignored;
            type(ignored);
            declarations_.instantiations.push_back(name(true).lastName());
            skipStatement();
            return;
        }
        declared.templateParameters = parameters(">");
    }
    const std::size_t start = at_;
    const bool aliased = accept("typedef");
    if (definesType()) {
        if (peek() == "enum") {
            enumeration(std::move(declared), aliased);
        } else {
            record(std::move(declared), owner, aliased);
        }
        return;
    }
    at_ = start;
    if (aliased || peek() == "using") {
        add(std::move(declared), alias(), owner);
    } else if (!routine(declared, owner)) {
        at_ = start;
        const std::optional<Node> group = variables();
        expect(";");
        add(std::move(declared), group.value_or(Node()), owner);
    }
}

void Parser::add(Declared declared, const Node& group, Record* owner) {
    declared.end = at_;
    for (const Node& node : group.parts) {
        if (owner != nullptr) {
            owner->members.push_back(node);
        } else if (!node.parts[0].external || !node.parts[2].isMissing() || node.parts[0].shared) {
            declared.name = node.text;
            declarations_.globalsByName.emplace(node.text, &declarations_.globals.emplace_back(Global{declared, node}));
        }
    }
}

void Parser::record(Declared declared, Record* owner, bool aliased) {
    Record& made = declarations_.records.emplace_back(Record{declared});
    made.isUnion = takeWord() == "union";
    Attributes attributes;
    while (attribute(attributes)) {
    }
    made.name = wordAt() ? takeWord() : "";
    const bool specialised = peek() == "<";
    while (at_ < tokens_.size() && peek() != "{") {
        skipToken();
    }
    expect("{");
    const std::size_t close = partners_[at_ - 1];
    declarationsUntil(close, made.qualifiedName() + "::", &made);
    while (attribute(attributes)) {
    }
    made.alignment = attributes.alignment;
    if (made.name.empty()) {
        made.name = aliased && wordAt() ? takeWord() : "(unnamed " + std::to_string(close) + ")";
    }
    if (!specialised) {
        declarations_.recordsByName.emplace(made.name, &made);
    }
    Node group{Syntax::Group};
    const Node base{Syntax::Type, "", {{Syntax::Name, made.name}}};
    if (owner != nullptr && made.name.starts_with('(') && peek() == ";") {
        group.parts.push_back({Syntax::Variable, made.name, {base, {Syntax::List}, {}}});
    }
    for (accept(","); wordAt() || peek() == "*"; accept(",")) {
        group.parts.push_back(declarator(base));
        group.parts.back().kind = aliased ? Syntax::Alias : Syntax::Variable;
        if (group.parts.back().text == made.name) {
            group.parts.pop_back();
        }
    }
    accept(";");
    made.end = at_;
    add(std::move(declared), group, owner);
}

std::vector<Node> Parser::enumerators() {
    expect("{");
    const Node integer{.kind = Syntax::Type, .parts = {{Syntax::Name, "int"}}, .constant = true};
    std::vector<Node> constants;
    Node base{Syntax::Number, "0"};
    for (int offset = 0; !accept("}"); ++offset) {
        const std::string word = takeWord();
        if (accept("=")) {
            base = assignment();
            offset = 0;
        }
        const Node value{Syntax::Binary, "+", {base, {Syntax::Number, std::to_string(offset)}}};
        constants.push_back({Syntax::Variable, word, {integer, {Syntax::List}, value}});
        accept(",");
    }
    return constants;
}

void Parser::enumeration(Declared declared, bool aliased) {
    ++at_;
    const bool scoped = accept("class") || accept("struct");
    std::vector<std::string> names{wordAt() ? takeWord() : ""};
    while (at_ < tokens_.size() && peek() != "{") {
        skipToken();
    }
    const Node integer{Syntax::Type, "", {{Syntax::Name, "int"}}};
    const std::vector<Node> constants = enumerators();
    if (aliased && wordAt()) {
        names.push_back(takeWord());
    }
    skipStatement();
    for (const std::string& word : names) {
        Node type{Syntax::Alias, word, {integer, {Syntax::List}, {}}};
        type.enumeration = true;
        add(declared, {Syntax::Group, "", {type}}, nullptr);
    }
    declared.scope += scoped ? names[0] + "::" : "";
    for (const Node& enumerator : constants) {
        add(declared, {Syntax::Group, "", {enumerator}}, nullptr);
        declarations_.globals.back().enumerator = true;
    }
}

/// False if what stands here declares variables. A function with no body is passed over.
bool Parser::routine(Declared declared, const Record* owner) {
    Routine made{std::move(declared)};
    made.owner = owner;
    made.result = type(made.attributes);
    Node named;
    if (peek() == "(" && peek(1) != "*") { // It is a constructor.
        named = made.result.parts[0];
    } else {
        while (isAnyOf(peek(), {"*", "&"})) {
            pointersOf(made.result);
        }
        if (peek() == "operator") {
            throw Unreadable();
        }
        if (!wordAt()) {
            return false;
        }
        named = name(true);
    }
    if (peek() != "(" || (at_ + 1 < tokens_.size() && tokens_[at_ + 1].isNumber())) {
        return false;
    }
    made.name = named.lastName().text;
    made.specialised = !named.lastName().parts.empty();
    if (named.kind == Syntax::Scoped) {
        const std::string& outer = named.parts[0].lastName().text;
        made.scope += outer + "::";
        if (const auto found = declarations_.recordsByName.find(outer); found != declarations_.recordsByName.end()) {
            made.owner = found->second;
        }
    }
    ++at_;
    made.parameters = parameters(")");
    while (!isAnyOf(peek(), {"{", ":", ";", "=", ",", "", "__global__", "template"})) {
        if (!attribute(made.attributes)) {
            skipToken();
        }
    }
    while (accept(":") || accept(",")) {
        Node member = name(true);
        const bool braces = accept("{");
        if (!braces) {
            expect("(");
        }
        made.initializers.push_back({Syntax::Call, "", {std::move(member), list(braces ? "}" : ")")}});
    }
    if (peek() != "{") {
        throw Unreadable();
    }
    made.bodyStart = at_;
    skipToken();
    made.end = at_;
    for (std::size_t i = made.bodyStart; i < made.end; ++i) {
        if (tokens_[i].isWord()) {
            made.words.insert(tokens_[i].text);
        }
    }
    const Routine& kept = declarations_.routines.emplace_back(std::move(made));
    declarations_.routinesByName.emplace(kept.name, &kept);
    return true;
}

} // namespace tutti::evidence
