// A space's conditions and formulas for one configuration, as C expressions of the problem's sizes.
//
// The expressions compute in doubles, which hold whole numbers exactly up to 2^53. They call the functions of
// cTranslationHelpers, which clear the variable `tutti_ok` where LANAI would fail or a double would be inexact.
#pragma once

#include "space/space.h"

#include <memory>

namespace tutti {

/// C99 and C++11. TUTTI_CONSTEXPR must be defined.
extern const std::string_view cTranslationHelpers;

/// Each call throws an Error that names the place, if the space does something with a size that has no translation.
class CTranslation {
public:
    /// `sizes` gives a C expression for each name that varies. The space must outlive this.
    CTranslation(const Space& space, const Configuration& configuration,
                 const std::map<std::string, std::string>& sizes);
    CTranslation(const CTranslation&) = delete;
    CTranslation& operator=(const CTranslation&) = delete;
    ~CTranslation();

    /// The configuration is in the space where none of these is true, and `tutti_ok` has stayed set.
    std::vector<std::string> exclusions();
    std::string expression(const Formula& formula);

private:
    class Evaluator;

    const Space& space_;
    std::unique_ptr<Evaluator> evaluator_;
};

} // namespace tutti
