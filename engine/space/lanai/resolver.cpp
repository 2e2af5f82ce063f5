#include "space/lanai/resolver.h"

#include "core/text.h"

#include <algorithm>
#include <fmt/format.h>

namespace tutti::lanai {
namespace {

using Kind = Expression::Kind;

class Resolver {
public:
    Resolver(Definition& definition, const Module& module, const GlobalNames& globals)
        : definition_(definition), module_(module), globals_(globals) {}

    void run() {
        const bool helper = definition_.kind == Definition::Kind::Helper;
        if (helper) { // A helper's arguments are its first locals.
            for (Argument& argument : definition_.arguments) {
                if (argument.fallback) {
                    resolve(*argument.fallback);
                    definition_.depth = std::max(definition_.depth, argument.fallback->depth);
                }
            }
            for (const Argument& argument : definition_.arguments) {
                if (!locals_.emplace(argument.name, definition_.frameSize++).second) {
                    throw Fault{fmt::format("two arguments are called '{}'", argument.name), argument.at};
                }
            }
        }
        declareAssigned(definition_.body);
        if (!helper) { // The arguments of an iterator or condition are the globals of the same names.
            for (const Argument& argument : definition_.arguments) {
                const std::size_t global = useValue(argument.name, argument.at);
                if (const auto local = locals_.find(argument.name); local != locals_.end()) {
                    definition_.copiedGlobals.emplace_back(local->second, global);
                }
            }
        }
        resolve(definition_.body, 1);
    }

private:
    void declare(const Expression& target, bool shadow) {
        if (target.kind == Kind::Tuple) {
            for (const Expression& part : target.operands) {
                declare(part, shadow);
            }
        } else if (shadow || !locals_.contains(target.name)) {
            locals_[target.name] = definition_.frameSize++;
        }
    }

    /// As in Python, a name that is assigned anywhere in a function is local to all of it.
    void declareAssigned(const Block& block) {
        for (const Statement& statement : block) {
            if (statement.kind == Statement::Kind::Assign) {
                declare(statement.expressions[0], false);
            }
            for (const Block& branch : statement.branches) {
                declareAssigned(branch);
            }
        }
    }

    void resolve(Block& block, int depth) {
        for (Statement& statement : block) {
            for (Expression& expression : statement.expressions) {
                resolve(expression);
                definition_.depth = std::max(definition_.depth, depth + expression.depth);
            }
            for (Block& branch : statement.branches) {
                resolve(branch, depth + 1);
            }
        }
    }

    void resolve(Expression& expression) {
        if (expression.kind == Kind::Name) {
            resolveName(expression);
        } else if (expression.kind == Kind::Comprehension) {
            resolveComprehension(expression);
        } else {
            for (Expression& operand : expression.operands) {
                resolve(operand);
            }
            if (expression.kind == Kind::Call) {
                resolveCall(expression);
            }
        }
    }

    void resolveComprehension(Expression& comprehension) {
        const auto outer = locals_;
        for (Expression& clause : std::span(comprehension.operands).subspan(1)) {
            if (clause.kind == Kind::For) {
                resolve(clause.operands[1]);
                declare(clause.operands[0], true);
                resolve(clause.operands[0]);
            } else {
                resolve(clause);
            }
        }
        resolve(comprehension.operands[0]);
        locals_ = outer;
    }

    /// The name as the table of built-ins has it, after imports.
    std::string builtinName(const std::string& name) const {
        const std::size_t dot = std::min(name.find('.'), name.size());
        if (const auto imported = module_.imports.find(name.substr(0, dot)); imported != module_.imports.end()) {
            return imported->second + name.substr(dot);
        }
        const std::string inMath = "math." + name;
        const bool starred = module_.imports.contains("*") && (findBuiltin(inMath) || findBuiltinConstant(inMath));
        return starred ? inMath : name;
    }

    [[noreturn]] void unknown(const char* what, const std::string& name, Position at) const {
        if (findBuiltin("math." + name) != nullptr) {
            throw Fault{fmt::format("unknown {} '{}'; did you mean 'math.{}'?", what, name, name), at};
        }
        std::vector<std::string> known{"True", "False"};
        for (const auto* names : {&locals_, &globals_}) {
            for (const auto& entry : *names) {
                known.push_back(entry.first);
            }
        }
        for (const Builtin& builtin : builtins()) {
            known.emplace_back(builtin.name);
        }
        throw Fault{fmt::format("unknown {} '{}'{}", what, name, suggestion(name, known)), at};
    }

    std::size_t useValue(const std::string& name, Position at) {
        const auto global = globals_.find(name);
        const bool defined = global != globals_.end();
        if (defined ? module_.definitions[global->second].kind == Definition::Kind::Helper
                    : findBuiltin(builtinName(name)) != nullptr) {
            throw Fault{fmt::format("'{}' is a function, so it can only be called", name), at};
        }
        if (!defined) {
            unknown("name", name, at);
        }
        definition_.uses.insert(global->second);
        return global->second;
    }

    void resolveName(Expression& expression) {
        const auto constant = findBuiltinConstant(builtinName(expression.name));
        if (const auto local = locals_.find(expression.name); local != locals_.end()) {
            expression.kind = Kind::Local;
            expression.slot = local->second;
        } else if (constant && !globals_.contains(expression.name)) {
            expression.kind = Kind::Literal;
            expression.literal = *constant;
        } else {
            expression.slot = useValue(expression.name, expression.at);
            expression.kind = Kind::Global;
        }
    }

    void resolveCall(Expression& call) {
        const auto global = globals_.find(call.name);
        const bool defined = global != globals_.end();
        if (locals_.contains(call.name) ||
            (defined && module_.definitions[global->second].kind != Definition::Kind::Helper)) {
            throw Fault{fmt::format("'{}' is not a function", call.name), call.at};
        }
        if (defined) {
            call.slot = global->second;
            definition_.uses.insert(call.slot);
            matchArguments(call, module_.definitions[call.slot].arguments);
            return;
        }
        call.builtin = findBuiltin(builtinName(call.name));
        if (call.builtin == nullptr) {
            unknown("function", call.name, call.at);
        }
        if (call.operands.size() < call.builtin->fewestArguments ||
            call.operands.size() > call.builtin->mostArguments) {
            throw Fault{fmt::format("{}() cannot take {}", call.name, counted(call.operands.size(), "argument")),
                        call.at};
        }
        for (const Expression& operand : call.operands) {
            if (!operand.keyword.empty()) {
                throw Fault{fmt::format("{}() takes no argument '{}' in LANAI", call.name, operand.keyword),
                            operand.at};
            }
        }
    }

    /// Puts the operands in the helper's order. One left out becomes an unset literal, which selects its default.
    static void matchArguments(Expression& call, const std::vector<Argument>& arguments) {
        std::vector<Expression> ordered(arguments.size());
        std::vector<bool> given(arguments.size());
        for (std::size_t i = 0; i < call.operands.size(); ++i) {
            Expression& operand = call.operands[i];
            const std::size_t place =
                operand.keyword.empty()
                    ? i
                    : std::ranges::find(arguments, operand.keyword, &Argument::name) - arguments.begin();
            if (place >= arguments.size() || given[place]) {
                throw Fault{fmt::format("{}() has no place for this argument", call.name), operand.at};
            }
            given[place] = true;
            ordered[place] = std::move(operand);
        }
        for (std::size_t i = 0; i < arguments.size(); ++i) {
            if (!given[i] && !arguments[i].fallback) {
                throw Fault{fmt::format("{}() needs its argument '{}'", call.name, arguments[i].name), call.at};
            }
        }
        call.operands = std::move(ordered);
    }

    Definition& definition_;
    const Module& module_;
    const GlobalNames& globals_;
    std::map<std::string, std::size_t> locals_;
};

} // namespace

void resolve(Definition& definition, const Module& module, const GlobalNames& globals) {
    Resolver(definition, module, globals).run();
}

} // namespace tutti::lanai
