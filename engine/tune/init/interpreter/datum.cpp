#include "tune/init/interpreter/datum.h"

#include "core/lists.h"
#include "core/text.h"

namespace tutti::evidence {

DataType DataType::pointee() const {
    DataType inner = *this;
    inner.reference = false;
    if (!extents.empty()) {
        inner.extents.erase(inner.extents.begin());
    } else if (pointers > 0) {
        --inner.pointers;
    }
    return inner;
}

Cell* Datum::field(std::string_view name) const {
    for (Cell* cell : cells) {
        if (kind == Kind::Object && cell->name == name) {
            return cell;
        }
    }
    return nullptr;
}

std::string Datum::spelled() const {
    if (kind == Kind::Type) {
        return (type.constant && type.pointers > 0 ? "const " : "") + type.name + std::string(type.pointers, '*');
    }
    if (kind == Kind::Integer && text.empty()) {
        return std::to_string(number.value());
    }
    if (kind == Kind::List) {
        return join(listOf(cells, [](const Cell* cell) { return cell->value.spelled(); }), ", ");
    }
    if (kind == Kind::Function && type.arguments && !type.arguments->empty()) {
        return text + "<" + join(listOf(*type.arguments, &Datum::spelled), ", ") + ">";
    }
    return text;
}

} // namespace tutti::evidence
