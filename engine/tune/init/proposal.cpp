#include "tune/init/proposal.h"

#include "core/lists.h"
#include "core/text.h"
#include "project/json/json_document.h"
#include "project/plan/plan.h"
#include "tune/init/arguments.h"
#include "tune/init/tunables.h"

#include <algorithm>
#include <fmt/format.h>

namespace tutti {
namespace {

using namespace init;

Outline outlineOf(const Path& source) {
    const std::optional<Language> language = languageOfFile(source);
    if (!language) {
        throw Error::badInput("its ending must tell its language: .cu, .hip, .cl, .c or .cpp", {source});
    }
    Outline outline = Outline::of(source, *language);
    if (outline.kernels().empty()) {
        throw Error::badInput(*language == Language::OpenCl ? "it defines no __kernel function"
                              : usesGrid(*language)         ? "it defines no __global__ function"
                                                            : "it defines no function with arguments",
                              {source});
    }
    return outline;
}

std::vector<std::string> namesOf(const std::vector<const Function*>& functions) {
    return listOf(functions, &Function::name);
}

class Proposer {
public:
    Proposer(Outline& outline, const Function& kernel, std::vector<std::string>& notes)
        : outline_(outline), kernel_(kernel), notes_(notes), tunables_(Tunables::of(outline, kernel)),
          arguments_(outline, kernel, tunables_.sizes, notes) {}

    Json kernel(const std::string& name, const std::string& source) {
        Json implementation{{"source", source}, {"function", callOf()}, {"space", name + ".lanai"}};
        if (usesGrid(outline_.language)) {
            addLaunch(implementation);
        } else if (tunables_.found.empty()) {
            tunables_.found.push_back({"flags", "-O3", {"-O2", "-O3", "-O3 -funroll-loops"}, false, false});
            implementation["options"] = {"${flags}"};
            notes_.emplace_back("The source has no tunable macro, so the space tries compiler flags.");
        }
        Json macros = tunables_.sizes;
        for (const Tunable& tunable : tunables_.found) {
            implementation["default"][tunable.name] = toJson(tunable.usual);
            if (tunable.isMacro) {
                macros.push_back(tunable.name);
            }
        }
        if (!tunables_.sizes.empty()) { // Else the usual rule will also serve parameters that are added later.
            implementation["macros"] = macros;
        }
        const Json arguments = arguments_.describe(threads_);
        if (const auto partial = partialResult(); !partial.empty()) {
            notes_.push_back(fmt::format(
                "{} has an element for each block, so it changes with the block's size, and results will be "
                "unverified. To verify them, have the kernel add up one total.",
                partial));
        } else if (std::ranges::any_of(arguments, [](const Json& argument) {
                       return argument.value("access", "").ends_with("write");
                   })) {
            implementation["reference"] = reference();
        } else {
            notes_.emplace_back("No argument seems to be written, so the results will be unverified.");
        }
        Json kernel{{"name", name}, {"size", arguments_.size()}, {"arguments", arguments}};
        if (arguments_.accumulates()) {
            kernel["tolerance"] = {{"relative", 0.01}};
            notes_.emplace_back("Long sums round differently in each order, so the tolerance is 1%.");
        }
        kernel["flush_cache"] = true; // In an application, other work usually comes between two launches.
        kernel["implementations"] = Json::array({implementation});
        return kernel;
    }

    std::string space() const {
        std::string text = "# Each list is a parameter. A condition that is true removes a configuration.\n";
        for (const Tunable& tunable : tunables_.found) {
            text += tunable.name + " = " + lanaiList(tunable.values) + "\n";
        }
        if (!threads_.empty()) {
            text += fmt::format("\nthreads_per_block = {}\n\n\n@condition\ndef too_many_threads(threads_per_block):\n"
                                "    return threads_per_block > {}\n",
                                threads_, mostThreads());
        }
        return text;
    }

private:
    std::string partialResult() const {
        for (const Variable& parameter : kernel_.parameters) {
            if (arguments_.body().accessOf(parameter.name) == Access::Write &&
                arguments_.body().isIndexedByBlock(parameter.name) &&
                arguments_.body().factorsOfBlockIndex(0).size() + arguments_.body().extentOf(0).size() > 0) {
                return parameter.name;
            }
        }
        return {};
    }

    /// With neither blockDim nor a global id, whatever multiplies the block's number is what a block covers.
    bool asksForBlockSize() const {
        return contains(kernel_.body, "blockDim") || contains(kernel_.body, "get_global_id") ||
               contains(kernel_.body, "get_local_size");
    }

    std::string mostThreads() const {
        const auto bounds = std::ranges::find(kernel_.head, "__launch_bounds__");
        const auto limits = bounds != kernel_.head.end()
                                ? split(inside(kernel_.head, bounds - kernel_.head.begin() + 1), ",")
                                : std::vector<TokenSpan>();
        const auto literal = !limits.empty() && limits[0].size() == 1 ? integerOf(limits[0][0]) : std::nullopt;
        return literal ? std::to_string(*literal) : "max_threads_per_block";
    }

    std::string callOf() {
        std::vector<std::string> arguments;
        arguments.reserve(kernel_.templateParameters.size());
        for (const Variable& parameter : kernel_.templateParameters) {
            arguments.push_back(tunables_.find(parameter.name) != nullptr
                                    ? "${" + parameter.name + "}"
                                    : join(outline_.aliases.at(parameter.name), " "));
        }
        return kernel_.name + (arguments.empty() ? "" : "<" + join(arguments, ", ") + ">");
    }

    /// The tunable or constant that the source takes for the block's extent on an axis.
    std::string blockName(std::size_t axis, std::size_t axes) {
        const auto known = [&](const std::string& name) {
            return tunables_.find(name) != nullptr || outline_.integers.contains(name);
        };
        if (const auto required = std::ranges::find(kernel_.head, "reqd_work_group_size");
            required != kernel_.head.end()) {
            const auto extents = split(inside(kernel_.head, required - kernel_.head.begin() + 1), ",");
            if (axis < extents.size() && extents[axis].size() == 1) {
                return extents[axis][0];
            }
        }
        const Tokens factors = arguments_.body().factorsOfBlockIndex(axis);
        Tokens names = factors;
        std::ranges::transform(tunables_.found, std::back_inserter(names), &Tunable::name);
        for (const bool byAxis : {true, false}) {
            for (const std::string& name : names) {
                const char last = mentions(name, {"rows"})   ? 'y'
                                  : mentions(name, {"cols"}) ? 'x'
                                                             : lowerCase(' ' + name).back();
                if (known(name) && namedLikeBlock(name) &&
                    (byAxis ? last == "xyz"[axis] : axes == 1 || contains(factors, name))) {
                    return name;
                }
            }
        }
        const auto first = std::ranges::find_if(factors, known);
        return !asksForBlockSize() && first != factors.end() ? *first : "";
    }

    void addLaunch(Json& implementation) {
        constexpr std::int64_t usual[3][3] = {{256}, {16, 16}, {8, 8, 4}};
        const std::size_t axes = std::max<std::size_t>(arguments_.body().axes(), 1);
        Tokens block;
        Tokens global;
        for (std::size_t axis = 0; axis < axes; ++axis) {
            std::string name = blockName(axis, axes);
            if (name.empty()) {
                name = std::string("block_size_") + "xyz"[axis];
                tunables_.found.insert(tunables_.found.begin() + std::min(axis, tunables_.found.size()), {name});
            }
            if (Tunable* tunable = tunables_.find(name); tunable != nullptr && !contains(block, name)) {
                const bool given = outline_.integers.contains(name) || (tunable->isTemplate && hasDefault(name));
                const std::int64_t extent = given ? std::get<std::int64_t>(tunable->usual) : usual[axes - 1][axis];
                tunable->usual = extent;
                tunable->values = axes == 1 ? doublings(extent, 32, 1024)
                                            : doublings(extent, axis == 0 ? 4 : 1, axis == 0 ? 128 : 32);
            }
            block.push_back(name);
            std::string extent = arguments_.extentOf(axis);
            const Tokens factors = arguments_.body().factorsOfBlockIndex(axis);
            const bool inBlocks = !asksForBlockSize() && !factors.empty() && !contains(factors, name) &&
                                  tunables_.find(factors[0]) != nullptr;
            for (const std::string& factor : factors) {
                if (factor != name && tunables_.find(factor) != nullptr &&
                    (inBlocks ? factor == factors[0] : !arguments_.body().extentOf(axis).empty())) {
                    extent = fmt::format("({0} + {1} - 1) // {1}", extent, factor);
                    extent += inBlocks ? fmt::format(" * {}", name) : "";
                }
            }
            global.push_back(extent);
        }
        for (std::string& name : block) {
            if (tunables_.find(name) == nullptr && outline_.integers.contains(name)) {
                name = std::to_string(outline_.integers.at(name));
            }
        }
        threads_ = join(block, " * ");
        implementation.update({{"block", block}, {"global", global}});
        const Tokens marker{"extern", "__shared__"};
        if (const auto found = std::ranges::search(kernel_.body, marker); !found.empty()) {
            const auto type =
                outline_
                    .numberType(Variable::of({found.begin(), std::find(found.begin(), kernel_.body.end(), ";")}).type)
                    .value_or(NumberType());
            implementation["shared_memory"] =
                fmt::format("{} * threads_per_block", type.lanes * traitsOf(type.element).size);
            notes_.emplace_back("Dynamic shared memory is taken to hold one element for each thread.");
        }
    }

    bool hasDefault(const std::string& name) const {
        return !std::ranges::find(kernel_.templateParameters, name, &Variable::name)->initializer.empty();
    }

    Json reference() {
        for (const Function* other : outline_.kernels()) {
            if (other != &kernel_ && looksLikeReference(*other) && other->templateParameters.empty() &&
                std::ranges::equal(other->parameters, kernel_.parameters, {}, &Variable::isBuffer,
                                   &Variable::isBuffer)) {
                Json described{{"function", other->name}};
                const KernelBody body(other->body, arguments_.sizeNames());
                for (std::size_t axis = 0; axis < body.axes(); ++axis) {
                    described["block"].push_back(body.axes() == 1 ? 64 : 4);
                    described["global"].push_back(body.extentOf(axis).empty() ? arguments_.extentOf(axis)
                                                                              : body.extentOf(axis));
                }
                notes_.push_back(fmt::format("Results are verified against {}.", other->name));
                return described;
            }
        }
        notes_.emplace_back("Results are verified against the default configuration, which must itself be right.");
        return "default";
    }

    Outline& outline_;
    const Function& kernel_;
    std::vector<std::string>& notes_;
    Tunables tunables_;
    ArgumentProposer arguments_;
    std::string threads_;
};

} // namespace

std::vector<std::string> kernelsIn(const Path& source) {
    const Outline outline = outlineOf(source);
    return namesOf(outline.kernels());
}

Proposal Proposal::of(const Path& source, const std::string& function, const Path& folder) try {
    Outline outline = outlineOf(source);
    const std::vector<const Function*> kernels = outline.kernels();
    const auto chosen = std::ranges::find_if(kernels, [&](const Function* kernel) {
        return function.empty() || kernel->name == function || kernel->name.ends_with("::" + function);
    });
    if (chosen == kernels.end()) {
        throw Error::badInput(fmt::format("it has no kernel '{}', only {}", function, join(namesOf(kernels), ", ")),
                              {source});
    }
    const Function& kernel = **chosen;
    constexpr std::size_t mostArguments = 256; // As in the project's schema.
    if (std::max(kernel.parameters.size(), kernel.templateParameters.size()) > mostArguments) {
        throw Error::badInput(fmt::format("a kernel may have at most {} arguments", mostArguments));
    }
    const std::string name = kernel.name.substr(kernel.name.rfind(':') + 1);
    Proposal proposal{.file = (folder.empty() ? source.parent_path() : folder) / (name + ".tutti")};
    if (function.empty() && kernels.size() > 1) {
        proposal.notes.push_back(fmt::format("The file also has {}.",
                                             abridged(join(namesOf({kernels.begin() + 1, kernels.end()}), ", "), 200)));
    }
    for (const Variable& parameter : kernel.templateParameters) {
        if (!outline.numberType(parameter.type)) {
            outline.aliases[parameter.name] = parameter.initializer.empty() ? Tokens{"float"} : parameter.initializer;
            proposal.notes.push_back(fmt::format("The type {} is taken to be {}.", parameter.name,
                                                 join(outline.aliases[parameter.name], " ")));
        }
    }
    Proposer proposer(outline, kernel, proposal.notes);
    const Path relative =
        proximate(absolute(source).parent_path(), absolute(proposal.file).parent_path()) / source.filename();
    proposal.project = {{"tutti", Project::formatVersion},
                        {"name", name},
                        {"kernels", Json::array({proposer.kernel(name, relative.lexically_normal())})}};
    proposal.space = proposer.space();
    return proposal;
} catch (const Error& error) {
    throw Error(error.kind(), error.where().file.empty() ? Location{source} : error.where(), error.cause());
}

Path Proposal::spaceFile() const {
    return file.parent_path() / project.value("/kernels/0/implementations/0/space"_json_pointer, "");
}

void Proposal::check() const {
    const TemporaryFolder scratch;
    saveFile(scratch.path() / "space", space);
    // Its folder may not exist yet, and a path cannot lead out of one that does not.
    const std::function<void(Json&, const std::string&)> anchor = [&](Json& value, const std::string& key) {
        const bool isPath =
            key == "source" || key == "file" || key == "expected_file" || key == "includes" || key == "inputs";
        if (value.is_string() && (isPath || key == "space")) {
            const Path whole = weakly_canonical(absolute(file).parent_path()) / value.get<std::string>();
            value = (key == "space" && !exists(whole) ? scratch.path() / "space" : whole.lexically_normal()).string();
        }
        for (auto member = value.begin(); value.is_structured() && member != value.end(); ++member) {
            anchor(*member, value.is_object() ? member.key() : key);
        }
    };
    Json moved = project;
    anchor(moved, {});
    checkPlans(Project::parse(formatJsonFile(moved), scratch.path() / file.filename()));
}

void Proposal::save() const {
    std::error_code problem;
    for (const Path& path : {file, spaceFile()}) {
        if (exists(path, problem)) {
            throw Error::badInput("it exists already; move it away, or choose another folder", {path});
        }
    }
    create_directories(absolute(file).parent_path(), problem);
    saveFile(spaceFile(), space);
    try {
        const std::string text = formatJsonFile(project);
        Project::parse(text, file);
        saveFile(file, text);
    } catch (const Error&) {
        remove(spaceFile(), problem);
        throw;
    }
}

} // namespace tutti
