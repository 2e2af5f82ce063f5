// What the interpreter knows of values, types and memory.
#pragma once

#include "kernel/source/number_kind.h"
#include "tune/init/algebra/poly.h"
#include "tune/init/syntax/tree.h"

#include <cmath>
#include <memory>

namespace tutti::evidence {

struct Cell;
struct Datum;
struct Region;
struct Scope;

struct DataType {
    std::string name; ///< As source text, without stars.
    std::optional<NumberKind> number;
    const Record* record = nullptr;
    std::shared_ptr<const std::vector<Datum>> arguments; ///< Of a template.
    int pointers = 0;
    std::vector<Poly> extents;
    bool constant = false;
    bool reference = false;
    bool enumeration = false;

    bool isPointer() const { return pointers > 0 || !extents.empty(); }
    bool isScalar() const { return !isPointer() && number && number->lanes == 1; }
    bool isInteger() const { return isScalar() && !isFloating(number->element); }
    /// What it points at, or holds.
    DataType pointee() const;
};

struct TensorMapShape {
    Region* region = nullptr;
    std::vector<Poly> shape; ///< The outermost first, as in the next two.
    std::vector<Poly> strideBytes;
    std::vector<Poly> box;
    std::int64_t swizzle = 0;
    std::int64_t promotion = 0;
};

struct Datum {
    enum class Kind : std::uint8_t {
        Unknown,
        Integer,
        Real,
        Pointer,
        Address,
        Object,
        List,
        Function,
        Type,
        TensorMap
    };

    Kind kind = Kind::Unknown;
    Poly number;  ///< An integer, a pointer's offset in bytes, or the numerator of a real that has a `divisor`.
    Poly divisor; ///< 0 for a real that is no ratio of integers.
    double low = -HUGE_VAL;
    double high = HUGE_VAL;
    std::uint64_t origins = 0; ///< A bit for each region that it was computed from.
    Region* region = nullptr;
    DataType type;            ///< Of a pointer or a list, that of the elements.
    std::vector<Cell*> cells; ///< The fields, the items, or what an address is of.
    std::string text;         ///< How the source names it, if that matters.
    bool pack = false;
    std::vector<const Routine*> overloads;
    const Node* lambda = nullptr;
    Scope* closure = nullptr;
    std::shared_ptr<const TensorMapShape> map;

    static Datum integer(Poly number) { return {.kind = Kind::Integer, .number = std::move(number)}; }
    static Datum real(double low, double high) { return {.kind = Kind::Real, .low = low, .high = high}; }
    static Datum unknown(std::string text) { return {.text = std::move(text)}; }
    static Datum ofType(DataType type) { return {.kind = Kind::Type, .type = std::move(type)}; }
    static Datum pointer(Region* region, DataType element) {
        return {.kind = Kind::Pointer, .region = region, .type = std::move(element)};
    }

    bool is(Kind wanted) const { return kind == wanted; }
    /// An integer that is the same in all threads and turns.
    bool isSteady() const { return kind == Kind::Integer && !number.varies(); }
    Cell* field(std::string_view name) const;
    /// As a template's argument.
    std::string spelled() const;
};

struct Cell {
    std::string name;
    DataType type;
    Datum value;
    std::size_t born = 0; ///< Its number among the cells, or 0 for a global.
};

struct Scope {
    Scope* parent = nullptr;
    std::string space; ///< The namespaces round the code.
    std::map<std::string, Cell*> cells;
};

/// What the host has put into memory.
struct Contents {
    int stores = 0;
    double low = HUGE_VAL;
    double high = -HUGE_VAL;
    std::optional<Poly> highest; ///< Of integers.
    std::optional<Poly> formula; ///< Of integers, in terms of the `index`.
    Atom* index = nullptr;
    std::shared_ptr<const Datum> held; ///< A tensor map or a struct.
    std::uint64_t origins = 0;         ///< The regions that it was copied from.

    bool isKnown() const { return stores > 0 && std::isfinite(low) && std::isfinite(high); }
    bool isZero() const { return isKnown() && low == 0 && high == 0; }
};

/// An allocation or an array.
struct Region {
    enum class Kind : std::uint8_t { Heap, Private, Shared, DynamicShared };

    Kind kind = Kind::Heap;
    std::string name;
    std::optional<Poly> bytes;
    std::optional<NumberKind> number;
    Contents contents;
    std::uint64_t bit = 0;
    int slot = -1; ///< The argument that it stands for.
};

} // namespace tutti::evidence
