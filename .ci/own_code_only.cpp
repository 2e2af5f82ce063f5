// Tutti's module for clang-tidy 16.
#include <clang-tidy/ClangTidyCheck.h>
#include <clang-tidy/ClangTidyModule.h>
#include <clang-tidy/ClangTidyModuleRegistry.h>
#include <set>

namespace {

using namespace clang;

/// clang-tidy otherwise runs every check over the libraries' headers too, and discards what it finds there. That takes
/// half of its time. The translation unit is matched before anything in it, so its scope can still be narrowed then.
class OwnCodeOnly : public tidy::ClangTidyCheck {
public:
    using ClangTidyCheck::ClangTidyCheck;

    void registerMatchers(ast_matchers::MatchFinder* finder) override {
        finder->addMatcher(ast_matchers::translationUnitDecl(), this);
    }

    void check(const ast_matchers::MatchFinder::MatchResult& result) override {
        std::vector<Decl*> own;
        for (Decl* declaration : result.Context->getTranslationUnitDecl()->decls()) {
            if (!result.SourceManager->isInSystemHeader(declaration->getLocation())) {
                own.push_back(declaration);
            }
        }
        result.Context->setTraversalScope(own);
    }
};

/// In `Outer{{1, text}, mayThrow()}`, g++ 12.2 destroys `text` twice if the later member throws. The same goes for an
/// inner struct that is left out and has such a default. `Inner{1, text}` and a variable are safe.
class NestedBraces : public tidy::ClangTidyCheck {
public:
    using ClangTidyCheck::ClangTidyCheck;

    void registerMatchers(ast_matchers::MatchFinder* finder) override {
        finder->addMatcher(ast_matchers::initListExpr().bind("list"), this);
    }

    void check(const ast_matchers::MatchFinder::MatchResult& result) override {
        const auto* list = result.Nodes.getNodeAs<InitListExpr>("list");
        if (!list->isSemanticForm() || list->getType().isNull() || !list->getType()->isRecordType()) {
            return;
        }
        bool atRisk = false;
        for (const Expr* member : list->inits()) {
            if (atRisk && mayThrow(member, *result.SourceManager)) {
                diag(list->getBeginLoc(), "g++ 12 would destroy an inner struct twice if a later member threw; name "
                                          "the struct's type, or set that member afterwards");
                return;
            }
            const auto* inner = dyn_cast_or_null<InitListExpr>(bare(member));
            atRisk = atRisk || (inner != nullptr && !inner->isTransparent() && ownsSomething(inner));
        }
    }

private:
    static const Expr* bare(const Expr* value) {
        const auto* byDefault = dyn_cast_or_null<CXXDefaultInitExpr>(value);
        value = byDefault != nullptr ? byDefault->getExpr() : value;
        return value != nullptr ? value->IgnoreImplicit() : nullptr;
    }

    /// An empty string or container comes to no harm.
    static bool ownsSomething(const Expr* value) {
        if (value == nullptr || value->getType().isNull() || value->getType().isDestructedType() == QualType::DK_none) {
            return false;
        }
        if (const auto* list = dyn_cast<InitListExpr>(value)) {
            return llvm::any_of(list->inits(), [](const Expr* member) { return ownsSomething(bare(member)); });
        }
        const auto* made = dyn_cast<CXXConstructExpr>(value);
        return made == nullptr || !made->getConstructor()->isDefaultConstructor();
    }

    /// A lack of memory aside, the libraries throw only from functions with these names.
    static bool mayThrow(const Stmt* code, const SourceManager& sources) {
        if (code == nullptr || isa<LambdaExpr>(code)) {
            return false;
        }
        const auto* call = dyn_cast<CallExpr>(code);
        const auto* made = dyn_cast<CXXConstructExpr>(code);
        const FunctionDecl* function = call != nullptr ? call->getDirectCallee() : nullptr;
        function = made != nullptr ? made->getConstructor() : function;
        if (function != nullptr && !function->isDefaulted() &&
            (!sources.isInSystemHeader(function->getLocation()) ||
             std::set<std::string>{"at", "value", "get", "parse"}.count(function->getNameAsString()) > 0)) {
            return true;
        }
        return isa<CXXThrowExpr>(code) ||
               llvm::any_of(code->children(), [&](const Stmt* part) { return mayThrow(part, sources); });
    }
};

class Module : public tidy::ClangTidyModule {
public:
    void addCheckFactories(tidy::ClangTidyCheckFactories& factories) override {
        factories.registerCheck<OwnCodeOnly>("tutti-own-code-only");
        factories.registerCheck<NestedBraces>("tutti-nested-braces");
    }
};

const tidy::ClangTidyModuleRegistry::Add<Module> registration("tutti", "Tutti's own checks.");

} // namespace
