// The part of the interpreter that calls functions and launches kernels.
#include "core/lists.h"
#include "tune/init/interpreter/interpreter.h"

namespace tutti::evidence {
namespace {

bool isTypeParameter(const Node& parameter) {
    return parameter.parts[0].lastName().text == "typename";
}

/// The type that a template's parameter has, by an argument that is declared with it.
std::optional<DataType> deduced(const Node& declared, const Datum& argument) {
    const bool points = argument.is(Datum::Kind::Pointer) || argument.is(Datum::Kind::Address);
    if (declared.pointers > 0 && argument.is(Datum::Kind::Integer)) {
        return std::nullopt; // A null pointer has lost its type.
    }
    DataType type = argument.type;
    type.reference = false;
    if (points) {
        type.pointers += declared.pointers > 0 ? 0 : 1;
        type.constant = type.constant && !declared.constant;
    } else if (type.name.empty() && argument.is(Datum::Kind::Integer)) {
        type = {"int", NumberKind{ElementType::Int32}};
    } else if (type.name.empty() && argument.is(Datum::Kind::Real)) {
        type = {"float", NumberKind{}};
    }
    return type.name.empty() || argument.is(Datum::Kind::Function) ? std::nullopt : std::optional(type);
}

/// Headers overload functions such as min() for vectors, and leave those for scalars to the compiler.
bool passesScalarForVector(const std::vector<Datum>& arguments, const std::vector<Node>& parameters) {
    for (std::size_t i = 0; i < std::min(arguments.size(), parameters.size()); ++i) {
        const Node& type = parameters[i].parts[0];
        const bool isScalar = arguments[i].is(Datum::Kind::Integer) || arguments[i].is(Datum::Kind::Real);
        if (isScalar && type.pointers == 0 && type.lastName().text != "dim3" &&
            numberKindNamed(type.lastName().text, false).value_or(NumberKind()).lanes > 1) {
            return true;
        }
    }
    return false;
}

} // namespace

void Interpreter::runHost(const Routine& entry, const Routine* target, bool forced) {
    target_ = target;
    forced_ = forced;
    if (target != nullptr) {
        leading_.insert(target->name);
        for (const Routine* caller : program_.callersOf(*target)) {
            leading_.insert(caller->name);
        }
    }
    Data arguments(entry.parameters.size());
    if (entry.name == "main" && !arguments.empty()) {
        arguments[0] = Datum::integer(1);
    }
    callValue({.kind = Datum::Kind::Function, .overloads = {&entry}}, std::move(arguments));
}

void Interpreter::probe(const Routine& routine, const Data& templateArguments, Data arguments,
                        const std::optional<LaunchShape>& shape) {
    for (const Node& assertion : program_.declarations().assertions) {
        const std::vector<Atom*> before = seen.macros;
        evaluate(assertion);
        seen.macros = before;
    }
    Datum function{.kind = Datum::Kind::Function, .overloads = {&routine}};
    function.type.arguments = std::make_shared<const Data>(templateArguments);
    if (shape) {
        launch(function, *shape, std::move(arguments));
    } else {
        callValue(function, std::move(arguments));
    }
}

Interpreter::Data Interpreter::completeTemplate(const Routine& routine, const Data& given) {
    const Scope* scope = bindTemplate(routine, given, {}, {});
    return listOf(routine.templateParameters,
                  [&](const Node& parameter) { return scope->cells.at(parameter.text)->value; });
}

Interpreter::Data Interpreter::templateArgumentsOf(const Node& name, const Routine& routine) {
    const Nested nested(*this, makeScope(nullptr, routine.scope));
    return evaluateAll(name);
}

Scope* Interpreter::bindTemplate(const Declared& declared, const Data& given, const std::vector<Node>& parameters,
                                 const Data& arguments) {
    const Nested nested(*this, makeScope(nullptr, declared.scope));
    for (std::size_t i = 0; i < declared.templateParameters.size(); ++i) {
        const Node& parameter = declared.templateParameters[i];
        Datum value = i < given.size() ? given[i] : Datum();
        for (std::size_t j = 0; i >= given.size() && j < std::min(parameters.size(), arguments.size()); ++j) {
            const Node& type = parameters[j].parts[0];
            if (value.is(Datum::Kind::Unknown) && !type.pack && type.lastName().text == parameter.text) {
                const std::optional<DataType> found = deduced(type, arguments[j]);
                value = found ? Datum::ofType(*found) : value;
            }
        }
        if (value.is(Datum::Kind::Unknown) && value.text.empty()) {
            value = evaluate(parameter.parts[2]);
        }
        DataType type;
        if (!isTypeParameter(parameter) && value.is(Datum::Kind::Integer)) {
            type = resolve(parameter.parts[0]);
            value = convert(std::move(value), type, parameter.text);
        }
        scope_->cells[parameter.text] = makeCell(parameter.text, type, std::move(value));
    }
    return scope_;
}

/// The arguments become what the parameters hold. `places` are the variables that references may bind to.
void Interpreter::bindParameters(const std::vector<Node>& parameters, Data& arguments,
                                 const std::vector<Cell*>& places) {
    for (std::size_t i = 0; i < parameters.size(); ++i) {
        const Node& parameter = parameters[i];
        if (parameter.parts[0].pack) {
            Datum pack{.kind = Datum::Kind::List, .pack = true};
            for (std::size_t j = i; j < arguments.size(); ++j) {
                pack.cells.push_back(makeCell("", {}, arguments[j]));
            }
            scope_->cells[parameter.text] = makeCell(parameter.text, {}, std::move(pack));
            return;
        }
        DataType type = resolveVariable(parameter);
        if (i >= arguments.size()) {
            arguments.push_back(evaluate(parameter.parts[2]));
        }
        if (type.reference && !type.constant && i < places.size() && places[i] != nullptr) {
            scope_->cells[parameter.text] = places[i];
            continue;
        }
        arguments[i] = convert(std::move(arguments[i]), type, parameter.text);
        scope_->cells[parameter.text] = makeCell(parameter.text, std::move(type), arguments[i]);
    }
}

const Routine* Interpreter::pickOverload(const Datum& function, const Data& arguments, bool launched) const {
    const Routine* best = nullptr;
    int bestScore = -1;
    for (const Routine* routine : function.overloads) {
        const std::vector<Node>& parameters = routine->parameters;
        const bool variadic = !parameters.empty() && parameters.back().parts[0].pack;
        if ((arguments.size() > parameters.size() && !variadic) || passesScalarForVector(arguments, parameters)) {
            continue;
        }
        const bool enough =
            arguments.size() >= parameters.size() || variadic || !parameters[arguments.size()].parts[2].isMissing();
        if (!enough && (function.overloads.size() > 1 || routine->owner != nullptr)) {
            continue;
        }
        const std::size_t given = function.type.arguments ? function.type.arguments->size() : 0;
        int score = (routine->specialised ? 0 : 1) + (given <= routine->templateParameters.size() ? 100 : 0);
        score += routine->attributes.kernel == launched ? 10'000 : 0;
        for (std::size_t i = 0; i < std::min(arguments.size(), parameters.size()); ++i) {
            const Node& type = parameters[i].parts[0];
            const bool points = type.pointers > 0 || !parameters[i].parts[1].parts.empty();
            score += points == arguments[i].is(Datum::Kind::Pointer) ? 4 : 0;
            score += type.lastName().text == arguments[i].type.name ? 2 : 0;
        }
        if (score > bestScore) {
            best = routine;
            bestScore = score;
        }
    }
    return best;
}

Datum Interpreter::runBody(const Routine* routine, const Node& body) {
    constexpr std::int64_t stepsOffThePath = 20'000;
    // What does not lead to the target must not use up the time that finding it needs.
    const bool aside = onHost_ && target_ != nullptr && routine != nullptr && !leading_.contains(routine->name);
    const std::int64_t saved = aside ? std::max<std::int64_t>(stepsLeft_ - stepsOffThePath, 0) : 0;
    stepsLeft_ -= saved;
    frames_.push_back({routine, path_.size()});
    execute(body);
    const Frame frame = std::move(frames_.back());
    frames_.pop_back();
    path_.resize(frame.pathStart);
    stepsLeft_ += saved;
    Datum result;
    for (auto returned = frame.returns.rbegin(); returned != frame.returns.rend(); ++returned) {
        result =
            returned == frame.returns.rbegin() ? returned->second : merge(returned->first, returned->second, result);
    }
    return result;
}

void Interpreter::noteCall(const Routine& routine, const Data& arguments, const std::optional<LaunchShape>& shape) {
    constexpr std::size_t mostCalls = 300;
    const bool wanted = &routine == target_ && !found_;
    const bool mayMatter = shape || (target_ != nullptr && routine.parameters.size() == target_->parameters.size()) ||
                           (target_ == nullptr && !usesGrid(program_.language()));
    if (exploring_ > 0 || !(wanted || (mayMatter && seen.calls.size() < mostCalls))) {
        return;
    }
    SeenCall& call = seen.calls.emplace_back(SeenCall{&routine, {}, arguments, shape, conditions_, branches_});
    for (const Node& parameter : routine.templateParameters) {
        call.templateArguments.push_back(findLocal(parameter.text)->value);
    }
    if (!wanted) {
        return;
    }
    found_ = true;
    for (Datum& argument : call.arguments) {
        argument = argument.is(Datum::Kind::Object) ? copyObject(argument, "") : argument;
    }
    call.callers = listOf(frames_, &Frame::routine);
    std::erase(call.callers, nullptr);
    for (const Region& region : regions_) {
        call.memory[&region] = region.contents;
    }
    for (const auto& [global, cell] : globals_) {
        if (changedGlobals_.contains(cell) || cell->value.is(Datum::Kind::Pointer)) {
            call.globals[global->name] = cell->value;
        }
    }
}

Datum Interpreter::callValue(const Datum& function, Data arguments, const Node* list, const Datum* self) {
    const Routine* routine = pickOverload(function, arguments);
    if (routine == nullptr && function.lambda == nullptr) {
        return callLibrary(function, arguments);
    }
    const std::vector<Node>& parameters = routine != nullptr ? routine->parameters : function.lambda->parts[0].parts;
    if (routine != nullptr && std::ranges::count(frames_, routine, &Frame::routine) > 1) {
        return callLibrary({}, arguments);
    }
    std::vector<Cell*> places;
    for (std::size_t i = 0; list != nullptr && i < std::min({list->parts.size(), parameters.size(), arguments.size()});
         ++i) {
        const Node& type = parameters[i].parts[0];
        const bool binds = type.reference && !type.constant && !type.pack;
        const Place place = binds ? locate(list->parts[i]) : Place();
        if (place.inMemory) {
            touch(Touch::Kind::Write, place.value, sizeOf(place.value.type));
        }
        places.push_back(place.cell);
    }
    if (routine == nullptr) {
        const Nested nested(*this, makeScope(function.closure, function.closure->space));
        bindParameters(parameters, arguments, places);
        return runBody(nullptr, function.lambda->parts[1]);
    }
    seen.routines.insert(routine);
    const Nested nested(*this, bindTemplate(*routine, function.type.arguments ? *function.type.arguments : Data(),
                                            parameters, arguments));
    if (self != nullptr && self->type.record != nullptr) {
        scope_->parent = scopeOfRecord(self->type);
        for (Cell* field : self->cells) {
            scope_->parent->cells[field->name] = field;
        }
        scope_->parent->cells["this"] = makeCell("this", {}, *self);
    }
    bindParameters(parameters, arguments, places);
    for (const Node& initializer : routine->initializers) {
        if (Cell* field = self != nullptr ? self->field(initializer.parts[0].text) : nullptr) {
            field->value = construct(field->type, evaluateAll(initializer.parts[1]));
        }
    }
    if (onHost_) {
        noteCall(*routine, arguments, std::nullopt);
    }
    if (routine == target_) {
        return {};
    }
    Datum result = runBody(routine, program_.bodyOf(*routine));
    return result.is(Datum::Kind::Unknown) ? result : convert(std::move(result), resolve(routine->result), "");
}

Datum Interpreter::callMethod(const Node& callee, const Node& list) {
    const Place place = locate(callee.parts[0]);
    Datum object = load(place);
    Data arguments = evaluateAll(list);
    const std::string& name = callee.text;
    if (object.is(Datum::Kind::Object) && object.type.record != nullptr) {
        Datum methods{.kind = Datum::Kind::Function};
        for (auto [entry, end] = program_.declarations().routinesByName.equal_range(name); entry != end; ++entry) {
            if (entry->second->owner == object.type.record) {
                methods.overloads.push_back(entry->second);
            }
        }
        return callValue(methods, std::move(arguments), &list, &object);
    }
    if (object.is(Datum::Kind::Object) && run_) {
        return groupValue(object, name);
    }
    if (object.is(Datum::Kind::List) && !object.cells.empty()) {
        return name == "size" ? Datum::integer(std::ssize(object.cells)) : likeliestItem(object)->value;
    }
    if (object.is(Datum::Kind::Pointer)) {
        if (name == "resize" && !arguments.empty()) {
            object.region->bytes = algebra_.apply("*", integerOf(arguments[0]), sizeOf(object.type));
        } else if (name == "push_back" && !arguments.empty()) {
            storeContents(object, arguments[0]);
        } else if (name == "size") {
            const std::optional<Poly>& bytes = object.region->bytes;
            return bytes ? Datum::integer(algebra_.apply("/", *bytes, sizeOf(object.type))) : Datum();
        }
        return object;
    }
    if (onHost_ && name.ends_with("data_ptr") && callee.parts.size() == 2) { // Of a tensor of PyTorch's.
        if (const Datum element = evaluate(callee.parts[1]); element.is(Datum::Kind::Type) && element.type.number) {
            return Datum::pointer(makeRegion({.number = element.type.number}), element.type);
        }
    }
    return callLibrary(Datum::unknown(object.text.empty() ? "" : object.text.substr(0, 500) + "." + name), arguments);
}

Triple Interpreter::tripleOf(const Datum& value) {
    Triple triple{1, 1, 1};
    if (value.is(Datum::Kind::Object) || value.is(Datum::Kind::List)) {
        for (std::size_t axis = 0; axis < std::min<std::size_t>(value.cells.size(), 3); ++axis) {
            triple[axis] = integerOf(value.cells[axis]->value);
        }
    } else {
        triple[0] = integerOf(value);
    }
    return triple;
}

Datum Interpreter::call(const Node& node) {
    const Node& callee = node.parts[0];
    if (callee.kind == Syntax::Member && node.kind == Syntax::Call) {
        return callMethod(callee, node.parts[1]);
    }
    Datum function = load(locate(callee));
    Data arguments = evaluateAll(node.parts[1]);
    if (node.kind == Syntax::Launch && arguments.size() >= 2) {
        LaunchShape shape{tripleOf(arguments[0]), tripleOf(arguments[1])};
        shape.sharedBytes = arguments.size() > 2 ? integerOf(arguments[2]) : 0;
        launch(function, std::move(shape), evaluateAll(node.parts[2]));
        return {};
    }
    if (function.is(Datum::Kind::Type)) {
        return construct(function.type, std::move(arguments));
    }
    if (function.is(Datum::Kind::Integer) || function.is(Datum::Kind::Real)) { // It is a distribution.
        return function;
    }
    if (callee.lastName().text.ends_with("MemcpyToSymbol") && !node.parts[1].parts.empty() && !arguments.empty()) {
        arguments[0] = addressOf(locate(node.parts[1].parts[0]));
    }
    return callValue(function, std::move(arguments), &node.parts[1]);
}

void Interpreter::launch(const Datum& kernel, LaunchShape shape, Data arguments) {
    const Routine* routine = pickOverload(kernel, arguments, true);
    if (routine == nullptr || run_ || exploring_ > 0) {
        callLibrary({}, arguments);
        return;
    }
    seen.routines.insert(routine);
    const Nested nested(*this, bindTemplate(*routine, kernel.type.arguments ? *kernel.type.arguments : Data(),
                                            routine->parameters, arguments));
    bindParameters(routine->parameters, arguments, {});
    if (!onHost_) {
        runKernel(*routine, shape);
        return;
    }
    noteCall(*routine, arguments, std::move(shape));
    for (const Datum& argument : arguments) {
        if (argument.is(Datum::Kind::Pointer) && !argument.type.constant && argument.region->contents.isZero()) {
            argument.region->contents = {};
        }
    }
}

void Interpreter::runKernel(const Routine& kernel, const LaunchShape& shape) {
    SeenRun run{&kernel, shape};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        run.block[axis] = algebra_.range("blockIdx", shape.grid[axis] - 1);
    }
    for (std::size_t axis = 0; axis < 3; ++axis) {
        run.thread[axis] = algebra_.range("threadIdx", shape.block[axis] - 1);
    }
    const auto integers = [&](const std::vector<Node>& nodes) {
        std::vector<Poly> values = listOf(nodes, [&](const Node& node) { return integerOf(evaluate(node)); });
        return std::ranges::any_of(values, &Poly::varies) ? std::vector<Poly>() : values;
    };
    if (const std::vector<Poly> bounds = integers(kernel.attributes.launchBounds); !bounds.empty()) {
        run.mostThreads = bounds[0];
    }
    run.requiredBlock = integers(kernel.attributes.requiredBlock);
    run.requiredCluster = integers(kernel.attributes.cluster);
    run_ = seen.runs.size();
    seen.runs.push_back(std::move(run));
    runBody(&kernel, program_.bodyOf(kernel));
    run_.reset();
}

} // namespace tutti::evidence
