// Runs C and C++ on formulas instead of numbers. A loop is run once for all its turns, and a kernel once for all its
// threads. None of the user's code is executed.
#pragma once

#include "tune/init/algebra/algebra.h"
#include "tune/init/interpreter/observations.h"
#include "tune/init/syntax/program.h"

namespace tutti::evidence {

class Interpreter {
public:
    enum class Mode : std::uint8_t {
        Host, ///< It notes launches without running them, and keeps the names of variables in formulas.
        Probe ///< It runs kernels, and notes what they touch.
    };

    Interpreter(SourceProgram& program, Algebra& algebra, Mode mode);
    Interpreter(const Interpreter&) = delete;
    Interpreter& operator=(const Interpreter&) = delete;

    /// Runs a function whose arguments are unknown. At a branch that it cannot decide, it heads for the `target`, and
    /// with `forced` it does so at every branch.
    void runHost(const Routine& entry, const Routine* target, bool forced);
    /// Runs a kernel if there is a shape, and else calls a function.
    void probe(const Routine& routine, const std::vector<Datum>& templateArguments, std::vector<Datum> arguments,
               const std::optional<LaunchShape>& shape);

    /// Those that are left out, or unknown, take their defaults if they have any.
    std::vector<Datum> completeTemplate(const Routine& routine, const std::vector<Datum>& given);
    std::vector<Datum> templateArgumentsOf(const Node& name, const Routine& routine);
    DataType typeOfVariable(const Node& variable, const Declared& owner, const std::vector<Datum>& templateArguments);
    Poly sizeOf(const DataType& type);
    /// A struct or a vector whose fields have no values yet.
    Datum makeObject(const DataType& type);
    Region* makeRegion(Region region);
    Cell* makeCell(std::string name, DataType type, Datum value);
    void setGlobal(const Global& global, Datum value);

    Observations seen;
    /// Any variable of this name is given this value.
    std::optional<std::pair<std::string, std::int64_t>> selector;

private:
    enum class Flow : std::uint8_t { Next, Break, Continue, Return };
    /// A variable, or else the memory that a pointer points at.
    struct Place {
        Cell* cell = nullptr;
        Datum value;
        bool inMemory = false;
    };
    struct Change {
        Cell* cell;
        Datum before;
        bool additive;
    };
    struct Outcome {
        Flow flow = Flow::Next;
        std::vector<Change> changes; ///< Each `before` is the value after the branch.
    };
    struct Frame {
        const Routine* routine = nullptr;
        std::size_t pathStart = 0;
        std::vector<std::pair<Poly, Datum>> returns;
    };
    class Nested;
    using Data = std::vector<Datum>;

    // types.cpp
    DataType resolve(const Node& type);
    DataType resolveVariable(const Node& variable);
    std::optional<DataType> builtInType(const Node& name);
    DataType recordType(const Record& record, const Data& arguments);
    Scope* scopeOfRecord(const DataType& type);
    std::pair<Poly, std::int64_t> layoutOf(const DataType& type);
    Datum convert(Datum value, const DataType& type, const std::string& name);
    Datum toPointer(Datum value, const DataType& type, const std::string& name);
    Datum toInteger(const Datum& value, const DataType& type, const std::string& name);
    Datum toReal(const Datum& value);
    Datum copyObject(Datum value, const std::string& name);
    Datum construct(const DataType& type, Data arguments);
    Datum makeList(const DataType& type);
    Datum makeArray(const Node& variable, DataType& type);

    // look_up.cpp
    Scope* makeScope(Scope* parent, std::string space);
    Cell* findLocal(const std::string& name) const;
    Place lookUp(const Node& node);
    std::optional<Place> lookUpDeclared(const Node& name, const std::string& qualifier);
    Cell* cellOfGlobal(const Global& global);
    Datum builtInValue(const std::string& name);
    Datum macroValue(const std::string& name, std::int64_t value);
    Poly unknownInteger(const std::string& text, const std::string& name);
    Datum unknownVariable(const std::string& name);
    Poly integerOf(const Datum& value);

    // expressions.cpp
    bool spend();
    Datum evaluate(const Node& node);
    Data evaluateAll(const Node& list);
    Datum number(const Node& node);
    Datum sizeOfOperand(const Node& operand);
    Datum prefix(const Node& node);
    Datum binary(const Node& node);
    Datum combine(const std::string& sign, const Datum& left, const Datum& right);
    Datum combineReals(const std::string& sign, const Datum& left, const Datum& right);
    Datum conditional(const Node& node);
    Datum merge(const Poly& condition, const Datum& first, const Datum& second);
    Datum assignment(const Node& node);
    std::optional<Poly> truthOf(const Datum& value);

    // memory.cpp
    Place locate(const Node& node);
    Place pointedAt(const Datum& pointer);
    Place indexed(const Node& node);
    Place member(const Node& node);
    Datum addressOf(const Place& place);
    Datum advanced(Datum pointer, const Poly& elements);
    Datum load(const Place& place);
    Datum loadFromMemory(const Datum& pointer);
    void store(const Place& place, Datum value, bool additive = false);
    void storeContents(const Datum& pointer, const Datum& value);
    void set(Cell* cell, Datum value, bool additive = false);
    void touch(Touch::Kind kind, const Datum& pointer, const Poly& bytes);
    void escape(const Datum& value, bool written, int depth = 0);

    // statements.cpp
    Flow execute(const Node& node);
    Flow executeAll(std::span<const Node> statements);
    Cell* declare(const Node& variable);
    Flow branch(const Node& node);
    Flow steer(const Node& node, const std::optional<Poly>& truth);
    Flow both(const Poly& condition, const Node& first, const Node& second);
    Outcome attempt(const Poly& condition, const std::function<Flow()>& run);
    Flow choose(const Node& node);
    void require(const Poly& condition);
    bool leadsToTarget(const Node& node);
    bool seeking() const;

    // loops.cpp
    Flow loop(const Node& node);
    Flow turnByTurn(const Node& node);
    Flow allTurns(const Node& node, bool mayUnroll);
    std::vector<Change> exploreTurn(const Node& node);
    std::optional<Poly> stepOf(const Change& change, std::size_t firstNew) const;
    void forget(Cell* cell);
    Flow rangeLoop(const Node& node);
    static Cell* likeliestItem(const Datum& list);

    // calls.cpp
    Datum call(const Node& node);
    Datum callMethod(const Node& callee, const Node& list);
    Datum callValue(const Datum& function, Data arguments, const Node* list = nullptr, const Datum* self = nullptr);
    const Routine* pickOverload(const Datum& function, const Data& arguments, bool launched = false) const;
    Scope* bindTemplate(const Declared& declared, const Data& given, const std::vector<Node>& parameters,
                        const Data& arguments);
    void bindParameters(const std::vector<Node>& parameters, Data& arguments, const std::vector<Cell*>& places);
    Datum runBody(const Routine* routine, const Node& body);
    void launch(const Datum& kernel, LaunchShape shape, Data arguments);
    void runKernel(const Routine& kernel, const LaunchShape& shape);
    void noteCall(const Routine& routine, const Data& arguments, const std::optional<LaunchShape>& shape);
    Triple tripleOf(const Datum& value);

    // host_library.cpp and device_library.cpp
    Datum callLibrary(const Datum& function, Data& arguments);
    std::optional<Datum> allocation(const std::string& name, Data& arguments);
    std::optional<Datum> transfer(const std::string& name, Data& arguments);
    std::optional<Datum> runtimeCall(const std::string& name, Data& arguments);
    void copyMemory(const Datum& to, const Datum& from, const Datum& bytes);
    void launchByConfiguration(Data& arguments, bool packed);
    void encodeTensorMap(Data& arguments);
    std::optional<Datum> mathematics(const std::string& name, Data& arguments);
    std::optional<Datum> deviceMemory(const std::string& name, Data& arguments);
    std::optional<Datum> groups(const std::string& name, const Datum& function, Data& arguments);
    Datum threadValue(const std::string& name, std::size_t axis);
    Datum groupValue(const Datum& group, const std::string& method);

    SourceProgram& program_;
    Algebra& algebra_;
    const bool onHost_;
    std::deque<Cell> cells_;
    std::deque<Scope> scopes_;
    std::deque<Region> regions_;
    std::map<const Global*, Cell*> globals_;
    std::set<const Cell*> changedGlobals_;
    std::map<std::string, Atom*> unknowns_;
    std::map<std::pair<const Region*, Poly>, Atom*> loaded_;
    std::set<std::tuple<const Region*, Touch::Kind, Poly, std::vector<Poly>>> touched_;

    Scope* scope_;
    std::vector<Frame> frames_;
    std::vector<Poly> path_;
    std::vector<Atom*> turns_;
    std::vector<Change> journal_; ///< Kept while a branch or a turn may have to be undone.
    int journalling_ = 0;
    int exploring_ = 0; ///< A turn is being tried to see what it changes, so it must leave no trace.
    int uncertain_ = 0; ///< The host is in a branch that may not be taken.
    int depth_ = 0;
    std::int64_t stepsLeft_;
    std::optional<std::size_t> run_; ///< Among those seen, of the kernel that is running.

    const Routine* target_ = nullptr;
    bool forced_ = false;
    bool found_ = false;
    std::set<std::string> leading_; ///< The target's name, and those of its callers.
    std::map<const Node*, bool> leads_;
    std::vector<Poly> conditions_;
    std::vector<Poly> branches_;
    int searchingLoops_ = 0;
};

/// Makes a scope the present one for as long as it lives.
class Interpreter::Nested {
public:
    Nested(Interpreter& interpreter, Scope* scope)
        : interpreter_(interpreter), before_(std::exchange(interpreter.scope_, scope)) {
        ++interpreter_.depth_;
    }
    explicit Nested(Interpreter& interpreter)
        : Nested(interpreter, interpreter.makeScope(interpreter.scope_, interpreter.scope_->space)) {}
    Nested(const Nested&) = delete;
    Nested& operator=(const Nested&) = delete;
    ~Nested() {
        interpreter_.scope_ = before_;
        --interpreter_.depth_;
    }

private:
    Interpreter& interpreter_;
    Scope* before_;
};

} // namespace tutti::evidence
