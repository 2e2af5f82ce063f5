#include "tune/init/draft/steering.h"

#include "core/lists.h"
#include "kernel/source/number_kind.h"

namespace tutti::evidence {
namespace {

void gatherNames(const Node& node, std::set<std::string>& names) {
    if (node.kind == Syntax::Name) {
        names.insert(node.text);
    }
    for (const Node& part : node.parts) {
        gatherNames(part, names);
    }
}

class SteeringFinder {
public:
    std::set<std::string> find(const Node& body) && {
        visit(body);
        std::vector<std::string> pending(steering_.begin(), steering_.end());
        while (!pending.empty()) {
            const std::string name = std::move(pending.back());
            pending.pop_back();
            // A comparison of floating numbers depends on the data anyway.
            for (const std::string& source : onlyFloating_[name] ? std::set<std::string>() : sources_[name]) {
                if (steering_.insert(source).second) {
                    pending.push_back(source);
                }
            }
        }
        return std::move(steering_);
    }

private:
    static bool isArithmetic(const Node& callee) {
        const std::string& name = callee.lastName().text;
        return name.starts_with("convert_") || numberKindNamed(name, true) ||
               isAnyOf(name, {"sin", "sinf", "cos", "cosf", "exp", "expf", "log",   "logf", "sqrt", "sqrtf",
                              "pow", "powf", "fma", "fmaf", "mad", "fabs", "fabsf", "abs",  "min",  "max"});
    }

    void declare(const Node& variable) {
        const Node& type = variable.parts[0];
        const std::optional<NumberKind> number = numberKindNamed(type.lastName().text, true);
        const bool isFloat = number && isFloating(number->element) && type.pointers == 0 && !type.reference;
        bool& only = onlyFloating_.try_emplace(variable.text, isFloat).first->second;
        only = only && isFloat;
        gatherNames(variable.parts[1], steering_);
        gatherNames(variable.parts[2], type.reference ? steering_ : sources_[variable.text]);
    }

    /// What is stored through a pointer parameter is data. An array or a struct of the kernel's own may be read again.
    void assign(const Node& target, const Node& value) {
        const Node* owner = &target;
        while (!owner->parts.empty() &&
               (owner->kind == Syntax::Index || owner->kind == Syntax::Member || owner->kind == Syntax::Prefix)) {
            owner = owner->parts.data();
        }
        if (owner == &target || onlyFloating_.contains(owner->text)) {
            gatherNames(value, sources_[owner->text]);
        }
    }

    void visit(const Node& node) {
        switch (node.kind) {
        case Syntax::Variable:
            declare(node);
            break;
        case Syntax::Assignment:
            assign(node.parts[0], node.parts[1]);
            break;
        case Syntax::If:
        case Syntax::Switch:
        case Syntax::Conditional:
            gatherNames(node.parts[0], steering_);
            break;
        case Syntax::Loop:
        case Syntax::RangeLoop:
            std::for_each(node.parts.begin(), node.parts.end() - 1,
                          [this](const Node& part) { gatherNames(part, steering_); });
            break;
        default:
            const bool addresses = node.kind == Syntax::Index ||
                                   (node.kind == Syntax::Prefix && isAnyOf(node.text, {"*", "&"})) ||
                                   node.kind == Syntax::Member;
            const bool branches = node.kind == Syntax::Binary && isAnyOf(node.text, {"&&", "||"});
            const bool isOpaque = node.kind == Syntax::Assembly || node.kind == Syntax::Unread ||
                                  node.kind == Syntax::Lambda ||
                                  (node.kind == Syntax::Call && !isArithmetic(node.parts[0]));
            if (addresses || branches || isOpaque) {
                gatherNames(node, steering_);
            }
        }
        for (const Node& part : node.parts) {
            visit(part);
        }
    }

    std::set<std::string> steering_;
    std::map<std::string, std::set<std::string>> sources_; ///< The names from which each variable is computed.
    std::map<std::string, bool> onlyFloating_;             ///< Of each name that the kernel declares.
};

} // namespace

std::set<std::string> steeringNames(SourceProgram& program, const Routine& kernel) {
    return SteeringFinder().find(program.bodyOf(kernel));
}

} // namespace tutti::evidence
